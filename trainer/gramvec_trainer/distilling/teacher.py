"""Teachers: a sentence-transformers model, or any function from texts to vectors."""

import os
import reprlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from gramvec.errors import BadInput
from gramvec.files.output import PathLike
from gramvec.store.matrices import Array, unit

TeacherLike = PathLike | Callable[[list[str]], Any]


class Teacher(NamedTuple):
    name: str
    function: Callable[[list[str]], Any]

    def ask(self, texts: list[str]) -> Array:
        """float32[texts, D]: unit vectors, or zeros where the teacher gave zeros."""
        answer = self.function(list(texts))  # a copy, which the function is free to change
        try:
            vectors = np.asarray(answer, np.float64)
        except (TypeError, ValueError):
            raise BadInput(
                f"the teacher must return a row of numbers for each text, all of one length, "
                f"not {reprlib.repr(answer)}"
            ) from None
        if vectors.ndim != 2 or len(vectors) != len(texts) or not vectors.size:
            raise BadInput(
                f"the teacher must return a row of numbers for each text: it got {len(texts)} "
                f"texts, and returned the shape {vectors.shape}"
            )
        if len(broken := np.flatnonzero(~np.isfinite(vectors).all(axis=1))):
            text = reprlib.repr(texts[broken[0]])
            raise BadInput(f"the teacher returned NaN or infinity for {text}")
        return unit(vectors).astype(np.float32)


def open_teacher(teacher: TeacherLike) -> Teacher:
    if isinstance(teacher, str | os.PathLike):
        name = os.fspath(teacher)
        return Teacher(name, _encoder(_load(name)))
    if hasattr(teacher, "encode"):  # a loaded model, which cannot be called with texts
        return Teacher(type(teacher).__name__, teacher.encode)
    if callable(teacher):
        return Teacher(getattr(teacher, "__name__", type(teacher).__name__), teacher)
    raise BadInput(
        "a teacher is the name or folder of a sentence-transformers model, or a function from "
        f"texts to vectors, not {reprlib.repr(teacher)}"
    )


def _load(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise BadInput(
            "a teacher by name or folder needs sentence-transformers: in gramvec's source "
            'folder, run pip install ".[distill]"'
        ) from None
    if not name.strip():
        raise BadInput("the teacher's name is empty")
    try:
        return SentenceTransformer(name)
    except Exception as error:  # the hub, its HTTP client and each file's reader have their own
        reason = str(error).strip().partition("\n")[0]
        raise BadInput(
            f"cannot load the teacher {name!r}, which must be a sentence-transformers model on "
            f"Hugging Face or in a folder: {reason}"
        ) from None


def _encoder(model: Any) -> Callable[[list[str]], Any]:
    import torch

    # Three times as fast where the processor has it, and as good for a student.
    if model.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16"):
        model.to(torch.bfloat16)
    return lambda texts: model.encode(texts, batch_size=64, show_progress_bar=False)
