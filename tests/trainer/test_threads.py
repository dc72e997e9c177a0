"""Several threads: settling lazy words, copies of the hot rows, and teams of CPUs."""

import os
import types
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import DIM, purity

from gramvec.writing.draft import Draft
from gramvec.writing.writer import write_model
from gramvec_trainer import subwords
from gramvec_trainer.descent import fit, rates
from gramvec_trainer.descent.copies import MOST_PULL, Copies
from gramvec_trainer.descent.parameters import Parameters
from gramvec_trainer.kernels import merging
from gramvec_trainer.kernels.hot_rows import TURN_PLACES
from gramvec_trainer.kernels.locks import new_locks
from gramvec_trainer.kernels.network import settle_all
from gramvec_trainer.kernels.row import as_rows, new_matrix
from gramvec_trainer.options import Options
from gramvec_trainer.run import teams
from gramvec_trainer.run.checkpoint import Checkpoint


def new_parameters(words, copies=0):
    visits = 1e6 / np.arange(1, len(words) + 1)
    chosen = subwords.choose(words, visits, Options())
    return Parameters(chosen, rates.choose(visits, chosen, Options()), visits, DIM, 0, copies)


def test_threads_that_settle_together_pass_a_movement_on_once():
    """No two of the words share a row, so each must end with exactly the mean that it was given."""
    ours = new_parameters([chr(0x4E00 + i) for i in range(3000)])
    means = ours.matrix[ours.network.means :: 2, :DIM]
    with ThreadPoolExecutor(4) as pool:
        for _ in range(200):
            means += 1
            list(pool.map(settle_all, [ours.network] * 4))
    np.testing.assert_allclose(ours.vectors(), 200, rtol=1e-4)


def test_a_word_that_another_thread_is_settling_is_left_to_it():
    ours = new_parameters(["ab", "cd"])
    ours.matrix[ours.network.means :: 2, :DIM] = 1
    ours.network.locks["held"][0] = 1
    settle_all(ours.network)
    assert [bool(row.any()) for row in ours.groups] == [False, True]
    assert ours.network.locks["held"].tolist() == [1, 0]


@pytest.mark.parametrize("dim", [3, DIM])
def test_changes_add_up_except_along_the_common_direction(dim):
    rng, locks = np.random.default_rng(0), new_locks(6)

    def rows_of(values):
        matrix = new_matrix(len(values), dim)
        matrix[:, :dim] = values
        return matrix

    first, changes = rng.normal(size=(6, dim)), rng.normal(size=(3, 6, dim))
    direction, shared = rng.normal(size=dim), rows_of(first)
    locks["held"][1] = 1
    for change in changes:
        parts = [rows_of(values) for values in (first + change, first, [direction])]
        copy = merging.Copy(*(as_rows(part, dim) for part in parts), len(changes))
        merging.merge(as_rows(shared, dim), copy, 5, locks)

    along = changes @ np.outer(direction, direction) / (direction @ direction)
    expected = first + (changes - along).sum(axis=0) + along.mean(axis=0)
    merged, left = [0, 2, 3, 4], [1, 5]
    expected[left] = first[left]
    np.testing.assert_allclose(shared[:, :dim], expected, atol=1e-5)
    assert all(np.array_equal(part[merged], shared[merged]) for part in parts[:2])
    np.testing.assert_allclose(parts[0][left, :dim], (first + change)[left], atol=1e-5)


def test_each_row_is_merged_before_it_is_pulled_too_far():
    ours, pulls = new_parameters([f"w{i}" for i in range(300)], 4), 0.02 / np.arange(1, 301)
    hot = Copies(ours, pulls, lambda: 0, threads=64).networks[0].hot
    turns = 2 ** np.searchsorted(hot.due, np.arange(300), side="right")
    pulled = hot.copies * turns * TURN_PLACES * pulls
    assert MOST_PULL / 2 < pulled.min() <= pulled.max() <= MOST_PULL


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
def test_eight_copies_learn_and_checkpoints_hold_all_of_it(quick, corpus, monkeypatch, method):
    draws, made, saved = np.random.default_rng(0), [], []
    eight = types.SimpleNamespace(count=8, current=lambda: int(draws.integers(8)))
    monkeypatch.setattr(fit, "Teams", lambda: eight)
    monkeypatch.setattr(fit, "useful_copies", lambda *_: 8)
    monkeypatch.setattr(fit, "Copies", lambda *given: made.append(Copies(*given)) or made[0])

    def check_merged(*_):
        for net in made[0].networks:
            copy, taken = np.split(net.rows["values"][net.hot.first :][: 2 * net.hot.words], 2)
            saved.append(copy.any() and np.array_equal(copy, taken))

    monkeypatch.setattr(Checkpoint, "save", check_merged)
    trained = quick(corpus, method=method, threads=8, epochs=100, checkpoint_seconds=0)
    check_merged()
    assert len(saved) >= 8
    assert all(saved)
    assert purity(trained) > 0.9


@pytest.mark.parametrize(
    ("caches", "allowed", "expected"),
    [
        ("aabbccdd", range(8), "00112233"),
        ("aabbccdd", range(2, 6), "0011"),
        ("aaaaaaaa", range(8), "00110011"),  # the two threads of a core stay together
        ("abcdefghijklmnop", range(16), "0011223344556677"),
        ("", range(4), "0101"),
    ],
)
def test_teams_follow_the_caches(tmp_path, monkeypatch, caches, allowed, expected):
    for cpu, cache in enumerate(caches):
        lists = {"cache/index3/shared_cpu_list": cache, "topology/thread_siblings_list": cpu % 4}
        for name, text in lists.items():
            (path := tmp_path / f"cpu{cpu}" / name).parent.mkdir(parents=True)
            path.write_text(str(text))
    monkeypatch.setattr(teams, "CPUS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(allowed))
    found = teams.Teams()
    assert "".join(str(found.of_cpu(cpu)) for cpu in allowed) == expected
    assert found.current() in range(found.count) == range(int(max(expected)) + 1)


def test_the_writer_s_threads_change_no_byte(starter, tmp_path):
    draft = Draft.of(starter)
    for threads in (1, 4):
        write_model(tmp_path / str(threads), draft, threads=threads)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "4").read_bytes()
