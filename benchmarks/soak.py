"""Schemathesis, then minutes of load on every route, with model swaps and a killed worker."""

import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import gramvec

from .models import mixed_words, model
from .report import table
from .search import sentences
from .servers import load, post, serving
from .service import answerable, batches, job_workloads, workloads

CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
]
EXAMPLES = 50  # of Schemathesis, for each route
ROUNDS, SECONDS, KILLING_ROUND = 5, 60, 3
SWAPS = (1, 0, 1, 0)  # the models that go live in each round


def check_schema(server, fingerprint, folder):
    command = [Path(sys.executable).with_name("schemathesis"), "run", f"{server.url}/openapi.json"]
    pin = f"X-Gramvec-Model: {fingerprint}"  # a random one would only get 412
    options = ["--checks", ",".join(CHECKS), "--header", pin, "--max-examples", str(EXAMPLES)]
    subprocess.run([*command, *options], cwd=folder, check=True)


def requests_for(models, items):
    """A mix of every route that both models can answer, and some for the model named "other"."""
    words = answerable(models[0], mixed_words(models[1], 4000))
    texts = [" ".join(fifty) for fifty in batches(words * 3, 50)]
    work = workloads(words, [], texts) | job_workloads(items)
    work["named"] = [post("/vector", word=word, model="other") for word in words]
    return [line for lines in work.values() for line in lines[:500]]


def rounds():
    items, rows = sentences(10_000), []
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        bases = {"default": model("default"), "starter": gramvec.load()}
        models = [gramvec.index(items, Path(folder, name), model=bases[name]) for name in bases]
        requests, live = requests_for(models, items), Path(folder, "live")
        shutil.copyfile(models[0].path, live)
        flags = ["-m", f"other={models[1].path}", "--workers", 2, "--snapshot-dir", folder]
        with serving(live, *flags, cores="0,1") as server:
            check_schema(server, models[0].fingerprint, folder)
            for number in range(1, ROUNDS + 1):
                running = pool.submit(load, server, requests, SECONDS)
                for swap in SWAPS:
                    time.sleep(SECONDS / (len(SWAPS) + 1))
                    shutil.copyfile(models[swap].path, live)
                if number == KILLING_ROUND:
                    max(server.process.children(), key=lambda child: child.memory_info().rss).kill()
                rows.append([number, *running.result(), server.pss_mb("Pss_Anon")])
    header = ["Requests a second", "p99, ms", "Failed", "PSS less mapped files, MB"]
    table([f"Round of {SECONDS} s", *header], rows)
