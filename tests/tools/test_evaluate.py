"""`gramvec eval`: its scores, and the files that it reads."""

import csv
import io
import json

import pytest
from gensim.models import KeyedVectors
from scipy import stats
from support import cli, data, refused

from gramvec import BadInput
from gramvec.files.input_file import InputFile
from gramvec.tools.evaluate import evaluate
from gramvec.tools.evaluation_sets import read_set

PAIRS = [(["sun", "moon"], 6.5), (["tea", "cup"], 7), (["tax", "fog"], 0.25)]
TYPOS = [(["teh", "the"], None), (["corect", "correct"], None)]
ANALOGIES = [(["mean", "means", "sim", "sims"], None), (["he", "she", "his", "her"], None)]


@pytest.fixture
def read(tmp_path):
    def read_text(text):
        (tmp_path / "set").write_text(text, encoding="utf-8")
        kind, items = read_set(InputFile(tmp_path / "set"))
        return kind, [(item.texts, item.score) for item in items]

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        "sun moon 6.5\ntea cup 7\ntax fog .25",
        "sun moon 6,5\ntea cup 7\ntax fog 0,25\n",
        "sun;moon;6,5;\ntea;cup;7;\ntax;fog;0,25;\n;;;\n",
        'sun,moon,"6,5"\n"tea","cup",7\ntax,fog,"0,25"\n',
        "Mine\n\n# note\nWord 1\tWord 2\tHuman (mean)\nsun\tmoon\t6.5\ntea\tcup\t7\ntax\tfog\t.25",
        ",w1,w2,sim\n0,sun,moon,6.5\n1,tea,cup,7\n2,tax,fog,0.25\n",
        "1,sun,moon,6.5\n2,tea,cup,7\n3,tax,fog,0.25\n",
        "6.5,sun,moon\n7,tea,cup\n0.25,tax,fog\n",
        "word1,word2,POS,SimLex999,SD\nsun,moon,N,6.5,1\ntea,cup,N,7,2\ntax,fog,N,0.25,1\n",
    ],
    ids=range(9),
)
def test_ways_of_saving_pairs(read, text):
    assert read(text) == ("pairs", PAIRS)


@pytest.mark.parametrize(
    "text",
    [
        "teh the\ncorect correct",
        "Typo,Correct spelling\nteh,the\ncorect,correct\n",
        "correct\tmisspelled\nthe\tteh\ncorrect\tcorect\n",
        "id,wrong,right,count\n1,teh,the,90\n2,corect,correct,4\n",
    ],
    ids=range(4),
)
def test_ways_of_saving_misspellings(read, text):
    assert read(text) == ("misspellings", TYPOS)


@pytest.mark.parametrize("header", ["", "a,b,c,d\n", "word1,word2,word3,answer\n", ": forms,,,\n"])
def test_ways_of_saving_analogies(read, header):
    assert read(f"{header}mean,means,sim,sims\nhe,she,his,her\n") == ("analogies", ANALOGIES)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("1,teh,the\n2,corect,correct\n", "Add a header"),
        ("sun,moon,6,5\ntea,cup,6,0\n", "2 of numbers"),
        ("sun,6.5\ntea,7\n", "1 column"),
        ("sun,moon,high\ntea,cup,low\n", "3 column"),
        ("sun,moon,6\ntea,cup,n/a\ntax,fog,1\n", "line 2: the score 'n/a'"),
        ("man king boy 1, 2, 3,\nhe she his her\ngo went do did\n", "line 1 has 6 values"),
        ("# nothing\n", "nothing to score"),
    ],
    ids=range(7),
)
def test_a_file_of_no_clear_kind_is_refused(read, text, says):
    with pytest.raises(BadInput, match=says):
        read(text)


def test_eval_of_pairs_agrees_with_scipy(starter, tmp_path):
    pairs = [("King", "queen", 9), ("car", "truck", 8), ("cat", "kinglike", 1), ("sun", "tax", 1)]
    pairs += [("kinglike", "king", 7), ("dogish", "dog", 6)]
    (tmp_path / "p.csv").write_text(
        "Word 1,Word 2,Score\n" + "".join("{},{},{}\n".format(*p) for p in pairs)
    )
    [report] = json.loads(cli("eval", tmp_path / "p.csv", "--json").stdout)
    for name, chosen in (("score", pairs), ("unseen_score", pairs[2:3] + pairs[4:])):
        cosines = [starter.similarity(a, b) for a, b, _ in chosen]
        expected = stats.spearmanr(cosines, [score for *_, score in chosen]).statistic
        assert report[name] == pytest.approx(100 * expected, abs=0.01)
    assert (report["coverage"], report["unseen_items"]) == (1, 3)
    (tmp_path / "p.csv").write_text("a,b,1\na,b\na,b,2\n")
    refused("eval", tmp_path / "p.csv", says="line 2")
    (tmp_path / "p.csv").write_text("king,queen,n/a\na,b,2\n")
    refused("eval", tmp_path / "p.csv", says="line 1")


def test_eval_of_analogies_agrees_with_gensim(starter, tmp_path):
    lines = data("eval/en-analogy-google.txt").read_text().splitlines()
    (path := tmp_path / "q.txt").write_text(
        "\n".join(x for i, x in enumerate(lines) if i % 20 == 0 or ":" in x)
    )
    peer = KeyedVectors(starter.dim)
    peer.add_vectors(starter.words, starter.vectors(starter.words))
    [report] = json.loads(cli("eval", path, "--json").stdout)
    assert report["score"] == pytest.approx(
        100 * peer.evaluate_word_analogies(path, 30_000)[0], abs=0.2
    )


SENTENCES = [
    (["A man, alone, sings.", "Somebody is singing"], 4.5),
    (["#breaking news_flash today", "There is no news; none"], 1),
    (["The dog runs home", "A cat is asleep"], 0.25),
]


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("header", [[], ["sentence1", "sentence2", "score"]])
def test_ways_of_saving_sentence_pairs(read, delimiter, header):
    saved = io.StringIO()
    rows = [["#a comment"], header, *([*texts, score] for texts, score in SENTENCES)]
    csv.writer(saved, delimiter=delimiter).writerows(rows)
    assert read(saved.getvalue()) == ("sentences", SENTENCES)


def test_quote_marks_in_two_sentences_do_not_join_them(read):
    _, items = read('"We won it all\tThey won it all"\t4\nIt is raining\tIt is dry\t1\n')
    assert items[0] == (["We won it all", "They won it all"], 4)


def test_sentence_pairs_score_as_their_text_vectors_do(starter, tmp_path):
    long = "the king rules the land " * 100  # longer than a word may be
    pairs = [texts for texts, _ in SENTENCES] + [[long, "a queen zorblats here"], ["? ? ?", long]]
    unseen = sum(any(word not in starter for word in starter.tokens(" ".join(p))) for p in pairs)
    gold = [4, 1, 2, 3, 0]
    lines = [f"{a}\t{b}\t{score}\n" for (a, b), score in zip(pairs, gold, strict=True)]
    (tmp_path / "set").write_text("".join(lines))
    cosines = [a @ b for a, b in (starter.embed(pair, missing="zeros") for pair in pairs)]
    report = evaluate(starter, str(tmp_path / "set"))
    assert report["score"] == pytest.approx(100 * stats.spearmanr(cosines, gold)[0], abs=0.01)
    assert (report["kind"], report["coverage"], report["unseen_items"]) == (
        "sentences",
        0.8,
        unseen,
    )


def test_swapped_misspellings_need_a_header(starter, tmp_path):
    rows = "receive\trecieve\ngovernment\tgoverment\n"
    (path := tmp_path / "typos.tsv").write_text(rows)
    with pytest.raises(BadInput, match="seem to be swapped"):
        evaluate(starter, path)
    path.write_text("correction\tmisspelling\n" + rows)
    assert evaluate(starter, path)["score"] == 100
