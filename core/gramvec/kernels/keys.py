"""Keys of words and n-grams: fastText's hash, 32-bit FNV-1a over sign-extended UTF-8 bytes."""

import numpy as np

from ..store import hash_table
from ..store.arrays import NgramRule, Ngrams, RareWords, Words
from ..store.hash_table import SEED
from ..store.matrices import Array
from .jit import inline, kernel, macro
from .simd import at, span, stack
from .table import find, home, probe

SPACE, LINE_FEED = b" \n"
_OPENING, _CLOSING = b"<>"

mix = inline(hash_table.mix)


@inline
def word_key(word: Array) -> int:
    key = SEED
    for i in range(len(word)):
        key = mix(key, signed(word, i))
    return key


@inline
def signed(word: Array, i: int) -> int:
    return (at(word, i) ^ 128) - 128


@inline
def continues(word: Array, i: int) -> bool:
    """Whether a byte is inside a character, as UTF-8 has it. fastText asks so in any encoding."""
    return i < len(word) and at(word, i) & 0xC0 == 0x80


@inline
def next_of(text: Array, start: int, byte: int) -> int:
    """The place of the next such byte, or the end."""
    while start < len(text) and at(text, start) != byte:
        start += 1
    return start


@inline
def character_at(word: Array, start: int) -> tuple[int, int]:
    """The code point of the UTF-8 character that starts here, and where it ends."""
    letter, end = at(word, start), start + 1
    letter &= 0x7F if letter < 0x80 else 0x1F if letter < 0xF0 else 0x07
    while continues(word, end):
        letter, end = (letter << 6 | at(word, end) & 0x3F) & 0x1FFFFF, end + 1
    return letter, end


@inline
def recode(word: Array, charset: Array, out: Array) -> int:
    """Write a UTF-8 word in the encoding that a model hashed, and count the bytes.

    A character that the encoding lacks stays as it is. `out` has four times the word's length.
    """
    count = start = 0
    while start < len(word):
        letter, end = character_at(word, start)
        packed = at(charset, letter) if letter < len(charset) else 0
        for i in range(start, start if packed else end):
            out[count] = word[i]
            count += 1
        while packed:
            out[count] = packed & 0xFF
            count, packed = count + 1, packed >> 8
        start = end
    return count


@inline
def ngram_keys(word: Array, rule: NgramRule, keys: Array, places: Array) -> int:
    """Write the keys (int64) of the n-grams of ``<word>`` in fastText's order, and count them.

    Unless it is empty, `places` (int32) gets each one's first and last character in ``<word>``.
    """
    if len(rule.charset):
        recoded = stack(4 * len(word), np.uint8)
        word = span(recoded, 0, recode(word, rule.charset, recoded))
    count, end, first = 0, len(word), -1
    for start in range(-1, end):  # -1 is "<" and `end` is ">"
        if start >= 0 and continues(word, start):
            continue
        key, n, i, first = SEED, 0, start, first + 1
        if start < 0:  # "<" alone is no n-gram, nor is it with the stray bytes that join it
            key, n, i = mix(SEED, _OPENING), 1, 0
            while continues(word, i):
                key, i = mix(key, signed(word, i)), i + 1
        while n < rule.maxn and i <= end:
            key = mix(key, signed(word, i) if i < end else _CLOSING)
            i += 1
            if not continues(word, i):
                n += 1
                if n >= rule.minn:
                    keys[np.uint64(count)] = key
                    if len(places):
                        places[2 * count], places[2 * count + 1] = first, first + n - 1
                    count += 1
    for i in range(count if rule.buckets else 0):
        keys[i] = np.uint32(keys[i]) % np.uint32(rule.buckets)
    return count if rule.repeats else _distinct(keys[:count])


@inline
def _distinct(keys: Array) -> int:
    """Move the first of each key to the front, and count those."""
    count = 0
    for key in keys:
        seen = False
        for i in range(count):
            seen |= keys[i] == key
        keys[count] = key
        count += not seen
    return count


@inline
def keys_to_rows(ngrams: Ngrams, keys: Array, count: int) -> None:
    """Replace each key by its row, or by -1."""
    table, limit = ngrams.table, len(ngrams.rows.values)
    if not len(table):
        for i in range(count):
            keys[i] = keys[i] if keys[i] < limit else -1
        return
    slots = stack(count, np.int64)
    for i in range(count):
        slots[i] = home(table, keys[i])
    for i in range(count):
        keys[i] = find(table, keys[i], slots[i], limit)


@macro
def word_at(words: Words, word_id: int) -> Array:
    end = min(words.offsets[word_id + 1] - 1, len(words.text))
    word: Array = span(words.text, words.offsets[word_id], max(end, words.offsets[word_id]))
    return word


@inline
def starts_with(word: Array, prefix: Array) -> bool:
    i = 0
    while i < len(prefix) and i < len(word) and word[i] == prefix[i]:
        i += 1
    return i == len(prefix)


@inline
def find_word(words: Words, word: Array) -> int:
    """The word's id, or -1."""
    key = word_key(word)
    return find_keyed(words, word, key, home(words.table, key))


@inline
def find_keyed(words: Words, word: Array, key: int, slot: int) -> int:
    """`find_word`, given the word's key and its home in the table."""
    while True:
        word_id, slot = probe(words.table, key, slot, len(words.counts))
        if word_id < 0:
            return -1
        stored = word_at(words, word_id)
        if len(stored) == len(word) and starts_with(stored, word):
            return word_id


@inline
def word_mark(word: Array) -> int:
    """64-bit FNV-1a: enough to stand for a rare word, whose text is not kept."""
    mark = np.uint64(0xCBF29CE484222325)
    for i in range(len(word)):
        mark = (mark ^ np.uint64(at(word, i))) * np.uint64(0x100000001B3)
    return np.int64(mark)  # type: ignore[return-value]


@inline
def find_rare(rare: RareWords, mark: int, slot: int) -> int:
    """The place of a rare word, or -1. `slot` is the home of the mark's high half."""
    while True:
        place, slot = probe(rare.table, mark >> 32 & 0xFFFFFFFF, slot, len(rare.marks))
        if place < 0 or rare.marks[place] == mark:
            return place


@kernel
def all_word_marks(words: Words, marks: Array) -> None:
    for i in range(len(marks)):
        marks[i] = word_mark(word_at(words, i))


@kernel
def all_word_keys(words: Words, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = word_key(word_at(words, i))


@kernel
def all_ngram_keys(words: Words, rule: NgramRule, keys: Array, starts: Array) -> None:
    for i in range(len(starts) - 1):
        count = ngram_keys(word_at(words, i), rule, keys[starts[i] :], stack(0, np.int32))
        starts[i + 1] = starts[i] + count


@kernel
def all_rows(ngrams: Ngrams, keys: Array) -> None:
    for start in range(0, len(keys), 64):
        keys_to_rows(ngrams, keys[start:], min(64, len(keys) - start))


@kernel
def placed_rows(ngrams: Ngrams, rule: NgramRule, word: bytes, rows: Array, places: Array) -> int:
    """The row of each n-gram of a word, or -1, with the places that `ngram_keys` gives."""
    count = ngram_keys(span(word, 0, len(word)), rule, rows, places)
    keys_to_rows(ngrams, rows, count)
    return count
