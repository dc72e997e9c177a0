"""The kernel that composes words, in its two sizes.

Parts and spelling repair take several times as long to compile as all the rest, and a version 1
model must learn its patterns for them. Both wait until a word needs them.
"""

from collections.abc import Callable

import numpy as np

from ..kernels.compose import word_vectors
from ..kernels.jit import specialised
from ..kernels.pinning import pinned
from ..kernels.records import NO_FACTS
from ..store.arrays import Lexicon
from ..store.matrices import Array
from ..store.patterns import NO_PATTERNS, learn_patterns


class WordKernels:
    def __init__(self, lexicon: Lexicon) -> None:
        self.lexicon = pinned(lexicon)
        self._tallies = np.zeros(len(lexicon.words.counts), np.uint32)
        self._lacks_patterns = lexicon.patterns is NO_PATTERNS
        self._ready: tuple[Callable[..., int], Lexicon, bool | None] | None = None

    def compose(self, lines: bytes, means: int, out: Array, facts: Array) -> int:
        """As `kernels.compose.word_vectors`."""
        kernel, lexicon, whole = self._ready or self._load(None)
        unanswered = kernel(lexicon, self._tallies, lines, means, whole, out, facts)
        if unanswered < 0:
            kernel, lexicon, whole = self._load(True)
            unanswered = kernel(lexicon, self._tallies, lines, means, whole, out, facts)
        return unanswered

    def whole_lexicon(self) -> Lexicon:
        """With its patterns, whatever the file's version."""
        if self._lacks_patterns:
            with np.errstate(all="ignore"):  # a damaged file may hold anything
                patterns = learn_patterns(self.lexicon.words, self.lexicon.vectors)
            self.lexicon = pinned(self.lexicon._replace(patterns=patterns))
            self._lacks_patterns = False
        return self.lexicon

    def _load(self, whole: bool | None) -> tuple[Callable[..., int], Lexicon, bool | None]:
        lexicon = self.whole_lexicon() if whole else self.lexicon
        example = (self._tallies, b"", 0, whole, np.empty(0, np.float32), NO_FACTS)
        self._ready = specialised(word_vectors, lexicon, *example), lexicon, whole
        return self._ready
