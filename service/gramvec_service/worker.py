"""A worker: one process that answers requests."""

import asyncio
import functools
import gc
import logging
import os
import signal
import socket
import sys
import threading
from multiprocessing import parent_process
from typing import Any, NamedTuple

import uvicorn
from uvicorn.supervisors.multiprocess import Process

from gramvec import GramvecError
from gramvec.query.threads import LIMITS

from . import logs
from .metrics import Scoreboard
from .settings import Settings
from .snapshots import Snapshots

BACKLOG = 2048
LAME_DUCK_SECONDS = 1  # for a busy connection's next request, whose reply tells it to close
TEXT_CACHE_BYTES = 32 << 20
SWITCH_SECONDS = 0.0002  # how long a heavy request's thread may keep the GIL from a light one


class Shared(NamedTuple):
    """What the supervisor hands every worker."""

    settings: Settings
    snapshots: dict[str, Snapshots]  # by the model's name
    scoreboard: Scoreboard


class Worker(Process):
    """Made and started in the supervisor. `row` is its place on the scoreboard."""

    def __init__(self, shared: Shared, row: int, listener: socket.socket) -> None:
        settings = shared.settings
        protocol: Any = functools.partial(_connection, settings)
        config = uvicorn.Config(
            functools.partial(_prepare, shared, row),
            factory=True,
            interface="asgi3",
            http=protocol,
            workers=settings.workers,
            backlog=BACKLOG,
            ws="none",
            lifespan="off",
            access_log=False,  # it would show users' words
            proxy_headers=False,
            server_header=False,
            log_config=logs.config(settings),
            timeout_lame_duck=min(LAME_DUCK_SECONDS, settings.drain),
            timeout_graceful_shutdown=settings.drain,
        )
        super().__init__(config, [listener])
        self.has_served = False
        self.start()
        self.child_conn.close()  # so that a dead worker's pipe answers at once

    @functools.cached_property
    def server(self) -> uvicorn.Server:
        return _Server(self.config)

    def target(self, sockets: list[socket.socket] | None = None) -> None:
        if sys.platform != "win32":
            signal.signal(signal.SIGHUP, signal.SIG_IGN)  # the supervisor gets it too, and drains
        threading.Thread(target=_stop_with_parent, daemon=True).start()
        self.server  # noqa: B018 (made before uvicorn's two threads can each make one)
        super().target(sockets)


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Stop listening first. Otherwise clients that are told to close connect again, and those
        # still in the backlog when the lame duck ends are reset.
        for listening in [*self.servers, *(sockets or ())]:
            listening.close()
        if not self.server_state.connections:
            self.config.timeout_lame_duck = 0
        await super().shutdown(sockets)


def _connection(settings: Settings, **uvicorn_arguments: Any) -> asyncio.Protocol:
    from .gateway.shortcut import ShortcutConnection  # the supervisor does without the routes

    return ShortcutConnection(settings, **uvicorn_arguments)


def _prepare(shared: Shared, row: int) -> Any:
    gc.disable()
    LIMITS.threads, LIMITS.cache_bytes = 1, TEXT_CACHE_BYTES  # the workers are the parallelism
    from .app import create_app

    try:
        app = create_app(shared.settings, shared.snapshots, shared.scoreboard, row)
    except GramvecError as error:
        logging.getLogger("gramvec").error("A worker cannot start: %s", error)
        sys.exit(1)
    gc.freeze()  # or each full collection would stall requests to walk through Numba's objects
    gc.enable()
    sys.setswitchinterval(SWITCH_SECONDS)
    return app


def _stop_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
