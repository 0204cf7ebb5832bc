import gzip
import io
import json
from pathlib import Path

import pytest

from monitor.config.formats import FormatConfig
from monitor.errors import UserError
from monitor.logs.files.reader import read_log

SAMPLES = Path(__file__).parents[3] / "data" / "logs"
RECORDS = [
    {"id": f"r{n}", "prompt": f'Say "}}{{" \\ 好 {n}' + "x" * 900, "response": "Hi"} for n in range(300)
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.fixture
def read(tmp_path):
    def read(content, **settings):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_log(tmp_path / "log", FormatConfig.model_validate(settings)))

    return read


SAVED = {
    "lines": LINES,
    "gzip": gzip.compress(LINES.encode()),
    "a BOM and CRLF": LINES.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "UTF-16 with CRLF": LINES.replace("\n", "\r\n\r\n").encode("utf-16"),
    "UTF-16 with no mark, high byte first": LINES.encode("utf-16-be"),
    "after copytruncate": bytes(100_001) + LINES.encode(),
    "gzip after copytruncate": gzip.compress(bytes(100_001) + LINES.encode()),
    "an array": json.dumps(RECORDS),
    "a pretty array": json.dumps(RECORDS, indent=2, ensure_ascii=False),
    "pretty objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "an API's page": json.dumps({"data": RECORDS}),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_records(read, name, capsys):
    found = read(SAVED[name], max_record_bytes=2000)
    assert [(each.id, each.prompt.text) for each in found] == [(r["id"], r["prompt"]) for r in RECORDS]
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["gzip", "after copytruncate"])
def test_standard_input_is_read(monkeypatch, name):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(SAVED[name])))
    assert len(list(read_log(Path("-"), FormatConfig()))) == len(RECORDS)


def test_a_hole_of_a_terabyte_is_stepped_over(tmp_path):
    with (tmp_path / "log").open("wb") as file:
        file.seek(10**12 + 7)
        file.write(LINES.encode())
    assert len(list(read_log(tmp_path / "log", FormatConfig()))) == len(RECORDS)


def test_all_formats_mix_in_one_file(read):
    paths = [path for path in sorted(SAMPLES.glob("*.jsonl")) if path.name != "expected.jsonl"]
    apart = [exchange.prompt for path in paths for exchange in read_log(path, FormatConfig())]
    assert [exchange.prompt for exchange in read(b"".join(map(Path.read_bytes, paths)))] == apart


def test_broken_records_are_counted_once_and_never_quoted(read, capsys):
    broken = b'{"prompt": "secret\n{"prompt": "secret \xff"}\n{"prompt": "' + b"secret" * 400_000 + b'"}\n'
    assert len(read(broken + LINES.encode())) == len(RECORDS)
    [line] = capsys.readouterr().err.splitlines()
    assert "skipped 3" in line
    assert "1 not_utf8, 1 too_large" in line
    assert "secret" not in line


@pytest.mark.parametrize(
    "content", [gzip.compress(LINES.encode())[:-300], json.dumps(RECORDS)[:-500]], ids=["gzip", "array"]
)
def test_a_file_cut_short_gives_what_it_holds(read, content, capsys):
    assert 100 < len(read(content)) < len(RECORDS)
    assert "skipped 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("content", "says"),
    [("", "no records"), ("a,b\n1,2\n", "source.mapping"), (b"PK\x03\x04\0\xff", "source.mapping")],
)
def test_a_file_with_nothing_to_read_is_a_user_error(read, content, says):
    with pytest.raises(UserError, match=says):
        read(content)


def test_a_missing_file_is_a_user_error(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        list(read_log(tmp_path / "none", FormatConfig()))


@pytest.mark.parametrize(
    "table",
    [
        'prompt,response,temperature\n"Hi, you",Hello,0.2\n',
        "Messages\n\nUser Prompt;Model Response;Temperature;\r\n;;;\r\nHi, you;Hello;0,2;\r\n",
        "sep=\t\nQUESTION\tanswer (text)\ttemperature\nHi, you\tHello\t0.2",
        'userMessage, completion, temperature\n"Hi, you", Hello, 0.2\n',
        "messages,output,temperature\n\"[{'role': 'user', 'content': 'Hi, you'}]\",Hello,0.2\n",
    ],
)
def test_tables_are_read_as_people_save_them(read, table):
    [row] = read(table)
    assert (row.prompt.text, row.answer.reply.text, row.request["temperature"]) == ("Hi, you", "Hello", 0.2)


def test_a_mapping_names_columns_as_they_are_written(read):
    [row] = read("Frage;Die Antwort\nHi;Hello\n", mapping={"prompt": "Frage", "reply": '"Die Antwort"'})
    assert (row.prompt.text, row.answer.reply.text) == ("Hi", "Hello")


def test_a_row_with_too_many_cells_is_skipped_and_not_misread(read):
    assert [row.prompt.text for row in read("prompt,response\nHi, you,Hello\nHi,Hello\n")] == ["Hi"]


def test_a_later_date_settles_the_order_of_earlier_ones(read):
    table = "date,prompt\n02/03/2026,a\n{},b\n"
    assert [read(table.format(later))[0].time.month for later in ("13/03/2026", "02/13/2026")] == [3, 2]


def test_dates_that_stay_ambiguous_need_a_setting(read):
    table = "date,prompt\n02/03/2026,a\n"
    with pytest.raises(UserError, match=r"line 2.*date_order"):
        read(table)
    assert read(table, date_order="day-first")[0].time.month == 3
