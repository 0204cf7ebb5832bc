import orjson
import pytest
from typer.testing import CliRunner

from monitor.cli.main import build


def record(name, route, prompt, reply):
    request = {"model": "m", "messages": [{"role": "user", "content": prompt}]}
    choice = {"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}
    return {"id": name, "route": route, "request": request} | (
        {"response": {"choices": [choice]}} if reply else {}
    )


@pytest.fixture
def run(tmp_path):
    records = [
        record("r1", "orders", "Reply with only JSON.", "{}"),
        record("r2", "orders", "Reply with only JSON.", "```json\n{}\n```"),
        record("r3", "orders", "Reply with only JSON.", None),
        record("r4", "chat\x1b[2J", "Hello", "Hi"),
    ]
    (log := tmp_path / "log.jsonl").write_bytes(b"\n".join(map(orjson.dumps, records)))
    return lambda *flags: CliRunner().invoke(build("score"), ["score", str(log), *flags]).stdout


def test_json_lines_give_each_records_verdict_cause_and_checks(run):
    lines = [orjson.loads(line) for line in run("--json").splitlines()]
    assert [(line["id"], line["verdict"], line["cause"]) for line in lines] == [
        ("r1", "full", None),
        ("r2", "none", "fenced"),
        ("r3", "unscored", None),
        ("r4", "full", None),
    ]
    wanted = {"name": "json", "group": "format", "lenient": "full", "source": "Reply with only JSON."}
    assert wanted.items() <= lines[1]["checks"][0].items()


def test_the_table_names_causes_and_weak_routes_and_prints_no_control_codes(run):
    shown = run()
    assert "fenced (1)" in shown
    assert shown.count("Weakly covered") == 1
    assert "\x1b[2J" not in shown


def test_failed_shows_only_the_records_that_fail(run):
    shown = run("--failed")
    assert "r2 (orders): none, fenced" in shown
    assert "r1" not in shown
