"""Telling the user how far words and texts have moved from the model of --from."""

from collections.abc import Iterable, Iterator

from gramvec import Model
from gramvec.files.progress import Reporter
from gramvec.tools.drift import MAX_CHARACTERS, TextSample, text_drift

_LABELS = {
    "all_texts": "Sampled lines of the new text",
    "texts_of_old_words": "Those of only old words",
}


def sampling_lines(blocks: Iterable[bytes], sample: TextSample) -> Iterator[bytes]:
    """Pass the corpus on, since it can be read only once, and offer its lines to `sample`."""
    unfinished = ""
    for block in blocks:
        *lines, unfinished = (unfinished + block.decode()).split("\n")
        unfinished = unfinished[: MAX_CHARACTERS + 1]  # the sample takes no more of it
        for line in lines:
            sample.add(line)
        yield block


def report_movement(old: Model, new: Model, sample: TextSample, reporter: Reporter) -> None:
    words = new.metadata.origin["growth"]

    def note(label: str, count: int, mean: float | None, least: float | None) -> None:
        cosines = f"; cosine to the old vectors: mean {mean}, least {least}" if count else ""
        reporter.note(f"{label}: {count:,}{cosines}")

    reporter.note(f"New words: {words['new_words']:,}")
    mean, least = words.get("mean_cosine_to_old"), words.get("least_cosine_to_old")
    note("Old words seen", words["old_words_seen"], mean, least)
    for name, texts in text_drift(old, new, sample.texts).items():
        note(_LABELS[name], texts["count"], texts.get("mean_cosine"), texts.get("least_cosine"))
