"""One server with two named models."""

import shutil
from pathlib import Path

import numpy as np
import openai
import pytest
from clients import openai_client
from support import eventually, refused, serving

from gramvec_service.model_names import model_paths


@pytest.fixture(scope="module")
def folder(tmp_path_factory, model):
    made = tmp_path_factory.mktemp("with space")
    shutil.copy(model.path, made / "lr=0.1")
    return made


@pytest.fixture(scope="module")
def both(folder, starter):
    models = f"en={starter.path}, topics={folder / 'lr=0.1'}"
    with serving("--watch", 0.05, GRAMVEC_MODEL=models) as running:
        yield running


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (["a.gramvec"], {"gramvec": "a.gramvec"}),
        (["en=a", "de=b=c"], {"en": "a", "de": "b=c"}),
        (["en=my models/a,b,de=c"], {"en": "my models/a,b", "de": "c"}),
        (["en=a de=b"], {"en": "a", "de": "b"}),
        (["a", "de=~/b"], {"gramvec": "a", "de": Path.home() / "b"}),
        (["runs/lr=0.1/m"], {"gramvec": "runs/lr=0.1/m"}),
        (["./lr=0.2"], {"gramvec": "lr=0.2"}),
        (["lr=0.1"], {"gramvec": "lr=0.1"}),  # it exists
        (["en=lr=0.1"], {"en": "lr=0.1"}),
        (["en=runs/lr=0.1,dim=50/m"], {"en": "runs/lr=0.1,dim=50/m"}),  # it exists
    ],
)
def test_names_and_paths(tmp_path, monkeypatch, given, expected):
    monkeypatch.chdir(tmp_path)
    Path("lr=0.1").touch()
    Path("runs/lr=0.1,dim=50").mkdir(parents=True)
    Path("runs/lr=0.1,dim=50/m").touch()
    assert list(model_paths(given).items()) == [(n, Path(path)) for n, path in expected.items()]


def test_unusable_names_are_a_failed_start(model, tmp_path):
    start = ["serve", "--port", 0, "--snapshot-dir", tmp_path]
    refused(*start, "-m", "a", "-m", "b", says="two models have no name")
    refused(*start, "-m", "en=a", "-m", "en=b", says="two models are called 'en'")
    refused(*start, "-m", "en=", says="has no path")
    refused(*start, "-m", f"en={model.path}", "-m", "de=missing", says="missing")
    assert not list(tmp_path.iterdir())


def test_any_query_names_its_model(both, starter, model):
    word = model.words[0]
    for named, expected in (
        ({}, starter),
        ({"model": "en"}, starter),
        ({"model": "topics"}, model),
    ):
        replies = [
            both.http.post("/vector", json={"word": word, **named}),
            both.http.post("/vector", json={"word": word}, params=named),
            both.http.post("/vectors", json={"words": [word] * 2000, **named}),  # heavy
            both.http.get("/neighbors", params={"word": word, **named}),
            both.http.get("/info", params=named),
            both.http.get("/neighbors", params={"word": word, "k": 5000, **named}),
        ]
        assert {reply.headers["x-gramvec-model"] for reply in replies} == {expected.fingerprint}
        one, by_url, many, near, info, _ = (reply.json() for reply in replies)
        assert np.array_equal(np.float32(one["vector"]), expected.vector(word))
        assert one == by_url == many["results"][-1]
        assert near == expected.neighbors(word).as_dict()
        assert (info["name"], info["models"]) == (named.get("model", "en"), ["en", "topics"])
        assert len(info["sample"]) == 3 and all(word in expected for word in info["sample"])
    clash = both.http.post("/vector?model=en", json={"word": word, "model": "topics"})
    assert clash.status_code == 422 and "different models" in clash.text


def test_an_unknown_name_is_404(both, server):
    for running, has in ((both, "en, topics"), (server, "gramvec")):
        for path in ("/neighbors?word=a&model=fr", "/info?model=fr", "/info?model="):
            reply = running.http.get(path)
            assert (reply.status_code, reply.json()["error"]["code"]) == (404, "model_not_found")
            assert f"this service has {has}" in reply.text


def test_the_openai_client_names_its_model(both, model):
    with openai_client(both) as client:
        reply = client.embeddings.create(model="topics", input=model.words[0])
        assert np.array_equal(reply.data[0].embedding, model.embed(model.words[:1])[0])
        assert reply.model == client.models.retrieve("topics").id == "topics"
        assert [listed.id for listed in client.models.list()] == ["en", "topics"]
        with pytest.raises(openai.NotFoundError, match="en, topics"):
            client.embeddings.create(model="text-embedding-3-small", input="car")
        with pytest.raises(openai.NotFoundError):
            client.models.retrieve("gramvec")


def test_a_pin_is_held_against_the_named_model(both, model):
    pin = {"X-Gramvec-Model": model.fingerprint}
    statuses = {"/info?model=topics": 200, "/info?model=en": 412, "/info": 412, "/v1/models": 200}
    for path, status in statuses.items():
        assert both.http.get(path, headers=pin).status_code == status


def test_each_model_has_its_own_metrics(both, model):
    names = [
        f'gramvec_words_total{{model="{name}",source="vocabulary"}}' for name in ("en", "topics")
    ]
    names.append('gramvec_requests_total{model="topics",route="/vectors",status="200"}')
    before = np.array([both.metric(name) for name in names])
    both.http.post("/vectors", json={"words": model.words[:3], "model": "topics"})
    assert ([both.metric(name) for name in names] - before).tolist() == [0, 3, 1]


def test_each_model_is_swapped_alone(both, folder, starter, model, other_model):
    def live():
        return [both.http.get(f"/info?model={n}").json()["fingerprint"] for n in ("en", "topics")]

    (folder / "lr=0.1").write_bytes(b"junk")
    eventually(lambda: both.metric('gramvec_model_stale{model="topics"}'))
    assert both.metric('gramvec_model_stale{model="en"}') == 0
    assert f"{model.fingerprint} as topics is still served" in both.log
    for new in (other_model, model):
        shutil.copyfile(new.path, folder / "lr=0.1")
        eventually(lambda new=new: live() == [starter.fingerprint, new.fingerprint])
        copies = {copy.stem for copy in both.log_path.parent.glob("*/*.gramvec")}
        assert copies == {starter.fingerprint, new.fingerprint}
    mapped = Path(f"/proc/{both.workers()[-1]}/maps")
    eventually(lambda: ".gramvec (deleted)" not in mapped.read_text(), 20)
