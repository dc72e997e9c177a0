"""The model that a worker serves, and its replacement when the file changes."""

import logging
import threading
import time
from pathlib import Path

from gramvec import GramvecError, Model

from .metrics import Metrics
from .snapshots import Snapshots

RETRY_SECONDS = 60  # a file that failed may have met a full disk

log = logging.getLogger("gramvec")


class LiveModel:
    """A request reads `model` once, so none mixes two."""

    def __init__(self, snapshots: Snapshots, metrics: Metrics, watch_seconds: float) -> None:
        self._snapshots, self._metrics = snapshots, metrics
        self._switch(self._snapshots.open_last_good())
        if snapshots.source:
            watched = (snapshots.source, watch_seconds)
            threading.Thread(target=self._watch, args=watched, daemon=True).start()

    def _switch(self, model: Model) -> None:
        model.warm()
        self.model = model
        self._metrics.serving(model)

    def _watch(self, path: Path, seconds: float) -> None:
        previous = tried = None
        retry = 0.0
        while True:
            time.sleep(seconds)
            # A file that is still being written looks different each time.
            state = _state(path)
            if state == previous and (state != tried or 0 < retry < time.monotonic()):
                tried, retry = state, 0.0 if self._reload() else time.monotonic() + RETRY_SECONDS
            previous = state

    def _reload(self) -> bool:
        try:
            if self._snapshots.source_fingerprint() != self.model.fingerprint:
                self._switch(self._snapshots.open())
                self._metrics.reloaded(ok=True)
                log.info("Switched to the model %s", self.model.fingerprint)
            self._metrics.serving(self.model)
        except Exception as error:  # whatever it is, the old model must go on serving
            self._metrics.reloaded(ok=False)
            message = "The new model was refused, and %s is still served: %s"
            log.error(
                message, self.model.fingerprint, error, exc_info=not isinstance(error, GramvecError)
            )
            return False
        return True


def _state(path: Path) -> tuple[int, ...]:
    try:
        about = path.stat()
    except OSError:
        return ()
    return about.st_dev, about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns
