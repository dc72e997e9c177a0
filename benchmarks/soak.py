"""Schemathesis, then five minutes of load with model swaps and a killed worker."""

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
from .servers import load, serving
from .service import workloads

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,"
CHECKS += "response_headers_conformance,response_schema_conformance"
MINUTES = 5


def main():
    models = [model("small"), gramvec.load()]
    found = models[0].lookups(mixed_words(models[1], 4000))
    words = [lookup.word for lookup in found if lookup.vector is not None]  # both models answer
    work = workloads(words, [" ".join(words[i : i + 50]) for i in range(1000)])
    requests = [line for name, lines in work.items() if "missp" not in name for line in lines[:500]]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as pool:
        path, rows = Path(shutil.copy(models[0].path, folder)), []
        with serving(path, "--workers", 2, "--snapshot-dir", folder, cores="0,1") as server:
            schemathesis = [Path(sys.executable).with_name("schemathesis"), "run"]
            pin = f"X-Gramvec-Model: {models[0].fingerprint}"  # a random one would only get 412
            subprocess.run(
                [*schemathesis, f"{server.url}/openapi.json", "-c", CHECKS, "-H", pin],
                cwd=folder,
                check=True,
            )
            for minute in range(1, MINUTES + 1):
                running = pool.submit(load, server, requests, 60)
                for swap in (1, 0, 1, 0):
                    time.sleep(12)
                    shutil.copyfile(models[swap].path, path)
                if minute == 3:
                    max(server.process.children(), key=lambda child: child.memory_info().rss).kill()
                rows.append(
                    [
                        minute,
                        *running.result()[:2],
                        int(running.result().failures),
                        server.pss_mb("Pss_Anon"),
                    ]
                )
    table(["Minute", "Requests a second", "p99, ms", "Failed", "PSS less mapped files, MB"], rows)


if __name__ == "__main__":
    main()
