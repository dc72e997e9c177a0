"""/search on a real server."""

import pytest

from gramvec_service.api.items import ItemsReply


@pytest.mark.parametrize(
    ("in_url", "asked", "ids"),
    [
        ("text=sandisk 16gb sd crad&k=1", {"text": "sandisk 16gb sd crad", "k": 1}, ["a1"]),
        ("text=shoes&min_score=0.99", {"text": "shoes", "min_score": 0.99}, []),
        ("text=", {"text": ""}, []),
        ("like=a1&k=1&exact=true", {"like": "a1", "k": 1, "exact": True}, ["a2"]),
        ("like=17&min_score=0.99", {"like": 17, "min_score": 0.99}, []),
        ("text=card&where=brand=x=y", {"text": "card", "where": {"brand": "x=y"}}, ["b=1"]),
        (
            "text=sd card&where=year=2021&where=brand=sandisk&where=brand=acme",
            {"text": "sd card", "where": {"year": 2021, "brand": ["sandisk", "acme"]}},
            ["a2"],
        ),
    ],
)
def test_get_and_post_answer_as_python_does(shop_server, shop, in_url, asked, ids):
    reply = shop_server.http.get(f"/search?{in_url}").json()
    assert reply == shop_server.http.post("/search", json=asked).json()
    assert reply == shop.search(**asked).as_dict()
    assert [item.id for item in ItemsReply(**reply).items] == ids


@pytest.mark.parametrize("copies", [0, 1, 700])
def test_a_batch_is_single_searches_in_order_and_is_counted(shop_server, shop, copies):
    def counts():
        names = (f'gramvec_texts_total{{outcome="{kind}"}}' for kind in ("matched", "unmatched"))
        return [shop_server.metric(name) for name in names]

    texts, before = ["sd card", "жжж", "shoes"], counts()
    reply = shop_server.http.post("/search", json={"texts": texts * copies, "k": 2}).json()
    assert reply == {"results": [shop.search(text, 2).as_dict() for text in texts] * copies}
    assert counts() == [before[0] + 2 * copies, before[1] + copies]


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ("", "give one of"),
        ("text=a&like=a1", "give one of"),
        ("like=zz", "no item has the id"),
        ("text=a&where=brand", "FIELD=VALUE"),
        ("text=a&where=colour=red", "Kept fields"),
        ("text=a&k=1001", "--max-k"),
        ("text=a&min_score=nan", "min_score"),
        ({"text": "a", "texts": ["b"]}, "give one of"),
        ({"text": "a" * 100_001}, "--max-text"),
        ({"texts": ["a"] * 10_001}, "--max-batch"),
        ({"texts": ["a"] * 999, "k": 999}, "--max-results"),
        ({"texts": ["sandisk sd card"] * 10_000, "k": 4}, "--max-buffer"),
        ({"text": "a", "where": {"year": [1] * 10_001}}, "--max-batch"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals(shop_server, asked, says):
    if isinstance(asked, str):
        reply = shop_server.http.get(f"/search?{asked}")
    else:
        reply = shop_server.http.post("/search", json=asked)
    assert reply.status_code == 422 and says in reply.text


@pytest.mark.parametrize("value", ["1e999", "1" + "0" * 30, "null", '{"a": [1]}', "[[1]]", "NaN"])
def test_odd_values_match_nothing_or_are_refused(shop_server, value):
    for body in (f'{{"like": {value}}}', f'{{"text": "card", "where": {{"year": {value}}}}}'):
        reply = shop_server.http.post("/search", content=body)
        assert reply.status_code == 422 or reply.json()["items"] == []
