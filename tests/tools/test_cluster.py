"""`embed` and `train` on a real cluster of two Ray nodes, which keeps to the loopback address."""

import gzip
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from support import GRAMVEC, cli, refused, topic_text

import gramvec
from gramvec.files.read_options import ReadOptions
from gramvec.files.tables import read_records
from gramvec.tools import cluster, cluster_embed
from gramvec_trainer.text import pieces
from gramvec_trainer.text.cluster import count_on_cluster
from gramvec_trainer.text.volumes import count_piece

# Ray reads these as it is imported. Without the first, it finds its own address by aiming a socket
# at a public one, and listens there.
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
ray = pytest.importorskip("ray")
cluster_utils = pytest.importorskip("ray.cluster_utils")

pytestmark = pytest.mark.filterwarnings("ignore")  # Ray leaves files and processes unclosed

NODE = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "object_store_memory": 100 << 20}
QUICK_TO_NOTICE = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 1000}


@pytest.fixture(scope="module")
def nodes():
    assert not ray._private.ray_constants.ENABLE_RAY_CLUSTER, "Ray was imported too early"
    # The dashboard's process asks cloud metadata addresses where it runs, even with the dashboard
    # and usage statistics off, so it must not start.
    with (
        mock.patch("ray._private.node.Node.start_api_server"),
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,  # short, for sockets
        mock.patch.dict(os.environ, RAY_TMPDIR=folder),
    ):
        started = cluster_utils.Cluster(shutdown_at_exit=False, enable_token_auth=False)
        try:
            started.add_node(
                **NODE, include_dashboard=False, no_monitor=True, _system_config=QUICK_TO_NOTICE
            )
            started.add_node(**NODE)
            yield started
        finally:
            ray.shutdown()
            started.shutdown()


@pytest.fixture
def address(nodes):
    """The tests share a connection, since each new one starts new workers."""
    if not ray.is_initialized():
        ray.init(nodes.address, log_to_driver=False)
    return nodes.address


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Files of unequal length, each a task, under a path that holds only for the driver."""
    monkeypatch.setattr(cluster_embed, "TASK_BYTES", 1)
    monkeypatch.chdir(tmp_path)
    Path("texts").mkdir()
    for i, lines in enumerate([9000, 3, 0, 500, 40]):
        Path("texts", f"{i}.txt").write_text(topic_text(lines) + "\n?\n" * (i == 1))
    Path("texts", "5.txt.gz").write_bytes(gzip.compress(topic_text(200).encode()))
    return Path("texts")


def embedded(texts, model, name, *flags):
    result = cli("embed", texts, "-m", model.path, "-o", name, *flags)
    assert result.exit_code == 0, result.stderr
    ids = Path(name).with_suffix(".ids.jsonl")
    return Path(name).read_bytes(), ids.exists() and ids.read_bytes()


def killer(marker):
    """A function that kills the first worker that calls it."""

    def die_once():
        if not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)

    return die_once


def test_the_command_joins_by_itself_and_prints_only_vectors(nodes, folder, model):
    command = [*GRAMVEC, "embed", folder, "-m", model.path, "-o", "-", "--ray", nodes.address]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.encode() == embedded(folder, model, "one.jsonl")[0]
    assert all(line.startswith(("Model", "Embed")) for line in done.stderr.splitlines()), (
        done.stderr
    )


def test_a_fault_ends_the_command_with_one_message(nodes, folder, tmp_path):
    Path("texts", "1.txt").write_bytes(b"caf\xe9 noir\n")
    command = [*GRAMVEC, "train", folder, "-o", "model", "--quiet", "--ray", nodes.address]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith(f"Error: {tmp_path}/texts/1.txt is not utf-8"), done.stderr
    assert done.stderr.count("\n") == 1


def test_rows_and_numbers_equal_one_machines(address, folder, model):
    flags = ("--pooling", "fasttext")
    found = embedded(folder, model, "ray.npy", *flags, "--ray", address)
    assert found == embedded(folder, model, "one.npy", *flags)


def test_ids_are_kept_and_faults_are_named(address, folder, model):
    Path("tables").mkdir()
    for i in range(3):
        rows = [{"id": f"{i}-{n}", "t": t} for n, t in enumerate(topic_text(20).splitlines())]
        Path("tables", f"{i}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = embedded("tables", model, "ray.tsv", "--field", "t", "--ray", address)
    assert found == embedded("tables", model, "one.tsv", "--field", "t")

    command = ("embed", "-m", model.path, "-o", "ray.tsv", "--ray", address)
    Path("tables", "3.jsonl").write_text('{"t": "no id"}')
    refused(*command, "tables", "--field", "t", says="3.jsonl: some records have a field 'id'")
    Path("texts", "4.txt").write_bytes(b"caf\xe9 noir\n")
    refused(*command, folder, says="4.txt is not utf-8 text")
    refused(*command, "-", says="is a stream")
    assert Path("ray.tsv").read_bytes() == found[0]


def test_embedding_outlives_a_worker(address, folder, model, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_embed, "BLOCK_BYTES", 1)  # so that it has sent rows before it dies
    paths, die_once = sorted(folder.iterdir()), killer(tmp_path / "died")

    def read(path):
        for number, records in enumerate(read_records([path], ReadOptions())):
            if number == 2:
                die_once()
            yield records

    batches = list(cluster_embed.embed_on_cluster(address, model, paths, read, {}))
    texts = [text for records in read_records(paths, ReadOptions()) for text in records.texts]
    assert (tmp_path / "died").exists()
    assert [number for batch in batches for number in batch.ids] == [*range(1, len(texts) + 1)]
    np.testing.assert_array_equal(np.vstack([b.vectors for b in batches]), model.embed(texts))


@pytest.mark.parametrize("phrases", [False, True])
def test_training_gives_one_machines_model(address, folder, quick, monkeypatch, phrases):
    monkeypatch.setattr(pieces, "BLOCK_BYTES", 100_000)  # so the first file is read in ranges
    one = quick(folder, "one", phrases=phrases, min_count=20)
    assert quick(folder, phrases=phrases, min_count=20, ray=address).fingerprint == one.fingerprint


def test_training_takes_texts_and_names_faults(address, folder, quick):
    texts = topic_text(300).splitlines()
    assert quick(iter(texts), ray=address).fingerprint == quick(texts, "one").fingerprint
    Path("texts", "4.txt").write_bytes(b"caf\xe9 noir\n")
    with pytest.raises(gramvec.BadInput, match=r"^\S+4\.txt is not utf-8 text"):
        quick(folder, ray=address)
    with pytest.raises(gramvec.BadInput, match="has joined the Ray cluster at"):
        quick(texts, ray="127.0.0.1:1")


def assert_same_volumes(found, blocks):
    wanted = [volume for block in blocks for volume in count_piece(block, "words")]
    np.testing.assert_equal([tuple(v) for v in found], [tuple(v) for v in wanted])


def test_counting_outlives_a_worker(address, tmp_path):
    blocks = [pieces.Block(topic_text(50, seed).encode()) for seed in range(5)]
    die_once = killer(tmp_path / "died")

    class Fatal(pieces.Files):
        def blocks(self):
            yield from blocks[1:3]
            die_once()
            yield blocks[3]

    work = [blocks[0], Fatal((), ReadOptions()), blocks[4]]
    assert_same_volumes(list(count_on_cluster(address, work, "words", False)), blocks)
    assert (tmp_path / "died").exists()


def test_counting_outlives_a_node(address, nodes):
    """The last to use the cluster, which it leaves with one node."""
    blocks = [pieces.Block(topic_text(4000, seed).encode()) for seed in range(20)]
    volumes = count_on_cluster(address, blocks, "words", False)
    found = [next(volumes) for _ in range(3)]
    nodes.remove_node(*nodes.worker_nodes, allow_graceful=False)
    assert_same_volumes([*found, *volumes], blocks)


def test_a_worker_notices_another_file_at_the_path(tmp_path):
    (path := tmp_path / "text").write_text("one")
    file = cluster.SharedFile.of(path)
    for change in (lambda: path.write_text("other"), path.unlink):
        change()
        with pytest.raises(gramvec.BadInput, match="missing or different on the node"):
            file.check()


@pytest.fixture(params=["embed", "train"])
def command(request, corpus, tmp_path):
    ray.shutdown()
    return request.param, corpus, "-o", tmp_path / "out.npy", "--ray"


def test_an_address_without_a_cluster_gets_a_message(command, monkeypatch):
    monkeypatch.setattr(cluster, "ANSWER_SECONDS", 1)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{port.getsockname()[1]}"
        refused(*command, address, says=f"no Ray cluster answers at {address}: Connection refused")
        port.listen()

        def answer_as_a_web_server():
            with port.accept()[0] as caller:
                caller.recv(100)
                caller.sendall(b"HTTP/1.1 400 Bad Request\r\n\r\n")

        threading.Thread(target=answer_as_a_web_server, daemon=True).start()
        refused(*command, address, says="another kind of server")
        refused(*command, address, says="timed out")
    for odd in ("", "local", "127.0.0.1", "127.0.0.1:99999", "ray://127.0.0.1:10001"):
        refused(*command, odd, says="takes the HOST:PORT")


def test_a_missing_extra_gets_a_message(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    refused(*command, "127.0.0.1:1", says='pip install ".[ray]"')
