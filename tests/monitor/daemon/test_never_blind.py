"""A watch is tested as planned or says why not, and one fault costs the others nothing."""

import logging
import zlib
from collections import Counter
from datetime import timedelta
from pathlib import Path

import pytest

from detectors.checks.catalog.json import Json
from monitor.config.formats import FormatConfig
from monitor.judge.judge import Judge
from monitor.logs.files.reader import read_log
from monitor.privacy.redactor import Redactor
from monitor.routes.router import Router
from monitor.store.spending import Spending
from monitor.store.tables import Probe, Replay, Watch
from tests.support.provider import Fault, Provider
from tests.support.world import FENCED, GOOD, PRICE, json_lines

BAD_FIELD = Fault(400, {"error": {"message": "Unsupported.", "param": "temperature"}})


def kinds(world):
    return [kind for kind, _ in world.health_posts()]


def both(*actions):
    return lambda: [action() for action in actions]


def assert_a_break_is_paged(world, traffic=lambda: None, hours=8):
    earlier = world.provider.script
    world.provider.script = lambda call: FENCED if earlier(call) == GOOD else earlier(call)
    world.serve(hours, traffic)
    assert len(world.pages()) == 1


@pytest.mark.parametrize(
    ("model", "second_endpoint", "told"),
    [("unlisted-1", False, "no known price"), ("m-mini", True, "both serve")],
)
def test_one_record_that_cannot_be_replayed_stops_nothing_and_is_told(live, model, second_endpoint, told):
    if second_endpoint:
        [main] = live.settings["endpoints"]
        live.configure(endpoints=[main | {"models": ["m*"]}, main | {"name": "other", "models": ["*-mini"]}])
    live.traffic(1, route="stray", model=model)
    live.serve(24, live.hourly())
    live.serve(2, live.hourly())

    assert live.states() == {"orders": "steady", "stray": "logs only"}
    [(kind, text)] = live.health_posts()
    assert (kind, "stray" in text, told in text) == ("alert", True, True)
    assert_a_break_is_paged(live)


def test_a_check_that_crashes_on_one_route_leaves_the_others_watched(live, monkeypatch):
    live.as_in_production(usd_per_month=100)
    check = Json.check
    monkeypatch.setattr(
        Json, "check", lambda rule, reply: 1 / 0 if "boom" in reply.text else check(rule, reply)
    )
    live.provider.script = lambda call: "boom" if "returns" in call.prompt.text else GOOD
    live.serve(18, both(live.hourly("orders"), live.hourly("returns", reply="boom")))

    assert live.states() == {"orders": "steady", "returns": "blind"}
    [(_, text)] = live.health_posts()
    assert "returns" in text


def test_names_that_the_database_refuses_cost_only_their_records(live, postgres_url):
    live.configure(database=postgres_url)
    for odd in ("a\0b", "\ud83d", "x" * 5000):
        live.write(live.record(route=odd), live.record(model=odd), live.record(odd, reply=odd))
        live.write(record := live.record())
        live.write(record | {"id": odd, "response": record["response"] | {"model": odd}})
    live.serve(3, live.hourly("returns"))

    assert live.status()["returns"].replays_last_day > 10


def test_an_intake_that_keeps_failing_for_any_reason_alerts_once(live, monkeypatch):
    live.serve(2, live.hourly())
    with monkeypatch.context() as patch:
        patch.setattr(Router, "state", lambda _: 1 / 0)
        live.serve(6, live.hourly())
    live.serve(2, live.hourly())

    assert kinds(live) == ["alert", "all clear"]


def test_a_round_that_crashes_alerts_and_does_not_go_on_paying(live, monkeypatch):
    live.serve(30, live.hourly())
    calls = len(live.provider.calls)
    with monkeypatch.context() as patch:
        patch.setattr("monitor.jobs.watch.saving.tally_replays", lambda *_: 1 / 0)
        live.serve(6)
        assert (live.states(), len(live.provider.calls) - calls < 40) == ({"orders": "blind"}, True)
    live.serve(2)

    assert (live.states(), kinds(live)) == ({"orders": "steady"}, ["alert", "all clear"])


def test_a_judge_with_no_price_is_refused_at_the_start(live):
    live.serve(1, live.hourly())
    live.provider.calls.clear()
    live.configure(judge={"endpoint": "main", "model": "unlisted-judge", "routes": ["*"]})
    result = live.command("run", "--cycles", 1)

    assert (result.returncode, "unlisted-judge" in result.stderr, live.provider.calls) == (2, True, [])


def test_a_fault_of_the_judge_loses_no_round(live, monkeypatch):
    live.configure(judge={"endpoint": "main", "model": "m-judge", "routes": ["*"]})
    monkeypatch.setattr(Judge, "with_questions", lambda *_: 1 / 0)
    live.serve(3, live.hourly())

    assert len(live.rows(Replay)) == len(live.provider.calls) > 0
    assert ["no verdict" in text for _, text in live.health_posts()] == [True]


def test_a_route_whose_every_replay_is_refused_is_named_with_the_field(live):
    live.provider.script = lambda call: BAD_FIELD if "temperature" in call.body else GOOD
    traffic = both(live.hourly("orders"), live.hourly("returns", temperature=0.3))
    live.serve(36, traffic)

    assert live.states() == {"orders": "steady", "returns": "blind"}
    [(_, text)] = live.health_posts()
    assert ("returns" in text, "`temperature`" in text, "orders" in text) == (True, True, False)

    live.configure(endpoints=[live.settings["endpoints"][0] | {"drop_parameters": ["temperature"]}])
    live.serve(3)
    assert kinds(live) == ["alert", "all clear"]


def test_check_sends_one_real_probe_of_each_route_that_may_be_sent(world):
    world.configure(routes={"medical": {"numbers_only": True}})
    world.provider.script = lambda call: BAD_FIELD if "temperature" in call.body else GOOD
    world.traffic(text="Mail maria@example.org two lamps.")
    world.traffic(route="returns", temperature=0.3)
    world.traffic(route="medical", text="My diagnosis")

    result = world.command("check")

    assert result.returncode == 1
    [failed] = [line for line in result.stdout.splitlines() if line.startswith("FAILED")]
    assert ("returns" in failed, "`temperature`" in failed) == (True, True)
    sent = "".join(call.prompt.text for call in world.provider.calls)
    assert ("two lamps" in sent, "maria@" in sent, "diagnosis" in sent) == (True, False, False)


def test_probes_that_always_fail_are_set_aside_and_the_rest_page(live):
    live.as_in_production(usd_per_month=100)
    live.write(*(live.record(f"Order {n}") for n in range(10)))
    live.serve(12)
    limited = {f"Order {n}" for n in range(4)}
    live.provider.script = lambda call: Fault(429) if call.prompt.last_user_text in limited else FENCED
    live.serve(10)

    assert len(live.pages()) == 1
    assert "4 of its 10 probes" in live.status()["orders"].note


def test_rounds_that_are_discarded_alert_once_however_the_errors_waver(live):
    live.as_in_production(usd_per_month=100)
    live.serve(12, live.hourly())
    live.provider.script = lambda call: Fault(503) if zlib.crc32(b"%d" % call.number) % 100 < 42 else GOOD
    live.configure(endpoints=[live.settings["endpoints"][0] | {"concurrency": 1}])
    live.serve(48, live.hourly())
    assert (live.states(), kinds(live)) == ({"orders": "blind"}, ["alert"])

    live.provider.script = lambda call: GOOD
    live.serve(4, live.hourly())
    assert (live.states(), kinds(live)) == ({"orders": "steady"}, ["alert", "all clear"])


def test_an_endpoint_that_hangs_gets_one_call_a_round_and_leaves_the_other_its_share(live):
    live.as_in_production(usd_per_month=60)
    with Provider(lambda call: Fault.hang()) as slow:
        [main] = live.settings["endpoints"]
        hanging = {
            "name": "slow",
            "base_url": slow.url,
            "models": ["m-slow"],
            "timeout": "0.1s",
            "retries": 2,
        }
        live.configure(endpoints=[main | {"models": ["m"]}, main | hanging])
        traffic = both(live.hourly("orders"), live.hourly("returns", model="m-slow"))
        live.serve(15, traffic)
        calls = len(slow.calls), len(live.provider.calls)
        live.serve(24, traffic)

        assert 0 < len(slow.calls) - calls[0] <= 24
        assert len(live.provider.calls) - calls[1] >= 60  # Half of the calm budget buys 67.
        assert (live.states(), kinds(live)) == ({"orders": "steady", "returns": "blind"}, ["alert"])


def test_an_endpoint_that_bills_for_calls_that_fail_leaves_the_other_its_share(live):
    live.as_in_production(usd_per_month=60)
    live.provider.script = lambda call: Fault(504) if call.body["model"] == "m2" and call.number % 2 else GOOD
    live.configure(endpoints=[live.settings["endpoints"][0] | {"concurrency": 1}])
    live.serve(63, both(live.hourly("orders"), live.hourly("returns", model="m2")))

    assert live.status()["orders"].replays_last_day >= 60  # Half of the calm budget buys 67.


def test_replays_go_on_when_the_budget_changes_from_tokens_to_dollars(live):
    live.configure(replay={"budget": {"tokens_per_day": 5000}})
    live.serve(24, live.hourly())
    live.configure(replay={"budget": {"usd_per_month": 30}})
    live.serve(48)

    assert (live.states(), live.status()["orders"].replays_last_day > 50) == ({"orders": "steady"}, True)


def test_a_model_that_costs_nothing_is_watched(live):
    live.configure(endpoints=[live.settings["endpoints"][0] | {"prices": {"m": {"input": 0, "output": 0}}}])
    live.traffic(8)
    live.serve(3)

    assert live.states() == {"orders": "steady"}
    assert [day.amount for day in live.rows(Spending)] == [0]


def test_ten_days_with_no_new_record_give_one_alert(live):
    live.configure(replay={"every": "12h"})
    live.serve(2, live.hourly())
    with live.schedule() as schedule:
        schedule.run(10 * 24, step=timedelta(hours=12))
    assert ["no new request" in text for _, text in live.health_posts()] == [True]

    live.serve(1, live.hourly())
    assert kinds(live) == ["alert", "all clear"]


def test_a_watch_that_is_thin_says_so_once_with_the_true_reason(live):
    live.configure(replay={"per_cycle": 1, "every": "1d"})
    live.serve(3, live.hourly())

    watch = live.status()["orders"]
    assert (watch.state, "per_cycle" in watch.note, "budget" in watch.note) == ("thin", True, False)
    assert kinds(live) == ["alert"]


def test_plan_and_status_give_one_estimate(live):
    live.as_in_production(usd_per_month=100)
    with live.schedule() as schedule:
        schedule.run(3 * 24, live.hourly(count=30), step=timedelta(hours=12))
    watch = live.status()["orders"]

    planned = json_lines(live.command("plan", "--json", "--requests-per-day", 60))
    hours = {line["drop"]: line["hours"] for line in planned if line["kind"] == "delay"}
    assert hours[watch.findable_drop] == pytest.approx(watch.findable_hours, rel=0.5)


def test_a_retired_route_comes_back_with_its_whole_panel_after_the_redactor_changed(live):
    live.as_in_production(usd_per_month=100)
    live.serve(8, live.hourly("orders", "returns", count=10))
    live.now += timedelta(days=15)
    live.serve(1, live.hourly("orders"))
    assert "returns" not in live.states()
    live.configure(privacy={"allow": ["Max"]})
    live.serve(1, live.hourly("orders"))
    live.provider.calls.clear()
    live.serve(12, live.hourly("orders", "returns", count=1))

    replayed = {call.prompt.text for call in live.provider.calls if "returns" in call.prompt.text}
    assert (live.states()["returns"], len(replayed)) == ("steady", live.status()["returns"].probes)


def test_a_full_roster_admits_a_route_that_trickles_in_beside_silent_members(live):
    live.configure(replay={"max_watches": 2})
    live.serve(1, live.hourly("old", "older", count=30))
    live.serve(6, live.hourly("new", count=5))

    assert "new" in live.states()


def test_the_budget_alert_does_not_flap_when_only_one_model_is_too_dear(live):
    [main] = live.settings["endpoints"]
    live.configure(endpoints=[main | {"prices": {"m-dear": {"input": 150, "output": 9000}, "m": PRICE}}])
    traffic = both(live.hourly("orders"), live.hourly("returns", model="m-dear", max_tokens=4000))
    live.serve(60, traffic)

    assert live.states() == {"orders": "steady", "returns": "blind"}
    assert ["worst case" in text for _, text in live.health_posts()].count(True) == 1
    assert "all clear" not in kinds(live)


def test_one_outage_gives_one_alert_whatever_the_models_and_it_ends_when_the_endpoint_is_removed(live):
    live.as_in_production(usd_per_month=100)
    traffic = both(*(live.hourly(f"route-{n}", model=f"m{n}") for n in range(3)))
    live.serve(20, traffic)
    live.provider.script = lambda call: Fault(503)
    live.serve(12, traffic)
    assert (set(live.states().values()), kinds(live)) == ({"blind"}, ["alert"])

    live.configure(endpoints=[])
    live.serve(1, traffic)
    assert (set(live.states().values()), kinds(live)) == ({"logs only"}, ["alert", "all clear"])


def test_an_open_alert_does_not_hide_a_later_outage_of_the_same_endpoint(live):
    def usual(call):
        return Fault(503) if call.body["model"] == "m-gone" else GOOD

    live.as_in_production(usd_per_month=100)
    traffic = both(live.hourly("orders"), live.hourly("returns", model="m-gone"))
    for script in (usual, lambda call: Fault(503), usual, lambda call: Fault(503)):
        live.provider.script = script
        live.serve(15, traffic)

    told = [(kind, "orders" in text) for kind, text in live.health_posts()]
    assert told == [("alert", False), ("alert", True), ("all clear", True), ("alert", True)]


def test_each_later_route_that_cannot_be_replayed_is_named(live):
    for model in ("unlisted-1", "unlisted-2"):
        live.serve(1, live.hourly(f"on-{model}", model=model))

    assert ["unlisted-2" in text for _, text in live.health_posts()] == [False, True]


def test_probes_that_expire_before_they_are_warm_make_a_watch_thin(live):
    live.as_in_production(usd_per_month=10)
    live.configure(privacy={"retention": "2d"})
    live.serve(6, live.hourly())

    assert (live.states(), "retention" in live.health_posts()[0][1]) == ({"orders": "thin"}, True)


def test_a_pinned_log_is_replayed_to_the_endpoint_that_its_alias_names(live):
    pinned = Path(__file__).parents[2] / "data" / "logs" / "litellm-proxy.jsonl"
    aliases = {e.alias for e in read_log(pinned, FormatConfig(), quiet=True) if e.alias != e.model}
    assert aliases
    endpoint = {"models": sorted(aliases), "prices": {"*": {"input": 1, "output": 1}}}
    live.configure(
        endpoints=[live.settings["endpoints"][0] | endpoint], routes={"golden": {"pinned": str(pinned)}}
    )
    live.serve(1)

    assert (bool(live.provider.calls), live.health_posts()) == (True, [])


def test_the_alert_on_unreadable_logs_ends_on_a_quiet_source_too(live):
    live.serve(2, live.hourly())
    live.write(*({"level": "info", "line": n} for n in range(40)))
    live.serve(1)
    live.serve(4, live.hourly(count=3))

    assert kinds(live) == ["alert", "all clear"]


def test_a_warm_up_leaves_the_first_day_its_calm_replays(live):
    live.as_in_production(usd_per_month=50)
    live.now = live.now.replace(hour=0)
    live.serve(24, live.hourly(count=20))

    late = Counter(replay.sent_at.hour // 6 for replay in live.rows(Replay))
    assert (sorted(late), live.health_posts()) == ([0, 1, 2, 3], [])


def test_the_log_says_when_an_incident_opens_and_when_its_page_goes_out(live, caplog):
    live.serve(24, live.hourly())
    with caplog.at_level(logging.INFO, "monitor"):
        assert_a_break_is_paged(live)

    events = [message for message in caplog.messages if message not in ("round", "intake")]
    assert events == ["incident opened", "page sent"]


def test_a_stop_does_not_wait_for_the_rest_of_an_intake(live, monkeypatch):
    live.hourly(*(f"route-{n}" for n in range(20)))()
    redacted = []
    with live.daemon() as daemon:
        redact = Redactor.with_surrogates

        def redact_then_stop(redactor, body, earlier, spared):
            redacted.append(body)
            daemon.stopping.set()
            return redact(redactor, body, earlier, spared)

        monkeypatch.setattr(Redactor, "with_surrogates", redact_then_stop)
        daemon.cycle()
    assert (len(redacted), live.rows(Probe)) == (1, [])

    live.run(1)
    assert {probe.watch_id for probe in live.rows(Probe)} == {watch.id for watch in live.rows(Watch)}
