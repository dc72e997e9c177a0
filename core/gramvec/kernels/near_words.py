"""Finding the known words that are spelt nearly as a typed one is.

Two words are candidates when they share a key: that of the word, of the word less one letter, of
the word without its accents, or of its skeleton of consonants.
"""

import numpy as np

from ..store.arrays import Lexicon, Words
from ..store.hash_table import SEED
from ..store.matrices import Array
from .edits import EDIT_FEATURES, MAX_LETTERS, base_of, decode, describe, is_vowel
from .jit import inline, kernel, subroutine
from .keys import mix, word_at
from .rows import clear, fetch_row
from .simd import prefetch, stack
from .table import home, probe

MIN_LETTERS = 3  # of a word in the table
MAX_KEYS = MAX_LETTERS + 3
MAX_MATCHES = 16  # a key's commonest words; with MAX_CANDIDATES, bounds the cost of a word
MAX_CANDIDATES = 32


@inline
def near_keys(letters: Array, keys: Array) -> int:
    count = 0
    for skipped in range(-1, len(letters)):
        if skipped <= 0 or letters[skipped] != letters[skipped - 1]:
            key = SEED
            for i in range(len(letters)):
                if i != skipped:
                    key = mix(key, letters[i])
            keys[count] = key
            count += 1
    key = SEED
    for letter in letters:
        key = mix(key, base_of(letter))
    keys[count] = key
    count += int(key != keys[0])
    key = mix(SEED, len(letters) > 6)  # short skeletons are shared by too many words to mix
    for i in range(len(letters)):
        if i == 0 or not (is_vowel(letters[i]) or letters[i] == letters[i - 1]):
            key = mix(key, base_of(letters[i]))
    keys[count] = key
    return count + (len(letters) > 6)


@subroutine
def near_words(lexicon: Lexicon, typed: Array, ids: Array, edits: Array) -> int:
    """Find the known words within two edits of `typed` (int64 code points), and count them.

    `ids` is int64[MAX_CANDIDATES]. `edits`, float32[MAX_CANDIDATES * EDIT_FEATURES], gets what
    `describe` says of each.
    """
    keys, slots = stack(MAX_KEYS, np.int64), stack(MAX_KEYS, np.int64)
    matches, meant = stack(MAX_KEYS * MAX_MATCHES, np.int64), stack(MAX_LETTERS, np.int64)
    words, key_count, matched, count = lexicon.words, near_keys(typed, keys), 0, 0
    for k in range(key_count):
        slots[k] = home(lexicon.spellings, keys[k])
    for k in range(key_count):
        for _ in range(MAX_MATCHES):
            word_id, slots[k] = probe(lexicon.spellings, keys[k], slots[k], len(words.counts))
            if word_id < 0:
                break
            repeated = False
            for i in range(matched):
                repeated |= matches[i] == word_id
            prefetch(words.offsets, word_id)
            matches[matched] = word_id
            matched += not repeated
    for i in range(matched):
        prefetch(words.text, words.offsets[matches[i]])
    for i in range(matched):
        row = edits[count * EDIT_FEATURES : (count + 1) * EDIT_FEATURES]
        clear(row)
        if describe(typed, meant[: decode(word_at(words, matches[i]), meant)], row):
            fetch_row(lexicon.vectors, matches[i])
            prefetch(words.counts, matches[i])
            ids[count] = matches[i]
            count += 1
            if count == MAX_CANDIDATES:
                break
    return count


@kernel
def all_near_keys(words: Words, ids: Array, keys: Array, owners: Array) -> int:
    """Write the keys of the words `ids`, each with its word, and count them."""
    letters, total = stack(MAX_LETTERS, np.int64), 0
    for word_id in ids:
        length = decode(word_at(words, word_id), letters)
        if length >= MIN_LETTERS:
            for _ in range(near_keys(letters[:length], keys[total:])):
                owners[total] = word_id
                total += 1
    return total
