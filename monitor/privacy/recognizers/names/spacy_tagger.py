"""One of spaCy's entity models, run on short excerpts so that time and memory stay small."""

import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import spacy

from monitor.errors import UserError
from monitor.privacy.failure import Deadline

# The names of the 685,000 word vectors are not needed to look them up, and would fill much memory.
_UNUSED = ["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer", "strings"]
_CONTEXT, _LONGEST_EXCERPT, _BATCH = 45, 1000, 16
_PLAIN_LABELS = {
    "PERSON": "person",
    "PER": "person",
    "GPE": "place",
    "LOC": "place",
    "FAC": "place",
    "ORG": "firm",
}

Range = tuple[int, int]


class SpacyTagger:
    def __init__(self, folder: Path) -> None:
        try:
            self._nlp = spacy.load(folder, exclude=_UNUSED)
        except (OSError, ValueError, KeyError):
            raise UserError(
                f"the name model in {folder} is damaged; delete it, and it is fetched again"
            ) from None
        self.vocab = self._nlp.vocab
        self._lock = threading.Lock()

    def labels(self, text: str, ranges: list[Range], deadline: Deadline) -> list[str]:
        """For each of the ordered `ranges`: person, place, firm, thing or nothing."""
        excerpts = list(_excerpts(text, ranges))
        labels: dict[int, str] = {}
        for first in range(0, len(excerpts), _BATCH):
            deadline.check()
            batch = excerpts[first : first + _BATCH]
            # Outside a memory zone, spaCy keeps every word that it has seen.
            with self._lock, self._nlp.memory_zone():
                docs = self._nlp.pipe(text[start:end] for start, end in batch)
                for (offset, _), doc in zip(batch, docs, strict=True):
                    for entity in doc.ents:
                        characters = range(offset + entity.start_char, offset + entity.end_char)
                        labels |= dict.fromkeys(characters, _PLAIN_LABELS.get(entity.label_, "thing"))
        return [labels.get(start, "nothing") for start, _ in ranges]


spacy_tagger = cache(SpacyTagger)  # One copy of a model serves the whole process.


def _excerpts(text: str, ranges: list[Range]) -> Iterator[Range]:
    """The ranges with some whole words around them, joined where they touch."""
    start = end = 0
    for left, right in ranges:
        wanted_start = text.find(" ", left - _CONTEXT, left) + 1 or left if left > _CONTEXT else 0
        if end and (wanted_start > end or right - start > _LONGEST_EXCERPT):
            yield start, end
            end = 0
        start = start if end else wanted_start
        end = (
            max(text.rfind(" ", right, right + _CONTEXT), right)
            if right + _CONTEXT < len(text)
            else len(text)
        )
    if end:
        yield start, end
