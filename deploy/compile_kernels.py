"""Fill the image's kernel cache for each CPU level in entrypoint.sh, whatever the builder's CPU.

Typical work runs once on the portable kernels, which shows the types that each is called with.
Those are then compiled for AVX2 without being run.
"""

import gc
import importlib
import multiprocessing
import os
import platform
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path


def run_typical_work():
    """Returns the module, the name and the signatures of each kernel that it used."""
    from numba.core.dispatcher import Dispatcher

    import gramvec
    from gramvec.cli import root

    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("text").write_text("".join(f"a{i % 7} b{i % 11} c{i % 13}\n" for i in range(4000)))
        for command in (
            "train text -o float32",
            "shrink -m float32 -o int8",
            "shrink -m float32 -o float16 --precision float16",
        ):
            root(command.split(), standalone_mode=False)
        for model in ("float32", "float16", "int8"):
            root(f"index text -m {model} -o indexed-{model}".split(), standalone_mode=False)
            gramvec.load(f"indexed-{model}").warm()  # with items, so that it covers searching
        os.chdir("/")
    return [
        (found.py_func.__module__, found.py_func.__name__, found.signatures)
        for found in gc.get_objects()
        if issubclass(type(found), Dispatcher)
        and found.py_func.__module__.startswith("gramvec")
        and found.targetoptions.get("nogil")  # the others are compiled into their callers
    ]


def compile_only(kernels):
    for module, name, signatures in kernels:
        for signature in signatures:
            getattr(importlib.import_module(module), name).compile(signature)


def for_cpu(level, function, *arguments):
    """In a new process, since Numba reads its target once."""
    os.environ.update(NUMBA_CPU_NAME=level, NUMBA_CPU_FEATURES="")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


if __name__ == "__main__":
    used = for_cpu("generic", run_typical_work)
    if platform.machine() == "x86_64":
        for_cpu("x86-64-v3", compile_only, used)
