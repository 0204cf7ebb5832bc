"""The sample as a CSV file, there and back through a spreadsheet."""

import csv
import io
import json
import re
from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

from alerts.terminal import printable
from monitor.errors import UserError, file_errors
from monitor.logs.files.csv_tables import Row, find_header, plain_name, rows_in
from monitor.store.reviews import ReviewMark
from monitor.tools.review.sample import TAGS, ReviewCard

_LONGEST_CELL = 30_000  # Excel spills a cell of more than 32,767 characters into the rows below.
_WRONG = {
    **dict.fromkeys(("right", "r", "correct", "yes", "y", "true", "ok"), False),
    **dict.fromkeys(("wrong", "w", "incorrect", "no", "n", "false"), True),
}


def write_sheet(path: Path, cards: Sequence[ReviewCard]) -> None:
    with file_errors(f"write {path}", "choose another name"):
        path.touch(mode=0o600, exist_ok=False)
        with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM.
            writer = csv.writer(file)
            writer.writerow(["id", "mark", "tag", *(field.name for field in fields(ReviewCard)[1:])])
            # An id with a letter in it is never reformatted as a number or a date.
            writer.writerows([f"v{card.id}", "", "", *map(_inert, astuple(card)[1:])] for card in cards)


def read_sheet(path: Path, reviewer: str) -> list[ReviewMark]:
    """The rows that have a mark. Only `id`, `mark` and `tag` are read, so other text may be garbled."""
    with file_errors(f"read {path}", "check the name"):
        content = path.read_bytes()
    text = io.StringIO(content.decode(json.detect_encoding(content), "replace"), newline=None)
    header = find_header(text.getvalue(), lambda row: "id" in row and "mark" in row)
    if header is None:
        raise UserError(f"{path} has no columns `id` and `mark`; save the exported sheet as CSV")
    marks: dict[int, ReviewMark] = {}
    for line, row in rows_in(text, header):
        where = f"{path}, line {line}"
        if row is None:
            raise UserError(f"{where}: its cells do not fit the header; save the sheet as CSV again")
        if row and row["mark"].strip():
            mark = _mark(row, reviewer, where)
            if marks.setdefault(mark.item_id, mark).wrong != mark.wrong:
                raise UserError(f"{where}: v{mark.item_id} is marked both right and wrong; keep one row")
    return list(marks.values())


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    text = printable(text)[:_LONGEST_CELL]
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text


def _mark(row: Row, reviewer: str, where: str) -> ReviewMark:
    number = re.fullmatch(r"v(\d{1,9})", plain_name(row["id"]))
    wrong = _WRONG.get(plain_name(row["mark"]))
    written = plain_name(row.get("tag", "")).replace("_", " ")
    tag = next((tag for tag in TAGS if written and tag.startswith(written)), None)
    if number is None:
        raise UserError(f"{where}: the id is not as it was exported; restore it, as in v12")
    if wrong is None:
        raise UserError(f"{where}: the mark `{printable(row['mark'][:20])}` is unclear; write right or wrong")
    if written and tag is None:
        raise UserError(f"{where}: the tag `{written[:30]}` is unknown; use one of: {', '.join(TAGS)}")
    return ReviewMark(item_id=int(number[1]), reviewer=reviewer, wrong=wrong, tag=tag if wrong else None)
