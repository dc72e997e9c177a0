"""Text vectors beside model2vec's, `gramvec embed` of a file, and `neighbors_batch`."""

import os

os.environ["RAYON_NUM_THREADS"] = "1"  # model2vec's threads

import numpy as np

import gramvec
from gramvec.query.threads import LIMITS
from gramvec_trainer import train

from . import models
from .data import SENTENCE_END, WORK, paragraphs
from .process import GRAMVEC, measure, released
from .report import best_time, table

SENTENCES = 50_000
FILE_BYTES = 60_000_000
PEER_WORDS = 30_000  # as in model2vec's own models
_CYRILLIC = str.maketrans(
    "abcdefghijklmnopqrstuvwxyzäöüßABCDEFGHIJKLMNOPQRSTUVWXYZÄÖÜ",
    "абцдефгхийклмнопщрстувшжызяёюьАБЦДЕФГХИЙКЛМНОПЩРСТУВШЖЫЗЯЁЮ",
)


def sentences(lines):
    return [each for line in lines for each in SENTENCE_END.split(line) if len(each) > 20]


def peer_for(name, dim, training_text):
    """A WordPiece vocabulary of the same language. The values of its rows do not bear on speed."""
    from model2vec import StaticModel
    from tokenizers import BertWordPieceTokenizer, Tokenizer

    path = WORK / f"wordpiece-{name}.json"
    if not path.exists():
        wordpiece = BertWordPieceTokenizer()
        wordpiece.train_from_iterator(training_text, PEER_WORDS, show_progress=False)
        wordpiece.save(str(path))
    tokenizer = Tokenizer.from_file(str(path))
    rows = np.random.default_rng(0).standard_normal((tokenizer.get_vocab_size(), dim), np.float32)
    return StaticModel(rows, tokenizer, normalize=True, max_length=None)


def trained(name, text):
    """One epoch gives the vocabulary and the tables that speed depends on."""
    options = {"epochs": 1, "min_count": 5, "quiet": True}
    return models.made(f"texts-{name}", lambda path: train(text, path, **options)).path


def library_cases():
    """Each is a name, a model, its language, text of that language, and the texts to embed."""
    english = paragraphs("en-rest.txt.xz", 16_000_000)
    short = sentences(english)
    for label, path in (("17M model", models.model("default").path), ("starter", None)):
        yield f"English sentences, {label}", path, "en", english, short
        yield f"English paragraphs, {label}", path, "en", english, english
    german = paragraphs("de.txt.xz", 40_000_000)
    seen, held_out = german[: len(german) * 6 // 10], sentences(german[len(german) * 6 // 10 :])
    yield "German sentences", trained("de", seen), "de", seen, held_out
    seen, held_out = ([text.translate(_CYRILLIC) for text in part] for part in (seen, held_out))
    yield "The same in Cyrillic", trained("cyrillic", seen), "cyrillic", seen, held_out


def timings(embed, texts):
    """Seconds for the first half when nothing has been seen, for the new second half after it,
    and at best for the same again."""
    first, second = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    embed(["A start, with a café and an unheardofword"] * 2)
    return [
        best_time(lambda: embed(first), 1),
        best_time(lambda: embed(second), 1),
        best_time(lambda: embed(second), 5),
    ]


def singly(embed):
    return lambda texts: [embed([text]) for text in texts]


def library():
    LIMITS.threads, rows = 1, []
    for name, path, language, text, texts in library_cases():
        ways = [(name, lambda embed: embed, texts[: 2 * SENTENCES])]
        if name.startswith("English sentences"):
            short = [each for each in texts if len(each) < 80][:20_000]
            ways.append((name.replace("sentences", "short, one a call"), singly, short))
        for label, calling, chosen in ways:
            model = gramvec.load(path)
            model.verify()  # reads the file into memory, where the peer's rows are
            ours = timings(calling(model.embed), chosen)
            theirs = timings(calling(peer_for(language, model.dim, text).encode), chosen)
            speeds = [round(len(chosen) / 2 / seconds[-1]) for seconds in (ours, theirs)]
            ratios = [f"{b / a:.2f}×" for a, b in zip(ours, theirs, strict=True)]
            rows.append([label, model.dim, *speeds, *ratios[::-1]])
    LIMITS.threads = None
    header = ["One core", "Dim", "Texts/s", "model2vec", "Seen texts", "New texts", "First call"]
    table(header, rows)


def file():
    """Each release has its own starter."""
    path = WORK / "texts-60mb.txt"
    if not path.exists():
        lines = sentences(paragraphs("en-rest.txt.xz", FILE_BYTES))
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    rows = []
    for ending in ("npy", "jsonl"):
        output = WORK / f"texts-vectors.{ending}"
        command = [*GRAMVEC, "embed", path, "-o", output]
        runs = [[measure(command, **each) for each in ({}, released())] for _ in range(3)]
        best = [min(each, key=lambda run: run["seconds"]) for each in zip(*runs, strict=True)]
        rows.append([ending, *(run[name] for name in ("seconds", "peak_mb") for run in best)])
        output.unlink()
    names = ["now", "0.1.0"]
    table(["60 MB to", *(f"{what}, {name}" for what in ("s", "MB") for name in names)], rows)


def neighbors():
    model, rows = models.model("default"), []
    words = models.mixed_words(model, 4000)
    model.neighbors_batch(words[:100])
    loop = best_time(lambda: [model.neighbors(word) for word in words], 3)
    for threads in (1, None):
        LIMITS.threads = threads
        batch = best_time(lambda: model.neighbors_batch(words), 3)
        each = [seconds / len(words) * 1e6 for seconds in (batch, loop)]
        rows.append([threads or "all", *each, f"{loop / batch:.1f}×"])
    table(["Cores", "neighbors_batch, µs a word", "A loop of neighbors", "Ratio"], rows)
