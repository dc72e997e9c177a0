"""Options that are left unset follow the size of the corpus."""

import json

import numpy as np
import pytest
from support import DIM, cli, data, purity, refused, topic_text

import gramvec
from gramvec_trainer import train
from gramvec_trainer.descent.epochs import Epochs
from gramvec_trainer.options import Options
from gramvec_trainer.run.job import Job
from gramvec_trainer.run.sizing import SIZED, sized

TEXT = topic_text(300) + "hapax"


def trained(output, *flags):
    said = cli("train", "-", "-o", output, "--dim", DIM, *flags, input=TEXT).stderr
    return gramvec.load(output), said


def test_less_text_gets_more_epochs_and_large_text_the_declared_defaults():
    job = Job(Options(), None, 1, None, None, None, SIZED)
    chosen = [sized(job, int(tokens)) for tokens in np.geomspace(1, 1e10, 200)]
    assert np.all(np.diff([options.epochs for options in chosen]) <= 0)
    assert np.all(np.diff([options.min_count for options in chosen]) >= 0)
    assert sized(job, 17_000_000) == chosen[-1] == Options()


@pytest.mark.parametrize(
    ("flags", "says", "epochs", "min_count"),
    [
        ("", "--epochs 250 --min-count 1", 250, 1),
        ("--method cbow", "--epochs 250 --min-count 1", 250, 1),
        ("--method svd", "--min-count 1", None, 1),
        ("--epochs 5", "--min-count 1", 5, 1),
        ("--min-count 5", "--epochs 250", 250, 5),
        ("--epochs 5 --min-count 5", None, 5, 5),
    ],
)
def test_the_choice_is_printed_and_stored(tmp_path, flags, says, epochs, min_count):
    model, said = trained(tmp_path / "m", *flags.split())
    origin = model.info()["origin"]
    assert f"Chosen for 3,001 tokens: {says}\n" in said if says else "Chosen" not in said
    assert (origin.get("epochs"), origin["min_count"]) == (epochs, min_count)
    assert len(origin.get("epoch_losses", [])) == (epochs or 0)
    assert ("hapax" in model.words) == (min_count == 1)
    assert epochs != 250 or purity(model) > 0.75  # chance is 0.08


def test_going_on_follows_the_new_text(model, tmp_path):
    grown, said = trained(tmp_path / "m", "--from", model.path)
    assert "Chosen for 3,001 tokens: --epochs 250 --min-count 1" in said
    assert grown.info()["origin"]["epochs"] == 250
    assert "hapax" in grown.words


def test_a_checkpoint_blames_the_text_and_not_what_followed_from_it(tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    (text := tmp_path / "text").write_text(topic_text(1500))
    command = ["train", text, "-o", tmp_path / "m", "--dim", DIM, "--resume"]
    with monkeypatch.context() as patch:
        patch.setattr(Epochs, "run", interrupt)
        cli(*command)
    refused(*command, "--min-count", 9, says="min_count was 1 and is now 9")
    text.write_text(topic_text(3000))
    refused(*command, says="the corpus has changed")
    text.write_text(topic_text(1500))
    assert "Resuming at" in cli(*command).stderr


def test_products_are_matched_better_than_with_a_large_corpus_s_options(tmp_path):
    items, queries = (
        list(map(json.loads, data(f"search/amazon-google.{part}.jsonl").read_text().splitlines()))
        for part in ("items", "queries")
    )
    titles = [item["text"] for item in items]

    def matched(**options):
        model = train(titles, tmp_path / "m", threads=1, quiet=True, **options)
        cosines = model.embed([query["text"] for query in queries]) @ model.embed(titles).T
        best = np.nan_to_num(cosines).argmax(axis=1)
        return np.mean(
            [items[i]["id"] in q["relevant"] for i, q in zip(best, queries, strict=True)]
        )

    assert matched() > matched(epochs=5, min_count=5) + 0.05
