"""Print the WEIGHTS of kernels/spelling.py.

A softmax over a word's candidates and "leave it alone" is fitted to codespell's misspellings and
to real unseen words. The bias is then set so that FALSE_RATE of the real ones are corrected.
"""

import numpy as np
from scipy import optimize, special

from gramvec.kernels import spelling
from gramvec.kernels.jit import kernel

from .models import model
from .typos import codespell_typos, real_unseen

FALSE_RATE = 0.03


@kernel
def describe(lexicon, word, vector, coverage, ids, features):
    found = spelling.candidates(lexicon, word, vector, 0, ids, features)
    for i in range(found):
        commoner = lexicon.words.counts[ids[i]] / lexicon.words.counts[-1]
        spelling.complete(features[i * spelling.FEATURES :], commoner, coverage, found)
    return found


def examples(small, words, meant):
    """For each word: its candidates' features, which are real, and the right one or -1."""
    features = np.zeros((len(words), spelling.MAX_CANDIDATES, spelling.FEATURES), np.float32)
    real, right = np.zeros(features.shape[:2], bool), np.full(len(words), -1)
    ids, lookups = np.empty(spelling.MAX_CANDIDATES, np.int64), small.lookups(words, oov="ngrams")
    for i, lookup in enumerate(lookups):
        text, rows = np.frombuffer(lookup.word.encode(), np.uint8), features[i].ravel()
        count = describe(small.tables.lexicon, text, lookups.vectors[i], lookup.coverage, ids, rows)
        found = [small.word(word_id) for word_id in ids[:count]]
        real[i, :count] = True
        right[i] = found.index(meant[lookup.word]) if meant.get(lookup.word) in found else -1
    return features, real, right


def main():
    small = model("small")
    typos = {a: b for a, b in codespell_typos().items() if a not in small and b in small}
    ordinary, names = real_unseen(small, half=0)
    groups = [list(typos), ordinary, names]
    features, real, right = examples(small, [word for group in groups for word in group], typos)
    group = np.repeat(range(3), [len(words) for words in groups])
    shares = np.array([0.4, 0.45, 0.15])[group] / np.bincount(group)[group]
    owners, columns = np.nonzero(real)
    rows, chosen = features[real].astype(np.float64), columns == right[owners]

    def loss(weights):
        scores = np.full((len(real), 1 + real.shape[1]), -np.inf)
        scores[:, 0], scores[owners, 1 + columns] = 0, rows @ weights
        logs = special.log_softmax(scores, axis=1)
        errors = (np.exp(logs[owners, 1 + columns]) - chosen) * shares[owners]
        value = -shares @ logs[np.arange(len(real)), 1 + right]
        return value + 1e-5 * weights @ weights, errors @ rows + 2e-5 * weights

    weights = optimize.minimize(loss, np.zeros(spelling.FEATURES), jac=True, method="L-BFGS-B").x
    best = np.where(real, features @ weights, -99).max(axis=1)
    weights[spelling.BIAS] -= max(np.quantile(best[group == g], 1 - FALSE_RATE) for g in (1, 2))
    print(f"WEIGHTS = np.array({weights.round(2).tolist()})")


if __name__ == "__main__":
    main()
