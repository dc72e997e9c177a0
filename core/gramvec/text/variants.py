"""Telling a word's own variants from other words, in any language that inflects by suffix."""

import functools
import unicodedata

MIN_STEM = 3
MAX_ENDING = 4
SAMPLE = 2000


def _bare(word: str) -> str:
    """Without case, accents or punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))


class Variants:
    """Two endings are an inflection when many common words take both: y/ies is, ""/dom is not."""

    def __init__(self, common_words: list[str]) -> None:
        self._sample = [_bare(word) for word in common_words[:SAMPLE]]
        self._known = set(self._sample) | {word.lower() for word in common_words}
        self._inflects = functools.lru_cache(10_000)(self._is_inflection)

    def _is_inflection(self, last: str, one: str, other: str) -> bool:
        """`last` is the stem's last letter: "d" inflects "use", but not "car"."""
        stems = [word.removesuffix(one) for word in self._sample if word.endswith(one)]
        both = [stem for stem in stems if len(stem) >= MIN_STEM and stem + other in self._known]
        alike, inflected = (sum(stem.endswith(last) for stem in group) for group in (stems, both))
        return len(both) >= len(self._sample) / 250 and inflected >= 0.07 * alike

    def related(self, a: str, b: str) -> bool:
        a, b = _bare(a), _bare(b)
        size = next((i for i, (x, y) in enumerate(zip(a, b + " ", strict=False)) if x != y), len(a))
        if a == b or size < MIN_STEM:
            return a == b != ""
        last, (one, other) = a[size - 1], sorted((a[size:], b[size:]), key=len)
        if not one and len(other) > 2 and other[0] == last:  # run, running
            last, other = "", other[1:]
        return len(other) <= MAX_ENDING and self._inflects(last, one, other)
