"""The routes of a real server."""

import base64
import json

import httpx
import jsonschema
import numpy as np
import pytest

from gramvec import load
from gramvec_service.api import replies


def post(server, path, **body):
    reply = server.http.post(path, content=json.dumps(body))  # no Content-Type, as from curl -d
    assert reply.status_code == 200, reply.text
    return reply.json()


def test_vector(server, starter):
    for word in ("King", "Kinglikely", "recieve", "new york", "recieve mail"):
        reply, expected = post(server, "/vector", word=word), starter.lookup(word).as_dict()
        replies.VectorReply(**reply)
        assert np.array_equal(np.float32(reply.pop("vector")), expected.pop("vector"))
        assert reply == expected and reply["word"] == word
    assert post(server, "/vector", word="recieve")["corrected"] == "receive"
    packed = post(server, "/vector", word="king", normalize=True, encoding_format="base64")[
        "vector"
    ]
    assert base64.b64decode(packed) == starter.vector("king", normalize=True).tobytes()


@pytest.mark.parametrize("encoding", ["float", "base64"])
@pytest.mark.parametrize("copies", [0, 1, 2000])
def test_vectors_are_single_vectors_in_order(server, encoding, copies):
    words = ["king", 'a"b', "recieve"]
    singles = [post(server, "/vector", word=word, encoding_format=encoding) for word in words]
    singles.append(
        {"word": "ЖЖЖ", "vector": None, "in_vocab": False, "source": "none", "coverage": 0}
    )
    reply = post(server, "/vectors", words=[*words, "ЖЖЖ"] * copies, encoding_format=encoding)
    assert reply == {"results": singles * copies}


def test_neighbors(server, starter):
    query = {"word": "kinglike", "k": 3, "exclude": ["king", "kings"], "letters_only": True}
    reply = server.http.get("/neighbors", params=query).json()
    assert reply == starter.neighbors(**query).as_dict() == post(server, "/neighbors", **query)
    for query in (
        {"positive": ["king", "woman"], "negative": ["man"]},
        {"vector": starter.vector("king").tolist()},
        {"text": "a red car", "among": ["truck", "poem"]},
    ):
        assert post(server, "/neighbors", **query) == starter.neighbors(**query).as_dict()
    known, unknown = post(server, "/neighbors/batch", words=["king", "ЖЖЖ"], k=2)["results"]
    assert known == starter.neighbors("king", 2).as_dict()
    assert (unknown["source"], unknown["neighbors"]) == ("none", [])


def test_examples(server, starter):
    for copies in (1, 50):  # light, and heavy
        examples = ["we drank a glass of ЖЖЖ with dinner", "red ЖЖЖ is made from grapes"] * copies
        reply = post(server, "/vector", word="ЖЖЖ", examples=examples)
        assert np.array_equal(np.float32(reply["vector"]), starter.vector("ЖЖЖ", examples=examples))
        assert (reply["source"], reply["seen"]) == ("examples", 2 * copies)
        near = post(server, "/neighbors", word="ЖЖЖ", examples=examples)
        assert near == starter.neighbors("ЖЖЖ", examples=examples).as_dict()
    assert post(server, "/vector", word="king", examples=[])["source"] == "vocabulary"


def test_texts_similarity_and_explain(server, starter):
    first, second = post(server, "/embed", texts=["a red car", "ЖЖЖ"])["results"]
    assert np.array_equal(np.float32(first["vector"]), starter.embed(["a red car"])[0])
    assert second == {"vector": None}
    assert server.http.get("/similarity?a=x&b=y").json() == {
        "similarity": starter.similarity("x", "y")
    }
    assert server.http.get("/explain?word=kinglike").json() == starter.explain("kinglike").as_dict()


@pytest.mark.parametrize(
    ("request_line", "body", "status", "says"),
    [
        ("POST /vector", '{"word": "ЖЖЖ"}', 404, "no_vector"),
        ("GET /neighbors?word=ЖЖЖ", "", 404, "no_vector"),
        ("POST /vector", '{"word": ""}', 422, "word"),
        ("POST /vector", '{"word": " "}', 422, "empty"),
        ("POST /vector", '{"word": "\\ud800"}', 400, "invalid_json"),
        ("POST /vector", '{"word": 5}', 422, "string"),
        ("POST /vector", '{"word": "a", "wrod": 1}', 422, "unknown field 'wrod'"),
        ("POST /vector", '{"word"', 400, "invalid_json"),
        ("POST /vector", "", 400, "invalid_json"),
        ("POST /vector", "[" * 9000, 400, "invalid_json"),
        ("POST /vector", json.dumps({"word": "x" * 10**6}), 422, "--max-word"),
        ("POST /vector", " " * 4_000_001, 413, "--max-body"),
        ("POST /vectors", json.dumps({"words": ["a"] * 10_001}), 422, "--max-batch"),
        ("POST /embed", json.dumps({"texts": ["a" * 100_001]}), 422, "--max-text"),
        ("POST /neighbors", '{"vector": [1, 2]}', 422, "numbers, not 2"),
        ("POST /neighbors", json.dumps({"vector": [float("nan")] * load().dim}), 422, "finite"),
        ("POST /vector", '{"word": "a", "examples": ["b c"]}', 422, "example 1 lacks"),
        ("POST /vector", json.dumps({"word": "a", "examples": ["a b"] * 101}), 422, "100 items"),
        ("POST /neighbors", '{"text": "a", "examples": ["a b"]}', 422, "single word"),
        ("GET /search?text=a", "", 422, "gramvec index"),
        ("POST /search", '{"texts": []}', 422, "gramvec index"),
        ("POST /neighbors", "{}", 422, "give one of"),
        (
            "POST /neighbors/batch",
            json.dumps({"words": ["a"] * 999, "k": 999}),
            422,
            "--max-results",
        ),
        ("GET /neighbors?word=a&k=0", "", 422, "k:"),
        ("GET /neighbors?word=a&k=1001", "", 422, "--max-k"),
        ("GET /neighbors?word=a&min_score=nan", "", 422, "min_score"),
        ("GET /neighbors?word=%ff", "", 422, "UTF-8"),
        ("GET /neighbors?word=a&word=b", "", 422, "more than once"),
        ("GET /neighbors", "", 422, "word"),
        ("GET /vector", "", 405, "takes POST"),
        ("GET /nowhere", "", 404, "not_found"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_errors(server, starter, request_line, body, status, says):
    reply = server.http.request(*request_line.split(), content=body)
    assert reply.status_code == status
    assert says in reply.text and len(reply.text) < 500
    assert replies.ErrorReply(**reply.json()).error.message
    assert reply.headers["x-gramvec-model"] == starter.fingerprint


def test_a_chunked_body_is_limited_too(server):
    assert server.http.post("/vector", content=iter([b'{"word"', b':"king"}'])).status_code == 200
    assert server.http.post("/vector", content=iter([b" " * 500_000] * 9)).status_code == 413


@pytest.mark.parametrize(
    ("request_line", "body", "known", "unknown"),
    [
        ("POST /vector", {"word": "ЖЖЖ"}, 0, 1),
        ("POST /embed", {"texts": ["the king", "ЖЖЖ"]}, 2, 1),
        ("POST /v1/embeddings", {"input": "the king ЖЖЖ"}, 2, 1),
        ("POST /neighbors", {"text": "the king ЖЖЖ"}, 2, 1),
        ("POST /neighbors", {"positive": ["king", "woman"], "negative": ["man"]}, 3, 0),
        ("POST /neighbors/batch", {"words": ["king", "ЖЖЖ"] * 100}, 100, 100),
        ("GET /neighbors?word=ЖЖЖ", None, 0, 1),
        ("GET /similarity?a=king&b=ЖЖЖ", None, 1, 1),
        ("GET /explain?word=king", None, 1, 0),
    ],
)
def test_every_route_counts_its_words(server, request_line, body, known, unknown):
    def counts():
        names = (f'gramvec_words_total{{source="{source}"}}' for source in ("vocabulary", "none"))
        return np.array([server.metric(name) for name in names])

    before = counts()
    server.http.request(*request_line.split(), json=body)
    assert (counts() - before).tolist() == [known, unknown]


def test_pinning_the_model(server, starter):
    for pin, status in ((starter.fingerprint, 200), ("0" * 32, 412)):
        assert server.http.get("/info", headers={"X-Gramvec-Model": pin}).status_code == status


def test_the_schema_is_true_of_its_own_examples(shop_server):
    server = shop_server
    schema = server.http.get("/openapi.json").json()
    assert (
        schema["components"]["schemas"]["VectorsQuery"]["properties"]["words"]["maxItems"] == 10_000
    )
    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            asked = {p["name"]: p["example"] for p in operation["parameters"] if "example" in p}
            url = path.format(**asked)
            body = None
            if method == "post":
                name = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
                body = schema["components"]["schemas"][name.split("/")[-1]]["examples"][0]
            reply = server.http.request(method, url, params=asked, json=body)
            [(kind, content)] = operation["responses"]["200"]["content"].items()
            assert (reply.status_code, reply.headers["content-type"].split(";")[0]) == (200, kind)
            value = reply.json() if kind == "application/json" else reply.text
            assert list(operation["responses"]["4XX"]["content"]) == ["application/json"]
            jsonschema.validate(value, content["schema"] | {"components": schema["components"]})


def test_the_defaults_give_nothing_away(server, starter):
    reply = server.http.get("/neighbors?word=secretword", headers={"Origin": "http://example.test"})
    assert "access-control-allow-origin" not in reply.headers
    assert httpx.URL(server.url).host == "127.0.0.1"
    assert "secretword" not in server.log + server.http.get("/metrics").text
    assert starter.path.parent.name + "/" not in server.http.get("/info").text
    assert "Warning" not in server.log and "Traceback" not in server.log
