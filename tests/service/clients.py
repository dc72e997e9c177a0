"""Clients that send exactly the bytes that a test gives them, to a server that the test started."""

import http.client
import json
import socket

import httpx
import openai
import psutil

KING = b'{"word": "king"}'
PADDED = b'{"word": "king"' + b" " * 9000 + b"}"  # heavy, by its size


def connect(server, send=b""):
    url = httpx.URL(server.url)
    connection = socket.create_connection((url.host, url.port), timeout=30)
    connection.sendall(send)
    return connection


def head(path, size, more=b""):
    return b"POST %b HTTP/1.1\r\n%bContent-Length: %d\r\n\r\n" % (path.encode(), more, size)


def request(path, **fields):
    body = json.dumps(fields).encode()
    return head(path, len(body)) + body


def answer(connection):
    """The status and the body of the next reply."""
    with http.client.HTTPResponse(connection) as reply:
        reply.begin()
        return reply.status, reply.read()


def until_closed(connection):
    received = []
    try:
        while part := connection.recv(1 << 20):
            received.append(part)
    except ConnectionResetError:
        pass
    return b"".join(received)


def open_connections(server):
    held = psutil.Process(server.workers()[-1]).net_connections()
    return sum(connection.status != psutil.CONN_LISTEN for connection in held)


def megabytes(server):
    return psutil.Process(server.workers()[-1]).memory_info().rss / 1e6


def openai_client(server):
    direct = openai.DefaultHttpxClient(trust_env=False)
    return openai.OpenAI(base_url=f"{server.url}/v1", api_key="-", http_client=direct)
