"""The recipes of docs/clients.md against a real server. Each must print what its comment says."""

import importlib.util
import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT, without_proxies

SECTIONS = re.findall(
    r"^## (\w+)\n.*?```(\w+)\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.S | re.M
)
RUNNERS = {"python": (sys.executable, "py"), "js": ("node", "mjs"), "java": ("java", "java")}
NEEDS = {"LangChain": "langchain_openai", "LlamaIndex": "llama_index"}


@pytest.mark.parametrize(("name", "language", "code"), SECTIONS, ids=[s[0] for s in SECTIONS])
def test_a_recipe_runs(server, tmp_path, name, language, code):
    program, suffix = RUNNERS[language]
    if not shutil.which("javac" if language == "java" else program):
        pytest.skip(f"needs {program}")
    if name in NEEDS and not importlib.util.find_spec(NEEDS[name]):
        pytest.skip(f"needs {NEEDS[name]}")
    (source := tmp_path / f"recipe.{suffix}").write_text(
        code.replace("http://localhost:8000", server.url)
    )
    done = subprocess.run([program, source], env=without_proxies(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for promised in re.findall(r"  (?:#|//) (.*)", code):
        assert promised in done.stdout
