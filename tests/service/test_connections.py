"""Clients that are slow, silent, gone or greedy must not harm the others."""

import asyncio
import contextlib
import http.client
import json
import re
import shutil
import subprocess
import time
from unittest import mock

import pytest
from clients import (
    KING,
    PADDED,
    answer,
    connect,
    head,
    megabytes,
    open_connections,
    request,
    until_closed,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from support import GRAMVEC, eventually, serving

from gramvec import load
from gramvec_service import limits
from gramvec_service.errors import Refusal
from gramvec_service.gateway.admission import Buffers
from gramvec_service.gateway.exchange import Exchange
from gramvec_service.gateway.messages import Reply, Request
from gramvec_service.settings import Settings

H2C = b"Connection: Upgrade, HTTP2-Settings\r\nUpgrade: h2c\r\nHTTP2-Settings: AAMAAABk\r\n"
HEALTH = b"GET /health HTTP/1.1\r\n\r\n"
LARGE_REPLY = request("/vectors", words=["king"] * min(10_000, 10**6 // load().dim))  # about 12 MB


@pytest.fixture(scope="module")
def impatient():
    with serving("--timeout", 1, "--keep-alive", 2) as running:
        yield running


@pytest.mark.parametrize(
    "sent",
    [
        head("/vector", len(KING), H2C) + KING,
        head("/vector", len(PADDED), H2C) + PADDED,
        head("/vector", len(KING), b"Connection: upgrade\r\nUpgrade: websocket\r\n") + KING,
        b"POST /vector HTTP/1.1\r\n%bTransfer-Encoding: chunked\r\n\r\n%x\r\n%b\r\n0\r\n\r\n"
        % (H2C, len(KING), KING),
    ],
    ids=["small", "large", "websocket", "chunked"],
)
def test_an_upgrade_is_declined_however_the_request_is_cut(server, sent):
    expected = server.http.post("/vector", content=KING).content
    with connect(server) as connection:
        for cut in (0, 30, sent.index(b"\r\n\r\n") + 4, len(sent) - 1):
            connection.sendall(sent[:cut])
            server.http.get("/health")  # by now the first part has been read alone
            connection.sendall(sent[cut:])
            assert answer(connection) == (200, expected)


@pytest.mark.parametrize(
    "sent",
    [
        request("/vector", word="kinglike"),
        request("/vector", word="ЖЖЖ"),
        request("/vector", wrod="king"),
        request("/vectors", words=["king"] * (20_000 // load().dim)),  # light, with a large reply
        request("/neighbors", word="king", k=900),  # small, but heavy
        b"GET /neighbors?word=caf%C3%A9&k=2#part HTTP/1.1\r\n\r\n",
        b"GET /vector HTTP/1.1\r\n\r\n",
        b"GET /info HTTP/1.1\r\nX-Gramvec-Model: 0\r\n\r\n",
    ],
    ids=lambda sent: sent[:24].decode(),
)
def test_the_shortcut_replies_as_uvicorn_does(server, sent):
    def reply_to(*parts):
        with connect(server) as connection, http.client.HTTPResponse(connection) as reply:
            for part in parts:
                connection.sendall(part)
                server.http.get("/health")  # by now it has been read alone
            reply.begin()
            del reply.headers["connection"], reply.headers["date"]
            return reply.status, reply.headers.items(), reply.read()

    by_uvicorn = reply_to(sent.replace(b"\r\n", b"\r\nConnection: close\r\n", 1))
    assert reply_to(sent) == reply_to(sent[:-9], sent[-9:-3], sent[-3:]) == by_uvicorn


def test_a_small_body_may_come_late(impatient):
    with connect(impatient, head("/vector", len(KING)) + KING[:5]) as connection:
        time.sleep(0.4)  # the connection's regular check has handed it to uvicorn
        connection.sendall(KING[5:] + HEALTH)
        assert until_closed(connection).count(b"HTTP/1.1 200") == 2


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_curl_with_http2(server):
    command = ["curl", "-s", "--noproxy", "*", "--http2", f"{server.url}/vector", "-d", KING]
    assert json.loads(subprocess.check_output(command))["in_vocab"]


@pytest.mark.parametrize(
    "start",
    [
        b"GET /health HTTP/1.1\r\nCookie: " + b"x" * 90_000,
        b"GET /" + b"x" * 90_000,
        b"GET /health HTTP/1.1\r\n" + b"A: b\r\n" * 101 + b"\r\n",
        b"POST /vector HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n0\r\nA: " + b"x" * 90_000,
    ],
    ids=["header", "url", "count", "trailer"],
)
def test_headers_are_limited(server, start):
    with connect(server, start) as connection:
        status, body = answer(connection)
    assert status == 400 and b"100 headers" in body


def test_long_headers_within_the_limit_pass(server):
    for _ in range(3):
        assert server.http.get("/health", headers={"Cookie": "x" * 70_000}).status_code == 200


@pytest.mark.parametrize(("sent", "answered"), [(20, 20), (300, 34)])
def test_a_pipeline_is_answered_up_to_its_limit(impatient, sent, answered):
    with connect(impatient, HEALTH * sent) as connection:
        received = until_closed(connection)
    assert received.count(b'{"status":"ok"}') == answered
    assert (b"connection: close" in received) == (answered < sent)


def test_every_way_of_stalling_times_out(impatient):
    starts = {
        b"": b"",
        b"\r\n": b"",
        b"GET /health HTTP/1.1\r\nHo": b"",
        HEALTH: b"200",
        HEALTH + b"GET /hea": b"200",
        head("/vector", 16): b"408",
        head("/vector", 9000) + b"{": b"408",
        head("/vector", 10**8) + b"{": b"413",
    }
    connections = [connect(impatient, start) for start in starts]
    for connection, status in zip(connections, starts.values(), strict=True):
        with connection:
            assert b"".join(re.findall(rb"HTTP/1.1 (\d+)", until_closed(connection))) == status


def test_an_unread_reply_times_out(impatient):
    with connect(impatient, LARGE_REPLY) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        eventually(lambda: open_connections(impatient) == 0)
    assert "ERROR" not in impatient.log


def test_silent_connections_make_room_within_the_limit_on_files():
    limited = ["sh", "-c", 'ulimit -n 200 && exec "$@"', "-", *GRAMVEC]
    with serving(command=limited) as server, contextlib.ExitStack() as stack:
        silent = [stack.enter_context(connect(server)) for _ in range(300)]
        assert server.http.post("/vector", content=KING).status_code == 200
        assert until_closed(silent[0]) == b""
        silent[-1].sendall(HEALTH)
        assert answer(silent[-1])[0] == 200
        assert "72 connections" in server.log


def test_only_whole_requests_fill_the_queue():
    slow = request("/neighbors/batch", words=["king"] * 10_000, exact=True)
    with serving("--max-pending", 1) as server, contextlib.ExitStack() as stack:
        for _ in range(64):
            stack.enter_context(connect(server, head("/vector", 4_000_000) + b" " * 5000))
        assert server.http.post("/vector", content=PADDED).status_code == 200
        with connect(server, slow):
            eventually(lambda: server.metric("gramvec_words_total") > 1)
            reply = server.http.post("/vector", content=PADDED)
            assert (reply.status_code, reply.headers["retry-after"]) == (503, "1")
            assert server.http.post("/vector", content=KING).status_code == 200


def test_work_ends_when_its_client_has_gone(impatient):
    slow = request("/neighbors/batch", words=["king"] * 10_000, exact=True)
    before = impatient.metric("gramvec_words_total")
    with contextlib.ExitStack() as stack:
        for _ in range(10):
            stack.enter_context(connect(impatient, slow))
        eventually(lambda: impatient.metric("gramvec_words_total") > before)
    assert impatient.http.post("/vector", content=PADDED).status_code == 200  # queued after them
    assert impatient.metric("gramvec_words_total") - before < 10_000


def test_memory_is_bounded(server):
    with connect(server, LARGE_REPLY) as connection:
        size = len(answer(connection)[1])
    with serving("--max-buffer", 3 * size // 2) as server, contextlib.ExitStack() as stack:
        before = megabytes(server)
        for item in (b"1,", b"[],", b'"a",', b'{"":0},'):
            body = b'{"words":[' + item * (3_999_000 // len(item)) + b"1]}"
            assert "--max-batch" in server.http.post("/vectors", content=body).text
        unread = [stack.enter_context(connect(server, LARGE_REPLY)) for _ in range(20)]
        statuses = [connection.recv(12)[-3:] for connection in unread]
        assert (statuses.count(b"200"), statuses.count(b"503")) == (2, 18)
        assert megabytes(server) - before < 100
        assert server.http.post("/vector", content=KING).status_code == 200
        assert server.http.get("/static/swagger-ui-bundle.js").status_code == 200
        stack.close()
        eventually(lambda: server.http.post("/vector", content=PADDED).status_code == 200)


@settings(max_examples=40)
@given(st.text('\\",[{a', min_size=1, max_size=6))
def test_only_marks_outside_strings_count_as_values(text):
    small = Settings(max_batch=1)
    limits.check_json(json.dumps([text, text * 20_000, text]).encode(), small)
    with pytest.raises(Refusal):
        limits.check_json(json.dumps([text] * 20_000).encode(), small)


def test_a_large_reply_ends_with_its_last_byte():
    """A client sends its next request then. If that seems pipelined, a large one is cut off."""
    sent, pieces = [], [b"a" * 50_000, b"b" * 50_000]

    async def send(message):
        sent.append((message.get("body"), message.get("more_body", False)))

    asked = Request("POST", "/embed", b"", {}, mock.Mock(settings=Settings()))
    exchange = Exchange(asked, mock.Mock(), Buffers(Settings()), None, send)
    asyncio.run(exchange.reply(Reply(200, b"text/plain", pieces)))
    assert sent[1:] == [(pieces[0], True), (pieces[1], False)]
