"""Telling a word's own spelling variants from other words, in any language that inflects by suffix."""

import functools
import math
import os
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

    def _is_inflection(self, one: str, other: str) -> bool:
        stems = (word.removesuffix(one) for word in self._sample if word.endswith(one))
        both = sum(len(stem) >= MIN_STEM and stem + other in self._known for stem in stems)
        return both >= math.ceil(len(self._sample) / 250)

    def related(self, a: str, b: str) -> bool:
        a, b = _bare(a), _bare(b)
        stem = os.path.commonprefix([a, b])
        if a == b or len(stem) < MIN_STEM:
            return a == b != ""
        one, other = sorted((word[len(stem) :] for word in (a, b)), key=len)
        if not one and len(other) > 2:
            other = other.removeprefix(stem[-1])  # run, running
        return len(other) <= MAX_ENDING and self._inflects(one, other)
