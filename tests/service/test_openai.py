"""OpenAI's own client against a real server."""

import numpy as np
import openai
import pytest
from clients import openai_client

from gramvec_service.api.openai import placeholder


@pytest.fixture
def client(server):
    with openai_client(server) as opened:
        yield opened


def test_embeddings(client, starter):
    texts = ["a red car", "kinglike"]
    reply = client.embeddings.create(model="any", input=texts, user="me")
    assert np.array_equal([d.embedding for d in reply.data], starter.embed(texts))
    assert (reply.usage.prompt_tokens, reply.data[1].index) == (4, 1)
    one = client.embeddings.create(
        model="any", input="car", encoding_format="float", dimensions=starter.dim
    )
    assert np.array_equal(np.float32(one.data[0].embedding), starter.embed(["car"])[0])


def test_one_unnamed_model_takes_any_name(client):
    assert [listed.id for listed in client.models.list()] == ["gramvec"]
    for name in ("gramvec", "any/name"):
        assert client.models.retrieve(name).id == "gramvec"


@pytest.mark.parametrize(
    ("bad", "says"),
    [
        ({"input": [[1, 2]]}, "check_embedding_ctx_length"),
        ({"input": [[1] * 60_000]}, "check_embedding_ctx_length"),
        ({"input": "a", "dimensions": 8}, "shrink"),
    ],
)
def test_refusals(client, bad, says):
    with pytest.raises(openai.UnprocessableEntityError, match=says) as raised:
        client.embeddings.create(model="any", **bad)
    assert raised.value.type == "invalid_request_error"


def test_a_text_with_no_vector_gets_a_placeholder(client, server, starter):
    counter = 'gramvec_texts_total{outcome="placeholder"}'
    texts, before = ["a car", "* * *", "", "*\n* *", "---"], server.metric(counter)
    data = client.embeddings.create(model="any", input=texts).data
    assert [getattr(item, "placeholder", False) for item in data] == [False] + [True] * 4
    vectors = np.array([item.embedding for item in data])
    assert np.array_equal(vectors[0], starter.embed(texts[:1])[0])
    cosines = vectors @ vectors.T
    same = np.eye(5, dtype=bool)
    same[1, 3] = same[3, 1] = True
    assert np.allclose(cosines[same], 1) and np.abs(cosines[~same]).max() < 4 / starter.dim**0.5
    assert server.metric(counter) - before == 4


def test_placeholders_are_spread_as_by_chance_and_never_change():
    vectors = np.array([placeholder("-" * length, 100) for length in range(300)])
    cosines = (vectors @ vectors.T)[np.triu_indices(300, 1)]
    assert abs(cosines.mean()) < 0.005 and cosines.std() == pytest.approx(0.1, abs=0.005)
    # SHAKE256 of nothing starts 46 b9 dd 2b.
    assert placeholder("", 2) == pytest.approx(np.array([-18105.5, 11229.5]) / 21305.2, abs=1e-4)
