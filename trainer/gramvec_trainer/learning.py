"""A run of gradient descent, from encoded text to a model's contents."""

import dataclasses
from typing import NamedTuple

from gramvec.contents import Contents
from gramvec.progress import Reporter

from . import rates, subwords
from .descent import Descent, Diverged
from .encoding import Encoded
from .growth import Growth
from .network import Weights
from .options import Options, Running
from .resources import check_disk
from .sampler import keep_chances, new_sampler
from .whitening import whiten
from .workspace import Workspace

QUICK_CHECKPOINT = 256 << 20  # bytes that can be saved on Ctrl-C without keeping the user waiting


class Base(NamedTuple):
    """The model of --from."""

    contents: Contents
    fingerprint: str


class Run(NamedTuple):
    options: Options
    running: Running
    threads: int
    space: Workspace
    reporter: Reporter
    base: Base | None


def learn(text: Encoded, run: Run) -> Contents:
    options = run.options
    keep = keep_chances(text.counts, options.sample)
    visits = text.counts * keep * options.epochs
    chosen = subwords.choose(text.words, visits, options)
    row_rates = rates.choose(visits, chosen, options.method)
    growth = Growth(run.base.contents, text, chosen, options.freeze) if run.base else None
    row_rates = growth.rates(row_rates) if growth else row_rates
    weights = Weights(chosen, row_rates, visits, options.dim, options.seed)
    old_bytes = (
        2 * run.base.contents.vectors.nbytes + run.base.contents.ngram_rows.nbytes
        if run.base
        else 0
    )
    check_disk(run.space.folder, 2 * weights.matrix.nbytes + old_bytes)
    if growth:
        growth.start(weights)

    descent = Descent(weights, new_sampler(text.counts, options), text.tokens, keep, options)
    _descend(descent, weights, text, run)
    losses = descent.position.epoch_losses()
    del descent
    text.release()

    if growth:
        contents = growth.finish(weights)
    else:
        vectors, (keys, used) = weights.vectors(), chosen.shared_rows()
        rows = weights.take_rows(chosen.groups[used], weights.shares[used])
        contents = Contents(
            options.metadata(),
            text.words,
            text.counts,
            vectors,
            keys,
            rows,
            weights.contexts,
        )
        whiten(contents)
    origin = options.stored() | contents.metadata.origin | {"epoch_losses": losses}
    origin |= {"from": run.base.fingerprint} if run.base else {}
    contents.metadata = dataclasses.replace(contents.metadata, origin=origin)
    return contents


def _descend(descent: Descent, weights: Weights, text: Encoded, run: Run) -> None:
    space, note = run.space, run.reporter.note
    base = run.base and run.base.fingerprint
    identity = run.options.stored() | {"base model": base, "corpus": text.digest()}
    if not space.checkpoint.exists():
        if run.running.resume:
            note("There is no checkpoint to resume from: starting from the beginning")
    elif run.running.resume:
        descent.position = space.restore(identity, weights.matrix)
        note(f"Resuming at {descent.position.spans / descent.total:.0%}")
    else:
        note("Starting afresh. To go on with the interrupted run, stop this one and add --resume")
    ours = run.running.resume or not space.checkpoint.exists()

    def save() -> None:
        nonlocal ours
        space.save(identity, weights.matrix, descent.position)
        ours = True

    try:
        with run.reporter.task("Training", descent.total, descent.position.spans) as advance:
            descent.run(run.threads, advance, run.running.checkpoint_seconds, save)
    except (KeyboardInterrupt, SystemExit):
        if ours and weights.matrix.nbytes < QUICK_CHECKPOINT:
            save()
        if space.checkpoint.exists():
            note(f"Add --resume to go on from the checkpoint in {space.folder}")
        raise
    except Diverged:
        if ours:
            space.checkpoint.unlink(missing_ok=True)
        raise
