import collections
import itertools
import json

import numpy as np
import pytest
from support import DIM, cli, data, ngrams_of, purity, refused, topic_stems, topic_text, unit

import gramvec
from gramvec_trainer import train


def test_topics_are_learnt(model):
    losses = model.info()["origin"]["epoch_losses"]
    assert purity(model) > 0.95
    assert len(losses) == 5
    assert losses[-1] < losses[0]


@pytest.mark.parametrize(
    "options",
    [
        {"method": "cbow"},
        {"method": "svd"},
        {"method": "svd", "maxn": 0},
        {"maxn": 0},
        {"buckets": 50_000},
        {"max_ngrams": 500},
        {"window": 1, "negatives": 1, "epochs": 15},
        {"window": 40, "negatives": 30},
    ],
    ids=str,
)
def test_every_way_of_training_learns(quick, corpus, options):
    trained = quick(corpus, **{"epochs": 5} | options)
    assert purity(trained) > 0.9
    assert trained.info()["ngrams"] <= options.get("max_ngrams", 10_000)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize(("window", "negatives"), [(100, 5), (5, 100), (100, 100)])
def test_many_targets_do_not_diverge(quick, method, window, negatives):
    """The lines are long enough to fill the window."""
    words = np.random.default_rng(0).zipf(1.3, (4, 1000)) % 2000
    lines = [[f"w{word}" for word in line] for line in words]
    trained = quick(lines, method=method, window=window, negatives=negatives, epochs=4)
    losses = trained.info()["origin"]["epoch_losses"]
    assert losses[-1] < losses[0] < (1 + negatives) * np.log(2)


def test_a_seed_gives_one_file(quick, corpus):
    a, b, c = (quick(corpus, name, seed=seed) for name, seed in (("a", 3), ("b", 3), ("c", 4)))
    assert a.path.read_bytes() == b.path.read_bytes()
    assert a.fingerprint != c.fingerprint


def test_a_known_word_is_mostly_its_ngrams(model):
    """Its own row takes the same gradients as an n-gram that no other word has."""
    for word in model.words[:20]:
        assert sum(piece.contribution for piece in model.explain(word)) > 0.9


def test_roles(tmp_path):
    options = {"dim": 20, "window": 2, "min_count": 1, "epochs": 100, "quiet": True}
    trained = train(data("toy/roles.txt"), tmp_path / "m", minn=2, maxn=4, **options)
    assert {"king", "kingdom"} <= {word for word, _ in trained.neighbors("kingly", 3)}
    with pytest.raises(gramvec.NoVector):
        train(data("toy/roles.txt"), tmp_path / "plain", maxn=0, **options).vector("kingly")


def test_royals(quick):
    options = {"weighting": "counts", "dim": 5, "window": 2, "minn": 3, "maxn": 3}
    trained = quick(data("toy/royals.txt"), method="svd", **options)
    pairs = ["king queen", "king apple", "kingly king", "kingly queen", "kingly apple"]
    cosines = [round(trained.similarity(*pair.split()), 3) for pair in pairs]
    assert cosines == [0.702, 0.249, 0.974, 0.820, 0.389]


@pytest.mark.parametrize("weighting", ["counts", "ppmi"])
def test_svd_agrees_with_a_dense_statement(quick, weighting):
    lines = [*topic_text(150).splitlines(), "banana " + topic_stems()[0][0]]
    trained = quick(lines, method="svd", weighting=weighting, window=2, dim=6)
    ids, rows = {word: i for i, word in enumerate(trained.words)}, collections.defaultdict(float)
    for words in map(str.split, lines):
        for i, j in itertools.permutations(range(len(words)), 2):
            for ngram in set(ngrams_of(words[i])) if abs(i - j) <= 2 else ():
                rows[ngram] = rows[ngram] + (np.arange(len(ids)) == ids[words[j]])
    matrix = np.array(list(rows.values()))
    if weighting == "ppmi":
        contexts = matrix.sum(axis=0) ** 0.75
        expected = np.outer(matrix.sum(axis=1), contexts / contexts.sum())
        matrix = np.log(np.maximum(matrix / expected, 1))
    left, values, _ = np.linalg.svd(matrix, full_matrices=False)
    z = dict(
        zip(rows, left[:, :6] * values[:6] ** (1 if weighting == "counts" else 0.25), strict=True)
    )
    words = [*trained.words[:30], "banana", "bananana"]
    ours = unit(trained.vectors(words))
    theirs = unit(np.array([sum(z.get(g, 0) for g in set(ngrams_of(word))) for word in words]))
    np.testing.assert_allclose(ours @ ours.T, theirs @ theirs.T, atol=0.02)


def test_the_command_line_trains_and_reports(corpus, tmp_path):
    result = cli("train", corpus, "-o", tmp_path / "m", "--dim", DIM, "--epochs", 2)
    assert (result.exit_code, result.stdout) == (0, "")
    assert "words/s  loss" in result.stderr
    info = json.loads(cli("info", "-m", tmp_path / "m", "--json", "--verify").stdout)
    assert (info["dim"], len(info["origin"]["epoch_losses"])) == (DIM, 2)
    assert [path.name for path in tmp_path.iterdir()] == ["m"]


@pytest.mark.parametrize(
    ("content", "flags", "says"),
    [
        (None, "", "no such file"),
        (b"", "", "no words"),
        (b"?! ...\n", "", "no words"),
        (b"\x7fELF\0\0\1", "", "binary"),
        (b"each word once\n", "--min-count 2", "--min-count"),
        (b"alone\n" * 9, "", "no line has two words"),
        (b"a b " * 9, "--dim 0", "dim must be"),
        (b"a b " * 9, "--minn 5 --maxn 3", "minn must be"),
        (b"a b " * 9, "--lr nan", "lr must be"),
        (b"a b " * 9, "--threads 0", "threads must be"),
        (b"a b " * 9, "--freeze", "--from"),
        (b"a b " * 9, "--encoding rot13", "encoding"),
        (b"a b " * 9, "--field text", "--field"),
        (topic_text(2000).encode(), f"--lr 50 --dim {DIM}", "lower --lr"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_leaves_the_earlier_model(tmp_path, content, flags, says):
    text, output = tmp_path / "text", tmp_path / "model"
    output.write_bytes(b"earlier")
    if content is not None:
        text.write_bytes(content)
    refused("train", text, "-o", output, *flags.split(), says=says)
    assert output.read_bytes() == b"earlier"
    assert set(tmp_path.iterdir()) <= {text, output}


def test_bad_outputs_are_refused_first(corpus, tmp_path):
    refused("train", corpus, "-o", tmp_path / "no" / "model", says="cannot write")
    refused("train", corpus, "-o", tmp_path, says="not a regular file")
    (tmp_path / "link").symlink_to(corpus)
    refused("train", tmp_path / "link", "-o", corpus, says="also an input")


def test_options_from_python_are_checked(quick, corpus):
    for options in ({"dim": 2.5}, {"method": "glove"}, {"epochs": "5"}):
        with pytest.raises(gramvec.BadInput, match=next(iter(options))):
            quick(corpus, **options)
