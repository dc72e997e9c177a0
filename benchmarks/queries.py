"""Queries from Python on one thread, beside the fastest peers."""

import functools

import faiss
import fasttext
import hnswlib
import numpy as np
import threadpoolctl
from gensim.models import KeyedVectors
from usearch.index import Index

from gramvec.query.threads import LIMITS
from gramvec.store.matrices import unit

from . import peers
from .models import mixed_words, model
from .report import microseconds_each, table

EFFORTS = [int(16 * 1.3**step) for step in range(17)]


@threadpoolctl.threadpool_limits.wrap(limits=1)
def small():
    ours, native = model("small"), fasttext.load_model(str(peers.trained("fasttext")))
    keyed, flat = KeyedVectors.load(str(peers.trained("gensim"))), faiss.IndexFlatIP(ours.dim)
    faiss.cvar.distance_compute_blas_threshold = 10 * ours.dim  # BLAS for batches, twice as fast
    flat.add(unit(ours.vectors(ours.words)))
    words, rows = mixed_words(ours, 20_000), []
    known, unseen, few = words[::2], words[1::2], words[:300]
    threes = [words[i : i + 3] for i in range(0, 600, 3)]
    vectors = dict(zip(words, ours.vectors(words, normalize=True)[:, None], strict=True))

    def compare(name, peer, items, theirs, own):
        times = [microseconds_each(call, items) for call in (theirs, own)]
        rows.append([name, peer, *times, times[0] / times[1]])

    def by_faiss(asked):
        return flat.search(np.vstack([vectors[word] for word in asked]), 10)

    one_word = native.get_word_vector
    compare("A known word's vector", "fastText", known, one_word, ours.vector)
    compare("An unseen word's, by default", "fastText", unseen, one_word, ours.vector)
    compare(
        "The same with `oov=ngrams`",
        "fastText",
        unseen,
        one_word,
        lambda word: ours.vector(word, oov="ngrams"),
    )
    compare(
        "`vectors` of 10,000 unseen words",
        "a loop over fastText",
        [unseen] * 3,
        lambda asked: list(map(one_word, asked)),
        ours.vectors,
    )
    compare(
        "`similarity`",
        "gensim",
        threes,
        lambda three: keyed.similarity(*three[:2]),
        lambda three: ours.similarity(*three[:2]),
    )
    compare(
        "Exact top 10 of a word",
        "faiss flat, given the vector",
        words[:1000],
        lambda word: flat.search(vectors[word], 10),
        ours.neighbors,
    )
    compare(
        "Top 1,000",
        "the same",
        words[:100],
        lambda word: flat.search(vectors[word], 1000),
        lambda word: ours.neighbors(word, 1000),
    )
    compare(
        "Top 10, with two filters",
        "the same, unfiltered",
        few,
        lambda word: flat.search(vectors[word], 10),
        lambda word: ours.neighbors(word, min_count=50, exclude_variants=True),
    )
    LIMITS.threads = 1
    compare("Top 10 of 1,000 words", "the same", [words[:1000]], by_faiss, ours.neighbors_batch)
    compare(
        "`among` 300 words",
        "gensim",
        words[:20],
        lambda word: keyed.cosine_similarities(keyed[word], keyed[few]),
        lambda word: ours.neighbors(word, among=few),
    )
    compare(
        "An analogy",
        "gensim",
        threes,
        lambda three: keyed.most_similar(three[:2], three[2:]),
        lambda three: ours.neighbors(positive=three[:2], negative=three[2:]),
    )
    table(["µs", "Peer", "Peer's", "gramvec", "Times as fast"], rows)


def indexes(vectors):
    """Each peer's name, its search with an effort, and the efforts to try."""
    dim = vectors.shape[1]

    inverted = faiss.index_factory(
        dim, f"IVF1024,PQ{dim // 2}x4fsr,RFlat", faiss.METRIC_INNER_PRODUCT
    )
    inverted.train(vectors[:: len(vectors) // 80_000])
    inverted.add(vectors)
    graph = hnswlib.Index("ip", dim)
    graph.init_index(len(vectors), M=16, ef_construction=200)
    graph.add_items(vectors)
    other = Index(ndim=dim, metric="ip", dtype="f16")
    other.add(None, vectors)

    def by_faiss(query, effort):
        faiss.extract_index_ivf(inverted).nprobe, inverted.k_factor = effort, 30
        return inverted.search(query[None], 10)[1][0]

    def by_hnswlib(query, effort):
        graph.set_ef(effort)
        return graph.knn_query(query, 10, num_threads=1)[0][0]

    def by_usearch(query, effort):
        other.expansion_search = effort
        return other.search(query, 10, threads=1).keys

    return {
        "faiss IVF, PQ fast scan, rescoring": by_faiss,
        "hnswlib": by_hnswlib,
        "usearch": by_usearch,
    }


def large():
    ours = model("large")
    vectors = unit(ours.tables.lexicon.vectors.floats())
    queries = ours.vectors(mixed_words(ours, 600), oov="ngrams", normalize=True)
    truth = [set(np.argpartition(-scores, 10)[:10].tolist()) for scores in queries @ vectors.T]
    ids, searches = {word: i for i, word in enumerate(ours.words)}, indexes(vectors)

    def recall(search):
        return np.mean(
            [len(true & set(search(q))) / 10 for q, true in zip(queries, truth, strict=True)]
        )

    def row(name, search):
        rows.append([name, f"{recall(search):.3f}", microseconds_each(search, queries, 2)])

    def by_gramvec(query, exact):
        return [ids[found.word] for found in ours.neighbors(vector=query, exact=exact)]

    rows = []
    with threadpoolctl.threadpool_limits(1):
        for name, search in searches.items():
            for effort in EFFORTS:
                if recall(with_effort := functools.partial(search, effort=effort)) >= 0.99:
                    break
            row(f"{name} (effort {effort})", with_effort)
        row("**gramvec**", functools.partial(by_gramvec, exact=False))
        row("gramvec, `exact=true`", functools.partial(by_gramvec, exact=True))
    table([f"{len(ours):,} × {ours.dim}", "Recall@10", "µs"], rows)
