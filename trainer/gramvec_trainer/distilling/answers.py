"""The teacher's answers, kept on disk as they come, so that none is paid for twice.

A teacher has an SQLite file in the cache folder, from the hash of a text to its float16 vector.
A name does not say what a function or a folder holds today, so a file is used only if the teacher
gives the same answers again for a few of its texts.
"""

import secrets
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

from gramvec.errors import BadInput
from gramvec.files.output import cache_folder
from gramvec.files.progress import Reporter
from gramvec.store.matrices import Array

from .spans import text_key
from .teacher import Teacher

BATCH = 256  # texts in a call
CHECKED = 16  # kept answers that are asked for again
TOLERANCE = 0.03  # in the distance of unit vectors; hosted teachers do not repeat to the digit

Kept = dict[str, bytes]


def answers(teacher: Teacher, texts: list[str], reporter: Reporter) -> Array:
    """float16[texts, D]: the teacher's unit vectors."""
    distinct = list(dict.fromkeys(texts))
    path, kept = _find_kept(teacher, distinct)
    if kept:
        reporter.note(f"{len(kept):,} of {len(distinct):,} answers are kept in {path}")
    if missing := [text for text in distinct if text not in kept]:
        try:
            with closing(sqlite3.connect(path, timeout=60)) as database:
                _ask(teacher, missing, database, kept, reporter)
        except sqlite3.Error as error:
            raise BadInput(f"cannot keep the teacher's answers in {path}: {error}") from None
    return _matrix(kept, texts)


def _matrix(kept: Kept, texts: list[str]) -> Array:
    joined = b"".join([kept[text] for text in texts])
    return np.frombuffer(joined, np.float16).reshape(len(texts), -1)


def _ask(
    teacher: Teacher, texts: list[str], database: sqlite3.Connection, kept: Kept, reporter: Reporter
) -> None:
    """Add the answers both to the file and to `kept`."""
    database.execute("PRAGMA journal_mode = WAL")
    database.execute("PRAGMA synchronous = NORMAL")
    database.execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, vector BLOB)")
    texts = sorted(texts, key=len)  # a transformer pads a batch to its longest text
    characters, done = sum(map(len, texts)), 0
    with reporter.task("Asking the teacher", characters) as advance:
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            vectors = teacher.ask(batch).astype(np.float16)
            earlier = len(next(iter(kept.values()), b"")) // vectors.itemsize
            if earlier and earlier != vectors.shape[1]:
                raise BadInput(
                    f"the teacher returned vectors of {earlier} numbers, then of {vectors.shape[1]}"
                )
            kept.update(zip(batch, map(np.ndarray.tobytes, vectors), strict=True))
            with database:
                rows = [(text_key(text), kept[text]) for text in batch]
                database.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)
            done += sum(map(len, batch))
            advance(done, f"{start + len(batch):,} of {len(texts):,} texts")


def _find_kept(teacher: Teacher, texts: list[str]) -> tuple[Path, Kept]:
    """This teacher's file and what it holds of the texts, or else a path for a new one."""
    folder = cache_folder() / "teachers"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    prefix = text_key(teacher.name).hex()[:12]
    wanted = {text_key(text): text for text in texts}
    for path in sorted(folder.glob(f"{prefix}-*.sqlite"), key=lambda path: -path.stat().st_size):
        kept = _read(path, wanted)
        if kept and _repeats(teacher, kept):
            return path, kept
    return folder / f"{prefix}-{secrets.token_hex(4)}.sqlite", {}


def _read(path: Path, wanted: dict[bytes, str]) -> Kept:
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            rows = database.execute("SELECT key, vector FROM answers")
            return {wanted[key]: vector for key, vector in rows if key in wanted}
    except sqlite3.DatabaseError:  # damaged, or made by a run that stopped before any answer
        return {}


def _repeats(teacher: Teacher, kept: Kept) -> bool:
    texts = sorted(kept, key=len)
    places = np.unique(np.linspace(0, len(texts) - 1, CHECKED).astype(int))
    checked = [texts[place] for place in places]
    now, before = teacher.ask(checked), _matrix(kept, checked)
    return now.shape == before.shape and np.linalg.norm(now - before, axis=1).max() < TOLERANCE
