"""Generated text, NumPy references, and ways to run gramvec as users do."""

import contextlib
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import httpx
import numpy as np
import pytest
from click.testing import CliRunner

from gramvec.cli import root

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("GRAMVEC_DATA", ROOT.parent / "shared" / "data"))
GRAMVEC = [sys.executable, "-m", "gramvec"]
DIM = 20  # each dimension compiles its own training kernel
ENDINGS = ("", "s", "ed", "ing")


def data(name):
    if not (DATA / name).exists():
        pytest.skip(f"needs {name} under GRAMVEC_DATA")
    return DATA / name


def topic_stems(seed=0, topics=12):
    rng = random.Random(seed)
    syllables = [c + v for c in "bdfgklmnprstvz" for v in "aeiou"]
    return [["".join(rng.choices(syllables, k=3)) + "t" for _ in range(12)] for _ in range(topics)]


def topic_text(lines, seed=0):
    """Each line draws on one topic, so a good model puts a topic's words together."""
    rng, topics = random.Random(seed), topic_stems(seed)
    text = []
    for topic in rng.choices(topics, k=lines):
        words = [stem + rng.choice(ENDINGS) for stem in rng.choices(topic, range(12, 0, -1), k=10)]
        text.append(" ".join(words) + "\n")
    return "".join(text)


def purity(model, seed=0):
    """The share of a stem's ten neighbours that are of its topic."""
    return np.mean(
        [
            neighbor.word[:7] in topic
            for topic in topic_stems(seed)
            for stem in topic
            for neighbor in model.neighbors(stem)
        ]
    )


def fnv(text):
    key = 2166136261
    for byte in np.frombuffer(text.encode(), np.int8).tolist():
        key = ((key ^ byte) * 16777619) & 0xFFFFFFFF
    return key


def ngrams_of(word, minn=3, maxn=6):
    marked = f"<{word}>"
    spans = ((i, i + n) for i in range(len(marked)) for n in range(minn, maxn + 1))
    return [marked[a:b] for a, b in spans if b <= len(marked) and marked[a:b] not in ("<", ">")]


def unit(x):
    return x / np.linalg.norm(x, axis=-1, keepdims=True)


def words_of(neighbors):
    return [word for word, _ in neighbors]


def without_proxies():
    return {name: value for name, value in os.environ.items() if "proxy" not in name.lower()}


def cli(*arguments, **options):
    result = CliRunner().invoke(root, list(map(str, arguments)), catch_exceptions=False, **options)
    assert "Traceback" not in result.output
    return result


def refused(*arguments, says):
    result = cli(*arguments)
    assert result.exit_code != 0
    assert says in result.stderr


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.03)
    return result


class Server(NamedTuple):
    process: subprocess.Popen
    url: str
    http: httpx.Client
    log_path: Path

    @property
    def log(self):
        return self.log_path.read_text()

    def workers(self):
        return [int(pid) for pid in re.findall(r"Started server process \[(\d+)", self.log)]

    def metric(self, name):
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextlib.contextmanager
def serving(*flags, command=GRAMVEC, cwd=None, **environment):
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log")
        environment = os.environ | {"GRAMVEC_SNAPSHOT_DIR": folder} | environment
        arguments = [*command, "serve", "--port", "0", *map(str, flags)]
        with log.open("w") as file:
            process = subprocess.Popen(arguments, stderr=file, env=environment, cwd=cwd)
        try:
            eventually(lambda: "Started server" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            url = re.search(r"http://[\d.:]+", log.read_text())[0]
            with httpx.Client(base_url=url, timeout=90, trust_env=False) as http:
                yield Server(process, url, http, log)
        finally:
            process.terminate()
            process.wait(60)


def passes_under(*tests, **environment):
    """Run tests again in a process of their own, where Numba has other settings."""
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *tests]
    done = subprocess.run(
        command, cwd=ROOT, env=os.environ | environment, capture_output=True, text=True
    )
    assert done.returncode == 0 and "skipped" not in done.stdout, done.stdout + done.stderr
