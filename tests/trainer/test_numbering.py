"""Numbering a corpus against plain counting, however it is stored, cut and shared among threads."""

import collections
import gzip
import pickle
import random
import threading
import time

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramvec.errors import BadInput
from gramvec.files.input_file import InputFile
from gramvec.files.progress import Reporter
from gramvec.files.read_options import ReadOptions
from gramvec.parallel.workers import Workers
from gramvec.text.tokens import tokenize
from gramvec_trainer.corpus import Corpus
from gramvec_trainer.kernels.lines import BREAK, MAX_LINE
from gramvec_trainer.text import numbering, pieces, vocabulary
from gramvec_trainer.text.interner import number_strings
from gramvec_trainer.text.volumes import count_piece


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(pieces, "BLOCK_BYTES", 2000)
    monkeypatch.setattr(pieces, "LONG_LINE", 300)
    monkeypatch.setattr(pieces, "PIECE_CHARACTERS", 100)
    monkeypatch.setattr(vocabulary, "RANGE_ENTRIES", 50)
    monkeypatch.setattr(numbering, "cpu_count", lambda: 64)


def pieces_of(corpus, **reading):
    return Corpus(corpus, ReadOptions(**reading), Reporter(quiet=True)).pieces()


def numbered(corpus, scratch, threads=1, min_count=3, **reading):
    found = pieces_of(corpus, **reading)
    return numbering.number_words(
        found, "words", lambda _: min_count, scratch, [], 100, threads=threads
    )


def lines_of(text):
    decoded = " ".join("|" if token == BREAK else text.words[token] for token in text.tokens)
    return [line.split() for line in decoded.split("|")[:-1]]


def assert_agrees_with_counting(text, written, min_count):
    lines = [tokenize(line, "words").split() for line in written.split("\n")]
    counts = collections.Counter(token for line in lines for token in line)
    kept = {word: count for word, count in counts.most_common() if count >= min_count}
    assert list(zip(text.words, text.counts.tolist(), strict=True)) == list(kept.items())
    expected = filter(None, ([token for token in line if token in kept] for line in lines))
    assert lines_of(text) == list(expected)
    assert text.tokens_read == counts.total()


def prose(lines):
    rng = random.Random(0)
    forms = ["w{}", "W{},", "é{}", "({}/x)", "слово{}", "a-very-long-word-{}", "l'ami{}"]

    def word():
        return rng.choice(forms).format(int(rng.paretovariate(0.5)) % 1000)

    return [" ".join(word() for _ in range(rng.randrange(9))) + "\n" for _ in range(lines)]


@given(st.lists(st.sampled_from([*"ab\0\x1f\x08\x0e! \t\r\v\f\n", "é", "abcdefg"]), max_size=60))
def test_strings_are_numbered_in_order(characters):
    text = "".join(characters).encode()
    found, text = number_strings(text, room=1), text.replace(b"\0", b" ")
    counts = collections.Counter(text.split())
    distinct = found.text.tobytes().split(b"\n")[:-1]
    assert list(zip(distinct, found.counts.tolist(), strict=True)) == list(counts.items())
    lines = [[distinct.index(word) for word in line.split()] for line in text.split(b"\n")]
    assert found.ids.tolist() == [i for line in lines for i in (*line, BREAK)][:-1]


@settings(max_examples=25)
@given(st.lists(st.text("ab, \nÉ", max_size=60), min_size=1, max_size=8), st.integers(1, 3))
def test_numbering_in_small_volumes_agrees_with_counting(tmp_path_factory, blocks, min_count):
    blocks, scratch = [f"{block}\n" for block in [*blocks, "a a a"]], tmp_path_factory.getbasetemp()
    text = numbering.number_words(
        map(str.encode, blocks), "words", lambda _: min_count, scratch, []
    )
    assert_agrees_with_counting(text, "".join(blocks), min_count)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_neither_threads_nor_storage_change_the_result(small_pieces, tmp_path, threads):
    lines = prose(1500)
    written = "".join(lines)
    (plain := tmp_path / "plain.txt").write_bytes(written.encode())
    (windows := tmp_path / "crlf.txt").write_text(written, "utf-8-sig", newline="\r\n")
    (mac := tmp_path / "cr.txt").write_text(written.rstrip(), "utf-8", newline="\r")
    (packed := tmp_path / "packed").write_bytes(gzip.compress(written.encode()))
    (folder := tmp_path / "parts").mkdir()
    for start, end in [(0, 5), (5, 9), (9, 400), (400, 800), (800, 1200), (1200, 1500)]:
        part = "".join(lines[start:end]).rstrip().encode()
        (folder / f"{start:04}").write_bytes(part if start == 400 else gzip.compress(part))
    first = numbered(plain, tmp_path)
    assert_agrees_with_counting(first, written, 3)
    for corpus in (plain, windows, mac, packed, folder, iter(lines)):
        text = numbered(corpus, tmp_path, threads)
        assert text.digest() == first.digest()
        assert np.array_equal(text.tokens_with_rare, first.tokens_with_rare)
        assert np.array_equal(text.rare, first.rare)


@pytest.mark.parametrize("unit", ["alpha béta ", "数学。", "é"])
def test_one_long_line_is_cut_alike_in_ranges_and_in_a_stream(small_pieces, tmp_path, unit):
    written = (unit * 4000).encode()
    (plain := tmp_path / "plain").write_bytes(written)
    (packed := tmp_path / "packed").write_bytes(gzip.compress(written, 0))
    ranges, stream = (
        [block.text.decode() for piece in pieces_of(path) for block in piece.blocks()]
        for path in (plain, packed)
    )
    assert "".join(ranges).encode() == written
    assert [text for text in ranges if text][:-2] == stream[: len(list(filter(None, ranges))) - 2]
    assert all(text.endswith((" ", "。", "é")) for text in ranges if text)


def test_no_line_is_longer_than_kernels_allow(tmp_path):
    text = numbered(["a b " * MAX_LINE + "rare", "a b " * MAX_LINE + "a"], tmp_path)
    assert list(map(len, lines_of(text))) == [MAX_LINE] * 4 + [1]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize(("fault", "message"), [(b"\xff", "not utf-8"), (b"\0", "10,001 has NUL")])
def test_the_first_fault_is_named_with_its_line(small_pieces, tmp_path, pack, fault, message):
    good = "".join(prose(10_000)).encode()
    paths = [tmp_path / name for name in ("good", "bad", "also bad")]
    for path, content in zip(paths, [good, good + b"x" + fault + b"\n" + good, fault], strict=True):
        path.write_bytes(pack(content))
    with pytest.raises(BadInput, match=message) as error:
        numbered(paths, tmp_path, threads=4)
    with pytest.raises(BadInput) as read_alone:
        list(InputFile(paths[1]).pieces())
    assert str(error.value) == str(read_alone.value)


def test_pieces_and_volumes_can_be_sent_elsewhere(small_pieces, tmp_path):
    (path := tmp_path / "t").write_text("".join(prose(300)), "utf-8")
    (small := tmp_path / "small").write_text("two words")
    sent = pickle.loads(pickle.dumps(list(pieces_of([path, small]))))
    volumes = [volume for piece in sent for volume in count_piece(piece, "words")]
    total = sum(volume.entries["count"].sum() for volume in pickle.loads(pickle.dumps(volumes)))
    assert total == numbered([path, small], tmp_path).tokens_read


def test_an_iterable_is_read_in_the_callers_thread(small_pieces, tmp_path):
    readers = set()

    def texts():
        for line in prose(500):
            readers.add(threading.current_thread())
            yield line

    numbered(texts(), tmp_path, threads=4)
    assert readers == {threading.current_thread()}


def test_workers_keep_the_order_and_take_few_items_ahead():
    taken = []

    def items():
        for item in range(100):
            taken.append(item)
            yield item

    with Workers(3) as workers:
        for place, result in enumerate(
            workers.map(lambda i: time.sleep(i % 3 / 1e3) or i, items())
        ):
            assert result == place > len(taken) - 10
