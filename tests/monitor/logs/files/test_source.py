import gzip
import json
import shutil
import zlib

import pytest

from monitor.errors import UserError
from monitor.logs.files import source as file_source
from monitor.logs.sources import open_source
from tests.support.intake import Intake, numbered


def lines(records, end="\n"):
    return "".join(json.dumps(record) + end for record in records).encode()


def table(records):
    return b"id;prompt;response\r\n" + "".join(f"{record['id']};Hi;Hello\r\n" for record in records).encode()


class Log(Intake):
    def __init__(self, path):
        super().__init__(file=path, sample_size=100, max_record_bytes=20_000)
        self.path = path
        path.touch()

    def append(self, data):
        with self.path.open("ab") as file:
            file.write(data)


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "logs.jsonl")


LAYOUTS = {
    "lines": lines,
    "lines from Windows, double-spaced": lambda records: b"\xef\xbb\xbf" + lines(records, "\r\n\r\n"),
    "lines with no last line end": lambda records: lines(records).rstrip(),
    "lines that end in CR": lambda records: lines(records, "\r"),
    "UTF-16": lambda records: lines(records).decode().encode("utf-16"),
    "gzip": lambda records: gzip.compress(lines(records), mtime=0),
    "array": lambda records: json.dumps(records, indent=2).encode(),
    "CSV": table,
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_the_newest_come_first_then_all_of_a_few_then_some_of_many(log, layout):
    log.path.write_bytes(layout(numbered(0, 300)))
    assert log.take() == list(range(200, 300))
    assert log.take() == []

    log.path.write_bytes(layout(numbered(0, 400)))
    assert (log.take(), log.sample.new) == (list(range(300, 400)), 100)

    log.path.write_bytes(layout(numbered(0, 2400)))
    drawn = log.take()
    assert drawn == sorted(set(drawn))
    assert len(drawn) == 100
    assert 400 <= drawn[0] < 800 < 2000 < drawn[-1]
    assert 1500 < log.sample.new < 2500

    log.path.write_bytes(layout(numbered(5000, 5050)))
    assert log.take() == list(range(5000, 5050))


def test_a_half_written_line_waits_for_its_end(log):
    data = lines(numbered(0, 3))
    log.append(data[:-20])
    assert (log.take(), log.skipped) == ([0, 1], {})
    log.append(data[-20:])
    assert (log.take(), log.skipped) == ([2], {})


@pytest.mark.parametrize("rotate", [shutil.move, shutil.copy])
@pytest.mark.parametrize("old_name", ["logs.jsonl.1", "logs-2027-01-02.jsonl"])
def test_rotation_loses_and_repeats_nothing(log, rotate, old_name):
    log.append(lines(numbered(0, 10)))
    log.take()
    log.append(lines(numbered(10, 15)))
    rotate(log.path, log.path.with_name(old_name))
    log.path.write_bytes(lines(numbered(15, 40)))
    assert log.take() == list(range(10, 40))
    assert log.take() == []


@pytest.mark.parametrize("layout", [lines, table])
def test_the_same_log_and_position_give_the_same_sample(log, layout):
    log.path.write_bytes(layout(numbered(0, 1)))
    log.take()
    start = log.position
    log.path.write_bytes(layout(numbered(0, 2000)))
    drawn = log.take()
    log.position = start
    assert log.take() == drawn


def test_a_position_stored_by_the_first_release_is_understood(log):
    old = lines(numbered(0, 3))
    log.append(old + lines(numbered(3, 5)))
    log.position = {"offset": len(old), "mark": zlib.crc32(old + old)}
    assert log.take() == [3, 4]


def copytruncate(log, keep_copy=True):
    if keep_copy:
        shutil.copy(log.path, log.path.with_name("logs.jsonl.1"))
    log.path.write_bytes(b"")


@pytest.mark.parametrize("keep_copy", [True, False])
@pytest.mark.parametrize("seen_empty", [True, False])
def test_copytruncate_under_a_writer_that_keeps_its_place_repeats_nothing(log, keep_copy, seen_empty):
    with log.path.open("wb", buffering=0) as writer:
        for start in (0, 100, 200):
            writer.write(lines(numbered(start, start + 40)))
            assert log.take() == list(range(start, start + 40))
            writer.write(lines(numbered(start + 40, start + 45)))
            copytruncate(log, keep_copy)
            taken = log.take() if seen_empty else []
            writer.write(lines(numbered(start + 45, start + 50)))
            assert taken + log.take() == list(range(start + (40 if keep_copy else 45), start + 50))
            assert not log.skipped


def test_a_hole_of_a_terabyte_is_stepped_over(log):
    with log.path.open("wb") as writer:
        writer.seek(10**12 + 7)
        writer.write(lines(numbered(0, 300)))
    assert (log.take(), log.skipped) == (list(range(200, 300)), {})


def test_copytruncate_in_the_middle_of_an_intake_loses_nothing(log, monkeypatch):
    log.append(lines(numbered(0, 10)))
    log.take()
    log.append(lines(numbered(10, 90, lambda _: 1000)))
    draw = file_source.draw
    with monkeypatch.context() as patch:
        patch.setattr(file_source, "draw", lambda *given: copytruncate(log) or draw(*given))
        taken = log.take()
    assert taken + log.take() == list(range(10, 90))


def test_a_long_record_is_no_likelier_to_be_drawn_than_a_short_one(log):
    log.take()
    drawn = []
    for _ in range(30):
        log.append(lines(numbered(0, 900, padding=lambda number: 5000 * (number % 3 == 0))))
        drawn += log.take()
    assert sum(number % 3 == 0 for number in drawn) / len(drawn) == pytest.approx(1 / 3, abs=0.08)


def test_broken_and_huge_lines_are_counted_and_their_neighbours_read(log):
    log.append(lines(numbered(0, 1)) + b'{"request": \xff\n' + lines(numbered(1, 2, lambda _: 300_000)))
    log.append(lines(numbered(2, 3)))
    assert log.take() == [0, 2]
    assert (log.skipped.total(), log.skipped["too_large"]) == (2, 1)


def test_records_without_an_id_get_the_same_one_each_time(log):
    log.append(lines({"request": record["request"]} for record in numbered(0, 3)))
    source = open_source(log.settings)
    first, again = ([each.id for each in source.sample({}).exchanges_and_skips()[0]] for _ in range(2))
    assert first == again
    assert len(set(first)) == 3


def test_a_missing_file_is_named(log):
    log.path.unlink()
    with pytest.raises(UserError, match=r"logs\.jsonl: No such file.*source\.file"):
        log.take()


def test_a_config_without_a_source_says_what_to_set():
    with pytest.raises(UserError, match=r"source\.file"):
        Intake().take()
