"""A model that a worker serves, and its replacement when the file changes."""

import gc
import logging
import threading
import time
from pathlib import Path

from gramvec import GramvecError, Model

from .api.context import Context
from .metrics import Metrics
from .model_names import described
from .settings import Settings
from .snapshots import Snapshots

RETRY_SECONDS = 60  # a file that failed may have met a full disk
SETTLE_SECONDS = 1  # for the requests that still use a replaced model

log = logging.getLogger("gramvec")


class LiveModel:
    def __init__(
        self, name: str, snapshots: Snapshots, metrics: Metrics, settings: Settings
    ) -> None:
        self._name, self._snapshots = name, snapshots
        self._metrics, self._settings = metrics, settings
        self._switch(self._snapshots.open_last_good())
        if snapshots.source:
            watched = (snapshots.source, settings.watch)
            threading.Thread(target=self._watch, args=watched, daemon=True).start()

    def _switch(self, model: Model) -> None:
        model.warm()
        self.context = Context(
            model=model,
            fingerprint=model.fingerprint.encode(),
            name=self._name,
            names=self._metrics.scoreboard.names,
            metrics=self._metrics,
            settings=self._settings,
        )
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
        served = self.context.model.fingerprint
        try:
            if self._snapshots.source_fingerprint() != served:
                self._switch(self._snapshots.open())
                self._metrics.reloaded(ok=True)
                log.info("Switched to %s", described(self._name, self.context.model.fingerprint))
                _free_replaced_models()
            self._metrics.serving(self.context.model)
        except Exception as error:  # whatever it is, the old model must go on serving
            self._metrics.reloaded(ok=False)
            log.error(
                "The new model was refused, and %s is still served: %s",
                described(self._name, served),
                error,
                exc_info=not isinstance(error, GramvecError),
            )
            return False
        return True


def _free_replaced_models() -> None:
    """A model has cycles, and the worker's objects are frozen, so its file would stay mapped."""

    def collect() -> None:
        gc.unfreeze()
        gc.collect()
        gc.freeze()

    timer = threading.Timer(SETTLE_SECONDS, collect)
    timer.daemon = True
    timer.start()


def _state(path: Path) -> tuple[int, ...]:
    try:
        about = path.stat()
    except OSError:
        return ()
    return about.st_dev, about.st_ino, about.st_size, about.st_mtime_ns, about.st_ctime_ns
