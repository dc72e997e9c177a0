"""What crosses between Python and these kernels. Importing this does not load Numba."""

import enum
from typing import NamedTuple

import numpy as np

from ...store.matrices import Array
from ...store.pairs import Pairs

TOPIC_POWER = 0.6


class Mark(enum.IntEnum):
    """Bits that say what is known of a token."""

    FIXED = 1  # it is never changed, and serves only as context
    SPACED = 2  # only a space parts it from the token before, so the two may be one word
    APART = 4  # the token before it is of another sentence
    NAME = 8  # its capital letter suggests a name
    TRUSTED = 16  # the training text had it, and not as a slip for a commoner word


class Weights(NamedTuple):
    """How the evidence is weighed. Costs are in nats, as those of slips.py."""

    split: float = 4.5  # the cost of a missing space
    join: float = 6.5  # of a stray one
    space_and_slip: float = 2.5  # of either with a slip in the same word, beyond their own
    fragment: float = 3.0  # of splitting off one letter; half as much for two
    known: float = 2.5  # of changing a word that the text had
    ending: float = 4.0  # of changing only its last letter, which is usually grammar
    name: float = 3.0  # of changing what looks like a name

    letters: float = 0.85  # the power of an unseen word's chance by its letters
    letter: float = 0.3  # and the cost of each
    verdict: float = 0.8  # the say that spelling repair has in that chance
    floor: float = 11.0  # the most that it can cost beside the rarest known word
    derived: float = 4.0  # the cost of making a new word with a usual affix
    compound: float = 12.0  # and of making one from two words

    pairs: float = 0.6  # the power of what the general text's pairs say
    cosine: float = 4.0  # nats for each unit of cosine between neighbouring words
    own_doubt: float = 300.0  # tokens at which one's own text is trusted half
    pair_doubt: float = 2.0  # occurrences at which a word's followers are
    sharpness: float = 0.85  # scales all scores, because their parts are not independent


class Favourites(NamedTuple):
    """The commonest words of one's own text. Each is tried, as far as three slips away."""

    ids: Array  # int64
    lengths: Array  # int32, in letters
    letter_sets: Array  # int32: `slips.letter_set` of each


class Topic(NamedTuple):
    """Which words one's own text would have next, if it went on. A known word's chance is
    ``scale * share ** TOPIC_POWER * exp(direction @ its unit vector)``."""

    direction: Array  # float32[D]
    scale: float
    novelty: float  # the chance of an unseen word


class Language(NamedTuple):
    """What is known of a model's text, beside its lexicon."""

    pairs: Pairs
    favourites: Favourites
    topic: Topic
    letters: Array  # as in Tables
    suggestions: Array
    own_tokens: float
    own_spare: float  # the part of them that is kept for other words
    rarest: float  # the chance of a word at the edge of the vocabulary
    unseen: float  # that of all the words beyond it together
    caution: float  # added to the log chance of each of them
    usual_cosine: float  # of two common words
    weights: Weights


# A typed token. `start` and `end` count bytes of the query without its spaces.
TOKEN = np.dtype(
    [("start", "i8"), ("end", "i8"), ("word_id", "i4"), ("marks", "i4"), ("chance", "f8")]
)

# A word that a stretch of those bytes may be. `ahead` is the log of the summed scores of all ways
# from the query's start to its end, `best` the score of the best, and `behind` is for all the rest.
READING = np.dtype(
    [
        *((name, "i4") for name in ("start", "end", "word_id", "token", "previous")),
        *((name, "?") for name in ("as_typed", "apart", "leads_on")),
        *((name, "f8") for name in ("chance", "cost", "ahead", "best", "behind")),
    ],
    align=True,
)

# A word that stands in for the tokens from `first` to `last`, alone or with the next such words.
MENDED = np.dtype([("first", "i4"), ("last", "i4"), ("word_id", "i4"), ("confidence", "f4")])
