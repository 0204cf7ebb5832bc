import subprocess
import sys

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
    wanted = {"name": "json", "group": "format", "lenient": "full", "asks": "bare JSON", "source": None}
    assert wanted.items() <= lines[1]["checks"][0].items()


def test_the_table_names_causes_and_weak_routes_and_prints_no_control_codes(run):
    shown = run()
    assert "fenced (1)" in shown
    assert shown.count("have only the generic checks") == 1
    assert "\x1b[2J" not in shown


def test_failed_shows_only_the_records_that_fail(run):
    shown = run("--failed")
    assert "r2 (orders): none, fenced" in shown
    assert "r1" not in shown


PERSONAL = 'Use at most 3 words. End with "Margaret Okafor". Include the phrase "m.okafor@gmail.com".'


@pytest.fixture
def personal(tmp_path):
    def run(*flags, name="r1", route="letters", config="{}"):
        log, settings = tmp_path / "personal.jsonl", tmp_path / "config.yaml"
        log.write_bytes(orjson.dumps(record(name, route, PERSONAL, "This one is far too long.")))
        settings.write_text(config)
        words = ["score", str(log), "-c", str(settings), *flags]
        result = CliRunner().invoke(build("score"), words, env={"COLUMNS": "300"})
        assert result.exit_code == 0
        return result.stdout

    return run


@pytest.mark.parametrize("flags", ["", "--json", "--failed", "--records", "--failed --json"])
def test_personal_data_in_a_prompt_is_shown_only_with_raw(personal, flags):
    shown = personal(*flags.split())
    assert "required_words" in shown
    assert "okafor" not in shown.lower()
    assert "m.okafor@gmail.com" in personal("--raw", *flags.split())


def test_a_shown_record_quotes_its_redacted_prompt_and_hides_a_personal_id_or_label(personal):
    line = personal("--failed", "--json", name="m.okafor@gmail.com", route="for m.okafor@gmail.com")
    checks = {check["name"]: check for check in orjson.loads(line)["checks"]}
    assert checks["max_words"]["source"] == "Use at most 3 words."
    assert "@" in checks["required_words"]["asks"]
    assert "okafor" not in line.lower()


@pytest.mark.parametrize(
    "config",
    [
        "routes: {letters: {numbers_only: true}}",
        "privacy: {exclude: {route: letters}}",
        "privacy: {timeout: 0.000001s}",
    ],
)
def test_a_prompt_that_is_private_or_cannot_be_redacted_is_not_quoted_at_all(personal, config):
    checks = orjson.loads(personal("--failed", "--json", config=config))["checks"]
    assert {check["source"] for check in checks} == {None}
    assert "@" not in str(checks)


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_plain_score_loads_no_redaction_model(tmp_path, flags):
    (log := tmp_path / "log.jsonl").write_bytes(orjson.dumps(record("r1", "letters", PERSONAL, "Hi")))
    program = (
        "import sys; from monitor.cli.main import build; build('score')(standalone_mode=False); "
        "sys.exit('monitor.privacy.rewriter' in sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", program, "score", log, *flags], capture_output=True)
    assert (result.returncode, b"required_words" in result.stdout) == (0, True)


@pytest.mark.parametrize(
    ("config", "shown"),
    [
        ("{}", True),
        ("routes: {'for *': {numbers_only: true}}", False),
        ("privacy: {exclude: {id: 'r*'}}", False),
    ],
)
def test_a_habits_text_is_shown_only_from_replies_that_may_be_quoted(tmp_path, config, shown):
    log, settings = tmp_path / "log.jsonl", tmp_path / "config.yaml"
    records = (record(f"r{n}", "for a.b@gmail.com", f"Case {n}", "## Relapse plan\nRest.") for n in range(20))
    log.write_bytes(b"\n".join(map(orjson.dumps, records)))
    settings.write_text(config)
    output = CliRunner().invoke(build("score"), ["score", str(log), "-c", str(settings), "--failed"]).stdout
    assert ("shape.heading Relapse plan" if shown else "shape.heading *") in output
    assert ("Relapse" in output, "a.b@" in output) == (shown, False)
