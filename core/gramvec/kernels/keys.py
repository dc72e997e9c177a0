"""Keys of words and n-grams: fastText's hash, 32-bit FNV-1a over sign-extended UTF-8 bytes."""

from ..arrays import Array, Cut, Ngrams, Words
from .jit import inline, kernel, macro
from .simd import span
from .table import home, probe

SEED = 2166136261


@inline
def mix(key: int, value: int) -> int:
    return (key ^ value) * 16777619 & 0xFFFFFFFF


@inline
def word_key(word: Array) -> int:
    key = SEED
    for i in range(len(word)):
        key = mix(key, (word[i] ^ 128) - 128)
    return key


@inline
def _among(keys: Array, key: int) -> bool:
    found = False
    for i in range(len(keys)):
        found |= keys[i] == key
    return found


@inline
def ngram_keys(word: Array, cut: Cut, keys: Array) -> int:
    """Write the keys of the n-grams of ``<word>`` in fastText's order, and count them."""
    count, end = 0, len(word)
    for start in range(-1, end):  # -1 is "<" and `end` is ">"
        if start >= 0 and word[start] & 0xC0 == 0x80:
            continue
        key, i = SEED, start
        for n in range(1, cut.maxn + 1):
            while True:
                byte = 60 if i < 0 else 62 if i == end else (word[i] ^ 128) - 128
                key = mix(key, byte)
                i += 1
                if i >= end or word[i] & 0xC0 != 0x80:
                    break
            if n >= cut.minn and (n > 1 or start >= 0):  # "<" alone is no n-gram
                keys[count] = key % cut.buckets if cut.buckets else key
                count += cut.repeats or not _among(keys[:count], keys[count])
            if i > end:
                break
    return count


@inline
def keys_to_rows(ngrams: Ngrams, keys: Array, count: int) -> None:
    """Replace each key by its row, or by -1."""
    table, limit = ngrams.table, len(ngrams.rows.values)
    for i in range(min(count, 64)):
        home(table, keys[i])
    for i in range(count):
        if len(table):
            keys[i] = probe(table, keys[i], home(table, keys[i]), limit)[0]
        elif keys[i] >= limit:
            keys[i] = -1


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
def all_ngram_keys(words: Words, cut: Cut, keys: Array, starts: Array) -> None:
    for i in range(len(starts) - 1):
        count = ngram_keys(word_at(words, i), cut, keys[starts[i] :])
        starts[i + 1] = starts[i] + count


@kernel
def all_rows(ngrams: Ngrams, keys: Array) -> None:
    for start in range(0, len(keys), 64):
        keys_to_rows(ngrams, keys[start:], min(64, len(keys) - start))
