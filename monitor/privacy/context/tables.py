"""Values under a heading, or beside a label in their row: CSV, Markdown, HTML, SQL and lists of lists."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from monitor.privacy.context.cues import NOBODYS, Topic, topic_of
from monitor.privacy.context.fields import Field

_LONGEST_HEADING = 40
_LINE = re.compile(r"[^\r\n]+")
_JSON_EDGE = re.compile(r'"\w+":[ ]?"|",[ ]?(?="\w+":)|"[}\]]')  # A table may stand in a JSON string.
_RULE = re.compile(r"[-+=|: ]+")
_PARTINGS = (r"\|", "\t", ";", ",", r"(?<=\S)[ ]{2,}")
_CELLS = {each: re.compile(rf'[ ]*(?:"([^"]*)"[ ]*|((?:(?!{each}).)*))(?:{each}|$)') for each in _PARTINGS}
_ITEM = r"""\s{0,30}+(?:(?:N|DATE[ ])?'((?>[^'\n]|''){0,300}+)'|"([^"\n]{0,300}+)"
    |([^,()\[\]{}"'\n]{1,60}+(?:\(\))?))\s{0,30}+"""
_LIST = re.compile(rf"[(\[](?>{_ITEM},){{1,100}}+{_ITEM}[)\]]", re.VERBOSE)
_LIST_ITEM = re.compile(_ITEM, re.VERBOSE)
# Headings as warehouses give them: [{"name": "SSN", "type": "TEXT"}, ...]
_COLUMN = re.compile(r'\{\s?"name":\s?"([^"]{1,60})"[^{}]{0,200}+\}')
_COLUMNS = re.compile(rf"\[(?>{_COLUMN.pattern},?\s?){{2,100}}+\]")
_HTML_ROW = re.compile(r"(?is)<(?:tr|dt|label)\b.{0,4000}?</(?:tr|dd|div|span)>(?!\s*+</?t[dh]\b)")
_HTML_CELL = re.compile(r"(?i)<(?:t[dh]|d[dt]|label|span)\b[^<>]*>(?><(?!/|t[dh])[^<>]*>)*+([^<]*)")
# In HL7 the headings are in the standard.
_HL7_PATIENT = re.compile(r"\bPID\|[^\r\n]{0,600}")
_HL7_COLUMNS = {
    3: Topic.ID,
    5: Topic.NAME,
    7: Topic.BIRTH_DATE,
    11: Topic.STREET,
    13: Topic.PHONE,
    19: Topic.ID,
}
_NOT_A_HEADING = re.compile(r"\d\d|@|^[\d.]+$|[=!?][ ]|\w{4}\.[ ]")


class _Row(NamedTuple):
    cells: list[tuple[int, int]]
    looks_like_headings: bool = False  # So that in `surname,plan`, the second cell is no surname.


def find(text: str) -> Iterator[Field]:
    for rows in (_lines, _lists, _html):
        yield from _labelled(text, rows(text))
    for patient in _HL7_PATIENT.finditer(text):
        for place, cell in enumerate(_cells(_CELLS[r"\|"], text, *patient.span())):
            yield Field(*cell, _HL7_COLUMNS.get(place), True)


def _labelled(text: str, rows: Iterator[_Row]) -> Iterator[Field]:
    headings: list[Topic | None] = []
    for numbered, looks_like_headings in rows:
        # pandas numbers its rows, in a column with no heading.
        is_numbered = len(numbered) == len(headings) + 1 > 1 and text[slice(*numbered[0])].isdigit()
        row = numbered[is_numbered:]
        cells = [text[start:end] for start, end in row]
        own = list(map(_topic, cells))
        labels = sum(topic not in (None, *NOBODYS) for topic in own)
        is_a_pair = len(row) > 1 and own[0] and not any(own[1:]) and (len(row) == 2 or own[0] not in NOBODYS)
        if len(row) == len(headings) and labels <= max(1, len(row) // 2):
            yield from (Field(*cell, topic, True) for cell, topic in zip(row, headings, strict=True))
        else:
            headings = own if any(own) and not any(map(_NOT_A_HEADING.search, cells)) else []
            headings = [] if is_a_pair and not looks_like_headings else headings
        if is_a_pair and headings is not own:
            yield from (Field(*cell, own[0], True) for cell in row[1:])


def _topic(cell: str) -> Topic | None:
    is_short = len(cell) <= _LONGEST_HEADING and cell.count(" ") < 5 and not re.search(r"\d\d|@| is ", cell)
    return topic_of(cell.strip("*`:#.[] ")) if is_short else None


def _lines(text: str) -> Iterator[_Row]:
    previous = None
    text = _JSON_EDGE.sub(lambda edge: "\n" * len(edge[0]), text)
    for line, below in pairwise([*_LINE.finditer(text), None]):
        if not line or _RULE.fullmatch(line[0]):
            continue
        parting = next((each for each in _PARTINGS if re.search(each, line[0].strip())), None)
        is_prose = (
            parting != previous and len(line[0].split()) > 3 * len(re.findall(parting or "$", line[0])) + 3
        )
        if parting is None or (is_prose and parting in ",;"):
            yield _Row([])
            previous = None
            continue
        cells = _cells(_CELLS[parting], text, *line.span())
        cells = cells[line[0].lstrip().startswith("|") : -1 if cells[-1][0] == cells[-1][1] else None]
        is_ruled = below and _RULE.fullmatch(below[0])
        yield _Row(cells, parting != previous and bool(is_ruled or parting != r"\|"))
        previous = parting


def _lists(text: str) -> Iterator[_Row]:
    end = 0
    for listed in sorted([*_LIST.finditer(text), *_COLUMNS.finditer(text)], key=re.Match.start):
        if listed.start() - end > _LONGEST_HEADING:
            yield _Row([])
        end = listed.end()
        are_arguments = re.match(r"""\(\s*["']""", listed[0]) and listed[0].count(",") == 1
        cell = _COLUMN if listed.re is _COLUMNS else _LIST_ITEM
        yield _Row(_cells(cell, text, listed.start() + 1, end - 1), not are_arguments)


def _html(text: str) -> Iterator[_Row]:
    for row in _HTML_ROW.finditer(text):
        yield _Row(_cells(_HTML_CELL, text, *row.span()), not re.search("(?i)<(?:td|dd|span)", row[0]))


def _cells(pattern: re.Pattern[str], text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Without the spaces and Markdown round them."""
    cells = []
    for cell in pattern.finditer(text, start, end):
        at, content = cell.start(cell.lastindex or 0), cell[cell.lastindex or 0]
        at += len(content) - len(content.lstrip(" *`"))
        cells.append((at, at + len(content.strip(" *`"))))
    return cells
