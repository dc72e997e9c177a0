import os
from pathlib import Path

import pytest

os.environ.setdefault("GRAMVEC_CACHE", str(Path(__file__).parent.parent / ".gramvec_cache"))
os.environ.pop("GRAMVEC_MODEL", None)

import hypothesis
from support import DIM, serving, topic_text

import gramvec
from gramvec_trainer import train

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text(topic_text(6000), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def model(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "topics.gramvec"
    return train(corpus, path, dim=DIM, epochs=5, min_count=5, threads=1, quiet=True)


@pytest.fixture(scope="session")
def other_model(corpus, tmp_path_factory):
    """The same text in another space."""
    path = tmp_path_factory.mktemp("model") / "other.gramvec"
    return train(corpus, path, dim=DIM, epochs=5, min_count=5, threads=1, seed=1, quiet=True)


@pytest.fixture(scope="session")
def starter():
    return gramvec.load()


@pytest.fixture(scope="session")
def server():
    """A real service with default settings."""
    with serving() as running:
        yield running


@pytest.fixture
def quick(tmp_path):
    """Train a small model."""

    def quick_train(corpus, name="quick.gramvec", **options):
        defaults = {"dim": DIM, "min_count": 1, "epochs": 1, "threads": 1, "quiet": True}
        return train(corpus, tmp_path / name, **defaults | options)

    return quick_train
