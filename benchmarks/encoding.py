"""Encoding, from files to word ids: one thread against more."""

import gzip
import lzma
import statistics
import threading
import time

from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.parallel.cpus import cpu_count
from gramvec_trainer.corpus import Corpus
from gramvec_trainer.text.numbering import number_words

from .data import DATA, WORK
from .report import table

RUNS = 5
PARTS = 48
MAX_RARE = 1_000_000


def as_written(name):
    path = WORK / f"{name}-as-written.txt"
    if not path.exists():
        path.write_bytes(lzma.decompress((DATA / "corpora" / f"{name}.txt.xz").read_bytes()))
    return path


def in_parts(source):
    folder = WORK / f"{source.stem}-parts"
    if not folder.exists():
        folder.mkdir()
        with source.open("rb") as file:
            for part in range(PARTS):
                text = file.read(-(-source.stat().st_size // PARTS)) + file.readline()
                (folder / f"{part:02}.txt.gz").write_bytes(gzip.compress(text, 1))
    return folder


def encode(path, threads, phrases=False):
    pieces = Corpus(path, ReadOptions(), Reporter(quiet=True)).pieces()
    return number_words(
        pieces, "words", lambda _: 5, WORK, [], MAX_RARE, threads=threads, phrases=phrases
    )


def timed(path, threads):
    """Seconds in all, of CPU, and of CPU in the calling thread, which no other can take over."""
    clocks = (time.perf_counter, time.process_time, time.thread_time)
    started = [clock() for clock in clocks]
    text = encode(path, threads)
    return [clock() - start for clock, start in zip(clocks, started, strict=True)], text.digest()


def seconds_with_the_gil(path):
    """Python's share of one thread's time: how long a second thread has to wait for the GIL."""
    waited, done = 0.0, threading.Event()

    def watch():
        nonlocal waited
        while not done.is_set():
            started = time.perf_counter()
            time.sleep(0)
            late = time.perf_counter() - started - usual
            waited += late if late > usual else 0

    started = time.perf_counter()
    for _ in range(200):
        time.sleep(0)
    usual = (time.perf_counter() - started) / 200
    watcher = threading.Thread(target=watch)
    watcher.start()
    encode(path, 1)
    done.set()
    watcher.join()
    return waited


def threads():
    english, rows = as_written("en-17m"), []
    counts = [n for n in (1, 2, 4, 8, 16, 32, 64) if n <= cpu_count()]
    corpora = {
        "English, one plain file": english,
        f"English, {PARTS} gzip files": in_parts(english),
        "German, one plain file": as_written("de"),
    }
    for name, path in corpora.items():
        encode(path, 1)
        runs = [[timed(path, count) for count in counts] for _ in range(RUNS)]
        assert len({digest for run in runs for _, digest in run}) == 1
        seconds = [statistics.median(run[i][0][0] for run in runs) for i in range(len(counts))]
        in_caller = statistics.median(run[-1][0][2] for run in runs)
        shares = [100 * part / seconds[0] for part in (in_caller, seconds_with_the_gil(path))]
        rows.append([name, *seconds, seconds[0] / seconds[-1], *shares])
    header = [f"Seconds on {count}" for count in counts]
    table(["", *header, "Times as fast", "% in the calling thread", "% with the GIL"], rows)
