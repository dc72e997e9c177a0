"""Writing a model for fastText, gensim and whatever else reads their formats."""

import dataclasses
from typing import Any

import numpy as np

from ..errors import BadInput
from ..files.compression import compressing
from ..files.output import PathLike, check_output, replacing
from ..query.model import Model
from ..writing import fitting, hashing
from ..writing.draft import Draft
from ..writing.invented_words import invented
from . import fasttext, word2vec

FORMATS = ("fasttext", "vec", "word2vec")
MAX_BUCKETS = 2_000_000  # fastText's default
BUCKETS_PER_KEY = 20
TRIALS = 2000


def export_model(
    model: Model, output: PathLike, format: str, buckets: int | None = None
) -> dict[str, Any]:
    """Write a model in one of FORMATS, and report what will differ."""
    if format not in FORMATS:
        raise BadInput(f"format must be {' or '.join(FORMATS)}, not {format!r}")
    about = model.metadata
    folds = format == "fasttext" and about.ngrams and not (about.buckets and about.repeats)
    if buckets is not None and not (folds and 0 < buckets < 1 << 30):
        raise BadInput("buckets is a positive number, for a fasttext export of a model without any")
    target, draft = check_output(output, [model.path]), Draft.of(model)
    report: dict[str, Any] = {"words": len(model), "known_words": "exact", "unseen_words": "exact"}
    if format == "fasttext" and not about.ngrams:
        # Its n-grams have no rows, so they must not count in the means that fastText takes.
        draft.metadata = dataclasses.replace(about, minn=0, maxn=0, buckets=0)
        report["unseen_words"] = "none: this model has no n-grams"
    if format == "fasttext" and about.encoding != "utf-8":
        report["encoding"] = about.encoding
    if folds:
        buckets = about.buckets or buckets or min(MAX_BUCKETS, BUCKETS_PER_KEY * about.ngrams)
        source, draft = draft, _folded(draft, buckets)
        words = [word for word in invented(model.words, TRIALS, 0) if word not in model]
        cosine = fitting.mean_cosine(*(fitting.composed(words, c) for c in (source, draft)))
        report["unseen_words"] = {"buckets": buckets, "mean_cosine": cosine}
    with replacing(target) as raw, compressing(raw, target) as file:
        if format == "fasttext":
            fasttext.write(file, draft)
        else:
            report["unseen_words"] = "none: this format has no n-grams"
            if spaced := sum(" " in word for word in draft.words):
                report["words_with_no_break_spaces_for_spaces"] = spaced
            words = [word.replace(" ", "\u00a0") for word in draft.words]
            word2vec.write(file, words, draft.vectors, binary=format == "word2vec")
    return report


def _folded(source: Draft, buckets: int) -> Draft:
    """Start each bucket from the row of one of its keys. Least squares settles the clashes."""
    keys, rows = source.keys()
    used, firsts = np.unique(keys % buckets, return_index=True)
    folded = dataclasses.replace(
        source,
        metadata=dataclasses.replace(source.metadata, buckets=buckets, repeats=True),
        ngram_keys=hashing.Keys(used, np.arange(len(used))),
        ngram_rows=source.ngram_rows[rows[firsts]],
    )
    fitting.imitate(source, folded)
    return folded
