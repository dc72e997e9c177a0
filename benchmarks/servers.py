"""Starting servers on loopback, and loading them with wrk."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import time
import urllib.parse
from pathlib import Path
from typing import NamedTuple

import httpx
import psutil

import gramvec

from .data import WORK
from .process import GRAMVEC

SCRIPT = """
local requests, i = {}, 0
function init()
  for line in io.lines("%s") do
    local method, path, body = line:match("(%%S+) (%%S+) ?(.*)")
    local headers = {["Content-Type"] = "application/json"}
    requests[#requests + 1] = wrk.format(method, path, headers, body ~= "" and body or nil)
  end
end
function request() i = i %% #requests + 1; return requests[i] end
function done(summary, latency)
  local e = summary.errors
  print(string.format("RESULT %%f %%f %%d", summary.requests / summary.duration * 1e6,
    latency:percentile(99) / 1000, e.status + e.read + e.write + e.timeout + e.connect))
end
"""


class Server(NamedTuple):
    process: psutil.Popen
    url: str
    ready: float  # seconds from the start to the first answer

    def pss_mb(self, kind="Pss"):
        """Of all its processes. The kind "Pss_Anon" leaves out mapped files."""
        family = [self.process, *self.process.children()]
        texts = (Path(f"/proc/{process.pid}/smaps_rollup").read_text() for process in family)
        return sum(int(re.search(rf"{kind}: +(\d+)", text)[1]) for text in texts) * 1024 / 1e6


class Load(NamedTuple):
    rate: float
    p99_ms: float
    failures: int


def gensim_twin(path):
    """A gensim FastText model of the same size. It is untrained, which no rate depends on."""
    from gensim.models import FastText

    model = gramvec.load(path)
    twin = WORK / f"gensim.{len(model)}x{model.dim}.kv"
    if not twin.exists():
        untrained = FastText(vector_size=model.dim, min_count=1)
        untrained.build_vocab_from_freq({word: max(1, model.count(word)) for word in model.words})
        untrained.wv.save(str(twin))
    return twin


@contextlib.contextmanager
def serving(model, *flags, cores="0", baseline=False):
    """gramvec on a model's file, or the baseline with that model's vocabulary and dimension."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, environment = [*GRAMVEC, "serve", "-m", model], os.environ.copy()
    if baseline:
        command = [
            sys.executable,
            "-m",
            "uvicorn",
            "benchmarks.baseline_app:app",
            "--no-access-log",
        ]
        environment["BASELINE_MODEL"] = str(gensim_twin(model))
    command = ["taskset", "-c", cores, *map(str, [*command, *flags, "--port", port])]
    url = f"http://127.0.0.1:{port}"
    client = httpx.Client(base_url=url, trust_env=False, timeout=300)
    with client as http, tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        process = psutil.Popen(command, env=environment, stderr=log)
        try:
            while process.poll() is None:
                with contextlib.suppress(httpx.NetworkError):
                    http.get("/neighbors?word=king").raise_for_status()
                    break
                time.sleep(0.02)
            else:
                log.seek(0)
                raise RuntimeError(f"the server did not start:\n{log.read()}")
            yield Server(process, url, time.perf_counter() - started)
        finally:
            if process.poll() is None:
                process.terminate()
            process.wait()


def get(path, **parameters):
    return f"GET {path}?{urllib.parse.urlencode(parameters)}"


def post(path, **body):
    return f"POST {path} {json.dumps(body)}"


def load(server, requests, seconds=4, connections=16):
    """Send request lines, each "METHOD path body", round and round from the second core."""
    with tempfile.NamedTemporaryFile("w") as lines, tempfile.NamedTemporaryFile("w") as script:
        print(*requests, sep="\n", file=lines, flush=True)
        print(SCRIPT % lines.name, file=script, flush=True)
        flags = f"-t1 -c{connections} -d{seconds} --timeout 60 -s {script.name} {server.url}"
        output = subprocess.check_output(["taskset", "-c", "1", "wrk", *flags.split()], text=True)
    rate, p99_ms, failures = re.search(r"RESULT (.*)", output)[1].split()
    return Load(float(rate), float(p99_ms), int(failures))


def rate(server, requests, seconds=3):
    """Requests a second, or None if any failed."""
    result = load(server, requests, seconds, connections=16 if len(requests) > 99 else 2)
    return None if result.failures or not result.rate else result.rate
