"""CSV as people save it: any usual separator, titles above the header, and their own spelling of names."""

import csv
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice

from monitor.config.formats import DateOrder
from monitor.errors import UserError
from monitor.logs.formats.times import orders_fitting

Row = dict[str, str]
Rows = Iterator[tuple[int, Row | None]]
_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30
_MOST_ROWS_HELD = 100_000
_MOST_TEXT_HELD = 20_000_000


@dataclass(frozen=True)
class Header:
    line: int  # Counted from 0.
    separator: str
    names: list[str]

    def row(self, cells: Iterable[str]) -> Row:
        """Each cell under its column's plain name and, for the user's mapping, its name as written."""
        pairs = list(zip(self.names, cells, strict=False))[::-1]  # Of two like columns, the first wins.
        return {plain_name(name): cell for name, cell in pairs} | {name.strip(): cell for name, cell in pairs}


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    """`User Prompt`, `userPrompt` and `user-prompt (text)` are all `user_prompt`."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name.partition("(")[0])
    return "_".join(re.findall(r"[^\W_]+", words.lower()))


def find_header(head: str, is_readable: Callable[[Row], bool]) -> Header | None:
    """The first of the widest lines that name a column from which a prompt can be read."""
    readable = []
    for number, line in enumerate(head.split("\n")[:_MOST_TITLE_LINES]):
        if '{"' in line:
            break
        headers = [Header(number, each, next(csv.reader([line], delimiter=each), [])) for each in _SEPARATORS]
        header = max(headers, key=lambda each: len(each.names))
        if is_readable(header.row(header.names)):
            readable.append(header)
    return max(readable, key=lambda each: len(each.names), default=None)


def rows_in(lines: Iterable[str], header: Header, limit: int = sys.maxsize) -> Rows:
    """Each row with the line that it starts on; None if its cells do not fit the header or the limit."""
    csv.field_size_limit(limit)  # Or a quote that is never closed would take in the rest of the file.
    spaced = all(name.startswith(" ") for name in header.names[1:])
    below = islice(lines, header.line + 1, None)
    reader = csv.reader(below, delimiter=header.separator, skipinitialspace=spaced)
    width, start = len(header.names), header.line + 2
    while True:
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            yield start, None
        else:
            if "".join(cells).strip() and cells != header.names:
                fits = len(cells) >= min(width, 2) and not "".join(cells[width:]).strip()
                yield start, header.row(cells + [""] * width) if fits else None
        start = header.line + 2 + reader.line_num


def settle_date_order(rows: Rows, time_in: Callable[[Row], str], name: str) -> tuple[DateOrder | None, Rows]:
    """Look ahead for a date that can be read only one way, such as 13/02/2026, and put the rows back."""
    held, length, unclear = [], 0, None
    for line, row in islice(rows, _MOST_ROWS_HELD):
        held.append((line, row))
        time = time_in(row) if row else ""
        fitting = orders_fitting(time)
        if len(fitting) == 1 or (not unclear and re.match(r"\s*\d{4}", time)):
            return next(iter(fitting), None), chain(held, rows)
        if fitting and not unclear:
            unclear = line
        if (length := length + sum(map(len, (row or {}).values()))) > _MOST_TEXT_HELD:
            break
    if unclear:
        raise UserError(
            f"{name}, line {unclear}: the date is ambiguous, as the day or the month may come first; "
            "write dates as 2026-03-02, or set `source.date_order` to day-first or month-first"
        )
    return None, chain(held, rows)
