"""The phrases of a vocabulary: its words that are spelt with spaces."""

import numpy as np

from ..kernels.pinning import pinned
from ..kernels.terms import Phrases, branch_key
from ..store import hash_table


class PhraseBook:
    def __init__(self, words: list[str], longest: int) -> None:
        self._longest = longest
        self._ids = {word: i for i, word in enumerate(words) if " " in word}
        self.tree = pinned(_tree(words, self._ids))

    def within(self, tokens: list[str]) -> list[str]:
        """Every run of the tokens that is a phrase, whether or not they overlap."""
        runs = (
            " ".join(tokens[start : start + size])
            for size in range(2, self._longest + 1)
            for start in range(len(tokens) - size + 1)
        )
        return [run for run in runs if run in self._ids]


def _tree(words: list[str], phrase_ids: dict[str, int]) -> Phrases:
    ids = {word: i for i, word in enumerate(words)}
    branches: dict[tuple[int, int], int] = {}  # (the node that it grows from, its word) -> number
    ending: dict[int, int] = {}  # branch -> phrase
    for phrase, phrase_id in phrase_ids.items():
        node, *rest = parts = [ids.get(part, -1) for part in phrase.split(" ")]
        if -1 not in parts:
            for word_id in rest:
                node = len(words) + branches.setdefault((node, word_id), len(branches))
            ending[node - len(words)] = phrase_id
    keys = np.array([branch_key(*branch) for branch in branches], np.int64)
    return Phrases(
        hash_table.build(keys, np.arange(len(keys)), "i4", load=0.2),  # most searches fail
        np.array([node for node, _ in branches], np.int32),
        np.array([word_id for _, word_id in branches], np.int32),
        np.array([ending.get(branch, -1) for branch in range(len(branches))], np.int32),
    )
