"""A clause of an instruction, and the grammar that every reader shares: polarity and lists."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from detectors.checks.checklist import Source
from detectors.checks.inference import phrases
from detectors.checks.inference.phrases import QUOTE

FIRST_QUOTE = 0xE000
_NEGATOR = re.compile(phrases.NEGATOR)
_QUOTE = re.compile(QUOTE)
_ASIDE = re.compile(r"\([^()]*+\)")
_GLOSS = r"(?: ?\([^()]{0,120}\))?"
_QUOTED_LIST = re.compile(
    rf"{QUOTE}{_GLOSS}(?:[ ,、/|]{{0,3}}(?:and |or |nor |[和或与及跟]者? ?|以及|还是)?{QUOTE}{_GLOSS})*+"
)
_SEPARATOR = re.compile(r" ?(?:,? (?:and|or|nor) |[,、/|;]|或者|以及|还是|[和或与及]) ?")
_LIST_END = re.compile(
    r"[.。!?](?: |$)| - |—|(?<![a-z])(?:in (?:your|the|it)|and nothing"
    r"|nothing else|only|with no|based on|anywhere|at all"
    r"|throughout|depending|without|each time|every time|in th(?:at|is) order|to describe)(?![a-z])|等"
    r"|之一|[里中]选|中的| ?这?[两三四五六七八几\d][个类种]|其中"
    r"|,? and (?:falls|fails|breaks|no)\b|, (?:since"
    r"|as|so|which|where|the [a-z]+ of|[a-z]+ only)\b"
)
_LIST_LINE = re.compile(r"[ \t]{0,12}(?:[-*•·]|\d{1,2}[.)、]) ?(.+)")
_ENTRY_NAME = re.compile(
    r"""[*`"“'「]{0,3}(.{1,60}?)[*`"”'」]{0,3}(?: ?[:：(（=]| [-–—→]|——|[,，.。;；]?\s*$)"""
)
_LOOKAHEAD = 4000


class Mood(Enum):
    ORDER = auto()
    REMARK = auto()  # A system prompt's plain statement, which may describe the output.
    PERMISSION = auto()  # Lifts an earlier rule.
    CONDITIONAL = auto()  # Holds in cases that no rule here can tell apart.


@dataclass(frozen=True, slots=True)
class Clause:
    text: str  # Each quotation is one character, which `unquote` turns back.
    plain: str  # The same in lower case, for matching.
    sentence: str  # The whole sentence, plain.
    quotations: tuple[str, ...]
    mood: Mood
    source: Source
    turn_text: str
    system: bool

    @property
    def following(self) -> str:
        """What comes after the sentence, as written."""
        return self.turn_text[self.source.end : self.source.end + _LOOKAHEAD]

    @property
    def nearby(self) -> str:
        """The surrounding text in lower case, for words that qualify the clause from another sentence."""
        return self.turn_text[max(self.source.start - 1200, 0) : self.source.end + 1800].lower()

    def unquote(self, text: str) -> str:
        return _QUOTE.sub(lambda mark: self.quotations[ord(mark[0]) - FIRST_QUOTE], text)

    def negated(self, start: int, end: int | None = None) -> bool:
        """Whether the words at this place are ruled out."""
        before = phrases.NOT_A_NEGATION.sub("", _ASIDE.sub("", self.plain[:start]))
        return bool(_NEGATOR.search(before) or phrases.NEGATED_AFTER.search(self.plain, end or start))

    def quoted_list(self, start: int, within: int = 3) -> tuple[str, ...]:
        """The run of quotations that begins within a few characters of `start`."""
        run = _QUOTED_LIST.search(self.plain, start)
        if not run or run.start() > start + within:
            return ()
        marks = _QUOTE.findall(re.sub(r"\([^()]*\)", "", run[0]))
        return _distinct([self.unquote(mark) for mark in marks])

    def list_at(self, start: int, longest: int = 3) -> tuple[str, ...]:
        """The list at this place, quoted, bare or on the lines below. Bare entries have few words."""
        if quoted := self.quoted_list(start):
            return _distinct(quoted[0].split("、")) if len(quoted) == 1 else quoted
        rest = self.text[start:].strip(" :{")
        rest = rest.removeprefix("[") if rest.count("[") == 1 else rest
        if not rest.strip(".。"):
            return self.list_below(longest)
        rest = re.sub(r" ?\([^()]*\)", "", rest.removeprefix("(")).partition(")")[0]
        end = _LIST_END.search(rest.lower())
        entries = [
            self.unquote(entry).strip(" .。}")
            for entry in _SEPARATOR.split(rest[: end.start() if end else None])
        ]
        entries = [entry.rstrip("]") if "[" not in entry else entry for entry in entries if entry]
        return _distinct(entries) if all(_is_short(entry, longest) for entry in entries) else ()

    def list_below(self, longest: int = 3) -> tuple[str, ...]:
        """The list on the lines below: one row of entries, or rows such as `- billing: about invoices`."""
        rest_of_line, _, below = self.following.partition("\n")
        rows = below.strip("\r\n").partition("\n\n")[0].splitlines()
        if rest_of_line.strip(" *\r") or not rows:
            return ()
        if _LIST_LINE.match(rows[0]) or ":" in rows[0] or not re.search("[,，、|]", rows[0]):
            return _row_names(rows, longest)
        entries = [entry.strip(" .。\"'`") for entry in _SEPARATOR.split(rows[0].replace("，", ","))]
        return _distinct(entries) if all(_is_short(entry, longest) for entry in entries) else ()


def _row_names(rows: list[str], longest: int) -> tuple[str, ...]:
    marked = bool(_LIST_LINE.match(rows[0]))
    names: list[str] = []
    for row in (row for row in rows if indent_of(row) <= indent_of(rows[0])):
        listed = _LIST_LINE.match(row)
        if marked and not listed:
            break
        name = _ENTRY_NAME.match((listed[1] if listed else row).strip())
        if not name or not _is_short(name[1], longest):
            return () if marked else _distinct(names)
        names.append(name[1])
    return _distinct(names)


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _is_short(entry: str, words: int) -> bool:
    return len(entry.split()) <= words and len(entry) <= (words * 14 if entry.isascii() else words * 4)


def _distinct(entries: list[str]) -> tuple[str, ...]:
    trimmed = (entry.strip().rstrip(",，") or entry.strip() for entry in entries)
    return tuple(dict.fromkeys(filter(None, trimmed)))
