"""Reading a file of test items, and telling its kind from its header and its columns."""

import collections
import enum
import math
import re
import reprlib
from typing import NamedTuple

from ..errors import BadInput
from ..files.input_file import InputFile
from ..files.quoting import split_line


class Kind(enum.StrEnum):
    PAIRS = "pairs"
    SENTENCES = "sentences"
    ANALOGIES = "analogies"
    MISSPELLINGS = "misspellings"


class Item(NamedTuple):
    texts: list[str]
    score: float | None  # of a pair
    section: str  # of an analogy


class EvaluationSet(NamedTuple):
    kind: Kind
    items: list[Item]


class _Row(NamedTuple):
    line: int
    cells: list[str]
    section: str
    is_comment: bool


class _Layout(NamedTuple):
    """Which columns hold what."""

    kind: Kind
    texts: list[int]
    score: int | None = None


_EXPECTED = (
    "expected two words or sentences and a score, a misspelling and its correction, or four words "
    "of an analogy, the same on every line"
)
_SENTENCE_WORDS = 3  # shorter texts are words or names
_DECIMAL_COMMA = re.compile(r"\s[-+]?\d+,\d+$")
_SECTION = re.compile(r'"?:(?: |(?=\w[^\s,;]*$))\s*([^\t,;"]*)')

# What headers call their columns. Each must fit a whole name, less any numbering.
_ID_NAMES = r"|#|id|idx|index|no|nr|num|number|row|\w+ id|unnamed"
_SCORE_NAMES = r".*(score|sim|human|mean|rating|gold|related|label|average|avg|value|wert).*"
_WRONG_NAMES = (
    r"(mis+pel+(ing|ed|t)|typo|wrong|incorrect|error|bad|noisy|falsch)s?( (word|spelling|form))?"
)
_RIGHT_NAMES = (
    r"(correct(ion|ed)?|right|fix(ed)?|good|clean|intended|meant|expected|target|answer|richtig)s?"
    r"( (word|spelling|form))?"
)
_TEXT_NAMES = (
    r"(word|wort|term|text|concept|sentence|w)( ?[a-d])?|[a-d]|first|second|left|query|input|output"
    r"|source|original"
)


def read_set(file: InputFile) -> EvaluationSet:
    every_row = _rows(file)
    header, rows = _split_header([row for row in every_row if not row.is_comment])
    if not rows:
        raise BadInput(f"{file} has nothing to score")
    width = _usual_width(rows)
    layout = _layout(file, header, rows, width)
    if layout.kind == Kind.SENTENCES:  # which may well start with a hashtag
        rows += [row for row in every_row if row.is_comment and _fits(row, layout, width)]
        rows.sort()
    items = []
    for row in rows:
        cells = row.cells + [""] * (width - len(row.cells))
        texts = [cells[at] for at in layout.texts]
        if layout.kind != Kind.SENTENCES:
            texts = [text.replace("_", " ") for text in texts]
        score = None if layout.score is None else _number(cells[layout.score])
        place = f"{file}, line {row.line:,}"
        if len(cells) > max(width, len(header)):
            raise BadInput(f"{place} has {len(cells)} values, and most lines have {width}")
        if not all(texts):
            raise BadInput(f"{place} lacks one of its {len(texts)} words")
        if layout.score is not None and score is None:
            raise BadInput(f"{place}: the score {reprlib.repr(cells[layout.score])} is no number")
        items.append(Item(texts, score, row.section))
    return EvaluationSet(layout.kind, items)


def _fits(row: _Row, layout: _Layout, width: int) -> bool:
    """Whether a row is a whole pair with its score."""
    if len(row.cells) != width or layout.score is None:
        return False
    return _number(row.cells[layout.score]) is not None


def _rows(file: InputFile) -> list[_Row]:
    """Every line but blank ones and those that start a section."""
    section, kept = "", []
    lines = (line for batch in file.line_batches() for line in batch)
    for number, line in enumerate(lines, 1):
        line = line.lstrip(" ").rstrip()
        if match := _SECTION.match(line):
            section = match[1]
        elif line.strip(",;\t ") and not line.startswith(("# ", "sep=")):
            kept.append((number, line, section))
    delimiter = _delimiter([line for _, line, _ in kept if not line.startswith("#")])
    rows = []
    for number, line, section in kept:
        cells = split_line(line, delimiter) if delimiter else line.split()
        if delimiter == "\t" and any("\t" in cell for cell in cells):
            cells = line.split("\t")  # one sentence opens a quote, and the other closes one
        cells = [cell.strip().strip('"') for cell in cells]
        while cells and not cells[-1]:
            cells.pop()
        rows.append(_Row(number, cells, section, line.startswith("#")))
    return rows


def _delimiter(lines: list[str]) -> str | None:
    """The mark that at least half of the lines have. None is any white space."""
    lines = [line if line.count(",") > 1 else _DECIMAL_COMMA.sub("", line) for line in lines]
    for mark in "\t;|,":
        if 2 * sum(mark in line for line in lines) >= len(lines):
            return mark
    return None


def _usual_width(rows: list[_Row]) -> int:
    """Of widths that are as common, the one nearest the end, where no title is."""
    return collections.Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]


def _split_header(rows: list[_Row]) -> tuple[list[str], list[_Row]]:
    """The columns' names, if the file has them, and the rows below them and any titles."""
    width = _usual_width(rows) if rows else 0
    titles = 0
    for place, row in enumerate(rows):
        if _is_header(row.cells):
            names = row.cells if len(row.cells) >= width else []
            return list(map(_plain_name, names)), rows[place + 1 :]
        if len(row.cells) == width:
            break
        titles += titles == place and len(row.cells) == 1 and width > 2
    return [], rows[titles:]


def _is_header(cells: list[str]) -> bool:
    if len(cells) < 2:
        return False
    names = list(map(_plain_name, cells))
    known = "|".join([_ID_NAMES, _WRONG_NAMES, _RIGHT_NAMES, _TEXT_NAMES])
    if any(_number(cell) is not None for cell in cells[:3]):
        return False
    columns, has_score = len(_named(names, known)), bool(_named(names, _SCORE_NAMES))
    if len(cells) == 2:
        return columns == 2
    if len(cells) == 3:  # a pair with a broken score, such as 8/10, is no header
        return has_score or (columns > 1 and not re.search(r"\d", cells[2]))
    return columns + has_score >= 3  # an analogy may happen to hold "word" or "similar"


def _plain_name(cell: str) -> str:
    """A name in lower case, less its numbering and punctuation."""
    return re.sub(r"[\W\d_]+", " ", cell.lower()).strip() or cell


def _named(names: list[str], pattern: str) -> list[int]:
    return [at for at, name in enumerate(names) if re.fullmatch(pattern, name)]


def _layout(file: InputFile, names: list[str], rows: list[_Row], width: int) -> _Layout:
    whole = [row.cells for row in rows if len(row.cells) == width]
    columns = dict(enumerate(zip(*whole, strict=True)))
    ids = _named(names, _ID_NAMES)
    used = [at for at, cells in columns.items() if any(cells) and at not in ids]
    numbers = [at for at in used if _is_mostly_numbers(columns[at])]
    texts = [at for at in used if at not in numbers]

    wrong, right = _named(names, _WRONG_NAMES), _named(names, _RIGHT_NAMES)
    if len(wrong) == len(right) == 1 and {*wrong, *right} <= set(used):
        return _Layout(Kind.MISSPELLINGS, wrong + right)
    scores = [at for at in _named(names, _SCORE_NAMES) if at in numbers]
    if not scores and numbers and numbers[0] == used[0] and _are_ids(columns[used[0]]):
        if len(numbers) == 1 and len(texts) == 2:
            raise BadInput(
                f"{file}: its first column may be the scores of pairs or the ids of misspellings. "
                'Add a header that names it "score" or "id"'
            )
        numbers = numbers[1:]
    if len(named_texts := [at for at in _named(names, _TEXT_NAMES) if at in texts]) == 2:
        texts = named_texts if numbers else texts
    if len(texts) == 2 and len(scores or numbers) == 1:
        kind = (
            Kind.SENTENCES if _are_sentences(columns[texts[0]] + columns[texts[1]]) else Kind.PAIRS
        )
        return _Layout(kind, texts, (scores or numbers)[0])
    if len(texts) == 2 and not numbers:
        is_reversed = wrong == texts[1:] or right == texts[:1]
        return _Layout(Kind.MISSPELLINGS, texts[::-1] if is_reversed else texts)
    if len(texts) == 4 and not numbers:
        return _Layout(Kind.ANALOGIES, texts)
    raise BadInput(
        f"{file}, line {rows[0].line:,}: {_EXPECTED}, but it has {len(texts)} column(s) of words "
        f'and {len(numbers)} of numbers. A header can pick them: "word1", "word2" and "score"'
    )


def _is_mostly_numbers(cells: tuple[str, ...]) -> bool:
    return 2 * sum(_number(cell) is not None for cell in cells) >= len(cells)


def _are_sentences(cells: tuple[str, ...]) -> bool:
    return 2 * sum(len(cell.split()) >= _SENTENCE_WORDS for cell in cells) >= len(cells)


def _are_ids(cells: tuple[str, ...]) -> bool:
    return all(map(str.isdigit, cells)) and len(set(cells)) == len(cells)


def _number(cell: str) -> float | None:
    try:
        number = float(cell.replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None
