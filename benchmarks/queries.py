"""Queries from Python on one thread, beside the fastest peers. Add `large` for the index."""

import sys

import faiss
import fasttext
import hnswlib
import numpy as np
import threadpoolctl
from usearch.index import Index

from gramvec.store.matrices import unit

from . import peers
from .data import WORK
from .models import mixed_words, model
from .report import best_time, table


def each(call, items, repeats=3):
    """Microseconds for each item."""
    call(items[0])
    return 1e6 * best_time(lambda: [call(item) for item in items], repeats) / len(items)


def small():
    ours, path = model("small"), str(peers.trained("fasttext"))
    peer, words = fasttext.load_model(path), mixed_words(ours, 20_000)
    unseen, flat = words[1::2], faiss.IndexFlatIP(ours.dim)
    flat.add(unit(ours.vectors(ours.words)))
    queries = ours.vectors(words[:1000], oov="ngrams", normalize=True)[:, None]
    loop = each(peer.get_word_vector, unseen)
    rows = [
        ["One unseen word's vector, by default", "fastText", loop, each(ours.vector, unseen)],
        [
            "The same with `oov=ngrams`",
            "fastText",
            loop,
            each(lambda w: ours.vector(w, oov="ngrams"), unseen),
        ],
        [
            "`vectors` of 10,000 unseen words, by default, for each",
            "a loop over fastText",
            loop,
            each(ours.vectors, [unseen], 9) / len(unseen),
        ],
        [
            "Exact top 10 of a word",
            "faiss flat, given the vector",
            each(lambda q: flat.search(q, 10), queries),
            each(ours.neighbors, words[:1000]),
        ],
    ]
    table(
        ["µs", "Peer", "Peer's", "gramvec", "Times as fast"],
        [[*row, row[2] / row[3]] for row in rows],
    )


def stored(name, build, save, load):
    path = WORK / f"large.{name}"
    if not path.exists():
        save(build(), str(path))
    return load(str(path))


def indexes(vectors):
    """Each peer's name, its search with an effort, and the efforts to try."""
    dim = vectors.shape[1]

    def build_faiss():
        index = faiss.index_factory(
            dim, f"IVF1024,PQ{dim // 2}x4fsr,RFlat", faiss.METRIC_INNER_PRODUCT
        )
        index.train(vectors[:: len(vectors) // 80_000])
        index.add(vectors)
        return index

    def build_hnswlib():
        (index := hnswlib.Index("ip", dim)).init_index(len(vectors), M=16, ef_construction=200)
        index.add_items(vectors)
        return index

    def load_hnswlib(path):
        (index := hnswlib.Index("ip", dim)).load_index(path)
        return index

    def build_usearch():
        (index := Index(ndim=dim, metric="ip", dtype="f16")).add(None, vectors)
        return index

    inverted = stored("faiss", build_faiss, faiss.write_index, faiss.read_index)
    graph = stored("hnswlib", build_hnswlib, hnswlib.Index.save_index, load_hnswlib)
    other = stored("usearch", build_usearch, Index.save, Index.restore)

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

    rows = []
    with threadpoolctl.threadpool_limits(1):
        for name, search in searches.items():
            for effort in (int(16 * 1.3**step) for step in range(19)):
                if (reached := recall(lambda q, e=effort, s=search: s(q, e).tolist())) >= 0.99:
                    break
            rows.append(
                [
                    f"{name} (effort {effort})",
                    f"{reached:.3f}",
                    each(lambda q, e=effort, s=search: s(q, e), queries, 2),
                ]
            )
        for name, exact in (("**gramvec**", False), ("gramvec, `exact=true`", True)):
            reached = recall(
                lambda q, e=exact: [ids[n.word] for n in ours.neighbors(vector=q, exact=e)]
            )
            rows.append(
                [
                    name,
                    f"{reached:.3f}",
                    each(lambda q, e=exact: ours.neighbors(vector=q, exact=e), queries, 2),
                ]
            )
    table([f"{len(ours):,} × {ours.dim}", "Recall@10", "µs"], rows)


if __name__ == "__main__":
    if "large" in sys.argv:
        large()
    else:
        with threadpoolctl.threadpool_limits(1):
            small()
