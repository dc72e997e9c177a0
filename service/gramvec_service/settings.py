"""The settings of `gramvec serve`. Each is a flag and a GRAMVEC_* variable."""

import dataclasses
import re
from typing import Annotated, Literal

from gramvec.errors import BadInput
from gramvec.options import Range, check_options
from gramvec.text.query_text import MAX_WORD

_SIZE = Range(1, 1 << 31)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Settings:
    host: Annotated[str, "The address to listen on."] = "127.0.0.1"
    port: Annotated[int, "The port to listen on.", Range(0, 65535)] = 8000
    workers: Annotated[int, "Processes. They share the model's memory.", Range(1, 1024)] = 1
    root_path: Annotated[str, "The path under which a proxy offers it, such as /words."] = ""
    api_key: Annotated[str, "Require one of these Bearer keys, with commas between."] = ""
    cors_origins: Annotated[str, "Let pages of these origins call, with commas between."] = ""
    max_body: Annotated[int, "Bytes in a request.", _SIZE] = 4_000_000
    max_batch: Annotated[int, "Words or texts in a list.", _SIZE] = 10_000
    max_word: Annotated[int, "Characters in a word.", Range(1, MAX_WORD)] = 256
    max_text: Annotated[int, "Characters in a text.", _SIZE] = 100_000
    max_k: Annotated[int, "Neighbours or items of one query.", _SIZE] = 1000
    max_results: Annotated[int, "Neighbours or items in a batch: queries times k.", _SIZE] = 100_000
    max_pending: Annotated[int, "Heavy requests that a worker holds before 503.", _SIZE] = 64
    max_buffer: Annotated[int, "Bytes that a worker holds for clients before 503.", _SIZE] = 10**8
    max_connections: Annotated[int, "Open in a worker. The idlest makes room.", _SIZE] = 2000
    timeout: Annotated[float, "Seconds for a client to send, or to read.", Range(0.1, 1e6)] = 30
    keep_alive: Annotated[float, "Seconds that an idle connection stays.", Range(0.1, 1e6)] = 75
    drain: Annotated[int, "Seconds that requests get to finish after SIGTERM.", Range(0, 1e6)] = 20
    watch: Annotated[float, "Seconds between looks at the model's file.", Range(0.01, 1e9)] = 0.5
    snapshot: Annotated[bool, "Serve a checked copy, which `cp` cannot harm."] = True
    snapshot_dir: Annotated[str, "Where copies go. Default: the cache folder."] = ""
    log_format: Annotated[Literal["text", "json"], "Of the lines on standard error."] = "text"
    access_log: Annotated[bool, "Log each request."] = False
    log_words: Annotated[bool, "Log each request with what it asked."] = False

    def __post_init__(self) -> None:
        check_options(self)
        if self.api_key and not self.keys:
            raise BadInput("api_key is set, but holds no key")
        if not all(key.isprintable() for key in self.keys):
            raise BadInput("api_key holds a line break or a tab: put commas between keys")
        object.__setattr__(self, "root_path", self.root_path.rstrip("/"))
        if not re.fullmatch(r"(/[\w.~-]+)*", self.root_path, re.ASCII):
            raise BadInput("root_path must be a plain path that starts with /, such as /words")
        if not self.host:
            raise BadInput("host must not be empty: use 0.0.0.0 to listen on every address")

    @property
    def origins(self) -> list[str]:
        return self.cors_origins.replace(",", " ").split()

    @property
    def keys(self) -> list[str]:
        return [key.strip() for key in self.api_key.split(",") if key.strip()]
