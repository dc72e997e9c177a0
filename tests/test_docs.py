"""The examples of the README and the docs, run as they are written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, topic_text, without_proxies

from gramvec.compat import export_model

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {
    "sh": ["sh", "-ec"],
    "python": [sys.executable, "-c"],
    "js": ["node", "--input-type=module", "-e"],
}
NOT_RUN = re.compile(
    r"^(make|pip|python3 -m venv|\. |gramvec serve).*\n", re.M
)  # set-up, or endless


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        assert (linked := page.parent / (target or page.name)).exists()
        if anchor:
            assert re.search(f"(?mi)^#+ {anchor.replace('-', ' ')}$", linked.read_text())


def examples(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(), re.S)


# The benchmarks' commands take hours, and the deployment's need a cluster. The clients' recipes
# have their own test.
RUN = [page for page in PAGES if page.stem not in ("benchmarks", "deployment", "clients")]


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in RUN for language in RUNNERS if examples(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_examples_run(page, language, server, model, tmp_path):
    blocks = examples(page, language)
    for tool in (RUNNERS[language][0], *["curl"] * ("curl " in "".join(blocks))):
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")
    (tmp_path / "corpus.txt").write_text(topic_text(1000))
    (tmp_path / "new.txt").write_text(topic_text(300, seed=1))
    (tmp_path / "products.csv").write_text("sku,title\n1,red shoes\n")
    (tmp_path / "pairs.tsv").write_text("king\tqueen\t9\nking\ttax\t1\n")
    shutil.copy(model.path, tmp_path / "my.gramvec")
    export_model(model, tmp_path / "model.bin", "fasttext")
    export_model(model, tmp_path / "words.vec", "vec")
    environment = without_proxies()
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for block in blocks:
        code = NOT_RUN.sub("", block).replace("localhost:8000", server.url.removeprefix("http://"))
        command = [*RUNNERS[language], code.replace("curl ", "curl --fail ")]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, code + done.stderr
