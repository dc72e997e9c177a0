"""Choosing the options that the user left unset from the size of the corpus.

The declared defaults suit a large corpus. A small one needs more passes before its rows arrive,
and has few words that are not rare. benchmarks/small_text.py compares the choices with a grid.
"""

import dataclasses
from collections.abc import Collection

import numpy as np

from ..options import Options
from .job import Job

SIZED = ("epochs", "min_count")
LARGE = 12_000_000  # tokens, from which the declared defaults hold
SMALL = 2_000_000  # below this every word is trained, and above it those that come twice
EPOCHS = {10_000: 250, 100_000: 60, 1_000_000: 15, 4_000_000: 8, LARGE: 6}  # by tokens


def unset(options: Options, given: Collection[str]) -> tuple[str, ...]:
    """The options that are to follow the corpus."""
    return tuple(name for name in SIZED if name in options.stored() and name not in given)


def sized(job: Job, tokens: int) -> Options:
    if tokens >= LARGE:
        return job.options
    sizes, passes = np.log(list(EPOCHS)), np.log(list(EPOCHS.values()))
    epochs = round(np.exp(np.interp(np.log(max(1, tokens)), sizes, passes)))
    choices = {"epochs": epochs, "min_count": 1 if tokens < SMALL else 2}
    return dataclasses.replace(job.options, **{name: choices[name] for name in job.unset})


def sized_job(job: Job, tokens: int) -> Job:
    """Also tell the user what was chosen."""
    options = sized(job, tokens)
    flags = [f"--{name.replace('_', '-')} {getattr(options, name)}" for name in job.unset]
    if flags:
        job.reporter.note(f"Chosen for {tokens:,} tokens: {' '.join(flags)}")
    return job._replace(options=options)
