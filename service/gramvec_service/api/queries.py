"""What callers send. Each query also guesses its cost, so that heavy ones leave the event loop."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from gramvec import Model
from gramvec.options import options_of
from gramvec.query.examples import MAX_EXAMPLES
from gramvec.query.filters import Filters
from gramvec.store.metadata import Oov, Pooling

Word = Annotated[str, Field(min_length=1)]
Words = Annotated[
    list[Word], Field(fail_fast=True)
]  # an error for each bad item would take a kilobyte
Texts = Annotated[list[str], Field(fail_fast=True)]
Examples = Annotated[
    Texts | None, Field(max_length=MAX_EXAMPLES, description="Sentences that use the word.")
]
Encoding = Annotated[
    Literal["float", "base64"], Field(description="base64 is little-endian float32 bytes.")
]
TURN_MICROSECONDS = 20_000


def example(**fields: Any) -> ConfigDict:
    return ConfigDict(json_schema_extra={"examples": [fields]})


class Query(BaseModel):
    model_config = ConfigDict(extra="forbid")
    advice_on_size: ClassVar[str] = ""  # ends the refusal of a body with too many values
    takes_any_name: ClassVar[bool] = False  # where the service has one unnamed model
    model: str | None = Field(None, description="Its name. Default: the service's first.")

    def microseconds(self, model: Model) -> float:
        return 0


def with_options(base: type[Query], group: type) -> type[Query]:
    """A kind of query with a field for each of core's options in `group`."""
    fields: dict[str, Any] = {}
    for name, kind, _, default, text, limits in options_of(group):
        bounds: dict[str, Any] = {"ge": limits.low, "le": limits.high} if limits else {}
        kind, default = (Words, ()) if kind is tuple else (kind, default)
        fields[name] = (
            kind | None if default is None else kind,
            Field(default, description=text, **bounds),
        )
    return create_model(group.__name__, __base__=base, **fields)


def in_turns(texts: list[str], microseconds: float, set_up: float = 0) -> Iterator[list[str]]:
    """A batch a little at a time, so that the work ends soon after its client has gone.

    `microseconds` are those of all the texts, and `set_up` those that each turn takes besides.
    """
    turns = max(1, microseconds / max(TURN_MICROSECONDS, 10 * set_up))
    step = max(1, int(len(texts) / turns))
    for start in range(0, max(1, len(texts)), step):  # an empty batch has its options checked too
        yield texts[start : start + step]


def _examples_time(examples: list[str] | None) -> float:
    return 200 + sum(map(len, examples)) / 3 if examples else 0


class AboutQuery(Query):
    model_config = ConfigDict(extra="ignore")  # monitors add parameters to get past caches


class Composing(Query):
    oov: Oov | None = Field(None, description="How to build unseen words. Default: the model's.")


class Vectorising(Composing):
    normalize: bool = Field(False, description="Scale to length 1.")
    encoding_format: Encoding = "float"


class VectorQuery(Vectorising):
    model_config = example(word="kinglike")
    word: Word
    examples: Examples = None

    def microseconds(self, model: Model) -> float:
        return _examples_time(self.examples)


class VectorsQuery(Vectorising):
    model_config = example(words=["king", "kinglike"])
    words: Words

    def microseconds(self, model: Model) -> float:
        return len(self.words) * model.dim / (20 if self.encoding_format == "float" else 100)


class EmbedQuery(Composing):
    model_config = example(texts=["a whole text", "another"])
    texts: Texts
    pooling: Pooling | None = Field(None, description="Default: the model's.")
    encoding_format: Encoding = "float"

    def microseconds(self, model: Model) -> float:
        return len(self.texts) * model.dim / 20


class SimilarityQuery(Composing):
    a: Word = Field(examples=["king"])
    b: Word = Field(examples=["queen"])


class ExplainQuery(Composing):
    word: Word = Field(examples=["kinglike"])


_Filtering: Any = with_options(Composing, Filters)


class Searching(_Filtering):  # type: ignore[misc]
    k: int = Field(10, ge=1, description="How many.")

    def keywords(self) -> dict[str, Any]:
        """For `Model.neighbors`."""
        return {name: getattr(self, name) for name in self.model_fields_set - {"model"}}

    def microseconds(self, model: Model) -> float:
        filtered = not self.model_fields_set <= {"word", "k", "model"}
        cells = len(model) * model.dim / (1 if filtered or model.metadata.reach is None else 20)
        return cells / 30_000 + self.k * (50 if self.exclude_variants else 5)


class NeighborsQuery(Searching):
    word: Word = Field(examples=["kinglike"])


class SearchQuery(Searching):
    """Give one of: `word`, `positive` and `negative`, `vector`, `text`."""

    model_config = example(positive=["king", "woman"], negative=["man"], k=5)
    word: Word | None = None
    positive: Words = []  # noqa: RUF012
    negative: Words = []  # noqa: RUF012
    vector: Annotated[list[float], Field(fail_fast=True)] | None = None
    text: str | None = None
    among: Words | None = Field(None, description="Rank these instead of the vocabulary.")
    examples: Examples = None

    def microseconds(self, model: Model) -> float:
        return super().microseconds(model) + _examples_time(self.examples)


class BatchQuery(Searching):
    model_config = example(words=["king", "kinglike"], k=5)
    words: Words

    def microseconds(self, model: Model) -> float:
        return len(self.words) * (30 + super().microseconds(model))
