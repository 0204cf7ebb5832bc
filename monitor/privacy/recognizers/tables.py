"""Columns of a pasted CSV or Markdown table, where the heading is the only cue and may be far above."""

import re
from collections.abc import Iterator

from monitor.privacy.recognizers.patterns import compiled
from monitor.privacy.spans import Kind, PiiSpan

_HEADINGS = {
    Kind.NAME: "(?:first|last|full|given|family|sur|customer|patient|employee)?name",
    Kind.EMAIL: "email(?:address)?",
    Kind.BIRTH_DATE: "dob|dateofbirth|birth(?:date|day)|born",
    Kind.PHONE: "(?:tele)?phone(?:number)?|tel|mobile",
    Kind.ID: "ssn|nationalid|taxid|mrn|passport(?:no|number)?|(?:account|card)(?:no|number)",
    Kind.ADDRESS: "(?:home|street)?address|street|zip(?:code)?|post(?:al)?code",
    Kind.SECRET: "password",
}
_HEADING = compiled("|".join(f"(?P<{kind.name}>{pattern})" for kind, pattern in _HEADINGS.items()))
_CELL = re.compile(r'[ ]*(?:"(?P<quoted>[^"]*)"[ ]*|(?P<bare>[^,;|\t]*))(?:[,;|\t]|$)')
_LONGEST_HEADING_ROW = 400
_TYPE = compiled(r"(?i)[-: ]*|(?:var)?char.*|text|str(?:ing)?|null|none|n/a")


def find(text: str) -> Iterator[PiiSpan]:
    columns: list[Kind | None] = []
    for line in re.finditer(r"[^\r\n]+", text):
        cells = list(_CELL.finditer(text, *line.span())) if columns or _could_be_headings(line[0]) else []
        if columns and len(cells) == len(columns):
            for kind, cell in zip(columns, cells, strict=True):
                if kind and _holds(kind, cell[cell.lastgroup or 0]):
                    yield PiiSpan(kind, *cell.span(cell.lastgroup or 0))
        else:
            columns = _columns([cell[0] for cell in cells]) if _could_be_headings(line[0]) else []


def _could_be_headings(line: str) -> bool:
    return len(line) < _LONGEST_HEADING_ROW and bool(re.search(r"[|\t]|[,;]\S", line)) and "=" not in line


def _columns(headings: list[str]) -> list[Kind | None]:
    matches = [_HEADING.fullmatch(re.sub("[^a-z]", "", heading.lower())) for heading in headings]
    if {match[0] for match in matches if match} <= {"name", "address"}:
        return []  # Products and servers have those too.
    # An email address is found without help; its heading only shows that the rows are people.
    return [Kind[str(match.lastgroup)] if match and match.lastgroup != "EMAIL" else None for match in matches]


def _holds(kind: Kind, value: str) -> bool:
    needs_digits = kind in (Kind.BIRTH_DATE, Kind.PHONE, Kind.ID)
    return not _TYPE.fullmatch(value.strip()) and (not needs_digits or any(map(str.isdigit, value)))
