"""Runs that are interrupted, that collide, or that do not fit."""

import contextlib
import functools
import resource
import shutil
import signal
import subprocess
import threading
import types

import psutil
import pytest
import threadpoolctl
from support import DIM, GRAMVEC, cli, eventually, purity, refused

import gramvec
from gramvec.parallel.cpus import cpu_count
from gramvec_trainer.descent.epochs import Epochs

FLAGS = f"--dim {DIM} --epochs 150 --threads 1".split()


def checkpoints(output):
    return list(output.parent.glob(f".{output.name}.run/checkpoint*"))


@contextlib.contextmanager
def training(corpus, output):
    command = [*GRAMVEC, "train", corpus, "-o", output, *FLAGS, "--checkpoint-seconds", "0"]
    # A shell's background job ignores SIGINT, and so would its children.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        eventually(lambda: checkpoints(output))
        yield process
        process.kill()


@pytest.fixture(scope="module")
def unbroken(corpus, tmp_path_factory):
    path = tmp_path_factory.mktemp("unbroken") / "model"
    cli("train", corpus, "-o", path, *FLAGS)
    return gramvec.load(path)


@pytest.mark.parametrize(
    ("number", "flags"), [(signal.SIGINT, []), (signal.SIGTERM, ["--resume"]), (signal.SIGKILL, [])]
)
def test_a_resumed_run_ends_as_an_unbroken_one(corpus, tmp_path, unbroken, number, flags):
    (output := tmp_path / "model").write_bytes(b"earlier")
    with training(corpus, output) as process:
        process.send_signal(number)
        messages = process.communicate()[1]
    assert process.returncode != 0
    assert "Traceback" not in messages
    assert output.read_bytes() == b"earlier"
    assert "Resuming at" in cli("train", corpus, "-o", output, *FLAGS, *flags).stderr
    assert gramvec.load(output).fingerprint == unbroken.fingerprint
    assert list(tmp_path.iterdir()) == [output]


def test_resuming_refuses_changes_and_a_second_run_is_refused(corpus, tmp_path):
    output, changed = tmp_path / "model", tmp_path / "changed.txt"
    with training(corpus, output) as process:
        process.send_signal(signal.SIGSTOP)
        refused("train", corpus, "-o", output, says="another run")
    changed.write_text("".join(reversed(corpus.read_text().splitlines(keepends=True))))
    refused("train", changed, "-o", output, *FLAGS, "--resume", says="corpus has changed")
    refused("train", corpus, "-o", output, *FLAGS, "--resume", "--window", 2, says="window was 5")
    assert cli("train", corpus, "-o", output, *FLAGS, "--resume").exit_code == 0
    assert purity(gramvec.load(output)) > 0.9


def test_other_commands_leave_a_checkpoint_whole(corpus, tmp_path, unbroken):
    """They succeed, diverge, or keep no checkpoints of their own."""
    with training(corpus, output := tmp_path / "model"):
        pass
    (checkpoint,) = checkpoints(output)
    saved, other = checkpoint.read_bytes(), ["train", corpus, "-o", output, "--dim", DIM]
    result = cli(*other, "--epochs", 100, "--checkpoint-seconds", 0)
    assert result.exit_code == 0
    assert "Keeping the checkpoint of another run (epochs was 150 and is now 100)" in result.stderr
    refused(*other, "--lr", 50, says="diverged")
    assert cli(*other, "--method", "svd").exit_code == 0
    assert [path.read_bytes() for path in checkpoints(output)] == [saved]
    assert "Resuming at" in cli("train", corpus, "-o", output, *FLAGS).stderr
    assert gramvec.load(output).fingerprint == unbroken.fingerprint
    assert list(tmp_path.iterdir()) == [output]


@pytest.mark.parametrize("place", [0, -1], ids=["header", "rows"])
def test_a_damaged_checkpoint_is_never_used(corpus, tmp_path, unbroken, place):
    with training(corpus, output := tmp_path / "model"):
        pass
    (checkpoint,) = checkpoints(output)
    content = bytearray(checkpoint.read_bytes())
    content[place] ^= 0xFF
    checkpoint.write_bytes(content)
    refused("train", corpus, "-o", output, *FLAGS, "--resume", says="is damaged")
    assert "is damaged: starting from" in cli("train", corpus, "-o", output, *FLAGS).stderr
    assert gramvec.load(output).fingerprint == unbroken.fingerprint


def test_descent_gets_every_thread_and_blas_only_the_cpus(quick, corpus, monkeypatch):
    work, together, blas_threads = Epochs._work, threading.Barrier(16), set()

    def watched(*arguments):
        if together.wait(60) == 0:
            blas_threads.update(pool["num_threads"] for pool in threadpoolctl.threadpool_info())
        work(*arguments)

    monkeypatch.setattr(Epochs, "_work", watched)
    assert purity(quick(corpus, threads=16, epochs=60)) > 0.9
    assert max(blas_threads) <= cpu_count()


def test_too_little_room_is_reported_before_training(quick, corpus, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: types.SimpleNamespace(free=1000))
    with pytest.raises(gramvec.BadInput, match="of disk"):
        quick(corpus)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: types.SimpleNamespace(available=1000))
    monkeypatch.setattr(psutil, "swap_memory", lambda: types.SimpleNamespace(free=0))
    with pytest.raises(gramvec.BadInput, match="of memory"):
        quick(corpus)


def test_a_failed_write_leaves_the_earlier_model(model, tmp_path):
    (output := tmp_path / "model").write_bytes(b"earlier")
    done = subprocess.run(
        [*GRAMVEC, "train", "-", "-o", output, "--dim", str(DIM), "--min-count", "1"],
        input=" ".join(model.words),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert done.stderr.splitlines()[-1].startswith("Error: File too large")
    assert list(tmp_path.iterdir()) == [output]
    assert output.read_bytes() == b"earlier"
