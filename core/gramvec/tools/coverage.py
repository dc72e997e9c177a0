"""How well a model's vocabulary covers some text: the sign that it is time to retrain."""

import collections
from collections.abc import Iterable
from typing import Any

from ..errors import BadInput
from ..query.model import Model
from ..query.results import SOURCES
from ..store.matrices import slices
from ..text.query_text import MAX_WORD


def coverage(model: Model, texts: Iterable[str], top: int = 20) -> dict[str, Any]:
    """The share of the texts' tokens from each source, and the `top` commonest unseen words."""
    if isinstance(texts, str):
        raise BadInput("texts must be a list of strings, not one string")
    counts = collections.Counter(token[:MAX_WORD] for text in texts for token in model.tokens(text))
    if not counts:
        raise BadInput("the text has no words")

    words, by_source, unseen = list(counts), dict.fromkeys(SOURCES, 0), collections.Counter[str]()
    for part in slices(len(words), model.dim):
        for found in model.lookups(words[part]):
            by_source[found.source] += counts[found.word]
            if not found.in_vocab:
                unseen[found.word] = counts[found.word]
    tokens = counts.total()
    return {
        "tokens": tokens,
        "words": len(words),
        "unseen_words": len(unseen),
        "unseen_share": round(unseen.total() / tokens, 4),
        "shares": {source: round(n / tokens, 4) for source, n in by_source.items() if n},
        "commonest_unseen": dict(unseen.most_common(top)),
    }
