"""The supervisor: it checks the model, binds the port, and keeps the workers alive."""

import functools
import gc
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
from multiprocessing import parent_process
from pathlib import Path
from typing import Any

import uvicorn
from uvicorn.supervisors import Multiprocess

from gramvec.errors import BadInput

from . import logs
from .settings import Deployment, Settings
from .snapshots import Snapshots

BACKLOG = 2048
SWITCH_SECONDS = 0.0002  # how long a heavy request's thread may keep the GIL from a light one
_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # the workers are the parallelism
    # Or glibc hands each large reply's memory back, and takes page faults to get it again.
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
}


def serve(model: Path | None, settings: Settings) -> None:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server(
            (settings.host, settings.port), family=family, backlog=BACKLOG
        )
    except OSError as error:
        raise BadInput(
            f"cannot listen on {settings.host}:{settings.port}: {error.strerror}"
        ) from None
    with listener, tempfile.TemporaryDirectory(prefix="gramvec-") as scratch:
        fingerprint = Snapshots(model, settings).open().fingerprint
        os.environ.update(_WORKER_ENVIRONMENT | os.environ)
        config = uvicorn.Config(
            functools.partial(_worker_app, Deployment(settings, model, Path(scratch))),
            factory=True,
            interface="asgi3",
            workers=settings.workers,
            backlog=BACKLOG,
            ws="none",
            lifespan="off",
            access_log=False,  # it would show users' words
            proxy_headers=False,
            server_header=False,
            log_config=logs.config(settings),
            timeout_keep_alive=75,  # longer than load balancers keep theirs
            timeout_graceful_shutdown=settings.drain,
            timeout_worker_healthcheck=30,
        )
        host = f"[{settings.host}]" if family == socket.AF_INET6 else settings.host
        address = f"http://{host}:{listener.getsockname()[1]}"
        logging.getLogger("gramvec").info("Serving the model %s at %s", fingerprint, address)
        # uvicorn.run would leave a single worker without a supervisor.
        Multiprocess(config, [listener]).run()


def _worker_app(deployment: Deployment) -> Any:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    gc.disable()
    from .app import create_app

    app = create_app(deployment)
    gc.freeze()  # or each full collection would stall requests to walk through Numba's objects
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)
    return app


def _stop_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
