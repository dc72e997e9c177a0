"""Reading what the kernel found out about words."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from .arrays import Array
from .results import SOURCES, Lookup

if TYPE_CHECKING:
    from .model import Model

FACTS = 5  # for each word, as kernels.compose.line_vectors writes them


def lookup(
    model: "Model",
    word: str,
    vector: Any,
    code: int,
    word_id: int,
    known: int,
    total: int,
    tokens: int,
) -> Lookup:
    source = SOURCES[code]
    coverage = known / total if total else float(source == "vocabulary")
    if word_id < 0 or tokens != 1 or source == "none":
        return Lookup(word, None if source == "none" else vector, False, source, coverage)
    if source == "spelling":
        return Lookup(word, vector, False, source, coverage, model.word(word_id))
    twin = model.tables.suggestions.item(word_id)
    suggestion = model.word(twin) if 0 <= twin < len(model) else None
    return Lookup(word, vector, True, source, coverage, None, suggestion)


class Lookups:
    """Iterates over a `Lookup` for each word. It keeps them as columns, for speed."""

    def __init__(self, model: "Model", words: list[str], vectors: Array, facts: Array) -> None:
        self._model, self._words, self._facts = model, words, facts.reshape(-1, FACTS)
        self.vectors = vectors  # zeros where `missing`
        self.missing = self._facts[:, 0] == SOURCES.index("none")

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, i: int) -> Lookup:
        return lookup(self._model, self._words[i], self.vectors[i], *self._facts[i].tolist())

    def __iter__(self) -> Iterator[Lookup]:
        return map(self.__getitem__, range(len(self)))

    def source_counts(self) -> list[int]:
        """In the order of SOURCES."""
        return np.bincount(self._facts[:, 0], minlength=len(SOURCES)).tolist()  # type: ignore[no-any-return]

    def as_dicts(self, vectors: Sequence[Any]) -> list[dict[str, Any]]:
        """`Lookup.as_dict` for every word, several times faster, with these for the vectors."""
        codes, ids, known, total, tokens = self._facts.T
        whole = (ids >= 0) & (tokens == 1)
        in_vocab, corrected = (
            whole & (codes == SOURCES.index(s)) for s in ("vocabulary", "spelling")
        )
        coverage = np.where(total > 0, known / np.maximum(total, 1), codes == 0)
        columns = (self._words, vectors, in_vocab.tolist(), codes.tolist(), coverage.tolist())
        replies = [
            {
                "word": word,
                "vector": vector,
                "in_vocab": held,
                "source": SOURCES[code],
                "coverage": share,
            }
            for word, vector, held, code, share in zip(*columns, strict=True)
        ]
        twins = self._model.tables.suggestions[ids]
        suggested = in_vocab & (twins >= 0) & (twins < len(self._model))
        for name, chosen, others in (
            ("corrected", corrected, ids),
            ("suggestion", suggested, twins),
        ):
            words = self._model.words_at(others[chosen].tolist())
            for i, word in zip(np.flatnonzero(chosen).tolist(), words, strict=True):
                replies[i][name] = word
        return replies
