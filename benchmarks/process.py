"""Time and peak memory of a whole process."""

import os
import subprocess
import sys
import tempfile

GRAMVEC = [sys.executable, "-m", "gramvec"]


def measure(command, **environment):
    """Run `command` under GNU time, whose peak memory leaves out this process's own."""
    env = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")} | environment
    with tempfile.NamedTemporaryFile("r") as report:
        timed = ["time", "-f", "%e %U %S %M", "-o", report.name, *map(str, command)]
        done = subprocess.run(timed, env=env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, user, system, peak = map(float, report.read().split())
    return {"seconds": seconds, "cpu_seconds": round(user + system, 2), "peak_mb": peak / 1024}
