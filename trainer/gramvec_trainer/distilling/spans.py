"""The short texts that the teacher is asked about."""

import hashlib
import heapq
import re
from collections.abc import Iterable, Iterator

# A vector of a few words says more about each of them than one of a paragraph, and costs less.
_SPANS = re.compile(
    r"""
      \S.{0,70}$                            # the rest of a line
    | \S.{15,70}(?:[.!?;,](?=\s)|[。！？；，])  # up to the end of a clause
    | \S.{0,70}(?!\S)                       # up to the end of a word
    | \S{1,70}                              # in a script without spaces
    """,
    re.MULTILINE | re.VERBOSE,
)


def spans(blocks: Iterable[bytes]) -> Iterator[str]:
    """Short lines whole, and longer ones in pieces. `blocks` may end in the middle of a line."""
    for block in blocks:
        for span in _SPANS.findall(block.decode()):
            yield span.rstrip()


def text_key(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()


def sample(texts: Iterable[str], count: int) -> list[str]:
    """The distinct texts whose hashes are lowest, in that order.

    So a larger sample, or one of a corpus that has grown, mostly holds texts already asked about.
    """
    kept: dict[bytes, str] = {}
    highest = b"\xff" * 17
    for text in texts:
        if (key := text_key(text)) < highest:
            kept[key] = text
            if len(kept) > 2 * count:
                kept = dict(heapq.nsmallest(count, kept.items()))
                highest = max(kept)
    return [kept[key] for key in sorted(kept)[:count]]
