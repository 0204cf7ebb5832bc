"""Lists in a clause: in quotes, bare, or on the lines below."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause, without_asides

PHRASES = Phrases(__file__)
_LIST_LINE = re.compile(r"[ \t]{0,12}(?:[-*•·]|\d{1,2}[.)、]) ?(.+)")
_ENTRY_NAME = re.compile(
    r"""[*`"“'「]{0,3}(.{1,60}?)[*`"”'」]{0,3}(?: ?[:：(（=]| [-–—→]|——|[,，.。;；]?\s*$)"""
)


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[str, ...]
    start: int
    end: int


def quoted_runs(clause: Clause) -> Iterator[Listing]:
    for run in PHRASES.quoted_run.finditer(clause.plain):
        if entries := _quotations(clause, run[0]):
            yield Listing(entries, *run.span())


def quoted_list(clause: Clause, start: int) -> tuple[str, ...]:
    """The run of quotations that begins within a few characters of `start`."""
    run = PHRASES.quoted_list.search(clause.plain, start)
    return _quotations(clause, without_asides(run[0])) if run and run.start() <= start + 3 else ()


def list_at(clause: Clause, start: int, longest: int = 3) -> tuple[str, ...]:
    """The list at this place, without the words that run on after it. Bare entries have few words."""
    if quoted := quoted_list(clause, start):
        return _distinct(quoted[0].split("、")) if len(quoted) == 1 else quoted
    last = PHRASES.last_entry.search(clause.plain, start) or PHRASES.list_stops.search(clause.plain, start)
    rest = clause.text[start : last.end() if last else None].strip(" :{")
    rest = rest.removeprefix("[") if rest.count("[") == 1 else rest
    if not rest.strip(".。"):
        return _list_below(clause, longest)
    rest = re.sub(r" ?\([^()]*\)", "", rest.removeprefix("(")).partition(")")[0]
    end = PHRASES.list_end.search(rest.lower())
    written = PHRASES.separator.split(rest[: end.start() if end else None])
    entries = (clause.unquote(entry).strip(" .。}") for entry in written)
    return _if_short([entry if "[" in entry else entry.rstrip("]") for entry in entries], longest)


def with_whole_list(clause: Clause) -> Clause:
    """A list of verbs, as in "write include, exclude or unsure", looks like several clauses."""
    rest = PHRASES.list_goes_on.match(clause.sentence.partition(clause.plain)[2]) if clause.plain else None
    return replace(clause, text=clause.text + rest[0], plain=clause.plain + rest[0]) if rest else clause


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def _list_below(clause: Clause, longest: int) -> tuple[str, ...]:
    """One row of entries, or rows such as `- billing: about invoices`."""
    rest_of_line, _, below = clause.following.partition("\n")
    rows = below.strip("\r\n").partition("\n\n")[0].splitlines()
    if rest_of_line.strip(" *\r") or not rows:
        return ()
    marked = _LIST_LINE.match(rows[0])
    if not marked and ":" not in rows[0] and re.search("[,，、|]", rows[0]):
        entries = PHRASES.separator.split(rows[0].replace("，", ","))
        return _if_short([entry.strip(" .。\"'`") for entry in entries], longest)
    names: list[str] = []
    for row in (row for row in rows if indent_of(row) <= indent_of(rows[0])):
        listed = _LIST_LINE.match(row)
        if marked and not listed:
            break
        name = _ENTRY_NAME.match((listed[1] if listed else row).strip())
        if not name or not _if_short([name[1]], longest):
            return () if marked else _distinct(names)
        names.append(name[1])
    return _distinct(names)


def _quotations(clause: Clause, words: str) -> tuple[str, ...]:
    return _distinct(map(clause.unquote, COMMON.quote.findall(words)))


def _if_short(entries: list[str], words: int) -> tuple[str, ...]:
    is_short = all(len(e.split()) <= words and len(e) <= words * (14 if e.isascii() else 4) for e in entries)
    return _distinct(entries) if is_short else ()


def _distinct(entries: Iterable[str]) -> tuple[str, ...]:
    trimmed = (entry.strip().rstrip(",，") or entry.strip() for entry in entries)
    return tuple(dict.fromkeys(filter(None, trimmed)))
