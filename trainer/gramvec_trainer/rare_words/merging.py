"""With --from: joining the base model's rare words to those of the new text."""

import numpy as np

from gramvec.kernels.keys import all_word_marks
from gramvec.store.arrays import RareWords
from gramvec.store.matrices import slices, unit
from gramvec.store.rare import chosen_rare, rare_words
from gramvec.store.rows import Rows, quantise
from gramvec.store.words import pack


def without_words(rare: RareWords, words: list[str]) -> RareWords:
    """Less those that have joined the vocabulary."""
    marks = np.empty(len(words), np.int64)
    all_word_marks(pack([word.encode() for word in words]), marks)
    return chosen_rare(rare, ~np.isin(rare.marks, marks))


def merged(old: RareWords, new: RareWords, room: int, freeze: bool) -> RareWords:
    """The most seen first, and among equals the new text's. A word of both draws on both.

    With `freeze` the old words stay as they are, and new ones get the room that is left.
    """
    _, in_old, in_new = np.intersect1d(old.marks, new.marks, True, return_indices=True)
    marks, counts = np.append(new.marks, old.marks), np.append(new.counts, old.counts).astype(int)
    values, scales = map(np.concatenate, zip(new.vectors, old.vectors, strict=True))
    vectors, in_old = Rows(values, scales), len(new.marks) + in_old
    if freeze:
        order = np.argsort(np.arange(len(marks)) < len(new.marks), kind="stable")
        order = order[~np.isin(order, in_new)]
    else:
        for part in slices(len(in_new), values.shape[1]):
            both = np.array([in_new[part], in_old[part]])
            total = (vectors.floats(both) * counts[both][..., None]).sum(axis=0)
            values[both[0]], scales[both[0]] = quantise(unit(total), "int8")
        counts[in_new] += counts[in_old]
        order = np.argsort(-counts, kind="stable")
        order = order[~np.isin(order, in_old)]
    kept = order[:room]
    return rare_words(marks[kept], counts[kept], Rows(values[kept], scales[kept]))
