"""The tokenisers at speed, for much text: plain chunks in a kernel, and only the rest in Python."""

import functools
import threading
from collections.abc import Callable

import numpy as np

from ..kernels.jit import specialised
from ..kernels.plain_chunks import cut_plain
from ..text.characters import character_table
from ..text.query_text import PIECE_CHARACTERS, check_text
from ..text.tokens import Tokenizer, tokenize

Memo = dict[bytes, bytes]  # the tokens of chunks that needed Python
MEMO_CHUNKS, MEMO_CHUNK_BYTES = 400_000, 48

# ICU lets go of the GIL for each word, so two threads in it mostly wake each other.
_ONE_AT_A_TIME = threading.Lock()
_SPACES = bytes.maketrans(b"\t\v\f\r\0", b"     ")


@functools.cache
def _kernel() -> Callable[..., tuple[int, int]]:
    room = np.empty(0, np.uint8)
    return specialised(cut_plain, np.empty(0, np.uint32), b"", False, room, room)


def tokenize_bytes(
    text: bytes, tokenizer: Tokenizer, pauses: bool = False, memo: Memo | None = None
) -> bytes:
    """`tokenize` for UTF-8, except that any number of spaces may stand around a token.

    Calls with the same tokeniser and `pauses`, from any thread, may share a `memo`.
    """
    if tokenizer == "whitespace":
        return text.translate(_SPACES)
    characters = character_table(tokenizer, text.isascii())
    out, odd = np.empty(2 * len(text) + 2, np.uint8), np.empty(len(text) + 1, np.uint8)
    size, odd_size = _kernel()(characters, text, pauses, out, odd)
    tokens = out[:size].tobytes()
    if not odd_size:
        return tokens
    chunks = odd[: odd_size - 1].tobytes()
    if memo is None:
        return tokens % tuple(_odd_tokens(chunks, tokenizer, pauses))
    return tokens % tuple(_recalled_tokens(chunks, tokenizer, pauses, memo))


def token_lines(texts: list[str], tokenizer: Tokenizer) -> bytes:
    """`tokenize_bytes` for each text, with line feeds between them and nowhere else."""
    for text in texts:
        check_text(text)
    lines = "\n".join([text.replace("\n", " ") for text in texts])
    return tokenize_bytes(lines.encode(), tokenizer)


def _recalled_tokens(chunks: bytes, tokenizer: Tokenizer, pauses: bool, memo: Memo) -> list[bytes]:
    """`_odd_tokens`, working only on the lines that `memo` lacks."""
    lines = chunks.split(b"\n")
    new = [line for line in lines if line not in memo]
    found: dict[bytes, bytes] = {}
    with _ONE_AT_A_TIME:
        for ascii_only in (True, False):  # the rules for ASCII are several times as fast
            part = [line for line in new if line.isascii() == ascii_only]
            found.update(zip(part, _odd_tokens(b"\n".join(part), tokenizer, pauses), strict=True))
    if len(memo) < MEMO_CHUNKS:
        memo.update([pair for pair in found.items() if len(pair[0]) <= MEMO_CHUNK_BYTES])
    return [found[line] if line in found else memo[line] for line in lines]


def _odd_tokens(chunks: bytes, tokenizer: Tokenizer, pauses: bool) -> list[bytes]:
    """The tokens of each line."""
    tokens: list[bytes] = []
    start = 0
    while start < len(chunks):
        end = chunks.find(b"\n", start + PIECE_CHARACTERS)
        end = len(chunks) if end < 0 else end
        tokens += tokenize(chunks[start:end].decode(), tokenizer, pauses).encode().split(b"\n")
        start = end + 1
    return tokens
