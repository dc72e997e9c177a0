"""Running a kernel over the text, on several threads, from any point of the schedule."""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack

import numpy as np

from gramvec.errors import BadInput
from gramvec.files.progress import Advance
from gramvec.kernels.jit import specialised
from gramvec.store.matrices import Array

from ..kernels.cbow import cbow
from ..kernels.lines import MAX_LINE
from ..kernels.row import as_rows, new_matrix
from ..kernels.sampling import SPAN, Chunk, Sampler, Spans, gather
from ..kernels.skipgram import skipgram
from ..kernels.update import Losses
from ..options import Options
from ..run.checkpoint import Position
from .copies import Copies

CHUNK_WORK = 3e8  # tokens × dim × window × negatives in a chunk: some tens of milliseconds
THREAD_TOKENS = 200_000  # less than this for a thread, and threads only get in each other's way
POLL_SECONDS = 0.25
_GOLDEN = (math.sqrt(5) - 1) / 2


class Diverged(BadInput):
    """The rows are past saving."""


def useful_threads(threads: int, tokens: int) -> int:
    """For so many tokens, of all epochs."""
    return max(1, min(threads, tokens // THREAD_TOKENS))


class Epochs:
    def __init__(
        self, copies: Copies, sampler: Sampler, tokens: Array, keep: Array, options: Options
    ) -> None:
        self._copies, self._sampler, self._options = copies, sampler, options
        self._tokens, self._keep = tokens, keep
        self._epoch_spans = -(-len(tokens) // SPAN)
        self.total = self._epoch_spans * options.epochs
        self.position = Position(0, np.zeros((options.epochs, 2)))
        self._lock, self._pausing = threading.Lock(), False
        self._untrained_loss = (1 + options.negatives) * math.log(2)
        self._loss = self._untrained_loss
        example = Chunk(np.empty(0, np.int32), 0, 0.0, 0.0)
        kernel = cbow if options.method == "cbow" else skipgram
        self._train = specialised(kernel, copies.networks[0], sampler, example, self._scratch())

    def _scratch(self) -> Array:
        dim = self._options.dim
        return as_rows(new_matrix(2 + 8 * self._options.window, dim), dim)

    def run(self, threads: int, advance: Advance, seconds: float, save: Callable[[], None]) -> None:
        """Train to the end. Every so many `seconds`, all threads rest while `save` is called.

        However it ends, the shared rows hold all that was learnt.
        """
        options, first, started = self._options, self.position.spans, time.monotonic()
        work = SPAN * max(options.dim, 64) * options.window * options.negatives
        # A chunk is short enough for Ctrl-C, and for all threads to use nearly the same rate.
        size = max(1, min(int(CHUNK_WORK / work), self.total // (100 * threads)))
        rest = seconds
        with ExitStack() as stack:
            stack.callback(self._copies.merge_all)  # after the pool's threads have stopped
            pool = stack.enter_context(ThreadPoolExecutor(threads))
            while self.position.spans < self.total:
                self._pausing, deadline = False, time.monotonic() + rest
                try:
                    workers = [pool.submit(self._work, size) for _ in range(threads)]
                    while True:
                        busy = wait(workers, POLL_SECONDS, "FIRST_EXCEPTION").not_done
                        for worker in set(workers) - busy:
                            worker.result()
                        now, done = time.monotonic(), self.position.spans
                        speed = (done - first) * SPAN / (now - started)
                        advance(done, f"{speed:,.0f} words/s  loss {self._loss:.3f}")
                        self._pausing = now > deadline
                        if not busy:
                            break
                finally:
                    self._pausing = True
                if self.position.spans < self.total:
                    self._copies.merge_all()
                    save()
                    rest = max(seconds, 10 * (time.monotonic() - now) * (seconds > 0))

    def _work(self, size: int) -> None:
        text, scratch = np.empty(size * (SPAN + MAX_LINE + 2) + 1, np.int32), self._scratch()
        while not self._pausing:
            with self._lock:
                first = self.position.spans
                if first == self.total:
                    return
                epoch, start = divmod(first, self._epoch_spans)
                count = min(size, self._epoch_spans - start)
                self.position.spans += count
            seed = hash((self._options.seed, first)) >> 2
            length = gather(self._tokens, self._spans(epoch, start, count), self._keep, seed, text)
            rates = (self._options.lr * (1 - at / self.total) for at in (first, first + count))
            chunk = Chunk(text[:length], seed, *rates)
            losses = self._train(self._copies.for_this_thread(), self._sampler, chunk, scratch)
            self._record(epoch, losses)

    def _spans(self, epoch: int, start: int, count: int) -> Spans:
        """An epoch strides through the text by an irrational share of it, which mixes topics as a
        shuffle does and takes no memory."""
        total = self._epoch_spans
        stride = int(total * ((1 + epoch % 7) * _GOLDEN % 1))
        while math.gcd(stride, total) != 1:
            stride += 1
        offset = hash((self._options.seed, epoch, 0))
        return Spans((offset + start * stride) % total, stride, count)

    def _record(self, epoch: int, losses: Losses) -> None:
        total, samples = losses
        with self._lock:
            self.position.losses[epoch] += total, samples
            if samples:
                self._loss += (total / samples - self._loss) * samples / (samples + 2000)
        if not self._loss < 2 * self._untrained_loss:
            raise Diverged(
                f"training diverged in epoch {epoch + 1} (loss {self._loss:.3g}): "
                f"lower --lr from {self._options.lr:g}, towards {min(self._options.lr / 2, 0.05):g}"
            )
