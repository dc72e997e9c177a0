"""Writing a file so that its path only ever holds the old one or the whole new one."""

import os
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import BadInput

PathLike = str | os.PathLike[str]


def cache_folder() -> Path:
    """For compiled kernels and the service's snapshots."""
    import platformdirs

    return Path(os.environ.get("GRAMVEC_CACHE") or platformdirs.user_cache_dir("gramvec"))


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Refuse, before any work is done, a path that cannot or must not be written."""
    target = Path(path)
    if target.exists():
        if not target.is_file():
            raise BadInput(f"cannot write {target}: it is not a regular file")
        if any(Path(source).exists() and target.samefile(source) for source in inputs):
            raise BadInput(f"cannot write {target}: it is also an input")
    probe = _temporary(target, target.parent)
    try:
        probe.touch(exist_ok=False)
    except OSError as error:
        raise BadInput(f"cannot write {target}: {error.strerror}") from None
    probe.unlink()
    return target


def _temporary(target: Path, folder: Path) -> Path:
    return folder / f".{target.name}.{secrets.token_hex(4)}.tmp"


def replace(finished: Path, target: Path) -> None:
    if target.exists():
        finished.chmod(target.stat().st_mode)  # a private model stays private
    finished.replace(target)


@contextmanager
def replacing(target: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """Write beside the target, or in `scratch` on its file system; then sync and rename."""
    temporary = _temporary(target, scratch or target.parent)
    try:
        with temporary.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)
