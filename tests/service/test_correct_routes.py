"""/correct on a real server."""

import pytest

from gramvec_service.api.correcting import CorrectionReply

TYPED = "the hisotry of teh world"


def test_get_answers_as_python_does(server, starter):
    for options in ({}, {"threshold": 1}, {"leave": ["teh", "other"]}):
        reply = server.http.get("/correct", params={"text": TYPED, **options}).json()
        assert reply == starter.correct(TYPED, **options).as_dict()
        batch = server.http.post("/correct", json={"texts": [TYPED], **options}).json()
        assert batch == {"results": [reply]}
    reply = CorrectionReply(**server.http.get("/correct", params={"text": f"😀 {TYPED}"}).json())
    assert reply.text == "😀 the history of the world"
    assert [(change.start, change.end) for change in reply.changes] == [(6, 13), (17, 20)]


@pytest.mark.parametrize("copies", [0, 1, 400])
def test_a_batch_is_single_corrections_in_order_and_is_counted(server, starter, copies):
    def counts():
        names = (f'gramvec_texts_total{{outcome="{kind}"}}' for kind in ("corrected", "unchanged"))
        return [server.metric(name) for name in names]

    texts, before = [TYPED, "", "the world"], counts()
    reply = server.http.post("/correct", json={"texts": texts * copies}).json()
    assert reply == {"results": [starter.correct(text).as_dict() for text in texts] * copies}
    assert counts() == [before[0] + copies, before[1] + 2 * copies]


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ({"text": "a"}, "text"),
        ({"texts": ["a" * 10_001]}, "10000 characters"),
        ({"texts": ["a"] * 10_001}, "--max-batch"),
        ({"texts": ["a"], "leave": ["a" * 257]}, "--max-word"),
        ({"texts": ["a"], "threshold": 2}, "threshold"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(server, asked, says):
    reply = server.http.post("/correct", json=asked)
    assert reply.status_code == 422 and says in reply.text
