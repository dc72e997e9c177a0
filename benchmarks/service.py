"""The service beside the baseline: one worker on one core, wrk on the other."""

import itertools
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import gramvec

from .data import corpus
from .models import mixed_words, model
from .report import table
from .servers import load, post, serving
from .typos import codespell_typos


def workloads(words, texts):
    batches = [words[i : i + 1000] for i in range(0, len(words), 1000)]
    typos = list(itertools.islice(codespell_typos(), 0, None, 10))
    return {
        "`POST /vector`": [post("/vector", word=word) for word in words],
        "`POST /vector`, misspellings": [post("/vector", word=word) for word in typos],
        "`GET /neighbors`": [f"GET /neighbors?word={quote(word)}" for word in words],
        "`GET /neighbors`, filtered": [
            f"GET /neighbors?word={quote(w)}&letters_only=true" for w in words
        ],
        "`POST /neighbors`, analogies": [
            post("/neighbors", positive=words[i : i + 2], negative=[words[i + 2]])
            for i in range(0, 3000, 3)
        ],
        "`POST /vectors`, 1,000 words": [post("/vectors", words=batch) for batch in batches],
        "The same in base64": [
            post("/vectors", words=b, encoding_format="base64") for b in batches
        ],
        "`POST /embed`, a paragraph": [post("/embed", texts=[text]) for text in texts],
        "`POST /embed`, 100 paragraphs": [
            post("/embed", texts=texts[i : i + 100]) for i in range(0, 1000, 100)
        ],
    }


def largest(words, texts):
    return {
        "`/vectors`": post("/vectors", words=[(word * 256)[:256] for word in words[:10_000]]),
        "`/embed`": post("/embed", texts=[" ".join(["é", *texts])[:100_000]] * 39),
        "`/neighbors/batch`": post("/neighbors/batch", words=words[:10_000]),
        "`/neighbors`": post(
            "/neighbors", word="king", among=words[:10_000], exclude=words[10_000:], k=1000
        ),
    }


def main():
    small = model("small")
    words = mixed_words(small, 20_000)
    with corpus("en-1m").open(encoding="utf-8") as file:
        texts = list(itertools.islice(file, 1000))
    work, results, stalls = workloads(words, texts), [], []
    with serving(small.path):
        pass  # warms the caches
    for path in (None, small.path):
        with serving(path) as server:
            rates = [
                load(server, requests, connections=16 if len(requests) > 99 else 2).rate
                for requests in work.values()
            ]
            results.append([*rates, server.ready])
            for name, heavy in largest(words, texts).items() if path else ():
                with ThreadPoolExecutor() as pool:
                    background = pool.submit(load, server, [heavy], 6, 1)
                    light = load(server, work["`POST /vector`"], 6, 4)
                stalls.append(
                    [name, light.p99_ms, int(light.failures + background.result().failures)]
                )
    rows = [[name, a, b, b / a] for name, a, b in zip(work, *results, strict=False)]
    rows.append(
        [
            "Seconds to the first answer",
            results[0][-1],
            results[1][-1],
            results[0][-1] / results[1][-1],
        ]
    )
    table(["Requests a second", "Baseline", "gramvec", "Times as fast"], rows)
    table(["While a client sends the largest", "p99 of `/vector`, ms", "Failures"], stalls)

    memory(work["`GET /neighbors`"])


def memory(requests):
    rows = []
    for opened in (gramvec.load(), model("small"), model("large")):
        rows.append([f"{opened.info()['bytes'] / 2**20:,.0f} MB model"])
        for workers in (1, 2, 4):
            with serving(opened.path, "--workers", workers, cores="0,1") as server:
                load(server, requests, 2 + workers, 64)
                rows[-1].append(f"{server.pss_mb():,.0f} ({server.pss_mb('Pss_Anon'):,.0f})")
    table(["PSS of all processes (less mapped files), MB", "1 worker", "2", "4"], rows)


if __name__ == "__main__":
    main()
