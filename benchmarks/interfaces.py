"""Each kind of query through Python, HTTP and the shell, singly and in a batch.

Nothing was tuned on these inputs: the model is German, and so are the words and the sentences.
"""

import random
from collections.abc import Callable
from typing import NamedTuple

import gramvec
from gramvec.query.threads import LIMITS

from .data import in_scratch_folder, sentence_pairs
from .models import model
from .process import shell_seconds
from .report import microseconds_each, table
from .search import with_typos
from .servers import get, post, rate, serving
from .typos import dictionary

SINGLES, BATCH = 1000, 4000


class Ways(NamedTuple):
    """Each is a function of an input, or of a list of them."""

    python: Callable
    http: Callable  # gives a request
    shell: Callable  # gives the arguments, with any lines of input last


def features(opened, words, texts, vectors_file):
    """For each: its inputs, the ways to ask for one, and the ways to ask for many, if any."""
    pairs = list(zip(words, reversed(words), strict=True))
    taught = [[f"Das Wampimuk: {text}" for text in texts[i : i + 4]] for i in range(SINGLES)]
    embed_command = ["embed", "-", "-o", vectors_file]
    return {
        "A word's vector": (
            words,
            Ways(opened.vector, lambda w: post("/vector", word=w), lambda w: ["vector", w]),
            Ways(
                opened.vectors,
                lambda ws: post("/vectors", words=ws, encoding_format="base64"),
                lambda ws: ["vector", *ws],
            ),
        ),
        "From four examples": (
            taught,
            Ways(
                lambda four: opened.vector("wampimuk", examples=four),
                lambda four: post("/vector", word="wampimuk", examples=four),
                lambda four: ["vector", "wampimuk", *(f"--example={text}" for text in four)],
            ),
            None,
        ),
        "Similarity": (
            pairs,
            Ways(
                lambda two: opened.similarity(*two),
                lambda two: get("/similarity", a=two[0], b=two[1]),
                lambda two: ["similarity", *two],
            ),
            None,
        ),
        "Explaining": (
            words,
            Ways(opened.explain, lambda w: get("/explain", word=w), lambda w: ["explain", w]),
            None,
        ),
        "Neighbours": (
            words,
            Ways(opened.neighbors, lambda w: get("/neighbors", word=w), lambda w: ["neighbors", w]),
            Ways(
                opened.neighbors_batch,
                lambda ws: post("/neighbors/batch", words=ws),
                lambda ws: ["neighbors", "--file", "-", ws],
            ),
        ),
        "An analogy": (
            pairs,
            Ways(
                lambda two: opened.neighbors(positive=two, negative=["mann"]),
                lambda two: post("/neighbors", positive=two, negative=["mann"]),
                lambda two: ["neighbors", *(f"--positive={w}" for w in two), "--negative=mann"],
            ),
            None,
        ),
        "A text's neighbours": (
            texts,
            Ways(
                lambda t: opened.neighbors(text=t),
                lambda t: post("/neighbors", text=t),
                lambda t: ["neighbors", "--text", t],
            ),
            None,
        ),
        "A text's vector": (
            texts,
            Ways(
                lambda t: opened.embed([t]),
                lambda t: post("/embed", texts=[t]),
                lambda t: [*embed_command, [t]],
            ),
            Ways(
                opened.embed,
                lambda ts: post("/embed", texts=ts, encoding_format="base64"),
                lambda ts: [*embed_command, ts],
            ),
        ),
        "Correcting": (
            with_typos(texts),
            Ways(opened.correct, lambda t: get("/correct", text=t), lambda t: ["correct", t]),
            Ways(
                opened.correct_batch,
                lambda ts: post("/correct", texts=ts),
                lambda ts: ["correct", "-", ts],
            ),
        ),
        "Searching": (
            with_typos(texts),
            Ways(opened.search, lambda t: get("/search", text=t), lambda t: ["search", t]),
            Ways(
                opened.search_batch,
                lambda ts: post("/search", texts=ts),
                lambda ts: ["search", "-", ts],
            ),
        ),
    }


def times(ways, inputs, size, path, server):
    """Microseconds for each of the `size` things in an input, twice; and the shell's seconds."""
    served = rate(server, list(map(ways.http, inputs)), seconds=2)
    arguments = ways.shell(inputs[0])
    lines = arguments.pop() if isinstance(arguments[-1], list) else []
    return [
        microseconds_each(ways.python, inputs) / size,
        1e6 / served / size if served else "failed",
        shell_seconds([*arguments, "-m", path], lines, repeats=2),
    ]


@in_scratch_folder
def queries(work):
    LIMITS.threads, rng, rows = 1, random.Random(0), []
    pairs = sentence_pairs("de", "dev") + sentence_pairs("de", "test")
    items = sorted({text for pair in pairs for text in pair[:2]})
    opened = gramvec.index(items, work / "model", model=model("german"))
    words, texts = rng.sample(dictionary("ngerman"), BATCH), rng.sample(items, BATCH)
    asked = features(opened, words, texts, work / "vectors.npy")
    with serving(opened.path) as server:
        for name, (inputs, one, many) in asked.items():
            singly = times(one, inputs[:SINGLES], 1, opened.path, server)
            batched = times(many, [inputs], BATCH, opened.path, server) if many else [None] * 3
            rows.append([name, *singly, *batched])
    batch = [f"{BATCH:,} at once: Python, µs each", "HTTP, µs each", "Shell, s"]
    table(["", "Python, µs", "HTTP, µs", "Shell, s", *batch], rows)
