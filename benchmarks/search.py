"""Searching items, beside character TF-IDF, bm25s and WordLlama."""

import random
import re
import time

import numpy as np
import threadpoolctl

import gramvec
from gramvec.query.threads import LIMITS
from gramvec.store.matrices import unit

from . import peers, servers
from .data import ENGLISH, SENTENCE_END, WORK, lines_of, records
from .process import shell_seconds
from .report import best_time, table
from .typos import mistyped

SETS = ("abt-buy", "amazon-google", "banking77", "cranfield")
K = 10


def top(scores):
    return np.argsort(-scores, axis=1, kind="stable")[:, :K].tolist()


def with_gramvec(items):
    indexed = gramvec.index(enumerate(items), WORK / "search.gramvec")
    return lambda queries: [[hit.id for hit in hits] for hits in indexed.search_batch(queries, K)]


def with_tf_idf(items):
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectorizer = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True)
    matrix = vectorizer.fit_transform(items)
    return lambda queries: top((vectorizer.transform(queries) @ matrix.T).toarray())


def with_bm25s(items, stemmed=True, backend="numpy"):
    import bm25s
    import Stemmer

    options = {"stopwords": "en", "show_progress": False}
    options["stemmer"] = Stemmer.Stemmer("english") if stemmed else None
    retriever = bm25s.BM25(backend=backend)
    retriever.index(bm25s.tokenize(items, **options), show_progress=False)

    def search(queries):
        tokens = bm25s.tokenize(queries, return_ids=False, **options)
        tokens = [each or ["-"] for each in tokens]  # it refuses an empty query
        return retriever.retrieve(tokens, k=K, show_progress=False, n_threads=1).documents

    return search


def with_wordllama(items):
    model = peers.wordllama()
    vectors = unit(model.embed(items))
    return lambda queries: top(model.embed(queries) @ vectors.T)


def with_typos(queries):
    """A slip of the finger in each query's longest word."""
    longest = [max(re.findall(r"[^\W\d_]+", query) or [query], key=len) for query in queries]
    words, slips = sorted({word for word in longest if len(word) > 2}), {}
    for seed in range(5):  # a slip may happen to change nothing
        slips |= {word: slip for slip, word in mistyped(words, seed).items() if slip != word}
    return [
        query.replace(word, slips.get(word, word), 1)
        for query, word in zip(queries, longest, strict=True)
    ]


def score(name, found, relevant):
    """The share with a right item first, or nDCG@10 for Cranfield."""
    gains = 1 / np.log2(np.arange(2, K + 2))
    depth = K if name == "cranfield" else 1
    return 100 * np.mean(
        [
            sum(gain for gain, item in zip(gains[:depth], ids, strict=False) if item in right)
            / gains[: min(depth, len(right))].sum()
            for ids, right in zip(found, relevant, strict=True)
        ]
    )


def quality():
    methods = {
        "gramvec": with_gramvec,
        "TF-IDF of character 3- to 5-grams": with_tf_idf,
        "bm25s, stemmed": with_bm25s,
        "WordLlama 256": with_wordllama,
    }
    clean, typed = ({method: [] for method in methods} for _ in range(2))
    for name in SETS:
        items, asked = records(f"{name}.items"), records(f"{name}.queries")
        places = {item["id"]: place for place, item in enumerate(items)}
        relevant = [{places[each] for each in query["relevant"]} for query in asked]
        queries = [query["text"] for query in asked]
        for method, build in methods.items():
            search = build([item["text"] for item in items])
            clean[method].append(score(name, search(queries), relevant))
            typed[method].append(score(name, search(with_typos(queries)), relevant))
    for title, results in (("Queries as they are", clean), ("A typo in each", typed)):
        table([title, *SETS, "Mean"], [[m, *row, np.mean(row)] for m, row in results.items()])


def sentences(count):
    """Wikipedia's, each once, shuffled."""
    found = {}
    for part in ENGLISH:
        for line in lines_of(part):
            cut = SENTENCE_END.split(line.strip())
            found |= dict.fromkeys(each for each in cut if 20 < len(each) < 400)
            if len(found) >= max(count, 200_000):
                return random.Random(0).sample(list(found), count)
    raise SystemExit("too little text")


def query_sets(items, others):
    rng, spans = random.Random(0), []
    for item in rng.sample(items, len(others)):
        words = item.split()
        start = rng.randrange(max(1, len(words) - 3))
        spans.append(" ".join(words[start : start + 4]))
    return {"Four words of an item": spans, "Another sentence": others}


def recall(indexed, queries):
    """The share of the exhaustive top ten that the search finds. Ties count as found."""
    found, exact = (indexed.search_batch(queries, K, exact=flag) for flag in (False, True))
    reached = sum(
        hit.score >= best[-1].score for hits, best in zip(found, exact, strict=True) for hit in hits
    )
    return 100 * reached / sum(map(len, exact))


@threadpoolctl.threadpool_limits.wrap(limits=1)
def speed(size, count):
    LIMITS.threads = 1
    texts = sentences(size + count)
    gramvec.index(texts[:9], WORK / "search.gramvec")  # compiles
    items, started = texts[:size], time.perf_counter()
    indexed = gramvec.index(items, WORK / f"search-{size}.gramvec")
    ours, started = time.perf_counter() - started, time.perf_counter()
    peer = with_bm25s(items, stemmed=False, backend="numba")
    theirs, opening = time.perf_counter() - started, best_time(lambda: gramvec.load(indexed.path))
    table(
        [f"{size:,} items", "Indexing, s", "Opening, ms", "File, MB"],
        [
            ["gramvec", ours, opening * 1e3, indexed.info()["bytes"] / 1e6],
            ["bm25s", theirs, "", ""],
        ],
    )
    rows = []
    for name, queries in query_sets(items, texts[size:]).items():
        calls = [
            lambda q=queries: [[hit.id for hit in indexed.search(text, K)] for text in q],
            lambda q=queries: [peer([text]) for text in q],
            lambda q=queries: [[hit.id for hit in hits] for hits in indexed.search_batch(q, K)],
            lambda q=queries: peer(q),
        ]
        times = [best_time(call, 3) / count * 1e6 for call in calls]
        rows.append([name, *times, recall(indexed, queries[:200])])
    ways = [f"{who}, {how}" for how in ("singly", "batched") for who in ("gramvec", "bm25s")]
    table(["µs from text to ten ids", *ways, "% of the exhaustive ten"], rows)
    through_shell_and_http(indexed, query_sets(items, texts[size:])["Four words of an item"])


def through_shell_and_http(indexed, queries):
    command, many = ["search", "-m", indexed.path], queries * 10
    one = shell_seconds([*command, "--", queries[0]])
    each = (shell_seconds([*command, "--queries", "-"], many) - one) / len(many)
    requests = [servers.get("/search", text=query) for query in queries]
    with servers.serving(indexed.path) as server:
        rate = servers.rate(server, requests) or "failed"
    table(
        [
            "A command, s",
            "Each further query of a file, all cores, µs",
            "HTTP requests a second, one core",
        ],
        [[one, each * 1e6, rate]],
    )


def small():
    speed(10_000, 2000)


def million():
    speed(1_000_000, 300)
