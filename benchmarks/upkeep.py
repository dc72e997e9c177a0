"""What shrinking, going on with new text, aligning and converting do to quality."""

import re
import sysconfig
from pathlib import Path

import numpy as np

import gramvec
from gramvec.compat import export_model, import_model
from gramvec.tools.alignment import align
from gramvec.tools.evaluate import evaluate
from gramvec.tools.shrinking import shrink
from gramvec.writing.fitting import mean_cosine
from gramvec_trainer import train

from . import peers
from .data import corpus, in_scratch_folder
from .models import model
from .report import table
from .scores import pair_files, similarity
from .typos import WIKIPEDIA_TYPOS, real_unseen


@in_scratch_folder
def shrinking(work):
    import compress_fasttext
    from gensim.models.fasttext import load_facebook_vectors

    small, binary, rows = model("small"), peers.trained("fasttext"), []
    unseen = real_unseen(small, half=1)[0]
    import_model(binary, work / "imported", quiet=True)
    imported = gramvec.load(work / "imported")

    def row(name, source, opened):
        cosine = mean_cosine(
            *(m.vectors(unseen, oov="ngrams", missing="zeros") for m in (source, opened))
        )
        typos = evaluate(opened, WIKIPEDIA_TYPOS)["unseen_score"]
        rows.append([name, opened.info()["bytes"] / 1e6, similarity(opened), typos, cosine])

    for name, source, settings in (
        ("gramvec's model", small, [{}, {"max_rare": 0}, {"max_rare": 0, "max_ngrams": 30_000}]),
        ("fastText's, imported", imported, [{}]),
    ):
        row(name, source, source)
        for options in settings:
            shrink(source, work / "shrunk", **options)
            flags = "".join(f" --{key.replace('_', '-')} {n}" for key, n in options.items())
            row(f"… after `shrink{flags}`", source, gramvec.load(work / "shrunk"))
    peer = compress_fasttext.prune_ft_freq(load_facebook_vectors(binary), 100_000, 160_000, pq=True)
    peer.save(str(work / "compressed"))
    words = [w for p in pair_files("en") for line in p.open() for w in line.lower().split("\t")[:2]]
    with (work / "peer.vec").open("w") as file:
        for word in dict.fromkeys(imported.words[:30_000] + words):
            print(word, *peer[word], file=file)
    import_model(work / "peer.vec", work / "peer", quiet=True)
    size = sum(path.stat().st_size for path in work.glob("compressed*")) / 1e6
    cosine = mean_cosine(imported.vectors(unseen), np.array([peer[word] for word in unseen]))
    rows.append(
        ["… after compress-fasttext", size, similarity(gramvec.load(work / "peer")), None, cosine]
    )
    table(["", "MB", "Similarity", "Typos", "Cosine of unseen words"], rows)


@in_scratch_folder
def changes(work):
    """The new text is of another field: the standard library's docstrings and comments."""
    small, library = model("small"), Path(sysconfig.get_path("stdlib"))
    sources = (
        p for p in sorted(library.rglob("*.py")) if not {"site-packages", "test"} & set(p.parts)
    )
    pattern = re.compile(r'"""(.*?)"""|((?:#[^\n]*\n\s*)+)', re.S)
    texts = [
        " ".join("".join(m).split())
        for p in sources
        for m in pattern.findall(p.read_text(errors="ignore"))
    ]
    grown = train(texts, work / "grown", from_model=small.path, quiet=True)
    growth, tokens = grown.info()["origin"]["growth"], sum(len(text.split()) for text in texts)
    retrained = train(corpus("en-4m"), work / "retrained", quiet=True)
    aligned = align(retrained, small, work / "aligned")
    folded = export_model(small, work / "folded", "fasttext")["unseen_words"]
    export_model(small, work / "vec", "word2vec")
    fitted = import_model(work / "vec", work / "fitted", fit_ngrams=True, quiet=True)
    rows = [
        [
            f"`--from`, {tokens:,} tokens",
            "Similarity gained",
            similarity(grown) - similarity(small),
        ],
        ["", "Old words that they use, cosine to before", growth["mean_cosine_to_old"]],
        ["`align`, 4M other tokens", "Held-out words, cosine", aligned["mean_cosine_after"]],
        ["`export` to fastText", "Unseen words, cosine", folded["mean_cosine"]],
        ["`import --fit-ngrams`", "Held-out words, cosine", fitted["held_out_cosine"]],
    ]
    table(["Job", "Measure", ""], rows)
