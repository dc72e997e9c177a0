"""Checked copies of the model, which workers map in place of a file that people may overwrite.

Writing into a mapped file kills its readers or feeds them mixed rows. A copy is named by its
fingerprint, shared by all workers, and reused by the next start.
"""

import contextlib
import hashlib
import os
import shutil
import time
from pathlib import Path

import filelock

import gramvec
from gramvec import container
from gramvec.output import cache_folder

from .settings import Settings

UNUSED_SECONDS = 24 * 3600  # after which the copy of a path that nobody serves is removed


class Snapshots:
    def __init__(self, path: Path | None, settings: Settings) -> None:
        self._path, self._folder = path, None
        if path and settings.snapshot:
            root = Path(settings.snapshot_dir or cache_folder() / "snapshots")
            name = hashlib.sha256(bytes(path.absolute())).hexdigest()[:16]
            self._folder = root / f"gramvec-{name}"

    def open(self) -> gramvec.Model:
        """The model that is at the path now, checked."""
        if not (self._path and self._folder):
            model = gramvec.load(self._path)
            model.verify()
            return model
        fingerprint = container.read(self._path).fingerprint  # reads only the header
        try:
            with self._lock(self._folder):
                snapshot = self._folder / f"{fingerprint}.gramvec"
                snapshot = snapshot if snapshot.exists() else self._copy(self._path, self._folder)
                model = gramvec.load(snapshot)
                for older in set(self._folder.glob("*.gramvec")) - {snapshot}:
                    older.unlink()  # workers that still map it keep it until they switch
                return model
        except OSError as error:
            raise gramvec.BadModel(
                f"cannot copy the model to {self._folder.parent}: {error.strerror}. Choose another "
                "--snapshot-dir, or --no-snapshot if the file is never written in place"
            ) from None

    def open_last_good(self) -> gramvec.Model:
        """For a worker that starts while the file at the path is broken."""
        try:
            return self.open()
        except gramvec.BadModel:
            if self._folder:
                with self._lock(self._folder):
                    for snapshot in self._folder.glob("*.gramvec"):
                        return gramvec.load(snapshot)
            raise

    def keep(self) -> None:
        """Mark this path's copy as in use."""
        if self._folder:
            with contextlib.suppress(OSError):
                os.utime(self._folder)

    def _lock(self, folder: Path) -> filelock.BaseFileLock:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self.keep()
        return filelock.FileLock(folder / "lock")

    @staticmethod
    def _copy(path: Path, folder: Path) -> Path:
        for other in folder.parent.glob("gramvec-" + "[0-9a-f]" * 16):
            if time.time() - other.stat().st_mtime > UNUSED_SECONDS:
                shutil.rmtree(other, ignore_errors=True)
        copy = folder / "incoming"
        try:
            shutil.copyfile(path, copy)
            try:
                model = gramvec.load(copy)
                model.verify()
            except gramvec.BadModel as error:
                message = str(error).replace(str(copy.resolve()), str(copy))
                raise gramvec.BadModel(message.replace(str(copy), str(path))) from None
            with copy.open("rb") as file:
                os.fsync(file.fileno())
            return copy.replace(folder / f"{model.fingerprint}.gramvec")
        finally:
            copy.unlink(missing_ok=True)
