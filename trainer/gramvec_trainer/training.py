"""`train`: corpus → numbered text → rows → model file."""

import time
from collections.abc import Iterable
from typing import Any

import threadpoolctl

import gramvec
from gramvec.files.output import PathLike, check_output
from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.options import split_options
from gramvec.parallel.cpus import cpu_count
from gramvec.parallel.workers import meanwhile
from gramvec.tools.drift import TextSample
from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model

from .corpus import Corpus, CorpusLike
from .descent.fit import fit
from .descent.growth import inherited
from .descent.movement import report_movement, sampling_lines
from .options import Options, Running
from .pairs import learn_pairs
from .rare_words.learning import add_rare_words, most_rare
from .run.job import Base, Job
from .run.resources import return_freed_memory
from .run.sizing import sized, sized_job, unset
from .run.workspace import workspace
from .text.numbering import number_words
from .text.pieces import Piece
from .text.volumes import MAX_TOKEN_BYTES


def train(
    corpus: CorpusLike, output: PathLike, *, from_model: PathLike | None = None, **given: Any
) -> gramvec.Model:
    """Train a model on files, folders, or an iterable of texts or token lists, and open it.

    The keywords are the fields of `options.Options`, `options.Running` and `ReadOptions`.
    `from_model` names a model to go on from.
    """
    started = time.monotonic()
    reading = ReadOptions(**split_options(given, ReadOptions))
    running, old, base = Running(**split_options(given, Running)), None, None
    if from_model is not None:
        old = gramvec.load(from_model)
        base = Base(Draft.of(old), old.fingerprint)
        given = inherited(base.draft, given)
    options = Options(**given)
    if options.freeze and not base:
        raise gramvec.BadInput("--freeze needs --from")
    reporter, threads = Reporter(running.quiet), running.threads or cpu_count()
    source = Corpus(corpus, reading, reporter)
    target = check_output(output, filter(None, [*source.files, from_model]))
    pieces: Iterable[Piece | bytes] = source.pieces()
    sample = TextSample()
    if base and not running.quiet:
        pieces = sampling_lines(source.blocks(), sample)

    # BLAS's threads spin as they wait for each other, so more of them than CPUs is ruinous.
    blas_threads = min(threads, cpu_count())
    with workspace(target) as space, threadpoolctl.threadpool_limits(blas_threads):
        job = Job(options, running, threads, space, reporter, base, unset(options, given))
        draft = _draft(pieces, job)
        draft.items = base.draft.items if base else None
        return_freed_memory()
        write_model(target, draft, scratch=space.folder, threads=threads)
    model = gramvec.load(target)
    if old is not None and not running.quiet:
        report_movement(old, model, sample, reporter)
    reporter.note(f"Wrote {target} in {time.monotonic() - started:.1f} s")
    return model


def _draft(pieces: Iterable[Piece | bytes], job: Job) -> Draft:
    options, known = job.options, job.base.draft.words if job.base else []
    text = number_words(
        pieces,
        options.tokenizer,
        lambda tokens: sized(job, tokens).min_count,
        job.space.folder,
        known,
        most_rare(options.max_rare),
        threads=job.threads,
        phrases=options.phrases,
        reporter=job.reporter,
        ray=job.running.ray,
    )
    job = sized_job(job, text.tokens_read)
    options = job.options
    job.reporter.note(f"{text.counts.sum():,} tokens of {len(text.words):,} words")
    if options.phrases:
        job.reporter.note(f"{sum(' ' in word for word in text.words):,} of those words are phrases")
    if text.too_long:
        job.reporter.note(f"Dropped {text.too_long:,} token(s) of over {MAX_TOKEN_BYTES} bytes")
    if len(text.tokens) == 2 * text.counts.sum():
        raise gramvec.BadInput(
            "no line has two words that reach --min-count, and words are learnt from those around "
            "them: give running text, or lower --min-count"
        )
    pairs = meanwhile(job.threads, learn_pairs, text, job.base.draft if job.base else None)
    if options.method == "svd":
        from .svd import factorise  # SciPy is slow to import

        draft = factorise(text, options, job.threads, job.reporter)
    else:
        draft = fit(text, job)
    draft.pairs = pairs.result()
    return_freed_memory()
    add_rare_words(draft, text, job)
    return draft
