"""Going on from an older model: starting from its rows, and joining it to what was learnt."""

import dataclasses
from typing import Any

import numpy as np

from gramvec.errors import BadInput
from gramvec.store.matrices import Array, slices, unit
from gramvec.store.ragged import Ragged
from gramvec.store.rows import float_rows
from gramvec.writing import hashing
from gramvec.writing.draft import Draft
from gramvec.writing.hashing import Keys

from ..subwords import Subwords
from ..text.numbering import NumberedText
from . import own_senses
from .parameters import Parameters
from .rates import Rates

CENTRE_WORDS = 20_000


def inherited(base: Draft, given: dict[str, Any]) -> dict[str, Any]:
    """The options, with those that the base model fixes."""
    about = base.metadata
    if given.get("method") == "svd" or not about.repeats:
        raise BadInput("--from works by gradient descent: neither model may be made by svd")
    if (about.tokenizer, given.get("tokenizer")) == ("words-1", "words"):
        given = given | {"tokenizer": "words-1"}  # the base's own edition of those rules
    fixed = {name: getattr(about, name) for name in ("tokenizer", "minn", "maxn", "buckets")}
    for name, value in (fixed := fixed | {"dim": base.vectors.shape[1]}).items():
        if given.get(name, value) != value:
            raise BadInput(f"the model of --from has {name} {value}, so it cannot be {given[name]}")
    method = about.origin.get("method")
    return ({"method": method} if method == "cbow" else {}) | given | fixed


class Growth:
    def __init__(self, base: Draft, text: NumberedText, subwords: Subwords, freeze: bool) -> None:
        self._base, self._text, self._subwords, self._freeze = base, text, subwords, freeze
        places = {word: i for i, word in enumerate(base.words)}
        self._ids = np.array([places.get(word, -1) for word in text.words])
        self._old = self._ids >= 0
        self._rows = hashing.key_rows(subwords.keys, base.ngrams())

    def rates(self, fresh: Rates) -> Rates:
        """Slow each row by the share of its evidence that is new: words by its square."""
        base, subwords, counts = self._base, self._subwords, self._text.counts
        word_shares = (counts / (counts + np.where(self._old, base.counts[self._ids], 0))) ** 2
        new, old = self._evidence(self._text.words, counts), self._evidence(base.words, base.counts)
        key_shares = np.where(self._rows >= 0, new / (new + old), 1)
        context_shares = word_shares if base.contexts is not None else 1
        if self._freeze:
            word_shares, key_shares = ~self._old, self._rows < 0
        # A word's own row learns what its slowed n-grams no longer do.
        withheld = np.bincount(
            subwords.groups, fresh.ngrams * (1 - key_shares), subwords.group_count
        )
        own = fresh.own + np.add.reduceat(
            withheld[subwords.members.items], subwords.members.starts[:-1]
        )
        return Rates(
            fresh.contexts * context_shares,
            fresh.words * word_shares,
            own,
            fresh.ngrams * key_shares,
        )

    def _evidence(self, words: list[str], counts: Array) -> Array:
        """How often each of the run's keys occurs in these words."""
        keys = self._subwords.keys
        ngrams, totals = hashing.numbered(keys, self._base.metadata.rule), np.zeros(len(keys))
        for part in slices(len(words), 32):
            found = hashing.ngram_rows([word.encode() for word in words[part]], ngrams).known()
            totals += np.bincount(found.items, counts[part][found.owners()], len(keys))
        return totals

    def start(self, parameters: Parameters) -> None:
        """Give the old words their old vectors, and the old n-grams their old rows."""
        base, subwords, old = self._base, self._subwords, np.flatnonzero(self._old)
        sizes = np.bincount(subwords.groups, minlength=subwords.group_count)
        by_group = Ragged(self._rows[np.argsort(subwords.groups)], np.append(0, sizes.cumsum()))
        parameters.groups[:] = hashing.sums(float_rows(base.ngram_rows), by_group)
        missing = base.vectors[self._ids[old]] - parameters.vectors()[old]
        parameters.groups[old] += subwords.sizes[old, None] * missing
        if base.contexts is not None:
            parameters.contexts[old] = base.contexts[self._ids[old]]
        parameters.vectors()
        self._first_groups = parameters.groups.copy()

    def finish(self, parameters: Parameters) -> Draft:
        """Old words that the new text lacks keep their vectors."""
        base, text, old = self._base, self._text, self._old
        places = np.where(old, self._ids, len(base.words) + np.cumsum(~old) - 1)
        words = base.words + [
            word for word, known in zip(text.words, old, strict=True) if not known
        ]
        counts = np.pad(base.counts, (0, len(words) - len(base.words)))
        counts[places] += text.counts
        order = np.argsort(-counts, kind="stable")
        ranks = np.argsort(order)

        def merged(before: Array | None, learnt: Array, changed: Any) -> Array:
            matrix = np.zeros((len(words), learnt.shape[1]), np.float32)
            matrix[ranks[: len(base.words)]] = 0 if before is None else before
            matrix[ranks[places[changed]]] = learnt[changed]
            return matrix

        vectors = merged(base.vectors, self._vectors(parameters), ~old if self._freeze else ...)
        before = self._ids[old & base.vectors[self._ids].any(axis=1)]
        cosines = np.einsum("ij,ij->i", unit(base.vectors[before]), unit(vectors[ranks[before]]))
        growth = {"new_words": int((~old).sum()), "old_words_seen": len(before)}
        if len(before):
            growth |= {
                f"{name}_cosine_to_old": round(float(value), 4)  # type: ignore[misc]
                for name, value in (("mean", cosines.mean()), ("least", cosines.min()))
            }
        tokens = int(counts.sum(dtype=np.float64))
        origin = {"growth": growth}
        if "distilled" in base.metadata.origin:  # its words' weights were learnt, and are kept
            origin["distilled"] = base.metadata.origin["distilled"]
        grown = Draft(
            dataclasses.replace(base.metadata, origin=origin, tokens=tokens),
            [words[i] for i in order.tolist()],
            counts[order],
            vectors,
            *self._ngrams(parameters),
            merged(base.contexts, parameters.contexts, ...),
        )
        if self._freeze or "distilled" in origin:
            # A word's weight in a text would otherwise follow the counts, which have changed.
            grown.weights = grown.text_weights()
            grown.weights[ranks[: len(base.words)]] = base.text_weights()
        return grown

    def _vectors(self, parameters: Parameters) -> Array:
        """Of the new text's words."""
        base, text, vectors = self._base, self._text, parameters.vectors()
        old_counts = np.where(self._old, base.counts[self._ids], 0)
        shares = own_senses.pulls(text.counts, old_counts, base.counts.sum(dtype=np.float64))
        if self._freeze or not shares.any():
            return vectors
        centre = unit(base.vectors[:CENTRE_WORDS]).mean(axis=0)
        return own_senses.turned(vectors, shares, text, centre)

    def _ngrams(self, parameters: Parameters) -> tuple[Keys | None, Array]:
        base, subwords, known = self._base, self._subwords, self._rows >= 0
        learnt = (parameters.groups - self._first_groups)[subwords.groups]
        learnt *= parameters.shares[:, None]
        learnt[known] += base.ngram_rows[self._rows[known]]
        if base.ngram_keys is None:
            rows = np.array(base.ngram_rows)
            rows[subwords.keys[known]] = learnt[known]
            return None, rows
        untouched = ~np.isin(base.ngram_keys.keys, subwords.keys)
        kept, places = np.unique(base.ngram_keys.rows[untouched], return_inverse=True)
        keys = Keys(
            np.append(base.ngram_keys.keys[untouched], subwords.keys),
            np.append(places, len(kept) + np.arange(len(learnt))),
        )
        return keys, np.concatenate([base.ngram_rows[kept], learnt])
