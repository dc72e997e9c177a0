"""`gramvec distill` with all-MiniLM-L6-v2, which is downloaded on first use."""

import importlib.util
import itertools
import re
import subprocess

import pytest
from support import GRAMVEC

import gramvec

pytestmark = pytest.mark.skipif(
    not importlib.util.find_spec("sentence_transformers"), reason="needs the distill extra"
)

TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
SUBJECTS = ["doctor", "physician", "child", "kid", "lawyer", "attorney", "king", "monarch"]
VERBS = ["buys", "purchases", "repairs", "fixes", "hates", "dislikes"]
OBJECTS = ["car", "automobile", "sofa", "couch", "ship", "boat", "film", "movie"]
LINES = [f"the {a} {b} a {c}" for a, b, c in itertools.product(SUBJECTS, VERBS, OBJECTS)]


def distill(folder, *flags):
    """In a process of its own, as users run it, and so that this one never loads PyTorch."""
    (folder / "corpus.txt").write_text("\n".join(LINES))
    command = [*GRAMVEC, "distill", "corpus.txt", "-o", "student.gramvec", *map(str, flags)]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_synonyms_are_learnt_that_the_text_cannot_tell_apart(quick, tmp_path):
    done = distill(tmp_path, "-m", quick(LINES).path, "--teacher", TEACHER)
    assert done.returncode == 0, done.stderr
    after, before = map(float, re.search(r"cosines +(\S+) \(was (\S+)\)", done.stderr).groups())
    assert after > 0.85 > before
    student = gramvec.load(tmp_path / "student.gramvec")
    for words in (SUBJECTS, VERBS, OBJECTS):
        for word, synonym in zip(words[::2], words[1::2], strict=True):
            assert student.neighbors(word)[0].word == synonym


def test_a_folder_that_holds_no_teacher_is_refused(tmp_path):
    (tmp_path / "empty").mkdir()
    done = distill(tmp_path, "--teacher", "./empty")
    assert done.returncode == 1
    assert "cannot load the teacher './empty'" in done.stderr and "Traceback" not in done.stderr
