"""Compiled kernels are reused only when nothing that went into them has changed."""

import os
import subprocess
import sys
import time

import numba
import pytest

from gramvec.kernels import cache
from gramvec.kernels.jit import kernel

FILES = {
    "__init__.py": "",
    "store/__init__.py": "",
    "store/numbers.py": "STEP = 1\n",
    "callee.py": "from .store.numbers import (\n    STEP,\n)\n",
    "unrelated.py": "",
    "main.py": """
import numpy as np
from gramvec.kernels.jit import inline, kernel
from . import callee

@inline
def item(array, i):
    return array[i]

@kernel
def past_the_end(array):
    return item(array, 1) + callee.STEP

try:
    print(past_the_end(np.array([10, 20])[:1]), bool(past_the_end.stats.cache_hits))
except IndexError:
    print("checked")
""",
}


def test_the_key_follows_imports_and_settings(tmp_path):
    package = tmp_path / "gramvec_example"
    (package / "store").mkdir(parents=True)
    for name, text in FILES.items():
        (package / name).write_text(text)

    def run(**settings):
        env = os.environ | {"GRAMVEC_CACHE": str(tmp_path), "NUMBA_BOUNDSCHECK": "0"} | settings
        command = [sys.executable, "-B", "-m", "gramvec_example.main"]
        return subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip()

    assert run() == "21 False"
    (package / "unrelated.py").write_text("CHANGED = True\n")
    assert run() == "21 True"
    assert run(NUMBA_BOUNDSCHECK="1") == "checked"
    (package / "store" / "numbers.py").write_text("STEP = 2\n")
    assert run() == "22 False"


def double(x):
    return 2 * x


def was_cached():
    compiled = kernel(double)
    assert compiled(21) == 42
    return bool(compiled.stats.cache_hits)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAMVEC_CACHE", str(tmp_path))
    return tmp_path / "kernels"


def test_another_llvmlite_or_a_damaged_entry_compiles_again(folder, monkeypatch):
    assert [was_cached(), was_cached()] == [False, True]
    (entry,) = folder.iterdir()
    entry.write_bytes(entry.read_bytes()[:100])
    assert [was_cached(), was_cached()] == [False, True]
    monkeypatch.setattr("llvmlite.__version__", "0.0.1")
    assert not was_cached()


@pytest.mark.parametrize("name", ["_reduce", "_rebuild"])
def test_kernels_work_without_numbas_internals(folder, monkeypatch, name):
    monkeypatch.delattr(numba.core.compiler.CompileResult, name)
    assert [was_cached(), was_cached()] == [False, False]


def test_idle_and_surplus_entries_are_evicted(folder, monkeypatch):
    was_cached()
    (used,) = folder.iterdir()
    idle, recent, foreign = (folder / name for name in ("a-" + "0" * 24, "b-" + "0" * 24, "notes"))
    for path, days in ((used, 40), (idle, 40), (recent, 1), (foreign, 40)):
        path.touch()
        os.utime(path, (time.time() - days * 86400,) * 2)
    assert was_cached()
    kernel(double)(1.5)
    assert [path.exists() for path in (used, idle, recent, foreign)] == [True, False, True, True]
    monkeypatch.setattr(cache, "MAX_BYTES", used.stat().st_size)
    os.utime(used, (time.time() + 60,) * 2)
    cache.evict(folder)
    assert set(folder.iterdir()) == {used, foreign}
