"""A batch's replies are made from columns, and must equal those made one at a time."""

import pytest


@pytest.mark.parametrize("oov", ["ngrams", "full"])
def test_a_batch_describes_words_as_single_lookups_do(starter, oov):
    twins = [starter.word(rank) for rank in (starter.tables.suggestions >= 0).nonzero()[0][:20]]
    odd = ["recieve", "kinglikely", "ЖЖЖ", "recieve mail", "the king", "!", "a"]
    found = starter.lookups([*starter.words[::200], *twins, *odd], oov=oov)
    expected = [lookup.as_dict() | {"vector": i} for i, lookup in enumerate(found)]
    assert found.as_dicts(range(len(found))) == expected


def test_a_known_word_has_the_coverage_of_its_ngrams_each_time(starter):
    for word in starter.words[::5000]:
        pieces = starter.explain(word)
        share = sum(piece.known for piece in pieces) / len(pieces)
        assert [starter.lookup(word).coverage for _ in range(2)] == [share, share]
