"""The options of training. The command line, `train` and the stored metadata follow from these."""

import dataclasses
from typing import Annotated, Any, Literal

from gramvec.errors import BadInput
from gramvec.options import Range, check_options
from gramvec.store.metadata import MAX_NGRAM, Metadata, Oov
from gramvec.text.tokens import Tokenizer

Method = Literal["skipgram", "cbow", "svd"]
Weighting = Literal["ppmi", "counts"]

MAX_DIM = 4096  # kernels unroll over the dimension
_MANY = 1 << 30


@dataclasses.dataclass(frozen=True, kw_only=True)
class Options:
    """What decides the model."""

    method: Annotated[Method, "How to learn the rows."] = "skipgram"
    dim: Annotated[int, "Numbers in a vector.", Range(1, MAX_DIM)] = 100
    window: Annotated[int, "Context words on each side, at most.", Range(1, 100)] = 5
    epochs: Annotated[
        int, "Passes over the text. If unset, more for small text.", Range(1, 100_000)
    ] = 5
    min_count: Annotated[
        int, "Train no rarer words. If unset, lower for small text.", Range(1, _MANY)
    ] = 5
    max_rare: Annotated[
        int | None, "Keep so many rarer words. Default: what adds 30% to the file.", Range(0, _MANY)
    ] = None
    negatives: Annotated[int, "Negatives for each observed pair.", Range(1, 100)] = 5
    negative_power: Annotated[float, "Draw negatives by count to this power.", Range(-1, 2)] = 0.75
    lr: Annotated[float, "First learning rate; it falls to zero.", Range(1e-9, 1e3)] = 0.05
    sample: Annotated[float, "Thin out words above this share; 0 keeps all.", Range(0, 1)] = 5e-5
    minn: Annotated[int, "Shortest n-gram.", Range(0, MAX_NGRAM)] = 3
    maxn: Annotated[int, "Longest n-gram; 0 is plain word2vec.", Range(0, MAX_NGRAM)] = 6
    max_ngrams: Annotated[int, "Keep this many n-grams, the commonest.", Range(1, _MANY)] = (
        2_000_000
    )
    buckets: Annotated[int, "Fold keys modulo this, as fastText does.", Range(0, _MANY)] = 0
    seed: Annotated[int, "With one thread, a seed gives one file.", Range(0, (1 << 63) - 1)] = 0
    tokenizer: Annotated[Tokenizer, "How text is cut into words."] = "words"
    phrases: Annotated[bool, 'Also find and train phrases, such as "hard drive".'] = False
    weighting: Annotated[Weighting, "What svd factorises."] = "ppmi"
    freeze: Annotated[bool, "With --from, keep old words, and texts of them, exactly."] = False

    def __post_init__(self) -> None:
        check_options(self)
        if self.phrases and self.freeze:
            raise BadInput("--freeze keeps texts of old words exactly, and --phrases would not")
        if self.maxn and not 1 <= self.minn <= self.maxn:
            raise BadInput(f"minn must be from 1 to maxn ({self.maxn}), not {self.minn}")

    def metadata(self) -> Metadata:
        descent = self.method != "svd"
        oov: Oov = "full" if descent and self.maxn else "ngrams"
        cut = (self.minn, self.maxn, self.buckets, descent)
        return Metadata(self.tokenizer, *cut, oov, origin=self.stored())

    def stored(self) -> dict[str, Any]:
        """The options that bear on this method."""
        descent = ("epochs", "negatives", "negative_power", "lr", "sample", "freeze")
        unused = descent if self.method == "svd" else ("weighting",)
        return {name: value for name, value in vars(self).items() if name not in unused}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Running:
    """How a run uses the machine."""

    threads: Annotated[int | None, "Default: the CPUs it may use.", Range(1, 1024)] = None
    ray: Annotated[str | None, "Read the corpus on the Ray cluster at this HOST:PORT."] = None
    resume: Annotated[bool, "Stop if a checkpoint is there but does not fit."] = False
    checkpoint_seconds: Annotated[float, "Time between checkpoints.", Range(0, 1e9)] = 30
    quiet: Annotated[bool, "Print no progress."] = False

    def __post_init__(self) -> None:
        check_options(self)
