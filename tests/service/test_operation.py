"""A real server under swaps, a killed worker, and keys."""

import contextlib
import json
import os
import shutil
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import psutil
from support import eventually, refused, serving

import gramvec
from gramvec.compat import export_model


def live(server):
    return server.http.get("/health").headers["x-gramvec-model"]


@contextlib.contextmanager
def checked_load(server, models):
    """Keep asking, and check each reply against the model that it names."""
    word, stop, outcomes = models[0].words[0] + "ly", threading.Event(), []
    expected = {model.fingerprint: model.vector(word) for model in models}

    def ask():
        with httpx.Client(
            base_url=server.url, trust_env=False, headers={"Connection": "close"}
        ) as http:
            while not stop.is_set():
                outcomes.append(False)
                reply = http.post("/vector", json={"word": word})
                vector = np.float32(reply.json()["vector"])
                outcomes[-1] = np.array_equal(vector, expected[reply.headers["x-gramvec-model"]])

    (thread := threading.Thread(target=ask)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()
    assert outcomes and all(outcomes)


def test_models_are_swapped_under_load(model, other_model, tmp_path):
    for name, source in (("v1", model), ("v2", model)):
        (tmp_path / name).mkdir()
        shutil.copy(source.path, tmp_path / name / "m")
    (tmp_path / "..data").symlink_to("v1")
    (path := tmp_path / "m").symlink_to("..data/m")

    with serving("-m", path, "--workers", 2, "--watch", 0.05) as server:

        def all_serve(wanted):
            name = f'gramvec_model_workers{{fingerprint="{wanted.fingerprint}"}}'
            eventually(lambda: server.metric(name) == 2)

        all_serve(model)
        with checked_load(server, [model, other_model]):
            shutil.copyfile(other_model.path, path)  # cp, over the live file
            all_serve(other_model)
            (tmp_path / "new").symlink_to("v2")  # as Kubernetes does it
            (tmp_path / "new").replace(tmp_path / "..data")
            all_serve(model)
            Path(shutil.copy(other_model.path, tmp_path / "new")).replace(path)
            all_serve(other_model)
            for count, broken in enumerate([b"junk", model.path.read_bytes()[:-1] + b"\1"], 1):
                path.write_bytes(broken)
                eventually(
                    lambda n=count: server.metric('gramvec_model_reloads_total{result="f') >= 2 * n
                )
                assert live(server) == other_model.fingerprint
        assert server.metric("gramvec_model_stale") == 1
        assert f"{path} is damaged" in server.log
        assert len(list(server.log_path.parent.glob("*/*.gramvec"))) == 1


def test_a_killed_worker_is_replaced_with_the_last_good_model(model, tmp_path):
    path = Path(shutil.copy(model.path, tmp_path))
    with serving("-m", path) as server:
        server.http.post("/vectors", json={"words": [model.words[0], model.words[0] + "ly"]})
        live(server)  # a request is counted just after its reply, so before the next one
        path.unlink()
        os.kill(server.workers()[0], signal.SIGKILL)
        eventually(lambda: len(server.workers()) == 2)
        assert live(server) == model.fingerprint
        assert server.metric('gramvec_requests_total{route="/vectors"') == 1
        assert server.metric("gramvec_unseen_ratio") == 0.5
        server.process.kill()
        worker = psutil.Process(server.workers()[1])
        eventually(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_keys_cors_and_logs():
    flags = ["--cors-origins", "http://app.test", "--log-format", "json", "--log-words"]
    with serving(*flags, GRAMVEC_API_KEY="first, second, two words") as server:
        assert server.http.get("/health").status_code == 200
        for header, status in (
            (b"", 401),
            (b"Bearer firs", 401),
            (b"Basic first", 401),
            (b"Bearer \xff", 401),
            (b"Bearer second", 200),
            (b"Bearer two", 401),
            (b"Bearer two words", 200),
        ):
            for path in ("/info", "/metrics"):
                assert (
                    server.http.get(path, headers={"Authorization": header}).status_code == status
                )
        asking = {"Origin": "http://app.test", "Access-Control-Request-Method": "POST"}
        assert server.http.options("/vector", headers=asking).headers["access-control-allow-origin"]
        server.http.post(
            "/vector", content='{"word":\n"forged"}', headers={"Authorization": "Bearer first"}
        )
        eventually(lambda: "forged" in server.log)
        assert json.loads(server.log.splitlines()[-1])["query"] == '{"word":\n"forged"}'
        assert all(json.loads(line)["message"] for line in server.log.splitlines())
        assert "second" not in server.log


def test_no_query_loads_or_compiles_a_kernel(model, tmp_path):
    items = [{"text": word, "kind": "a"} for word in model.words]
    model = gramvec.index(items, tmp_path / "items", model=model, field="text", keep="kind")
    cache = shutil.copytree(os.environ["GRAMVEC_CACHE"], tmp_path / "cache")
    with serving("-m", model.path, GRAMVEC_CACHE=str(cache)) as server:
        shutil.rmtree(cache)
        word = model.words[0]
        for path, body in (
            ("/vectors", {"words": [word, "é", word + "x"], "normalize": True}),
            ("/embed", {"texts": [f"{word} 汉字"], "pooling": "fasttext"}),
            ("/neighbors", {"word": word, "prefix": "b", "min_count": 2, "exclude_variants": True}),
            ("/neighbors", {"text": word, "among": [word]}),
            ("/vector", {"word": "x", "examples": [f"x {word}"]}),
            ("/search", {"texts": [word, "é"], "where": {"kind": "a"}, "min_score": 0.1}),
            ("/correct", {"texts": [f"{word[1:]} {word}{word} é"], "leave": ["a"]}),
            ("/search", {"like": 1, "exact": True}),
        ):
            assert server.http.post(path, json=body).status_code == 200
        assert server.http.get("/explain", params={"word": word}).status_code == 200
        assert not cache.exists()


def test_a_large_batch_stays_on_one_thread(server):
    def threads():
        return {thread.id for thread in psutil.Process(server.workers()[-1]).threads()}

    server.http.post("/embed", json={"texts": ["king"] * 2000})  # starts the heavy requests' own
    before, texts = threads(), [" ".join(f"w{i}x{j}" for j in range(9000)) for i in range(20)]
    with ThreadPoolExecutor(1) as pool:
        asking = pool.submit(server.http.post, "/embed", json={"texts": texts})
        while not asking.done():
            assert threads() <= before
            time.sleep(0.002)
    assert asking.result().status_code == 200


def test_failed_starts_say_why(server, model, tmp_path):
    export_model(model, tmp_path / "model.bin", "fasttext")
    flags = ["serve", "--port", 0, "--snapshot-dir", tmp_path]
    refused(*flags, "-m", tmp_path / "missing", says="No such file")
    refused(*flags, "-m", tmp_path / "model.bin", says="gramvec import")
    refused(*flags, "--workers", 0, says="workers must be")
    refused("serve", "--port", httpx.URL(server.url).port, says="cannot listen")
