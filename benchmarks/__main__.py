"""`python -m benchmarks NAME [SECTION...]` runs a benchmark and publishes its tables.

The raw results go to docs/results, and the pages are then made from those. With no name, it runs
all that the pages show, each in a process of its own.
"""

import datetime
import json
import os
import platform
import re
import runpy
import subprocess
import sys
from pathlib import Path

from . import pages, report
from .data import ROOT


def machine():
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return {"cpu": cpu and cpu[1], "cores": os.cpu_count(), "python": platform.python_version()}


def run(command):
    for name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # they would slow NumPy and the peers
        os.environ.pop(name, None)
    commit = subprocess.check_output(["git", "rev-parse", "--short", "HEAD"], cwd=ROOT, text=True)
    sys.argv = command
    runpy.run_module(f"benchmarks.{command[0]}", run_name="__main__", alter_sys=True)
    about = {"date": datetime.date.today().isoformat(), "commit": commit.strip(), **machine()}
    results = json.dumps(about | {"tables": report.TABLES}, ensure_ascii=False, default=float)
    pages.results_path(" ".join(command)).write_text(results + "\n", encoding="utf-8")
    for page in pages.PAGES:
        page.write_text(pages.filled(page), encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:]:
        run(sys.argv[1:])
    else:
        for command in pages.commands():
            subprocess.run([sys.executable, "-m", "benchmarks", *command.split()], check=True)
