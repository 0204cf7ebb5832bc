import json
from datetime import UTC, datetime, timedelta

import pytest
from typer.testing import CliRunner

from detectors.policy.simulation import forecast
from monitor.cli.main import build
from monitor.errors import UserError

CONFIG = """
source: {file: logs.jsonl}
endpoints:
  - {name: main, base_url: "http://127.0.0.1:9/v1", models: [own-model], prices: {"*": {input: 2, output: 8}}}
replay: {budget: {usd_per_month: 31}}
routes: {private: {numbers_only: true}}
"""


@pytest.fixture(autouse=True)
def short_simulations(monkeypatch):
    monkeypatch.setattr(forecast, "RUNS", 1)


def write_log(folder, routes=("support", "support", "support", "support", "search"), timed=True):
    with (folder / "logs.jsonl").open("w") as log:
        for number in range(100):
            record = {
                "route": routes[number % len(routes)],
                "request": {
                    "model": "own-model",
                    "messages": [{"role": "user", "content": f"Say {number}."}],
                },
                "response": {
                    "choices": [
                        {"message": {"role": "assistant", "content": "Yes."}, "finish_reason": "stop"}
                    ],
                    "usage": {"prompt_tokens": 3000, "completion_tokens": 500},
                },
            }
            if timed:
                record["time"] = (datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=number)).isoformat()
            print(json.dumps(record), file=log)
    (folder / "config.yaml").write_text(CONFIG)
    return folder / "logs.jsonl"


def plan(*arguments):
    return CliRunner().invoke(build("plan"), ["plan", *map(str, arguments)], catch_exceptions=False)


def rows(result, kind):
    return [row for row in map(json.loads, result.stdout.splitlines()) if row["kind"] == kind]


def test_the_bill_follows_the_budget_the_prices_and_the_traffic(tmp_path):
    write_log(tmp_path)

    result = plan("-c", tmp_path / "config.yaml", "--json")

    support, search = rows(result, "watch")
    assert support["replays_per_day"] == pytest.approx(2 * search["replays_per_day"])
    [month], [warm_up] = rows(result, "month"), rows(result, "warm_up")
    assert (month["dollars"], month["replays"]) == pytest.approx((0.7 * 31, 70 * 31))
    assert warm_up["tokens"] == (support["probes"] + search["probes"]) * 10 * 3500
    small, _, large = (row["hours"] or 999 for row in rows(result, "delay")[:3])
    assert 1 <= large <= min(small, 3)


def test_it_gives_the_delay_with_and_without_a_trip(tmp_path):
    write_log(tmp_path)

    result = plan("-c", tmp_path / "config.yaml", "--json", "--usd-per-month", 15)

    answers = rows(result, "answers_delay")[1]
    assert answers["hours_if_tripped"] < 3 < answers["hours"]
    assert 0 < rows(result, "month")[0]["tripwire_per_day"] <= 0.1 * 15 / 31 + 1e-9


def test_the_judge_is_in_the_bill_of_the_routes_that_it_judges(tmp_path):
    write_log(tmp_path)
    config = tmp_path / "config.yaml"
    config.write_text(f"{CONFIG}judge: {{endpoint: main, model: own-model, routes: [search], votes: 1}}")

    result = plan("-c", config, "--json")

    support, search = rows(result, "watch")
    assert support["replays_per_day"] > 3 * search["replays_per_day"]
    [month] = rows(result, "month")
    assert month["dollars"] == pytest.approx(0.7 * 31)
    assert month["tokens"] > 31 * 3500 * (support["replays_per_day"] + 2 * search["replays_per_day"])


def test_a_bare_file_needs_no_config_and_says_what_it_assumes(tmp_path):
    result = plan(write_log(tmp_path, routes=["[bold]\x1b[2Jx"], timed=False), "--tokens-per-day", 300_000)

    assert "10,000 requests a day are assumed" in result.stderr
    assert "300,000 tokens a day" in result.stdout
    assert "no known price" in result.stdout
    assert "[bold]" in result.stdout
    assert "\x1b[2J" not in result.stdout


@pytest.mark.parametrize(("delay", "possible"), [("3h", True), ("10m", False)])
def test_it_finds_the_budget_for_a_delay_or_says_that_there_is_none(tmp_path, delay, possible):
    result = plan(write_log(tmp_path, routes=["support"]), "--delay", delay, "--drop", 20, "--json")

    [row] = rows(result, "budget")
    assert 5000 < row["tokens_per_day"] < 2_000_000 if possible else row["tokens_per_day"] is None


def test_with_no_config_it_says_itself_why_nothing_can_be_replayed(tmp_path):
    request = {"model": "m", "messages": [{"role": "user", "content": "안녕하세요 여러분"}]}
    (tmp_path / "logs.jsonl").write_text(json.dumps({"request": request}))

    with pytest.raises(UserError, match="it has words in Hangul script"):
        plan(tmp_path / "logs.jsonl")


def test_routes_that_may_not_be_replayed_cost_nothing(tmp_path):
    write_log(tmp_path, routes=["private"])

    with pytest.raises(UserError, match="no sampled request can be replayed"):
        plan("-c", tmp_path / "config.yaml")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give a FILE"),
        (["logs.jsonl", "--delay", "soon"], "not a duration"),
        (["logs.jsonl", "--delay", "30d"], "at most 7d"),
        (["logs.jsonl", "--usd-per-month", "1", "--tokens-per-day", "1"], "not both"),
    ],
)
def test_bad_usage_is_told_in_one_message(arguments, message):
    with pytest.raises(UserError, match=message):
        plan(*arguments)
