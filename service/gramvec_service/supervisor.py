"""The supervisor: it binds the port, checks the models, and keeps the workers alive."""

import contextlib
import dataclasses
import ipaddress
import logging
import logging.config
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from gramvec import BadInput, GramvecError

from . import logs
from .metrics import Scoreboard
from .model_names import described
from .settings import Settings
from .snapshots import snapshots_of
from .worker import BACKLOG, Shared, Worker

LOOK_SECONDS = 0.2
HUNG_SECONDS = 30
MOST_FAILED_STARTS = 3  # in a row, while no worker serves
SPARE_FILES = 128  # that a worker may need besides its connections
_WORKER_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",  # the workers are the parallelism
    # Or glibc hands each large reply's memory back, and takes page faults to get it again.
    "MALLOC_MMAP_THRESHOLD_": str(8 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(32 << 20),
}

log = logging.getLogger("gramvec")


def serve(models: dict[str, Path | None], settings: Settings) -> None:
    with _stop_signals() as stops, _listen(settings) as listener, contextlib.ExitStack() as stack:
        snapshots = {
            name: stack.enter_context(snapshots_of(path, settings)) for name, path in models.items()
        }
        served = [described(name, copies.open().fingerprint) for name, copies in snapshots.items()]
        logging.config.dictConfig(logs.config(settings))
        _announce(", ".join(served), listener, settings)
        os.environ.update(_WORKER_ENVIRONMENT | os.environ)
        shared = Shared(_fit_file_limit(settings), snapshots, Scoreboard(settings.workers, models))
        workers = [Worker(shared, row, listener) for row in range(settings.workers)]
        try:
            _keep_alive(workers, shared, listener, stops)
        finally:
            listener.close()  # or new connections would wait in its backlog while workers drain
            for worker in workers:
                worker.terminate()
            for worker in workers:
                worker.join()


def _keep_alive(
    workers: list[Worker], shared: Shared, listener: socket.socket, stops: list[int]
) -> None:
    failed_starts = 0
    while not stops:
        for row, worker in enumerate(workers):
            if worker.is_ready(HUNG_SECONDS):
                worker.has_served, failed_starts = True, 0
            elif (worker.has_served or not worker.is_alive(HUNG_SECONDS)) and not stops:
                worker.kill()
                worker.join()
                shared.scoreboard.vacate(row)
                failed_starts += not worker.has_served
                if failed_starts >= MOST_FAILED_STARTS:
                    raise GramvecError("no worker can start: the log above has the cause")
                log.warning("The worker %s has ended, and is being replaced", worker.pid)
                workers[row] = Worker(shared, row, listener)
        time.sleep(LOOK_SECONDS)


@contextlib.contextmanager
def _stop_signals() -> Iterator[list[int]]:
    """A list of the signals to stop that have come."""
    received: list[int] = []
    numbers = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # by nohup
        numbers.append(signal.SIGHUP)
    with contextlib.ExitStack() as stack:
        for number in numbers:
            before = signal.signal(number, lambda came, _: received.append(came))
            stack.callback(signal.signal, number, before)
        yield received


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=BACKLOG)
    except OSError as error:
        message = f"cannot listen on {settings.host}:{settings.port}: {error.strerror}"
        raise BadInput(message) from None


def _announce(served: str, listener: socket.socket, settings: Settings) -> None:
    address, port = listener.getsockname()[:2]
    host = f"[{settings.host}]" if listener.family == socket.AF_INET6 else settings.host
    log.info("Serving %s at http://%s:%d", served, host, port)
    if not settings.keys and not ipaddress.ip_address(address).is_loopback:
        log.warning(
            "Listening beyond loopback with no key: anyone who can reach this port can use the "
            "model. Set GRAMVEC_API_KEY to require one"
        )


def _fit_file_limit(settings: Settings) -> Settings:
    """Raise the limit on open files to hold the connections, or else hold fewer of them."""
    if sys.platform == "win32":
        return settings
    import resource

    wanted = settings.max_connections + SPARE_FILES
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < allowed:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    if allowed == wanted:
        return settings
    connections = max(1, allowed - SPARE_FILES)
    log.warning("The limit on open files leaves a worker %d connections", connections)
    return dataclasses.replace(settings, max_connections=connections)
