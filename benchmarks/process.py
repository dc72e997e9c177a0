"""Running whole processes, and taking their time and peak memory."""

import os
import subprocess
import sys
import tempfile

from .data import ROOT, WORK
from .report import best_time

GRAMVEC = [sys.executable, "-m", "gramvec"]
RELEASE = "73c0a169cba2026e7b9edf1f9a3ae71660f1533b"  # 0.1.0


def git(*arguments):
    return subprocess.check_output(["git", *arguments], cwd=ROOT, text=True).strip()


def released():
    """The environment in which `GRAMVEC` is release 0.1.0, taken from this repository."""
    folder = WORK / "release"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-xC", folder], input=archive, check=True)
    return {"PYTHONPATH": os.pathsep.join(str(folder / part) for part in ("core", "trainer"))}


def measure(command, **environment):
    """Run `command` under GNU time, whose peak memory leaves out this process's own."""
    env = os.environ | environment
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "-f", "%e %U %S %M", "-o", report.name, *map(str, command)]
        done = subprocess.run(timed, env=env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, user, system, peak = map(float, report.read().split())
    return {"seconds": seconds, "cpu_seconds": round(user + system, 2), "peak_mb": peak / 1024}


def shell_seconds(arguments, lines=(), repeats=1):
    """The shortest time of a gramvec command that is given these lines of input."""
    options = {"input": "\n".join(lines).encode(), "capture_output": True, "check": True}
    return best_time(lambda: subprocess.run([*GRAMVEC, *arguments], **options), repeats)
