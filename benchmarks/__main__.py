"""`python -m benchmarks [MODULE [FUNCTION]]` runs benchmarks and publishes their tables.

The manual's pages name the benchmarks that there are. Each runs in a process of its own. Its raw
results go to docs/results, and the pages are then made from those.
"""

import datetime
import importlib
import json
import os
import platform
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

from . import pages, report
from .data import WORK
from .process import git

MEASURED = ["core", "trainer", "service", "benchmarks"]
LIBRARIES = ["numba", "numpy", "gensim", "fasttext", "model2vec", "bm25s", "symspellpy"]


def circumstances():
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {
        "date": datetime.date.today().isoformat(),
        "commit": git("rev-parse", "--short", "HEAD"),
        "cpu": cpu and cpu[1],
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "libraries": {name: metadata.version(name) for name in LIBRARIES},
    }


def run(module, function):
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would slow NumPy and the peers
        os.environ.pop(name, None)
    WORK.mkdir(parents=True, exist_ok=True)
    about, changed = circumstances(), git("status", "--porcelain", *MEASURED)
    getattr(importlib.import_module(f"benchmarks.{module}"), function)()
    if changed:
        print(f"Not published, because this is not committed:\n{changed}")
        return
    results = json.dumps(about | {"tables": report.TABLES}, ensure_ascii=False, default=float)
    pages.results_path(module, function).write_text(results + "\n", encoding="utf-8")
    for page in pages.PAGES:
        page.write_text(pages.filled(page), encoding="utf-8")


def main(asked):
    chosen = [names for names in pages.benchmarks() if names[: len(asked)] == asked]
    if not chosen:
        sys.exit("\n  ".join(["The benchmarks are:", *map(" ".join, pages.benchmarks())]))
    if chosen == [asked]:
        run(*asked)
        return
    for names in chosen:
        subprocess.run([sys.executable, "-m", "benchmarks", *names], check=True)


main(tuple(sys.argv[1:]))
