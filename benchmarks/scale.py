"""Inputs far larger than usual: time, and peak private memory."""

import struct
import sys
import time

import numpy as np
import psutil

import gramvec
from gramvec.compat import fasttext

from .data import corpus, in_scratch_folder
from .process import GRAMVEC
from .report import best_time, table


def watched(*arguments):
    """Seconds, and the most memory that was not a mapped file."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen([*GRAMVEC, *map(str, arguments)], stdout=sys.stderr)
    while process.poll() is None:
        memory = process.memory_info()
        peak = max(peak, memory.rss - memory.shared)
        time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - started, peak / 2**20


def write_bin(path, size=2_000_000, dim=300):
    """A fastText file of the shape of cc.en.300.bin, with random words and rows."""
    rng = np.random.default_rng(0)
    letters = rng.integers(97, 123, (size, 9), np.uint8)
    with path.open("wb") as file:
        arguments = struct.pack("<13id", 12, dim, 5, 1, 5, 10, 1, 2, 1, size, 5, 5, 100, 1e-4)
        file.write(fasttext.MAGIC + arguments + struct.pack("<3i2q", size, size, 0, 10**10, -1))
        for rank, word in enumerate(letters, 1):
            file.write(word.tobytes() + struct.pack("<xqb", 10**9 // rank, 0))
        for rows in (2 * size, size):
            file.write(struct.pack("<b2q", 0, rows, dim))
            for _ in range(rows // 10_000):
                file.write((rng.random((10_000, dim), np.float32) - 0.5).data)


@in_scratch_folder
def large_inputs(work):
    rows = []
    source, output, text = work / "source", work / "model", corpus("en-17m")
    flags = ["-o", output, "--epochs", 1]
    rows.append(["`train`, 17M tokens, 1 epoch", *watched("train", text, *flags)])
    rows.append(["Ten times that text", *watched("train", *[text] * 10, *flags, "--min-count", 50)])
    with source.open("w") as file:
        for line in range(300_000):
            print(*(f"id{line}x{i}" for i in range(100)), "some real words", file=file)
    rows.append(["30M distinct tokens", *watched("train", source, *flags)])
    write_bin(source)
    rows.append(
        ["`import`, 2M words and buckets, dim 300", *watched("import", source, "-o", output)]
    )
    rows.append(["Opening that model", best_time(lambda: gramvec.load(output)), None])
    table(["", "Seconds", "Private MB"], rows)
