"""The answer for many words at once."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..kernels.records import Source
from ..store.matrices import Array
from .describing import Describer
from .results import SOURCES, Lookup


class Lookups(Sequence[Lookup]):
    """A `Lookup` for each word. They are kept as columns, and made only on demand."""

    def __init__(
        self,
        words: list[str],
        vectors: Array,
        facts: Array,
        describer: Describer,
        tokens: "dict[int, Lookups]",
    ) -> None:
        self._tokens = tokens  # of the words that have several, by place
        self._words, self._facts, self._describer = words, facts, describer
        self.vectors = vectors  # zeros where `missing`
        self.missing = facts["source"] == Source.NONE

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, i: Any) -> Any:
        if isinstance(i, slice):
            return [self[place] for place in range(len(self))[i]]
        vector = None if self.missing[i] else self.vectors[i]
        found = self._describer.one(self._words[i], vector, self._facts.item(i))
        tokens = self._tokens.get(i % len(self))
        return found._replace(tokens=list(tokens)) if tokens else found

    def __iter__(self) -> Iterator[Lookup]:
        return map(self.__getitem__, range(len(self)))

    def source_counts(self) -> list[int]:
        """In the order of SOURCES."""
        counts: list[int] = np.bincount(self._facts["source"], minlength=len(SOURCES)).tolist()
        return counts

    def as_dicts(self, vectors: Sequence[Any]) -> list[dict[str, Any]]:
        """`Lookup.as_dict` for every word, several times faster, with these for the vectors."""
        replies = self._describer.dicts(self._words, vectors, self._facts)
        for i in self._tokens:
            replies[i] = self[i].as_dict() | {"vector": vectors[i]}
        return replies
