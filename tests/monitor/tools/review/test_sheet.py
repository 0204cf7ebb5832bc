import csv

import pytest

from monitor.errors import UserError
from monitor.tools.review.sample import ReviewCard
from monitor.tools.review.sheet import read_sheet, write_sheet

CLEAN = 'id,mark,tag,reply\nv1,right,,"a, ""b""\nc"\nv2,wrong,format error,é\nv3,,,\n'


def read(folder, text, encoding="utf-8"):
    (folder / "sheet.csv").write_bytes(text.encode(encoding))
    return [(mark.item_id, mark.wrong, mark.tag) for mark in read_sheet(folder / "sheet.csv", "ana")]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1+1", " =1"])
def test_a_reply_that_starts_like_a_formula_stays_text(tmp_path, text):
    write_sheet(tmp_path / "sheet.csv", [ReviewCard(1, text, "json", "", "full", "", "", text)])
    [row] = csv.DictReader((tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline=""))
    assert row["reply"] == row["route"] == f"'{text}"


def test_an_export_never_overwrites_a_sheet_that_may_hold_marks(tmp_path):
    read(tmp_path, CLEAN)
    with pytest.raises(UserError, match="exists"):
        write_sheet(tmp_path / "sheet.csv", [])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (CLEAN, "utf-8-sig"),
        (CLEAN.replace(",", ";").replace("\n", "\r\n"), "cp1252"),
        (CLEAN.replace(",", "\t"), "utf-16"),
        (f"My review,,,\n\n{CLEAN.upper()},,,\n", "utf-8"),
        (CLEAN.replace("right", " R ").replace("format error", "Format"), "utf-8"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, text, encoding):
    assert read(tmp_path, text, encoding) == [(1, False, None), (2, True, "format error")]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("wrong", "hmm", "line 4: the mark `hmm` is unclear"),
        ("format error", "typo", "line 4: the tag `typo` is unknown"),
        ("v2", "2.0", "line 4: the id"),
        ("v2", "v1", "both right and wrong"),
        ("mark", "note", "no columns `id` and `mark`"),
    ],
)
def test_what_is_unclear_is_named_with_its_line(tmp_path, old, new, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, CLEAN.replace(old, new))
