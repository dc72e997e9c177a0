"""The service beside the baseline: one worker on one core, wrk on the other."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import gramvec

from .data import corpus
from .models import made, mixed_words, model
from .report import table
from .search import query_sets, sentences, with_typos
from .servers import get, load, post, rate, serving
from .typos import codespell_typos

BATCH = 1000  # words


def batches(items, size):
    return [items[i : i + size] for i in range(0, len(items) - size + 1, size)]


def each(path, name, values, **more):
    return [get(path, **{name: value}, **more) for value in values]


def answerable(opened, words):
    return [found.word for found in opened.lookups(words) if found.vector is not None]


def paragraphs():
    with corpus("en-1m").open(encoding="utf-8") as file:
        return list(itertools.islice(file, 1000))


def workloads(words, typos, texts):
    """Those that the baseline has routes for."""
    running = " ".join(texts).split()[: 20 * BATCH]
    return {
        "`POST /vector`": [post("/vector", word=word) for word in words],
        "`POST /vector`, misspellings": [post("/vector", word=word) for word in typos],
        "`GET /neighbors`": each("/neighbors", "word", words),
        "`GET /neighbors`, filtered": each("/neighbors", "word", words, letters_only="true"),
        "`POST /neighbors`, analogies": [
            post("/neighbors", positive=three[:2], negative=three[2:])
            for three in batches(words[:3000], 3)
        ],
        "`POST /vectors`, 1,000 words": [post("/vectors", words=b) for b in batches(words, BATCH)],
        "The same in base64": [
            post("/vectors", words=b, encoding_format="base64") for b in batches(words, BATCH)
        ],
        "The same for the words of running text": [
            post("/vectors", words=b, encoding_format="base64") for b in batches(running, BATCH)
        ],
        "`POST /embed`, a paragraph": [post("/embed", texts=[text]) for text in texts],
        "`POST /embed`, 100 paragraphs": [post("/embed", texts=b) for b in batches(texts, 100)],
    }


def job_workloads(items):
    """For a model that has these items. A query is four words of one."""
    queries = query_sets(items, items[:2000])["Four words of an item"]
    mistyped = with_typos(queries)
    taught = [[f"the wampimuk of {text}" for text in four] for four in batches(items[:1000], 4)]
    return {
        "`GET /search`": each("/search", "text", queries),
        "`POST /search`, 100 queries": [post("/search", texts=b) for b in batches(queries, 100)],
        "`GET /correct`, with a typo": each("/correct", "text", mistyped),
        "`POST /correct`, 100 queries": [post("/correct", texts=b) for b in batches(mistyped, 100)],
        "`POST /vector`, 4 examples": [
            post("/vector", word="wampimuk", examples=examples) for examples in taught
        ],
    }


def largest(words, texts):
    long_text = " ".join(["é", *texts])
    return {
        "`/vectors`": post("/vectors", words=[(word * 256)[:256] for word in words[:10_000]]),
        "`/embed`": post("/embed", texts=[long_text[:100_000]] * 39),
        "`/neighbors/batch`": post("/neighbors/batch", words=words[:10_000]),
        "`/neighbors`": post(
            "/neighbors", word="king", among=words[:10_000], exclude=words[10_000:], k=1000
        ),
        "`/search`": post("/search", texts=words[:10_000]),
        "`/correct`": post("/correct", texts=[long_text[:10_000]] * 39),
        "`/vector` with examples": post("/vector", word="é", examples=[long_text[:1000]] * 100),
    }


def with_items(size):
    """The default model with so many of Wikipedia's sentences, and those."""
    items = sentences(size)
    base = model("default")
    return made(f"items-{size}", lambda path: gramvec.index(items, path, model=base)), items


def rates():
    opened = model("default")
    typos = answerable(opened, itertools.islice(codespell_typos(), 0, None, 10))
    work = workloads(mixed_words(opened, 20_000), typos, paragraphs())
    opened.warm()  # so that the start is timed with its kernels compiled
    with serving(opened.path, baseline=True) as baseline, serving(opened.path) as ours:
        rows = []
        for name, requests in work.items():
            theirs, own = rate(baseline, requests), rate(ours, requests)
            ratio = own / theirs if own and theirs else None
            rows.append([name, theirs or "failed", own or "failed", ratio])
    starts = baseline.ready, ours.ready
    rows.append(["Seconds to the first answer", *starts, starts[0] / starts[1]])
    table(["Requests a second", "Baseline", "gramvec", "Times as fast"], rows)


def jobs():
    indexed, items = with_items(10_000)
    with serving(indexed.path) as server:
        work = job_workloads(items).items()
        rows = [[name, rate(server, requests) or "failed"] for name, requests in work]
    table(["Routes that the baseline lacks", "Requests a second"], rows)


def stalls():
    indexed, _ = with_items(10_000)
    words, rows = mixed_words(indexed, 20_000), []
    light_requests = [post("/vector", word=word) for word in words]
    with serving(indexed.path) as server, ThreadPoolExecutor() as pool:
        for name, heavy in largest(words, paragraphs()).items():
            background = pool.submit(load, server, [heavy], 5, 1)
            light = load(server, light_requests, 5, 4)
            rows.append([name, light.p99_ms, light.failures + background.result().failures])
    table(["While a client sends the largest", "p99 of `/vector`, ms", "Failures"], rows)


def memory():
    words, rows = mixed_words(model("default"), 20_000), []
    for opened in (gramvec.load(), model("default"), with_items(1_000_000)[0]):
        rows.append([f"{opened.info()['bytes'] / 1e6:,.0f} MB model"])
        requests = each("/neighbors", "word", words)
        if items := opened.info()["items"]:
            rows[-1][0] += f" with {items:,} items"
            requests = each("/search", "text", words)
        for workers in (1, 2, 4):
            with serving(opened.path, "--workers", workers, cores="0,1") as server:
                load(server, requests, 2 + workers, 64)
                rows[-1].append(f"{server.pss_mb():,.0f} ({server.pss_mb('Pss_Anon'):,.0f})")
    table(["PSS of all processes (less mapped files), MB", "1 worker", "2", "4"], rows)
