"""Rotating a model into another's space: orthogonal Procrustes on the words that they share."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy.linalg import orthogonal_procrustes

from ..errors import BadInput
from ..files.output import PathLike, check_output
from ..query.model import Model, load
from ..store.matrices import unit
from ..writing.draft import Draft
from ..writing.fitting import mean_cosine
from ..writing.writer import write_model
from .drift import TextSample, drawn_texts, text_drift

MAX_ANCHORS = 20_000  # rare words' vectors are too noisy to steer by
HELD_OUT = 10  # one shared word in this many only checks the result


def align(
    model: Model, to: Model, output: PathLike, texts: Iterable[str] | None = None
) -> dict[str, Any]:
    """Write `model` rotated into the space of `to`. No cosine within it changes.

    The report says how far a sample of `texts` moves, or else texts made up of the shared words.
    """
    target = check_output(output, [model.path, to.path])
    if model.dim != to.dim:
        raise BadInput(f"the models have {model.dim} and {to.dim} dimensions: they must be equal")
    places = {word: i for i, word in enumerate(to.words)}
    shared = [(i, places[word]) for i, word in enumerate(model.words) if word in places]
    if len(shared) < (needed := model.dim * HELD_OUT // (HELD_OUT - 1) + 2):
        raise BadInput(f"the models share {len(shared)} words, and a rotation needs {needed}")
    if texts is None:
        ids = [their_id for _, their_id in shared]
        sample = drawn_texts([to.words[i] for i in ids], to.tables.lexicon.words.counts[ids])
    elif not (sample := TextSample(texts).texts):
        raise BadInput("there is no text to measure: --texts is empty")
    draft, (ours, theirs) = Draft.of(model), np.array(shared[:MAX_ANCHORS]).T
    to.verify()
    new, old = unit(draft.vectors[ours]), unit(to.tables.lexicon.vectors.floats(theirs))
    held = np.arange(len(new)) % HELD_OUT == 1
    rotation, _ = orthogonal_procrustes(new[~held].astype("f8"), old[~held].astype("f8"))
    rotation = rotation.astype(np.float32)

    origin = draft.metadata.origin | {"aligned_to": to.fingerprint}
    draft.metadata = dataclasses.replace(draft.metadata, origin=origin)
    write_model(target, draft.moved(rotation), model.info()["precision"])
    nearest = (new[held] @ rotation @ old.T).argmax(axis=1)
    return {
        "shared_words": len(shared),
        "held_out_words": int(held.sum()),
        "mean_cosine_before": mean_cosine(old[held], new[held]),
        "mean_cosine_after": mean_cosine(old[held], new[held] @ rotation),
        "nearest_to_own_old_vector": round(float(np.mean(nearest == np.flatnonzero(held))), 4),
        "texts_from": "shared words drawn by frequency" if texts is None else "the texts given",
        **text_drift(to, load(target), sample),
    }
