"""Checked copies of the model, which workers map in place of a file that people may overwrite.

Writing into a mapped file kills its readers or feeds them mixed rows. A copy is named by its
fingerprint and shared by the workers of one service, and each checks it before serving it.
"""

import contextlib
import dataclasses
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

import gramvec
from gramvec import BadModel, Model
from gramvec.files.output import cache_folder
from gramvec.store import container

from .settings import Settings

_FOLDERS = "gramvec-" + "[0-9a-f]" * 16


@dataclasses.dataclass(frozen=True)
class Snapshots:
    source: Path | None  # None is the starter model
    folder: Path | None  # None maps the source itself

    def source_fingerprint(self) -> str:
        """Reads only the header."""
        assert self.source
        return container.read(self.source).fingerprint

    def open(self) -> Model:
        """The model that is at the source now, checked."""
        if not (self.source and self.folder):
            return _checked(self.source)
        snapshot = self.folder / f"{self.source_fingerprint()}.gramvec"
        with contextlib.suppress(BadModel):
            return _checked(snapshot)  # outside the lock, so that workers check it side by side
        with _explained(self.folder):
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            with filelock.FileLock(self.folder / "copying.lock"):
                with contextlib.suppress(BadModel):
                    return _checked(snapshot)  # another worker has just made it
                model = _copy(self.source, snapshot)
                for older in set(self.folder.glob("*.gramvec")) - {snapshot}:
                    _discard(older)  # workers that still map it keep it until they switch
                return model

    def open_last_good(self) -> Model:
        """For a worker that starts while the source is broken."""
        try:
            return self.open()
        except BadModel:
            for snapshot in self.folder.glob("*.gramvec") if self.folder else ():
                with contextlib.suppress(BadModel):
                    return _checked(snapshot)
            raise


def _checked(path: Path | None) -> Model:
    model = gramvec.load(path)
    model.verify()
    return model


def _copy(source: Path, snapshot: Path) -> Model:
    """Straight to its name, since Windows cannot rename a mapped file. A part fails its check."""
    snapshot.unlink(missing_ok=True)
    try:
        shutil.copyfile(source, snapshot)
        model = _checked(snapshot)
        if model.fingerprint != snapshot.stem:
            raise BadModel(f"{source} changed while it was being copied")
    except BadModel as error:
        _discard(snapshot)
        message = str(error).replace(str(snapshot.resolve()), str(snapshot))
        raise BadModel(message.replace(str(snapshot), str(source))) from None
    except OSError:
        _discard(snapshot)
        raise
    return model


def _discard(path: Path) -> None:
    with contextlib.suppress(OSError):  # Windows keeps a mapped file; a later swap removes it
        path.unlink()


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BadModel(
            f"cannot copy the model to {folder.parent}: {error.strerror}. Choose another "
            "--snapshot-dir, or --no-snapshot if the file is never written in place"
        ) from None


@contextlib.contextmanager
def snapshots_of(source: Path | None, settings: Settings) -> Iterator[Snapshots]:
    """Copies in a folder that lasts as long as the service does."""
    if not (source and settings.snapshot):
        yield Snapshots(source, None)
        return
    root = Path(settings.snapshot_dir or cache_folder() / "snapshots")
    folder = root / f"gramvec-{secrets.token_hex(8)}"
    with contextlib.ExitStack() as stack:
        with _explained(folder):
            root.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_owning(folder))
        for other in root.glob(_FOLDERS):
            with contextlib.suppress(OSError), _owning(other):
                pass  # its service was killed, and owning it for a moment removes it
        yield Snapshots(source, folder)


@contextlib.contextmanager
def _owning(folder: Path) -> Iterator[None]:
    """Hold a folder, and remove it afterwards. Raises OSError if a running service holds it."""
    lock_path = folder.with_suffix(".lock")
    lock = filelock.FileLock(lock_path)
    lock.acquire(timeout=0)
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        lock.release()
        _discard(lock_path)
