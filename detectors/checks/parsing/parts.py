"""What a parse yields."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

WORDS: dict[str, str] = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
MOST_PARTS = 150  # Marks, and fields, of one reply.
LONGEST_NAME = 80

MarkKind = Literal[
    # Their text is one of a few fixed words:
    "form",  # The container, such as `fenced JSON`.
    "language",  # Each that the reply could be in.
    "feature",  # Something that a program may need or trip over, such as `citations`.
    "layout",  # Likewise for a reader, such as `headings`.
    "lines",  # What all the lines have in common, or their number.
    # Their text comes from the reply:
    "call",
    "calls",  # How often one tool is called.
    "key",
    "type",  # Of a key.
    "entries",  # The length of a list of free text.
    "label",
    "heading",
    "tag",
    "marker",
    "term",  # Words that the request also holds.
]
FIXED_KINDS = ("form", "language", "feature", "layout", "lines")
# Sets of entries, some of which may come and go in mere rewording. `usual_values` says what a change is.
LOOSE_FIELDS = (
    *("the figures", "the citations", "the details", "the units", "the links", "the owners", "the stance"),
    *("the names", "the definitions", "the strings", "the pick"),
)
PAIRED_BY = "="  # In an entry such as a unit with its figure.
FIXED_FIELDS = ("the answer", "the query", "the result", *LOOSE_FIELDS)


def any_of(name: str) -> str:
    """A list in words.toml, as a regular expression."""
    return f"(?:{'|'.join(word.strip() for word in WORDS[name].split(','))})"


def synonyms(name: str) -> dict[str, str]:
    """From a list in words.toml whose entries are words of one meaning: each word, and its entry's first."""
    return {word: entry.split()[0] for entry in WORDS[name].split(",") for word in entry.split()}


_FREE_TEXT = re.compile(rf"(?i)(?:^|[^a-z]|(?-i:(?=[A-Z]))){any_of('free_text_keys')}s?[\[\]:>]*$")
_NUMBER = re.compile(r"[-+]?\d{1,3}(?:,\d{3})+(?:\.\d+)?|[-+]?(?:0|[1-9]\d{0,14})(?:\.\d+)?")


class Mark(NamedTuple):
    kind: MarkKind
    text: str

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


PARTICULARS, TRACE = Mark("feature", "particulars"), Mark("feature", "a trace of the request")
# Where the first is a habit, the second keeps it too.
STAND_INS = {str(PARTICULARS): str(TRACE), "form a Python literal": "form JSON"}


@dataclass(slots=True)
class ParsedReply:
    length: int  # Of the content: JSON counts in its compact form.
    marks: set[Mark] = field(default_factory=set)
    values: dict[str, list[str]] = field(default_factory=dict)  # By field, such as `items[].price`.
    details: dict[str, set[str]] = field(default_factory=dict)  # Loose fields that no user would `expect`.
    rows: list[tuple[str, str]] = field(default_factory=list)  # An owner, and what stands beside it.

    def mark(self, kind: MarkKind, text: str) -> None:
        if len(self.marks) < MOST_PARTS or kind in FIXED_KINDS:
            self.marks.add(Mark(kind, text[:LONGEST_NAME]))

    def add_value(self, name: str, value: str) -> None:
        if len(self.values) < MOST_PARTS:
            self.values.setdefault(name[:LONGEST_NAME], []).append(plain_number(value))

    def add_details(self, name: str, entries: Iterable[str]) -> None:
        """Even none: that a reply has lost them all is news."""
        self.details[name] = {"_".join(entry.split()) for entry in entries}


def plain_number(value: str) -> str:
    """`1,200.50` and `1200.5` are one value. Anything else stays as it is."""
    return f"{float(value.replace(',', '')):.15g}" if _NUMBER.fullmatch(value) else value


@lru_cache(maxsize=4096)
def holds_free_text(name: str) -> bool:
    """By its name alone. Such a field is steady at temperature 0, but another wording is no other answer."""
    return name not in FIXED_FIELDS and bool(_FREE_TEXT.search(name))
