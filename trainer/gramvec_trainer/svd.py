"""Rows without gradient descent: a truncated SVD of n-gram × context word counts."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from gramvec.files.progress import Reporter
from gramvec.store.matrices import Array, slices
from gramvec.writing.draft import Draft

from . import subwords
from .kernels.lines import BREAK
from .options import Options
from .run.resources import check_memory
from .text.numbering import NumberedText

SMOOTHING = 0.75  # of the contexts' counts: it keeps rare contexts from dominating PPMI
POWER = {"ppmi": 0.25, "counts": 1.0}  # of the singular values
BLOCK_CELLS = 1 << 24


def factorise(text: NumberedText, options: Options, threads: int, reporter: Reporter) -> Draft:
    chosen = subwords.choose(text.words, text.counts, options)
    size, members = len(text.words), chosen.members
    # A group stands for this many equal rows. Without n-grams, each word is a row.
    copies = (
        np.bincount(chosen.groups, minlength=chosen.group_count) if options.maxn else np.ones(size)
    )
    parts = (
        (copies[members.items] > 0).astype(np.float32),
        members.items.astype(np.int32),
        members.starts.astype(np.int32),
    )
    has = sparse.csr_array(parts, (size, len(copies)))
    has.eliminate_zeros()
    with ThreadPoolExecutor(threads) as pool:
        blocks = _matrix(
            has.T.tocsr(),
            _cooccurrences(text, options.window, reporter),
            copies,
            options,
            pool,
            reporter,
        )
        left, values = _svd(blocks, options, pool, reporter)
    rows = np.zeros((len(copies), options.dim), np.float32)
    rows[:, : len(values)] = left * values ** POWER[options.weighting]
    rows /= np.sqrt(np.maximum(copies, 1))[:, None]
    weighted = has * copies.astype(np.float32)
    vectors = weighted @ rows / np.maximum(chosen.sizes - 1, 1).astype(np.float32)[:, None]
    keys, used = chosen.shared_rows()
    return Draft(
        options.metadata(), text.words, text.counts, vectors, keys, rows[chosen.groups[used]]
    )


def _cooccurrences(text: NumberedText, window: int, reporter: Reporter) -> sparse.csr_array:
    """How often each word has each other within the window, on the same line."""
    size = len(text.words)
    counts = sparse.csr_array((size, size), dtype=np.float32)
    with reporter.task("Counting", len(text.tokens)) as advance:
        for part in slices(len(text.tokens), window, BLOCK_CELLS // 2):
            tokens = text.tokens[part.start : part.stop + window]
            lines, pairs = np.cumsum(tokens == BREAK), []
            for gap in range(1, window + 1):
                firsts = np.arange(min(part.stop - part.start, len(tokens) - gap))
                firsts = firsts[(lines[firsts] == lines[firsts + gap]) & (tokens[firsts] != BREAK)]
                pairs.append((tokens[firsts], tokens[firsts + gap]))
            left, right = map(np.concatenate, zip(*pairs, strict=True))
            counts += sparse.csr_array(
                (np.ones(len(left), np.float32), (left, right)), (size, size)
            )
            advance(part.stop)
    return counts + counts.T


def _matrix(
    groups: sparse.csr_array,
    counts: sparse.csr_array,
    copies: Array,
    options: Options,
    pool: ThreadPoolExecutor,
    reporter: Reporter,
) -> list[sparse.csr_array]:
    """The weighted matrix, in blocks of rows. A row is scaled by √copies to count that often."""
    cells = np.minimum(groups @ np.diff(counts.indptr).astype(np.float64), counts.shape[1]).cumsum()
    check_memory(6 * cells[-1])
    ends = np.unique(
        [0, *np.searchsorted(cells, np.arange(0, cells[-1], BLOCK_CELLS / 4)), len(cells)]
    )
    contexts = ((copies @ groups) @ counts) ** SMOOTHING
    contexts = (contexts / max(contexts.sum(), 1)).astype(np.float32)

    def weigh(ends: tuple[int, int]) -> sparse.csr_array:
        block = groups[slice(*ends)] @ counts
        lengths = np.diff(block.indptr)
        if options.weighting == "ppmi":
            expected = np.repeat(block.sum(axis=1), lengths) * contexts[block.indices]
            block.data = np.maximum(0, np.log(block.data / expected))
        block.data *= np.repeat(np.sqrt(copies[slice(*ends)], dtype=np.float32), lengths)
        block.eliminate_zeros()
        return block.copy()  # without the room that the zeros took

    blocks = []
    with reporter.task("Weighting", len(ends) - 1) as advance:
        for block in pool.map(weigh, itertools.pairwise(ends)):
            blocks.append(block)
            advance(len(blocks))
    return blocks


def _svd(
    blocks: list[sparse.csr_array], options: Options, pool: ThreadPoolExecutor, reporter: Reporter
) -> tuple[Array, Array]:
    """U and S, largest first. A small matrix may have fewer than `dim` of them."""
    ends = np.cumsum([block.shape[0] for block in blocks])
    shape, products = (ends[-1], blocks[0].shape[1]), itertools.count(1)
    if min(shape) <= 2 * options.dim or not any(block.nnz for block in blocks):
        left, values, _ = np.linalg.svd(sparse.vstack(blocks).toarray(), full_matrices=False)
        return left[:, : options.dim], values[: options.dim]
    with reporter.task("Factorising") as advance:

        def times(x: Array) -> Array:
            advance(0, f"{next(products)} products")
            return np.concatenate(list(pool.map(lambda block: block @ x, blocks)))

        def transposed_times(x: Array) -> Array:
            return sum(pool.map(lambda block, y: block.T @ y, blocks, np.split(x, ends[:-1])))  # type: ignore[return-value]

        matrix = linalg.LinearOperator(
            shape, times, transposed_times, times, np.float32, transposed_times
        )
        left, values, _ = linalg.svds(matrix, options.dim, tol=0.03, rng=options.seed)
    return left[:, ::-1], values[::-1]
