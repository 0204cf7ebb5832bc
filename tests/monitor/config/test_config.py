from datetime import timedelta
from pathlib import Path

import pytest

from monitor.config import load_config
from monitor.config.base import parse_duration, secret
from monitor.errors import UserError


def load(tmp_path, text):
    (path := tmp_path / "driftpanel.yaml").write_text(text)
    return load_config(path)


def test_paths_start_at_the_configs_folder(tmp_path):
    assert load(tmp_path, "source: {file: logs/a.jsonl}").source.file == tmp_path / "logs" / "a.jsonl"


def test_an_empty_section_means_its_defaults(tmp_path):
    assert load(tmp_path, "replay:\nalerts:\n").replay.budget.per_day == 2_000_000


@pytest.mark.parametrize(
    ("text", "told"),
    [
        (
            "replay: {budget: {token_per_day: 5}}",
            "replay.budget: unknown key `token_per_day`; did you mean `tokens_per_day`",
        ),
        ("replay: {every: 60}", "with a unit"),
        ("replay: {budget: {tokens_per_day: 5, usd_per_month: 5}}", "not both"),
        ("replay: {every: 1h}\nreplay: {every: 2h}", "`replay` is given twice"),
        ("source:\n\tfile: x", "line 2"),
        ("- a list", "top level: expected keys"),
        ("alerts: {slack: {webhook_url_env: 'https://x'}}", "name of an environment variable"),
    ],
)
def test_a_wrong_config_is_told_what_to_fix(tmp_path, text, told):
    with pytest.raises(UserError, match=told):
        load(tmp_path, text)


def test_a_syntax_error_does_not_quote_the_line_which_may_hold_a_password(tmp_path):
    with pytest.raises(UserError) as caught:
        load(tmp_path, 'database: "postgresql://me:hunter2@db')
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("text", ["90m", "1h30m", "1.5 Hours", "1 hour 30 minutes", "5400s"])
def test_durations_are_read_as_people_write_them(text):
    assert parse_duration(text) == timedelta(minutes=90)


def test_a_secret_may_come_from_a_file(tmp_path, monkeypatch):
    (tmp_path / "token").write_text("sesame\n")
    monkeypatch.setenv("SOME_TOKEN_FILE", str(tmp_path / "token"))
    assert secret("SOME_TOKEN", "this test") == "sesame"


def test_a_routes_own_name_wins_over_a_pattern(tmp_path):
    config = load(tmp_path, "routes: {'support-*': {priority: 2}, support-eu: {priority: 3}}")
    assert [config.route(name).priority for name in ("support-eu", "support-us", "other")] == [3, 2, 1]


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).parents[3].glob("config/*.yaml")), ids=lambda p: p.name
)
def test_the_example_configs_load(path):
    assert load_config(path).endpoints


def test_a_key_pasted_in_place_of_its_variable_is_refused_and_not_repeated(tmp_path):
    with pytest.raises(UserError, match="name of an environment variable") as refusal:
        load(tmp_path, f"database_env: gsk_{'Ab3' * 12}")
    assert "Ab3" not in str(refusal.value)
