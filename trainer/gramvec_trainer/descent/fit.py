"""A run of gradient descent, from numbered text to a model's draft."""

import dataclasses

from gramvec.parallel.workers import meanwhile
from gramvec.writing.draft import Draft

from .. import subwords
from ..run.checkpoint import Checkpoint
from ..run.job import Job
from ..run.resources import check_disk, return_freed_memory
from ..run.teams import Teams
from ..text.numbering import NumberedText
from . import rates
from .copies import Copies, pulls, useful_copies
from .draw_tables import keep_chances, new_sampler
from .epochs import Diverged, Epochs, useful_threads
from .growth import Growth
from .parameters import Parameters
from .whitening import whiten

QUICK_CHECKPOINT = 256 << 20  # bytes that can be saved on Ctrl-C without keeping the user waiting


def fit(text: NumberedText, job: Job) -> Draft:
    options = job.options
    sampler = meanwhile(job.threads, new_sampler, text.counts, options)
    digest = meanwhile(job.threads, text.digest)
    keep = keep_chances(text.counts, options.sample)
    visits = text.counts * keep * options.epochs
    chosen = subwords.choose(text.words, visits, options)
    shared_rows = meanwhile(job.threads, chosen.shared_rows)
    row_rates = rates.choose(visits, chosen, options)
    growth = Growth(job.base.draft, text, chosen, options.freeze) if job.base else None
    row_rates = growth.rates(row_rates) if growth else row_rates
    teams, all_tokens = Teams(), len(text.tokens) * options.epochs
    threads = useful_threads(job.threads, all_tokens)
    copy_count = useful_copies(teams.count, threads, all_tokens)
    parameters = Parameters(chosen, row_rates, visits, options.dim, options.seed, copy_count)
    old_bytes = (
        2 * job.base.draft.vectors.nbytes + job.base.draft.ngram_rows.nbytes if job.base else 0
    )
    check_disk(job.space.folder, 2 * parameters.matrix.nbytes + old_bytes)
    if growth:
        growth.start(parameters)

    row_pulls = pulls(text.counts, visits, row_rates.contexts, options)
    copies = Copies(parameters, row_pulls, teams.current, threads)
    epochs = Epochs(copies, sampler.result(), text.tokens, keep, options)
    return_freed_memory()
    _descend(epochs, parameters, digest.result(), job._replace(threads=threads))
    losses = epochs.position.epoch_losses()
    del epochs, sampler
    text.release()

    if growth:
        draft = growth.finish(parameters)
    else:
        vectors, (keys, used) = parameters.vectors(job.threads), shared_rows.result()
        rows = parameters.take_rows(chosen.groups[used], parameters.shares[used])
        draft = Draft(
            options.metadata(),
            text.words,
            text.counts,
            vectors,
            keys,
            rows,
            parameters.contexts,
        )
        whiten(draft)
    origin = options.stored() | draft.metadata.origin | {"epoch_losses": losses}
    origin |= {"from": job.base.fingerprint} if job.base else {}
    draft.metadata = dataclasses.replace(draft.metadata, origin=origin)
    return draft


def _descend(epochs: Epochs, parameters: Parameters, corpus_digest: str, job: Job) -> None:
    """Run the epochs, from this command's checkpoint if it has one."""
    reporter, matrix = job.reporter, parameters.matrix
    base = job.base and job.base.fingerprint
    # The first difference is the one that a user is told of, so causes come before their effects.
    stored = job.options.stored()
    given = {name: value for name, value in stored.items() if name not in job.unset}
    identity = given | {"base model": base, "corpus": corpus_digest} | stored
    checkpoint = job.space.checkpoint = Checkpoint(job.space.folder, identity)
    if position := checkpoint.restore(matrix, job.running.resume, reporter):
        epochs.position = position
        reporter.note(f"Resuming at {position.spans / epochs.total:.0%}")

    def save() -> None:
        checkpoint.save(matrix, epochs.position)

    try:
        with reporter.task("Training", epochs.total, epochs.position.spans) as advance:
            epochs.run(job.threads, advance, job.running.checkpoint_seconds, save)
    except (KeyboardInterrupt, SystemExit):
        if matrix.nbytes < QUICK_CHECKPOINT:
            save()
        if checkpoint.path.exists():
            reporter.note(f"Repeat the command to go on from the checkpoint in {job.space.folder}")
        raise
    except Diverged:
        checkpoint.remove()
        raise
