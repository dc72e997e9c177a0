"""Starting and stopping: settings, signals, and what is left on the disk."""

import contextlib
import http.client
import os
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import httpx
import numpy as np
import pytest
from clients import KING, PADDED, answer, connect, head
from fastapi import APIRouter, Depends, FastAPI, Header
from support import cli, eventually, refused, serving

from gramvec_service import supervisor
from gramvec_service.api.context import Call
from gramvec_service.gateway.routing import Router
from gramvec_service.settings import Settings
from gramvec_service.snapshots import snapshots_of


def is_refused(server):
    try:
        connect(server).close()
    except ConnectionError as error:
        return isinstance(error, ConnectionRefusedError)
    return False


def test_sigterm_resets_nobody():
    def ask_until_told_to_close(server):
        url = httpx.URL(server.url)
        with contextlib.closing(http.client.HTTPConnection(url.host, url.port)) as client:
            while True:
                client.request("POST", "/vector", KING)
                reply = client.getresponse()
                reply.read()
                if reply.will_close:
                    return reply.status

    with serving() as server, ThreadPoolExecutor(8) as pool:
        with connect(server, head("/vector", len(PADDED))) as unfinished:
            busy = [pool.submit(ask_until_told_to_close, server) for _ in range(8)]
            eventually(lambda: server.metric("gramvec_words_total") > 500)
            server.process.terminate()
            assert [client.result() for client in busy] == [200] * 8
            eventually(lambda: is_refused(server), 10)
            unfinished.sendall(PADDED)
            assert answer(unfinished)[0] == 200
        assert server.process.wait(30) == 0


def test_closing_the_terminal_stops_it_and_leaves_no_copy(model, tmp_path):
    with serving("-m", model.path, "--snapshot-dir", tmp_path) as server:
        assert len(list(tmp_path.glob("*/*.gramvec"))) == 1
        for pid in (*server.workers(), server.process.pid):
            os.kill(pid, signal.SIGHUP)
        assert server.process.wait(30) == 0
    assert not list(tmp_path.iterdir())


def test_nohup_is_obeyed():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with supervisor._stop_signals() as stops:
        signal.raise_signal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, before)
    assert stops == []


def test_cleaned_folders_are_survived_while_a_model_is_left(model, tmp_path):
    path = Path(shutil.copy(model.path, tmp_path))
    (cleaned := tmp_path / "cleaned").mkdir()
    with serving("-m", path, "--snapshot-dir", cleaned, TMPDIR=str(cleaned)) as server:
        shutil.rmtree(cleaned)
        assert server.metric("gramvec_model_workers") == 1
        os.kill(server.workers()[0], signal.SIGKILL)
        eventually(lambda: len(server.workers()) == 2)
        assert server.metric("gramvec_model_workers") == 1

        shutil.rmtree(cleaned)
        path.unlink()
        os.kill(server.workers()[1], signal.SIGKILL)
        assert server.process.wait(60) == 1
        assert "cannot open the model" in server.log and "no worker can start" in server.log


@pytest.mark.parametrize("damage", [lambda data: data[:-99], lambda data: data[:-99] + b"\1" * 99])
def test_a_damaged_snapshot_is_never_served(model, tmp_path, damage):
    with snapshots_of(model.path, Settings(snapshot_dir=str(tmp_path))) as snapshots:
        copy = snapshots.open().path
        copy.write_bytes(damage(copy.read_bytes()))
        assert np.array_equal(snapshots.open_last_good().file.content, model.file.content)


def test_a_start_removes_the_copies_of_killed_services_only(model, tmp_path):
    (left := tmp_path / f"gramvec-{'0' * 16}").mkdir()
    shutil.copy(model.path, left)
    settings = Settings(snapshot_dir=str(tmp_path))
    with snapshots_of(model.path, settings) as running:
        copy = running.open().path
        with snapshots_of(model.path, settings):
            assert list(tmp_path.glob("*/*.gramvec")) == [copy]


@pytest.mark.parametrize("name", ["GRAMVEC_API_KEY", "GRAMVEC_MODEL", "GRAMVEC_WORKERS"])
def test_an_empty_variable_is_a_failed_start(name):
    result = cli("serve", "--port", 0, env={name: ""})
    assert result.exit_code == 1 and f"{name} is set but empty" in result.stderr


def test_unusable_settings_are_a_failed_start():
    refused("serve", "--api-key", "", says="--api-key is empty")
    refused("serve", "--api-key", " , ", says="holds no key")
    refused("serve", "--api-key", "one\ntwo", says="commas between")
    refused("serve", "--root-path", "words", says="starts with /")


@pytest.mark.parametrize(
    ("address", "key", "warned"), [("0.0.0.0", "", 1), ("0.0.0.0", "k", 0), ("127.0.0.1", "", 0)]
)
def test_an_open_service_says_so(caplog, address, key, warned):
    with socket.socket() as bound:  # it never listens
        bound.bind((address, 0))
        supervisor._announce("0", bound, Settings(host=address, api_key=key))
    assert caplog.text.count("beyond loopback with no key") == warned


def test_a_route_that_needs_fastapi_is_refused():
    def guard(): ...
    def plain(call: Call): ...
    def guarded(call: Call, _: Annotated[None, Depends(guard)]): ...
    def with_header(call: Call, tenant: Annotated[str, Header()] = ""): ...

    def router_of(function, on_route=(), on_include=(), on_app=()):
        routes, api = APIRouter(), FastAPI(dependencies=on_app)
        routes.get("/x", dependencies=on_route)(function)
        api.include_router(routes, dependencies=on_include)
        return Router(api)

    assert router_of(plain).paths == {"/x"}
    for function in (guarded, with_header):
        with pytest.raises(TypeError, match="/x"):
            router_of(function)
    for place in ("on_route", "on_include", "on_app"):
        with pytest.raises(TypeError, match="no dependency"):
            router_of(plain, **{place: [Depends(guard)]})


def test_a_root_path_may_be_left_on_or_taken_off():
    with serving("--root-path", "/words/", "--api-key", "k") as server:
        for root in ("", "/words"):
            assert server.http.post(f"{root}/vector", content=KING).status_code == 401
            key = {"Authorization": "Bearer k"}
            assert server.http.post(f"{root}/vector", content=KING, headers=key).status_code == 200
            assert server.http.get(f"{root}/static/swagger-ui.css").status_code == 200
            assert server.http.get(f"{root}/openapi.json").json()["servers"] == [{"url": "/words"}]
            assert "<h1>gramvec" in server.http.get(f"{root}/").text
