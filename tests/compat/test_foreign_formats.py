"""Import and export, against real fastText and gensim."""

import gzip
import json
import random
import struct

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.models.fasttext import load_facebook_vectors
from support import cli, data, refused, unit
from xopen import xopen

import gramvec
from gramvec.compat import export_model, import_model

UNSEEN = ["kingly", "bananana", "Landlady's", "привет", "日本語", "x", "😀"]
ROWS = b"king 0.5 -1 2e-1\nqueen 1 2 3\n"


@pytest.fixture
def imported(tmp_path):
    def convert(source, **options):
        if isinstance(source, bytes):
            (tmp_path / "source").write_bytes(source)
            source = tmp_path / "source"
        import_model(source, tmp_path / "imported", **options)
        return gramvec.load(tmp_path / "imported")

    return convert


@pytest.fixture
def fasttext():
    return pytest.importorskip("fasttext")


def assert_vectors(model, words, theirs):
    ours = model.vectors(words, missing="zeros", oov="ngrams")
    np.testing.assert_allclose(ours, [theirs(word) for word in words], atol=1e-5)


@pytest.mark.parametrize(
    "name",
    [
        "gensim/lee_fasttext_new.bin",
        "gensim/toy-model.bin",
        "gensim/crime-and-punishment.bin",
        "gensim/pang_lee_polarity_fasttext.bin",
        "finalfusion/fasttext.bin",
    ],
)
def test_samples_match_fasttext(imported, fasttext, name):
    model, peer = imported(data(f"models/{name}")), fasttext.load_model(str(data(f"models/{name}")))
    words = [word for word in peer.get_words(on_unicode_error="replace") if "\ufffd" not in word]
    assert len(model) == len(peer.get_words(on_unicode_error="replace"))
    assert_vectors(model, words + UNSEEN, peer.get_word_vector)


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_neighbors_and_texts_match_fasttext(imported, fasttext, corpus, tmp_path, method):
    # With under 11 threads, fastText leaves part of its matrix uninitialised.
    options = {"dim": 16, "bucket": 5000, "epoch": 2, "thread": 12, "verbose": 0}
    peer = fasttext.train_unsupervised(str(corpus), model=method, **options)
    peer.save_model(str(tmp_path / "m.bin"))
    model = imported(gzip.compress((tmp_path / "m.bin").read_bytes(), 1))
    assert model.metadata.oov == "ngrams"
    for word in (model.words[3], model.words[4] + "ly"):
        theirs = [score for score, other in peer.get_nearest_neighbors(word, 11) if other != "</s>"]
        np.testing.assert_allclose([s for _, s in model.neighbors(word)], theirs[:10], atol=1e-5)
    assert "</s>" not in [word for word, _ in model.neighbors(vector=model.vector("</s>"))]
    text = f"{model.words[1]}  Unseen,\t{model.words[9]}"
    np.testing.assert_allclose(
        model.embed([text])[0], unit(peer.get_sentence_vector(text)), atol=1e-5
    )


@pytest.mark.parametrize(
    ("name", "encoding"), [("lee_fasttext", "utf-8"), ("cp852_fasttext", "cp852")]
)
def test_headerless_files_match_gensim(imported, name, encoding):
    path = data(f"models/gensim/{name}.bin")
    model, peer = imported(path, encoding=encoding), load_facebook_vectors(path, encoding=encoding)
    assert model.words == peer.index_to_key
    words = [word for word in model.words if word.isascii() and word != "</s>"]
    assert_vectors(model, words + UNSEEN[:3], peer.get_vector)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("gensim/euclidean_vectors.bin", {"binary": True}),
        ("gensim/word2vec_pre_kv_c", {}),
        ("gensim/lee_fasttext.vec", {}),
        ("finalfusion/similarity.bin", {"binary": True}),
        ("finalfusion/similarity.txt", {}),
    ],
)
def test_word_lists_match_gensim(imported, name, options):
    model = imported(data(f"models/{name}"))
    peer = KeyedVectors.load_word2vec_format(data(f"models/{name}"), **options)
    assert model.words == peer.index_to_key
    assert np.array_equal(model.vectors(model.words), peer.vectors)


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("floret/wiki-small.bin", "floret"),
        ("floret/wiki-small.floret", "floret"),
        ("quantized/lid.176.ftz", ".ftz"),
    ],
)
def test_other_kinds_are_named(tmp_path, name, says):
    refused(
        "import", data(f"models/{name}"), "-o", tmp_path / "m", says=f" {says}".replace(" .", "(.")
    )
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        b"2 3\n" + ROWS,
        b"\xef\xbb\xbf2 3\r\n" + ROWS.replace(b"\n", b" \r\n"),
        b"1 300\n" + ROWS,
        ROWS.replace(b" ", b"\t") + b"\n\n",
        ROWS.rstrip(),
        gzip.compress(ROWS),
        b"2 3\nking " + struct.pack("<3f", 0.5, -1, 0.2) + b"queen " + struct.pack("<3f", 1, 2, 3),
    ],
    ids=range(8),
)
def test_ways_of_saving_a_word_list(imported, content):
    model = imported(content)
    assert model.words == ["king", "queen"]
    assert np.array_equal(model.vectors(model.words), np.float32([[0.5, -1, 0.2], [1, 2, 3]]))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"3 2\nroute 66 1 2\nweb 2.0 3 4\ntea 5 6\n", ["route 66", "web 2.0", "tea"]),
        (b"cup 1.0 2.0\nboeing 747 3.0 4.0\ntea 5.0 6.0\n", ["cup", "boeing 747", "tea"]),
        (b"7 1 2\n12 3 4\n0 5 6\n", ["7", "12", "0"]),
    ],
    ids=range(3),
)
def test_words_may_hold_numbers(imported, content, words):
    model = imported(content)
    assert model.words == words
    assert model.vectors(words).tolist() == [[1, 2], [3, 4], [5, 6]]


def test_no_row_is_dropped_or_merged(imported, capsys):
    odd = [b"king", b"caf\xe9", b"caf\xe8", b"a\xc2\xa0b", b". . .", b"King", b"\xc2\xa0", b""]
    model = imported(ROWS + b"".join(b"%b %d 1 1\n" % (word, i) for i, word in enumerate(odd)))
    names = ["king#2", "caf\\xe9", "caf\\xe8", "a\xa0b", ". . .", "King", "\xa0", "\\x20"]
    assert model.words[2:] == names
    assert model.vectors(["king", *names])[:, 0].tolist() == [0.5, *range(8)]
    messages = capsys.readouterr().err
    assert "1 duplicate" in messages and "3 word(s)" in messages


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "empty"),
        (b"Once upon a time\n", "not a fastText"),
        (b"999999999999 300\nking ", "cannot be"),
        (b"2 99999999\nking ", "cannot be"),
        (ROWS * 2 + b"jack 1 2\n", "line 5"),
        (ROWS * 2 + b"jack 1 2 3 4\n", "line 5"),
        (ROWS + b"jack 1 nan 3\n", "'jack' has NaN"),
        (b"3 3\n" + ROWS.rstrip(), "truncated"),
        (b"2 3\nking \0\0\0\0\0\0", "truncated"),
        (b"3 3\n" + ROWS, "2 of the 3 words"),
        (b"2 1\nking " + struct.pack("<f", 0.5), "1 of the 2 words"),
        (ROWS * 2 + b"jack 1", "truncated"),
        (b"king" + b" 0.125" * 12 + b"\nqueen" + b" 0.125" * 11 + b" 0.1", "truncated"),
        (b"3 3\n" + ROWS + b"jack 0.5 1 2 3\n", "line 4"),
        (b"0.5 1 2\n-0.25 3 4\n", "no words"),
        (b"2 3\n1e-3 1 2\n2e-3 3 4\n", "no words"),
    ],
    ids=range(16),
)
def test_bad_word_lists(imported, content, says):
    with pytest.raises(gramvec.BadInput, match=says):
        imported(content)


@pytest.mark.parametrize("kind", ["fasttext", "vec", "word2vec"])
def test_damaged_files_are_imported_or_refused(imported, quick, tmp_path, kind):
    export_model(quick(["a few words make a small file"], buckets=20), tmp_path / "whole", kind)
    rng, whole, outcomes = random.Random(0), (tmp_path / "whole").read_bytes(), set()
    for _ in range(250):
        damaged = bytearray(whole[: rng.choice([len(whole)] * 4 + [rng.randrange(len(whole))])])
        for _ in range(rng.randrange(4) * bool(damaged)):
            damaged[rng.randrange(min(len(damaged), rng.choice([200, 9999])))] = rng.choice(
                b"\0\xff\x7f \n9e"
            )
        try:
            imported(bytes(damaged), quiet=True).verify()
            outcomes.add("imported")
        except gramvec.BadInput:
            outcomes.add("refused")
    assert outcomes == {"imported", "refused"}


def test_fitted_ngrams_give_unseen_words_vectors(model, tmp_path):
    cli("export", "-m", model.path, "-o", tmp_path / "m.vec")
    result = cli("import", tmp_path / "m.vec", "-o", tmp_path / "m", "--fit-ngrams", "--json")
    assert json.loads(result.stdout)["held_out_cosine"] > 0.9
    fitted, word = gramvec.load(tmp_path / "m"), model.words[0] + "ly"
    assert np.array_equal(fitted.vectors(model.words), model.vectors(model.words))
    assert unit(fitted.vector(word)) @ unit(model.vector(word)) > 0.9


@pytest.mark.parametrize("kind", ["vec", "word2vec"])
def test_gensim_loads_word_lists(model, tmp_path, kind):
    export_model(model, tmp_path / "out", kind)
    peer = KeyedVectors.load_word2vec_format(tmp_path / "out", binary=kind == "word2vec")
    assert peer.index_to_key == model.words
    assert np.array_equal(peer.vectors, model.vectors(model.words))


@pytest.mark.parametrize(
    "options", [{"buckets": 3000}, {"maxn": 0}, {}, {"method": "svd"}], ids=str
)
def test_fasttext_and_gensim_load_a_bin(quick, corpus, fasttext, tmp_path, options):
    model = quick(corpus, **options)
    report = export_model(model, tmp_path / "m.bin", "fasttext")
    unseen = [word + "ly" for word in model.words[:50]] * ("maxn" not in options)
    for theirs in (
        fasttext.load_model(str(tmp_path / "m.bin")).get_word_vector,
        load_facebook_vectors(tmp_path / "m.bin").get_vector,
    ):
        assert_vectors(model, model.words, theirs)
        if "maxn" in options or report["unseen_words"] == "exact":
            assert_vectors(model, model.words[:1] + unseen, theirs)
        else:
            ours = unit(model.vectors(unseen, oov="ngrams"))
            assert np.sum(ours * unit(np.array([*map(theirs, unseen)])), axis=1).mean() > 0.98
            assert report["unseen_words"]["mean_cosine"] > 0.95


@pytest.mark.parametrize("name", ["m.vec.gz", "m.w2v.bz2", "m.bin.xz", "m.vec.zst"])
def test_export_compresses_by_the_ending(quick, tmp_path, name):
    model, packed = quick(["a few words make a small file"]), tmp_path / name
    for path in (packed, packed.with_suffix("")):
        assert cli("export", "-m", model.path, "-o", path).exit_code == 0
    with xopen(packed, "rb") as file:
        assert file.read() == packed.with_suffix("").read_bytes() != packed.read_bytes()


@pytest.mark.parametrize("options", [{}, {"buckets": 50, "method": "svd"}], ids=str)
def test_a_model_with_no_ngram_rows_exports_its_vectors(quick, corpus, fasttext, tmp_path, options):
    cli("shrink", "-m", quick(corpus, **options).path, "--max-ngrams", 0, "-o", tmp_path / "bare")
    model = gramvec.load(tmp_path / "bare")
    report = export_model(model, tmp_path / "m.bin", "fasttext")
    assert_vectors(model, model.words, fasttext.load_model(str(tmp_path / "m.bin")).get_word_vector)
    assert report["unseen_words"].startswith("none")


@pytest.mark.parametrize(
    ("encoding", "known", "unseen"),
    [
        ("cp1250", "šťastný žena Šíp ľudia kůň ąš", "šťastnější ženami Žluťoučký"),
        ("gbk", "北京 大学 学生 日本語", "北京大学 学生们"),
    ],
)
def test_a_bin_in_another_encoding_matches_fasttext(
    imported, fasttext, tmp_path, encoding, known, unseen
):
    """In cp1250, š and ž are bytes that UTF-8 has only inside a character."""
    (tmp_path / "text").write_bytes(f"{known} plain\n".encode(encoding) * 200)
    options = {"dim": 8, "bucket": 3000, "minn": 2, "thread": 12, "verbose": 0}
    peer = fasttext.train_unsupervised(str(tmp_path / "text"), **options)
    peer.save_model(str(tmp_path / "m.bin"))
    model, words = imported(tmp_path / "m.bin", encoding=encoding), f"{known} {unseen}".split()
    assert set(known.split()) < set(model.words)
    assert_vectors(model, words, lambda word: peer.get_word_vector(word.encode(encoding)))
    assert export_model(model, tmp_path / "again.bin", "fasttext")["encoding"] == encoding
    again = fasttext.load_model(str(tmp_path / "again.bin"))
    assert_vectors(model, words, lambda word: again.get_word_vector(word.encode(encoding)))
