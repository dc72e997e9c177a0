"""What `correct` works out about a model's text, once, when it is first used."""

import numpy as np

from ..kernels.correcting.readings import describe_favourites
from ..kernels.correcting.records import TOPIC_POWER, Favourites, Language, Topic, Weights
from ..store.matrices import Array, unit
from ..store.pairs import DISCOUNT
from ..store.patterns import settled_words
from ..store.schema import Tables

MAX_FAVOURITES = 4096
COMMON_WORDS = 2000
SAMPLED_WORDS = 5000
UNLISTED = 0.003  # about the share of a text's words that are real and in no table
MOST_CAUTION, MOST_WITH_EVERY_WORD = 3.0, 1.0  # nats
RIDGE = 0.3  # of the mean variance: it keeps the topic off the vectors' shortest directions


def learn_language(tables: Tables) -> Language:
    lexicon, own = tables.lexicon, tables.pairs.own.counts
    # By Zipf's law, the words beyond a rank weigh about as much as that many words of that rank.
    settled = settled_words(lexicon.words.counts)
    rarest = max(1, int(lexicon.words.counts[settled - 1])) / max(1, lexicon.tokens)
    unseen = min(0.5, rarest * settled)
    centre = unit(lexicon.vectors.floats(slice(COMMON_WORDS))).mean(axis=0)
    return Language(
        tables.pairs,
        _favourites(tables),
        _topic(tables),
        tables.letters,
        tables.suggestions,
        own_tokens=float(own.sum(dtype=np.float64)),
        own_spare=DISCOUNT * float(np.count_nonzero(own)),
        rarest=rarest,
        unseen=unseen,
        caution=_caution(tables, unseen),
        usual_cosine=float(centre @ centre),
        weights=Weights(),
    )


def _caution(tables: Tables, unseen: float) -> float:
    """An unseen word is likelier to be real in a model that has forgotten its text's rare words."""
    if len(tables.lexicon.rare.marks) or len(tables.lexicon.dropped):
        return 0.0
    has_every_word = (tables.pairs.general.counts == 1).any()
    most = MOST_WITH_EVERY_WORD if has_every_word else MOST_CAUTION
    return float(np.clip(np.log(unseen / UNLISTED), 0, most))


def _favourites(tables: Tables) -> Favourites:
    own = tables.pairs.own.counts
    ids = np.flatnonzero(own * tables.letters[: len(own)] > 0)
    ids = ids[np.argsort(-own[ids], kind="stable")[:MAX_FAVOURITES]]
    favourites = Favourites(ids, np.empty(len(ids), np.int32), np.empty(len(ids), np.int32))
    describe_favourites(tables.lexicon.words, *favourites)
    return favourites


def _evenly(items: Array) -> Array:
    return items[:: len(items) // SAMPLED_WORDS + 1]


def _topic(tables: Tables) -> Topic:
    """The words that one's own text has least often are the best guide to those that it lacks.

    Fisher's discriminant tells their vectors from those of the vocabulary at large.
    """
    lexicon, own = tables.lexicon, tables.pairs.own.counts
    counts, dim = lexicon.words.counts, lexicon.vectors.values.shape[1]
    if not (own > 0).any():
        return Topic(np.zeros(dim, np.float32), 0.0, 0.0)
    seldom = np.flatnonzero((own > 0) & (own <= 2 * own[own > 0].min()))
    old = seldom[counts[seldom] > own[seldom]]
    guides = unit(lexicon.vectors.floats(_evenly(old)))

    sample = _evenly(np.arange(len(counts)))
    units = unit(lexicon.vectors.floats(sample))
    masses = (np.maximum(counts[sample], 1) / lexicon.tokens) ** TOPIC_POWER
    mean = masses @ units / masses.sum()
    spread = (units - mean).T * (masses / masses.sum()) @ (units - mean)
    spread += np.eye(dim) * (RIDGE * spread.trace() / dim + 1e-9)
    direction = np.linalg.solve(spread, (guides - mean).sum(axis=0) / (len(guides) + dim))
    total = masses @ np.exp(units @ direction) * len(counts) / len(sample)
    novelty = (len(seldom) - len(old) + 1) / (len(seldom) + 2)
    return Topic(direction.astype(np.float32), float((1 - novelty) / total), novelty)
