"""Correcting whole queries. kernels/correcting has the method."""

import itertools
import re
import reprlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ..errors import BadInput
from ..kernels.correcting.choosing import choose
from ..kernels.correcting.readings import list_readings
from ..kernels.correcting.records import MENDED, READING, TOKEN, Mark
from ..kernels.correcting.unseen import read_tokens
from ..kernels.jit import specialised
from ..kernels.pinning import pinned
from ..store.schema import Tables
from ..text import typed
from ..text.folding import fold_words
from ..text.query_text import check_text, text_line
from .composer import Composer
from .corrections import MAX_TEXT, Change, Correcting, Correction
from .language import learn_language

READINGS_PER_BYTE = 24  # room for more than any but a contrived query has

_SENTENCE_END = re.compile(r"[.!?\n\r]").search
_FIXED, _SPACED, _APART, _NAME = map(int, (Mark.FIXED, Mark.SPACED, Mark.APART, Mark.NAME))


class _Query(NamedTuple):
    """Each list has an item for each token."""

    tokens: list[bytes]
    marks: bytearray
    stretches: list[typed.Stretch]


class Corrector:
    def __init__(self, tables: Tables, composer: Composer) -> None:
        self._composer = composer
        self._lexicon = composer.engine.word_kernels.whole_lexicon()
        with np.errstate(all="ignore"):  # a damaged file may hold anything
            self.language = pinned(learn_language(tables))
        model = (self._lexicon, self.language)
        tokens, readings, mended = (np.empty(0, kind) for kind in (TOKEN, READING, MENDED))
        self._read_tokens = specialised(read_tokens, *model, b"", b"", tokens)
        self._list_readings = specialised(list_readings, *model, b"", tokens, readings)
        self._choose = specialised(choose, *model, tokens, readings, mended)

    def correct(self, texts: Iterable[str], options: Correcting) -> list[Correction]:
        left = {word for entry in options.leave for word in _left_words(entry)}
        return [self._correct(_checked(text), options.threshold, left) for text in texts]

    def _correct(self, text: str, threshold: float, left: set[str]) -> Correction:
        query = self._parse(text, left)
        if not query.tokens:
            return Correction(text, [])
        changes, pieces, done = list[Change](), list[str](), 0
        for (first, last, confidence), word_ids in self._mend(query):
            if confidence >= threshold:
                start, end = query.stretches[first].start, query.stretches[last].end
                meant = " ".join(self._composer.words.at(word_ids))
                corrected = typed.written_as(text[start:end], meant)
                if corrected != text[start:end]:
                    changes.append(Change(text[start:end], corrected, start, end, confidence))
                    pieces += text[done:start], corrected
                    done = end
        return Correction("".join(pieces) + text[done:], changes)

    def _mend(self, query: _Query) -> Iterable[tuple[tuple[int, int, float], list[int]]]:
        """Each change's first and last token and its confidence, with the ids of its words."""
        lexicon, language, glued = self._lexicon, self.language, b"".join(query.tokens)
        tokens, mended = np.empty(len(query.tokens), TOKEN), np.empty(len(glued), MENDED)
        readings = np.empty(READINGS_PER_BYTE * len(glued), READING)
        self._read_tokens(lexicon, language, b" ".join(query.tokens), bytes(query.marks), tokens)
        count = self._list_readings(lexicon, language, glued, tokens, readings)
        count = self._choose(lexicon, language, tokens, readings[:count], mended)
        rows = reversed(mended[:count].tolist())
        for _, group in itertools.groupby(rows, key=lambda row: row[0]):
            firsts, lasts, word_ids, confidences = zip(*group, strict=True)
            yield (firsts[0], lasts[0], round(min(confidences[0], 1.0), 4)), list(word_ids)

    def _parse(self, text: str, left: set[str]) -> _Query:
        query, end = _Query([], bytearray(), []), 0
        shouting, has_names = text.isupper(), typed.capitals_mark_names(text)

        def is_kept_whole(word: str) -> bool:
            return fold_words(word) in left or self._composer.word_id(word) >= 0

        for stretch in typed.stretches(text, is_kept_whole):
            word = text[stretch.start : stretch.end]
            if not (tokens := self._tokens(word, stretch.plain)):
                continue
            marks = _marks_of_gap(text, end, stretch.start)
            is_left = bool(left) and fold_words(word) in left
            if is_left or not stretch.plain or len(tokens) > 1 or typed.is_code(word, shouting):
                marks |= _FIXED
            elif has_names and word.istitle() and not marks & _APART:
                marks |= _NAME
            for token in tokens:
                query.tokens.append(token)
                query.marks.append(marks)
                query.stretches.append(stretch)
                marks = _FIXED
            end = stretch.end
        return query

    def _tokens(self, word: str, plain: bool) -> list[bytes]:
        tokenizer = self._composer.tokenizer
        if tokenizer == "whitespace":  # such a model tells capitals apart, and may lack them
            if not word.islower() and self._composer.word_id(word) < 0:
                word = word.lower()
        elif plain and word.isascii():
            return [word.lower().encode()]
        return text_line(word, tokenizer).split()


def _marks_of_gap(text: str, start: int, end: int) -> int:
    """A stretch that is no plain word holds its own full stop, just before the gap."""
    if start == 0 or _SENTENCE_END(text, start - 1, end):
        return _APART
    return _SPACED if text[start:end] == " " else 0


def _left_words(entry: str) -> list[str]:
    """An entry of several words leaves each of them."""
    if not isinstance(entry, str):
        raise BadInput(f"leave must be a list of words, not of {reprlib.repr(entry)}")
    found = typed.stretches(entry, lambda _: True)
    return [fold_words(entry[stretch.start : stretch.end]) for stretch in found]


def _checked(text: str) -> str:
    check_text(text)
    if len(text) > MAX_TEXT:
        raise BadInput(f"a text to correct may have {MAX_TEXT:,} characters, not {len(text):,}")
    return text
