import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from monitor.cli.backtest import command
from monitor.errors import UserError

GOOD, BROKEN = '{"total": 12}', '{"total"= 12}'
JSON_MODE = {"response_format": {"type": "json_object"}}
TOOLS = {
    "tools": [{"type": "function", "function": {"name": name}} for name in ("refund", "search", "escalate")]
}


def record(number, question, reply, *, route="orders", model="m", options=JSON_MODE):
    message = {"role": "assistant", **(reply if isinstance(reply, dict) else {"content": reply})}
    return {
        "id": str(number),
        "time": (datetime(2027, 1, 1, tzinfo=UTC) + timedelta(minutes=number)).isoformat(),
        "route": route,
        "request": {
            "model": model,
            "messages": [{"role": "user", "content": f"Order {question}"}],
            **options,
        },
        "response": {"choices": [{"message": message, "finish_reason": "stop"}]},
    }


def failing(rates, request=lambda number: number, **where):
    """One record for each failure rate."""
    rng = random.Random(0)
    return [
        record(n, request(n), BROKEN if rng.random() < rate else GOOD, **where)
        for n, rate in enumerate(rates)
    ]


@pytest.fixture
def backtest(tmp_path, capsys):
    def run(records, config=None, as_json=True):
        log, settings = tmp_path / "log.jsonl", tmp_path / "config.yaml"
        log.write_text("\n".join(map(json.dumps, records)))
        settings.write_text(json.dumps(config or {}))
        command(log, as_json, settings)
        out = capsys.readouterr().out
        return [json.loads(line) for line in out.splitlines()] if as_json else out

    return run


def gist(rows):
    return [(row["metric"], row["severity"], row["why"]) for row in rows]


@pytest.mark.parametrize(("request_of", "paired"), [(lambda n: n, False), (lambda n: n % 30, True)])
def test_a_drop_is_reported_once_whether_or_not_requests_repeat(backtest, request_of, paired):
    [row] = backtest(failing([0.02] * 600 + [0.4] * 1500, request_of))
    assert (row["route"], row["model"], row["metric"], row["severity"]) == (
        "orders",
        "m",
        "format",
        "regression",
    )
    assert 600 <= int(row["record"]) < 660
    assert (row["before"], row["after"]) == pytest.approx((0.98, 0.6), abs=0.06)
    assert row["paired"] is paired


def test_a_steady_log_has_no_findings(backtest):
    assert backtest(failing([0.2] * 3000, lambda n: n if n % 2 else n % 40)) == []


def test_requests_seen_only_twice_are_enough(backtest):
    [row] = backtest(failing([0] * 50 + [0.9] * 50, lambda n: n % 50))
    assert 50 <= int(row["record"]) < 70


def test_a_log_that_lists_the_newest_first_gives_the_same_findings(backtest):
    records = failing([0.02] * 300 + [0.5] * 300)
    assert backtest(records[::-1]) == backtest(records) != []


def test_a_recovery_and_an_improvement_are_notices(backtest):
    rows = backtest(failing([0] * 500 + [0.6] * 500 + [0] * 500))
    assert gist(rows) == [("format", "regression", "worse"), ("format", "notice", "recovered")]
    assert gist(backtest(failing([0.5] * 500 + [0.05] * 500))) == [("format", "notice", "better")]


def test_the_configured_minimum_effect_turns_a_drop_into_a_notice(backtest):
    rows = backtest(failing([0] * 500 + [0.2] * 500), {"paging": {"min_rate_drop": 0.4}})
    assert gist(rows) == [("format", "notice", "small")]


def test_more_of_the_same_hard_requests_is_no_change(backtest):
    rng = random.Random(0)
    asked = [rng.randrange(20) + 20 * (rng.random() < (0.1 if n < 1000 else 0.8)) for n in range(2000)]
    assert backtest([record(n, one, BROKEN if one >= 20 else GOOD) for n, one in enumerate(asked)]) == []


def test_hard_requests_that_are_merely_less_common_are_no_change(backtest):
    asked = random.Random(0).choices(range(200), [20] * 100 + [1] * 100, k=15_000)
    assert backtest([record(n, one, BROKEN if one >= 100 else GOOD) for n, one in enumerate(asked)]) == []


def test_one_set_of_regular_requests_replaced_by_a_harder_one_is_a_notice(backtest):
    rows = backtest(failing([0] * 600 + [1] * 600, lambda n: n % 50 + 50 * (n >= 600)))
    assert gist(rows) == [("format", "notice", "traffic")]


def test_new_hard_requests_beside_steady_old_ones_are_traffic(backtest):
    records = [
        record(n, n % 40, GOOD) if n % 2 else record(n, 100 + n, BROKEN if n > 600 else GOOD)
        for n in range(1200)
    ]
    assert gist(backtest(records)) == [("format", "notice", "traffic")]


def test_a_storm_of_retries_of_one_bad_request_is_no_change(backtest):
    storm = range(500, 700)
    assert backtest([record(n, -1, BROKEN) if n in storm else record(n, n, GOOD) for n in range(1000)]) == []


def test_routes_and_models_are_tested_apart(backtest):
    steady = failing([0] * 400, route="search") + failing([0.9] * 400, model="small")
    rows = backtest(steady + failing([0] * 200 + [0.8] * 200))
    assert [(row["route"], row["model"]) for row in rows] == [("orders", "m")]


def test_length_falls_then_recovers_and_one_huge_reply_changes_nothing(backtest):
    rng = random.Random(0)
    words = [40] * 400 + [20] * 400 + [40] * 400
    words[100] = 20_000
    texts = (" ".join(str(rng.randrange(1000)) for _ in range(count)) for count in words)
    rows = backtest([record(n, n, text, options={}) for n, text in enumerate(texts)])
    assert gist(rows) == [("length", "regression", "worse"), ("length", "notice", "recovered")]


def test_a_shift_between_tools_is_one_change_of_choice(backtest):
    rng = random.Random(0)
    names = rng.choices(["refund", "search"], (1, 9), k=500) + rng.choices(
        ["refund", "search"], (6, 4), k=500
    )
    calls = (
        {"tool_calls": [{"type": "function", "function": {"name": name, "arguments": "{}"}}]}
        for name in names
    )
    [row] = backtest([record(n, n, call, options=TOOLS) for n, call in enumerate(calls)])
    assert (row["metric"], row["severity"], row["label"]) == ("choice", "regression", "search")


def test_a_key_that_only_the_replies_hold_is_not_printed(backtest):
    replies = [json.dumps({"a.b@gmail.com": n < 200}) for n in range(400)]
    rows = backtest([record(n, n, {"content": reply}) for n, reply in enumerate(replies)])
    assert [row["label"] for row in rows if row["metric"] == "choice"] == ["a field: true"]


def test_a_few_more_characters_in_a_short_reply_are_no_regression(backtest):
    replies = ["When did it open?"] * 200 + ["In which year did it open?"] * 200
    rows = backtest([record(n, n % 8, reply, options={}) for n, reply in enumerate(replies)])
    assert [(row["severity"], row["why"]) for row in rows if row["metric"] == "length"] == [
        ("notice", "small")
    ]


def test_the_table_shows_names_as_plain_text(backtest):
    table = backtest(failing([0] * 200 + [1] * 200, route="[red]\x1b[2Jorders"), as_json=False)
    assert "[red][2Jorders on m" in table
    assert "100.0% → 0.0%" in table


def test_a_log_without_replies_is_refused(backtest):
    with pytest.raises(UserError, match="no record holds a reply"):
        backtest([{"request": record(0, 0, "")["request"]}])


def test_a_bad_edit_of_the_system_prompt_is_found_though_it_makes_every_request_new(backtest):
    records = failing([0] * 300 + [0.6] * 200, lambda n: n % 20)
    for number, each in enumerate(records):
        system = "Take orders." if number < 300 else "Take orders, and be thorough."
        each["request"]["messages"].insert(0, {"role": "system", "content": system})
    [row] = backtest(records)
    assert (row["metric"], row["severity"], row["paired"]) == ("format", "regression", False)
    assert 300 <= int(row["record"]) < 340


def test_an_id_that_gains_a_digit_is_no_change(backtest):
    assert backtest([record(n, n, json.dumps({"id": n})) for n in range(1200)]) == []


@pytest.mark.parametrize(("wavers", "severity"), [(False, "regression"), (True, "notice")])
def test_a_model_that_wavered_from_the_start_must_change_more_answers(backtest, wavers, severity):
    def total(lap, request):
        is_odd = (lap + request) % 6 == 0 if lap >= 10 else wavers and request % 2 == 0 and lap == request % 9
        return json.dumps({"total": 100 * request + is_odd})

    records = [record(60 * lap + n, n, total(lap, n)) for lap in range(40) for n in range(60)]
    assert [(change["metric"], change["severity"]) for change in backtest(records)] == [("answers", severity)]
