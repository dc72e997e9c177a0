"""`distill`: corpus → short texts → the teacher's answers → rows → model file."""

import dataclasses
import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import threadpoolctl

import gramvec
from gramvec import BadInput, Model
from gramvec.files.input_file import InputFile
from gramvec.files.output import PathLike, check_output
from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.options import split_options
from gramvec.parallel.cpus import cpu_count
from gramvec.store.matrices import Array, unit
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model

from ..corpus import Corpus, CorpusLike
from .agreement import agreement
from .answers import answers
from .lesson import Lesson, plan_lesson
from .options import Distilling
from .solving import Evidence, solve
from .spans import sample, spans
from .student import refitted, with_words
from .teacher import Teacher, TeacherLike, open_teacher

LEAST_TEXTS = 10
HELD_OUT = 20  # one text in this many only checks the result
LEAST_HELD_OUT, MOST_HELD_OUT = 3, 2000


def distill(
    corpus: CorpusLike,
    output: PathLike,
    *,
    teacher: TeacherLike | Sequence[TeacherLike],
    model: Model | PathLike | None = None,
    words: PathLike | Iterable[str] | None = None,
    **given: Any,
) -> Model:
    """Refit a model (by default the starter) to a teacher on a corpus, and open the result.

    `teacher` is a sentence-transformers model's name or folder, a function from a list of texts
    to their vectors, or a list of such. `words` keeps only those of the model's words: a file with
    one a line, or the words themselves. Other keywords are the fields of `Distilling` and
    `ReadOptions`.
    """
    started = time.monotonic()
    reading, options = ReadOptions(**split_options(given, ReadOptions)), Distilling(**given)
    reporter = Reporter(options.quiet)
    old = model if isinstance(model, Model) else gramvec.load(model)
    source = Corpus(corpus, reading, reporter)
    word_files = [words] if isinstance(words, str | os.PathLike) else []
    target = check_output(output, [*source.files, old.path, *word_files])
    base = Draft.of(old)
    if words is not None:
        base = with_words(base, _chosen_words(old, words, reading.encoding))
    teachers = _open_teachers(teacher)

    texts = sample(spans(source.blocks()), options.texts)
    held_out = texts[: np.clip(len(texts) // HELD_OUT, LEAST_HELD_OUT, MOST_HELD_OUT)]
    lesson = plan_lesson(old, base.words, texts[len(held_out) :])
    if len(lesson.texts) + len(held_out) < LEAST_TEXTS:
        raise BadInput(
            f"distilling needs at least {LEAST_TEXTS} different texts with words that the model "
            "knows, and the corpus has too few"
        )
    dim = _dim(options, old, teachers, held_out[0])
    reporter.note(f"Learning from {len(lesson.texts):,} texts and {len(lesson.words):,} words")
    asked = lesson.words + lesson.texts + held_out
    told = np.hstack([answers(each, asked, reporter) for each in teachers])
    told /= np.sqrt(len(teachers))

    reporter.note("Fitting")
    # BLAS's threads spin as they wait for each other, so more of them than CPUs is ruinous.
    with threadpoolctl.threadpool_limits(cpu_count()):
        draft = refitted(base, lesson, solve(_evidence(old, base, lesson, told), dim))
        distilled = {"teachers": [each.name for each in teachers], "texts": len(lesson.texts)}
        origin = _origin(old, dim) | {"distilled": distilled}
        draft.metadata = dataclasses.replace(draft.metadata, origin=origin)
        write_model(target, draft, old.info()["precision"])
    new = gramvec.load(target)
    if not options.quiet:
        _report(old, new, held_out, told[-len(held_out) :], reporter)
    reporter.note(f"Wrote {target} in {time.monotonic() - started:.1f} s")
    return new


def _chosen_words(model: Model, words: PathLike | Iterable[str], encoding: str) -> set[str]:
    if isinstance(words, str | os.PathLike):
        batches = InputFile(Path(words), encoding).line_batches()
        words = [line for batch in batches for line in batch]
    chosen = {" ".join(model.tokens(word)) for word in words}
    chosen |= {part for phrase in chosen for part in phrase.split(" ")}  # a phrase needs its parts
    if chosen.isdisjoint(model.words):
        raise BadInput("the model has none of the words of --words")
    return chosen


def _open_teachers(teacher: TeacherLike | Sequence[TeacherLike]) -> list[Teacher]:
    if isinstance(teacher, str) or not isinstance(teacher, Sequence):
        return [open_teacher(teacher)]
    if not teacher:
        raise BadInput("the list of teachers is empty")
    return [open_teacher(each) for each in teacher]


def _dim(options: Distilling, model: Model, teachers: list[Teacher], text: str) -> int:
    """Checked before the answers are paid for."""
    most = sum(teacher.ask([text]).shape[1] for teacher in teachers)
    if (options.dim or 0) > most:
        raise BadInput(f"dim must be at most the teacher's own, {most}")
    return options.dim or min(model.dim, most)


def _evidence(model: Model, base: Draft, lesson: Lesson, told: Array) -> Evidence:
    """`told` starts with the answers for the lesson's words, and then for its texts."""
    words, known = len(lesson.words), len(lesson.ids)
    texts = told[words : words + len(lesson.texts)]
    if not texts.any() or (texts == texts[0]).all():
        raise BadInput("the teacher returned the same vector for every text")
    unseen = model.vectors(lesson.words[known:], missing="zeros")
    own = unit(np.vstack([base.vectors[lesson.ids], unseen]))
    # The model has no counts of unseen words, so those of the texts stand in.
    shares = lesson.uses.sum(axis=0, dtype=np.float64) / lesson.uses.sum(dtype=np.float64)
    shares[:known] = base.counts[lesson.ids] / max(1, base.counts.sum(dtype=np.float64))
    return Evidence(lesson.uses, texts, told[:words], own, shares)


def _origin(model: Model, dim: int) -> dict[str, Any]:
    """How the model was made, less what speaks of its old space."""
    stale = ("aligned_to", "growth")
    origin = {name: value for name, value in model.metadata.origin.items() if name not in stale}
    return origin | ({"dim": dim} if "dim" in origin else {})


def _report(old: Model, new: Model, texts: list[str], told: Array, reporter: Reporter) -> None:
    before, after = agreement(old, texts, told), agreement(new, texts, told)
    reporter.note(
        f"Agreement with the teacher on {len(texts):,} held-out texts:\n"
        f"  correlation of cosines  {after.correlation:.3f} (was {before.correlation:.3f})\n"
        f"  nearest texts shared    {after.nearest:.1%} (was {before.nearest:.1%})"
    )
