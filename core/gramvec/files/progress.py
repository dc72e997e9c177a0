"""Progress and notes on standard error: a bar on a terminal, plain lines anywhere else."""

import datetime
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[..., None]  # (how much is done, details to show)

PLAIN_SECONDS = 5.0


class Reporter:
    """Says nothing when `quiet`."""

    def __init__(self, quiet: bool = False) -> None:
        self._quiet = quiet

    def note(self, message: str) -> None:
        if not self._quiet:
            print(message, file=sys.stderr, flush=True)

    @contextmanager
    def task(self, name: str, total: float | None = None, done: float = 0) -> Iterator[Advance]:
        """Follow a job from `done` to `total`, if that is known."""
        started = shown = time.monotonic()

        def status(now_done: float, details: str) -> str:
            if not total or now_done <= done:
                return details
            left = (time.monotonic() - started) * (total - now_done) / (now_done - done)
            left_text = f"{datetime.timedelta(seconds=round(left))} left"
            return "  ".join(filter(None, [f"{now_done / total:4.0%}", details, left_text]))

        def print_line(now_done: float, details: str = "") -> None:
            nonlocal shown
            if time.monotonic() - shown >= PLAIN_SECONDS or now_done == total:
                shown = time.monotonic()
                self.note(f"{name}  {status(now_done, details)}")

        if self._quiet or not sys.stderr.isatty():
            yield print_line
            return
        from rich import console, progress

        columns = (name, progress.BarColumn(24), progress.TextColumn("{task.description}"))
        with progress.Progress(*columns, console=console.Console(stderr=True)) as bar:
            task = bar.add_task("", total=total, completed=int(done))
            yield lambda now_done, details="": bar.update(
                task, completed=now_done, description=status(now_done, details)
            )
