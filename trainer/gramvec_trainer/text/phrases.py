"""Finding a corpus's phrases, and putting them in its numbered text.

A phrase does not replace its words: its id goes between theirs. So "new" and "york" keep all their
uses and their counts, and "new york" is trained as a word like any other.
"""

import itertools
import unicodedata
from collections.abc import Callable, Iterator

import numpy as np

from gramvec.parallel.workers import Workers
from gramvec.store.matrices import Array
from gramvec.store.ragged import Ragged

from ..kernels.intern import expand
from ..kernels.key_table import KeyTable
from ..kernels.lines import BREAK
from ..kernels.phrases import Matcher, fill_matcher, join
from .collocations import collocations, leaning_words
from .vocabulary import Vocabulary
from .volumes import encode

ROUNDS = 2  # the second joins phrases to words and to each other
MAX_WORDS = 6  # in a phrase
MAX_PHRASES = 500_000  # that a round adds
LEAST_COUNT = 5

PAUSE = -2  # punctuation
_GAP = -3  # a word that is not in the vocabulary

Phrase = tuple[int, ...]  # word ids
Reader = Callable[[], tuple[Array, Array]]  # gives a volume's tokens, and the ids of its words


class _Joiner:
    """Turns a volume into units: words, and phrase i as the number of words + i."""

    def __init__(self, phrases: list[Phrase], words: int) -> None:
        self.words, self.size = words, words + len(phrases)
        parts = _ragged(phrases)
        table = KeyTable.with_room(2 * len(parts.items))
        self._matcher = Matcher(
            table, np.full(len(table.keys), -1, np.int32), np.zeros(words, bool)
        )
        fill_matcher(parts.items, parts.starts, self._matcher)

    def units(self, tokens: Array, ids: Array) -> Array:
        ids = np.where((ids == -1) | (ids >= self.words), _GAP, ids)
        text: Array = np.append(ids, np.int32(BREAK))[tokens]  # BREAK is -1, the last place
        return text[: join(text, self._matcher)]

    def texts(self, readers: list[Reader], workers: Workers) -> Iterator[Array]:
        return workers.map(lambda read: self.units(*read()), readers)

    def count(
        self, readers: list[Reader], workers: Workers, chosen: Callable[[Array], Array]
    ) -> Array:
        """How often each unit is among those `chosen` from each text."""

        def count_volume(read: Reader) -> Array:
            return np.bincount(chosen(self.units(*read())), minlength=self.size)

        return sum(workers.map(count_volume, readers), np.zeros(self.size, np.int64))


class Phrases:
    """A vocabulary with its phrases among its words, most frequent first."""

    def __init__(self, vocabulary: Vocabulary, phrases: list[Phrase], counts: Array) -> None:
        words = vocabulary.words
        self._joiner = _Joiner(phrases, len(words))
        names = words + [" ".join(words[word] for word in phrase) for phrase in phrases]
        counts = np.concatenate([vocabulary.counts, counts])
        order = np.argsort(-counts, kind="stable")
        self.words, self.counts = [names[i] for i in order.tolist()], counts[order]
        self._ranks = np.argsort(order).astype(np.int32)

        spread: list[Phrase] = [(word, BREAK) for word in range(len(words))]
        for unit, phrase in enumerate(phrases, len(words)):
            middle = len(phrase) // 2
            spread.append((*phrase[:middle], unit, *phrase[middle:], BREAK))
        self._spread = _ragged(spread)

    def encode(self, tokens: Array, ids: Array) -> Array:
        """A volume's text for training, given the ids that its words have without phrases."""
        units = self._joiner.units(tokens, ids)
        units = units[units >= BREAK]
        out = np.empty(2 * len(tokens), np.int32)
        return encode(out[: expand(units, *self._spread, out)], self._ranks)

    def final_ids(self, ids: Array) -> Array:
        """What ids become once the phrases have theirs. Rare words still come last."""
        words, final = self._joiner.words, ids.copy()
        is_word = (ids >= 0) & (ids < words)
        final[is_word] = self._ranks[ids[is_word]]
        final[ids >= words] += len(self.words) - words
        return final


def find_phrases(
    readers: list[Reader],
    vocabulary: Vocabulary,
    known: list[str],
    min_count: int | None,
    workers: Workers,
) -> Phrases:
    """The `known` phrases that the text has, and unless `min_count` is None, new ones."""
    words = len(vocabulary.words)
    places = {word: i for i, word in enumerate(vocabulary.words)}
    spelt = (tuple(places.get(word, -1) for word in name.split(" ")) for name in known)
    old = [phrase for phrase in spelt if len(phrase) > 1 and min(phrase) >= 0]

    def uses(phrases: list[Phrase]) -> Array:
        joiner = _Joiner(phrases, words)
        return joiner.count(readers, workers, lambda units: units[units >= words])[words:]

    phrases = old
    if min_count is not None:
        # The longer the text, the more runs reach any fixed count: 10 at 13M tokens, 30 at 1,000M.
        least = max(min_count, LEAST_COUNT, round(int(vocabulary.counts.sum()) ** 0.25 / 6))
        found = _discover(readers, vocabulary, least, workers)
        phrases = list(dict.fromkeys(old + found))
        # "york city" is frequent, but is hardly ever the longest match from the left.
        stands_alone = uses(phrases)[len(old) :] >= least
        phrases = old + list(itertools.compress(phrases[len(old) :], stands_alone))
    counts = uses(phrases)
    return Phrases(vocabulary, list(itertools.compress(phrases, counts)), counts[counts > 0])


def _discover(
    readers: list[Reader], vocabulary: Vocabulary, least: int, workers: Workers
) -> list[Phrase]:
    words = len(vocabulary.words)
    may_join = np.array([_may_join(word) for word in vocabulary.words])
    counts = vocabulary.counts * may_join
    ends = _Joiner([], words).count(readers, workers, lambda text: _clause_ends(text, may_join))
    leaning = leaning_words(counts, ends)
    phrases: dict[Phrase, int] = {}  # with their counts
    first_new = 0
    for _ in range(ROUNDS):
        parts = [(word,) for word in range(words)] + list(phrases)
        unit_counts = np.append(counts, np.array(list(phrases.values()), np.int64))
        texts = _Joiner(list(phrases), words).texts(readers, workers)
        runs, together = collocations(texts, unit_counts, leaning, least, first_new)
        for i in np.argsort(-together, kind="stable")[:MAX_PHRASES].tolist():
            phrase = tuple(word for unit in runs[i] for word in parts[unit])
            if len(phrase) <= MAX_WORDS:
                phrases.setdefault(phrase, int(together[i]))
        first_new = len(parts)
    return list(phrases)


def _may_join(word: str) -> bool:
    """Not an emoji, nor what has the punctuation that the tokeniser "whitespace" leaves on."""
    last = unicodedata.category(word[-1])
    return word[0].isalnum() and (not last.startswith("P") or word.endswith("#"))


def _clause_ends(text: Array, may_join: Array) -> Array:
    """The words that come before punctuation or the end of a line."""
    stops = np.append(~may_join, [False, True, True])[text]  # _GAP, PAUSE and BREAK count backwards
    ends: Array = text[:-1][stops[1:] & ~stops[:-1] & (text[:-1] != _GAP)]
    return ends


def _ragged(lists: list[Phrase]) -> Ragged:
    items = np.fromiter(itertools.chain.from_iterable(lists), np.int32)
    return Ragged(items, np.cumsum([0, *map(len, lists)], dtype=np.int32))
