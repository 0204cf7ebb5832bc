import json

import pytest
from typer.testing import CliRunner

from monitor.cli.main import build
from monitor.errors import UserError


def record(number, prompt, reply="Done.", **fields):
    request = {"model": "gpt-4o", "messages": [{"role": "user", "content": prompt}]}
    response = {"choices": [{"message": {"role": "assistant", "content": reply}, "finish_reason": "stop"}]}
    return {"id": f"r{number}", "route": "support", "request": request, "response": response} | fields


@pytest.fixture
def redact(tmp_path):
    def run(records, config=""):
        (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, records)))
        (settings := tmp_path / "config.yaml").write_text(config)
        arguments = ["redact", str(log), "-c", str(settings)]
        result = CliRunner().invoke(build("redact"), arguments, catch_exceptions=False)
        return list(map(json.loads, result.stdout.splitlines())), result.stderr

    return run


def test_records_keep_their_ids_and_lose_their_personal_data(redact, tmp_path):
    clean = record(1, "Say hi in two words.")
    personal = record(2, "my name is Quillon", "Hello quillon", route="vip/mariam@okafor.org")
    (first, second), _ = redact([clean, personal])
    assert (first["id"], first["route"], first["request"]) == ("r1", "support", clean["request"])
    assert second["id"] == "r2"
    assert not any(value in json.dumps(second).lower() for value in ("quillon", "okafor"))
    assert not (tmp_path / "driftpanel.key").exists()


def test_records_out_of_scope_or_out_of_time_are_counted_and_not_printed(redact):
    redact([record(0, "Hi")])  # Loading the name model would use up so short a time-out.
    config = "privacy: {exclude: {tenant: acme}, patterns: ['(a|aa)+$'], timeout: 0.2s}"
    printed, notes = redact(
        [record(1, "Hi", tenant="acme"), record(2, "a" * 80 + "!"), record(3, "Hi")], config
    )
    assert [line["id"] for line in printed] == ["r3"]
    assert "1 out_of_scope, 1 redaction_timeout" in notes


def test_it_is_an_error_when_no_record_can_be_redacted(redact):
    with pytest.raises(UserError, match="1 redaction_timeout"):
        redact([record(1, "a" * 80 + "!")], "privacy: {patterns: ['(a|aa)+$'], timeout: 0.2s}")


def test_routes_are_shown_as_the_daemon_would_store_them(redact):
    records = [record(1, "Hi", route="chat-user-4417"), record(2, "My diagnosis", route="medical")]
    printed, notes = redact(records, "routes: {medical: {numbers_only: true}}")
    assert [each["route"] for each in printed] == ["chat-user-{id}"]
    assert "1 numbers_only" in notes


def test_a_long_log_keeps_its_order_and_its_surrogates_on_every_core(redact):
    padding = "The parcel has not come yet. " * 200
    records, _ = redact([record(n, f"Write to mariam@okafor.org now. {padding}") for n in range(40)])
    assert [each["id"] for each in records] == [f"r{n}" for n in range(40)]
    [text] = {each["request"]["messages"][0]["content"] for each in records}
    assert "okafor" not in text
