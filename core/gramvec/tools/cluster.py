"""Joining a Ray cluster, and what all work on one has in common. Ray is an extra."""

import contextlib
import logging
import os
import re
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple, Self

from ..errors import BadInput, GramvecError
from ..files.input_file import STDIN

ANSWER_SECONDS = 5

_ADDRESS = re.compile(r"(?:\[([^\]]+)\]|([\w.-]+)):(\d{1,5})", re.ASCII)
_HTTP2_GREETING = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"


class ClusterFailed(GramvecError):
    """Ray could not finish the work."""


class SharedFile(NamedTuple):
    """A file that the workers read for themselves."""

    path: Path  # absolute, since they have another working folder
    size: int

    @classmethod
    def of(cls, path: Path) -> Self:
        if path == STDIN or not path.is_file():
            raise BadInput(f"--ray needs files that every node can read, and {path} is a stream")
        return cls(path.absolute(), path.stat().st_size)

    def check(self) -> None:
        """On a worker, where the same path may lead to nothing, or to another file."""
        if not self.path.is_file() or self.path.stat().st_size != self.size:
            raise BadInput(
                f"{self.path} is missing or different on the node {socket.gethostname()}: with "
                "--ray, every node must see the data at the same path"
            )


@contextlib.contextmanager
def connected(address: str) -> Iterator[None]:
    """A connection that the program already has to this cluster is used, and left open."""
    try:
        import ray
    except ImportError:
        raise BadInput(
            '--ray needs the ray extra: in gramvec\'s source folder, run pip install ".[ray]"'
        ) from None
    with contextlib.ExitStack() as stack:
        if not ray.is_initialized():
            _check_answers(address)
            stack.callback(ray.shutdown)
            try:
                # Workers' prints would land in standard output, among the vectors.
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, RuntimeError, ray.exceptions.RayError) as error:
                raise BadInput(
                    f"cannot join the Ray cluster at {address}, which takes a machine that is one "
                    f"of its nodes: {error.__cause__ or error}"
                ) from None
        elif address != (joined := ray.get_runtime_context().gcs_address):
            raise BadInput(f"this program has joined the Ray cluster at {joined}, not {address}")
        try:
            yield
        except ray.exceptions.RayError as error:
            raise ClusterFailed(f"the Ray cluster at {address} failed: {error}") from None


def _check_answers(address: str) -> None:
    """Ray itself goes on trying for many minutes. Its head speaks gRPC, and so HTTP/2."""
    parts = _ADDRESS.fullmatch(address)
    if not parts or int(parts[3]) > 65535:
        raise BadInput(f"--ray takes the HOST:PORT of a head node, as head:6379, not {address!r}")
    try:
        with socket.create_connection(
            (parts[1] or parts[2], int(parts[3])), ANSWER_SECONDS
        ) as head:
            if os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true"):
                return
            head.sendall(_HTTP2_GREETING)
            if head.recv(1) != b"\0":  # the top byte of a short frame's length
                raise OSError("another kind of server is there")
    except (OSError, UnicodeError) as error:
        reason = getattr(error, "strerror", None) or error
        raise BadInput(f"no Ray cluster answers at {address}: {reason}") from None
