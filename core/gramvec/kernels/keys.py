"""Keys of words and n-grams: fastText's hash, 32-bit FNV-1a over sign-extended UTF-8 bytes."""

import numpy as np

from ..store.arrays import NgramRule, Ngrams, Words
from ..store.matrices import Array
from .jit import inline, kernel, macro
from .simd import at, span, stack
from .table import find, home, probe

SEED = 2166136261


@inline
def mix(key: int, value: int) -> int:
    return (key ^ value) * 16777619 & 0xFFFFFFFF


@inline
def word_key(word: Array) -> int:
    key = SEED
    for i in range(len(word)):
        key = mix(key, (at(word, i) ^ 128) - 128)
    return key


@inline
def ngram_keys(word: Array, rule: NgramRule, keys: Array) -> int:
    """Write the keys of the n-grams of ``<word>`` in fastText's order, and count them."""
    count, end = 0, len(word)
    for start in range(-1, end):  # -1 is "<" and `end` is ">"
        if start >= 0 and at(word, start) & 0xC0 == 0x80:
            continue
        key, n = (SEED, 0) if start >= 0 else (mix(SEED, 60), 1)  # "<" alone is no n-gram
        i = max(start, 0)
        while n < rule.maxn and i <= end:
            key = mix(key, (at(word, i) ^ 128) - 128 if i < end else 62)
            i += 1
            if i >= end or at(word, i) & 0xC0 != 0x80:
                n += 1
                if n >= rule.minn:
                    keys[np.uint64(count)] = key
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
    slot = home(words.table, key)
    while True:
        word_id, slot = probe(words.table, key, slot, len(words.counts))
        if word_id < 0:
            return -1
        stored = word_at(words, word_id)
        if len(stored) == len(word) and starts_with(stored, word):
            return word_id


@kernel
def all_word_keys(words: Words, keys: Array) -> None:
    for i in range(len(keys)):
        keys[i] = word_key(word_at(words, i))


@kernel
def all_ngram_keys(words: Words, rule: NgramRule, keys: Array, starts: Array) -> None:
    for i in range(len(starts) - 1):
        count = ngram_keys(word_at(words, i), rule, keys[starts[i] :])
        starts[i + 1] = starts[i] + count


@kernel
def all_rows(ngrams: Ngrams, keys: Array) -> None:
    for start in range(0, len(keys), 64):
        keys_to_rows(ngrams, keys[start:], min(64, len(keys) - start))
