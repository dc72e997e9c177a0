import pytest

from gramvec.query.threads import LIMITS


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"k": 1, "exclude": ["queen"]},
        {"k": 30, "prefix": "ki"},
        {"min_score": 0.7, "min_count": 50},
        {"k": 3, "exclude_variants": True},
        {"among": ["king", "queen", "table"]},
    ],
)
@pytest.mark.parametrize("count", [3, 171])
def test_a_batch_is_exactly_the_words_one_by_one(starter, options, count, monkeypatch):
    monkeypatch.setattr(LIMITS, "threads", 2)
    words = ["Kingly", "king queen", *starter.words[100::97]][:count]
    *found, nothing = starter.neighbors_batch([*words, "!"], **options)
    expected = [starter.neighbors(word, **options) for word in words]
    assert found == expected
    assert [each.as_dict() for each in found] == [each.as_dict() for each in expected]
    assert (nothing, nothing.query.source) == ([], "none")
