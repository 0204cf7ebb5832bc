"""Baselines and incidents outlive config edits and upgrades."""

import json
from contextlib import closing
from datetime import timedelta

import pytest
from sqlmodel import update

from detectors.checks.catalog.json import Json
from monitor.config import load_config
from monitor.incidents.actions import accept
from monitor.store.database import open_store
from monitor.store.incidents import Incident
from monitor.store.tables import Pool, Probe, Replay, Watch
from tests.support.provider import Fault
from tests.support.world import FENCED, GOOD


@pytest.fixture
def warm(live):
    """Half of its probes name a person and a ticket."""
    for n in range(10):
        text = (
            f"I am Maria Okafor, on +1 415 555 267{n}. Is TK-4041{n} late?" if n % 2 else f"Send {n} lamps."
        )
        live.write(live.record(text))
    live.as_in_production(usd_per_month=100)
    live.serve(4)
    assert live.states() == {"orders": "steady"}
    return live


@pytest.fixture
def broken(warm):
    warm.provider.script = lambda call: FENCED
    warm.serve(4)
    assert (warm.states(), len(warm.pages())) == ({"orders": "incident"}, 1)
    return warm


def panel(world):
    return {probe.id for probe in world.rows(Probe, Probe.retired_at.is_(None))}


def change_rows(world, statement):
    with closing(open_store(load_config(world.config_path))) as store, store.write() as session:
        session.exec(statement)


def endpoint(world, **settings):
    world.configure(endpoints=[world.settings["endpoints"][0] | settings])


def checks(world, **amendments):
    world.configure(routes={"orders": {"checks": amendments}})


def assert_stays_open_and_then_recovers(world):
    world.serve(12)
    assert (world.states(), [each.state for each in world.regressions()]) == (
        {"orders": "incident"},
        ["open"],
    )
    world.provider.script = lambda call: GOOD
    world.serve(8)
    assert ([each.state for each in world.regressions()], len(world.pages())) == (["recovered"], 1)


HARMLESS = {
    "an allowed word": lambda world, _: world.configure(privacy={"allow": ["Max"]}),
    "a pattern that finds nothing": lambda world, _: world.configure(privacy={"patterns": [r"CU-\d+"]}),
    "a muted check that it never had": lambda world, _: checks(world, mute=["max_words"]),
    "a renamed endpoint": lambda world, _: endpoint(world, name="renamed"),
    "a new scorer": lambda _, patch: patch.setattr("monitor.routes.checks.SCORER_VERSION", "99"),
    "a new redactor": lambda _, patch: patch.setattr("monitor.privacy.redactor.RULES_VERSION", 99),
}
REAL = {
    "a pattern in every probe": lambda world, _: world.configure(
        privacy={"patterns": ["JSON (?P<value>object)"]}
    ),
    "a check of another metric": lambda world, _: checks(world, add=[{"words": {"max": 2}}]),
    "the failing checks muted": lambda world, _: checks(world, mute=["json*", "*keys*"]),
    "unreadable detector state": lambda world, _: change_rows(
        world, update(Pool).values(state={"watches": 7})
    ),
    "state from the future": lambda world, _: change_rows(world, update(Pool).values(state={"version": 99})),
}


@pytest.mark.parametrize("edit", HARMLESS)
def test_an_edit_that_changes_no_probe_keeps_every_baseline(warm, monkeypatch, edit):
    before = panel(warm)
    HARMLESS[edit](warm, monkeypatch)
    warm.provider.script = lambda call: FENCED
    warm.serve(4)

    assert (panel(warm), len(warm.pages())) == (before, 1)


@pytest.mark.parametrize("edit", HARMLESS | REAL)
def test_an_incident_outlives_an_edit_and_recovers_against_its_old_baseline(broken, monkeypatch, edit):
    (HARMLESS | REAL)[edit](broken, monkeypatch)
    assert_stays_open_and_then_recovers(broken)


def test_a_new_pattern_starts_anew_only_the_probes_that_hold_it_and_leaves_it_nowhere(warm):
    before = panel(warm)
    warm.configure(privacy={"patterns": [r"TK-\d+"]})
    warm.provider.calls.clear()
    warm.serve(2)

    assert len(before & panel(warm)) == len(panel(warm) - before) == 5
    assert (
        b"TK-4041"
        not in warm.stored_bytes() + json.dumps([call.body for call in warm.provider.calls]).encode()
    )


def test_a_new_pattern_reaches_the_stored_replies_of_a_probe_that_stays(warm):
    warm.provider.script = lambda call: '{"item": "CU-77123"}'
    warm.serve(1)
    assert any("CU-77123" in (replay.text or "") for replay in warm.rows(Replay))
    warm.configure(privacy={"patterns": [r"CU-\d+"]})
    warm.serve(1)

    assert not any("CU-77123" in (replay.text or "") for replay in warm.rows(Replay))


def test_a_stricter_check_pages_nobody_and_the_other_metrics_keep_watch(warm):
    checks(warm, add=[{"words": {"max": 2}}])
    warm.serve(6)
    assert (warm.states(), warm.slack.posts) == ({"orders": "steady"}, [])

    checks(warm, add=[{"words": {"max": 3}}])
    warm.provider.script = lambda call: FENCED
    warm.serve(4)
    assert ["format" in each.metrics for each in warm.regressions()] == [True]


def test_a_rule_whose_verdicts_change_in_an_upgrade_is_not_taken_for_drift(warm, monkeypatch):
    check = Json.check
    monkeypatch.setattr("monitor.routes.checks.SCORER_VERSION", "99")
    monkeypatch.setattr(Json, "scorer_version", 99, raising=False)
    monkeypatch.setattr(Json, "check", lambda rule, reply: check(rule, type(reply)("no JSON")))
    warm.serve(8)

    assert (warm.states(), warm.slack.posts) == ({"orders": "steady"}, [])


def test_checks_that_waited_for_an_incident_apply_once_it_is_accepted(broken):
    checks(broken, mute=["json*", "*keys*"])
    broken.serve(1)
    config = load_config(broken.config_path)
    with closing(open_store(config)) as store, store.write() as session:
        accept(session, config, 1, "ana", broken.now)
    broken.serve(20)

    assert broken.states() == {"orders": "steady"}
    assert broken.rows(Replay)[-1].format is None


def test_a_typo_in_the_models_that_is_rolled_back_closes_nothing(broken):
    endpoint(broken, models=["n"])
    broken.provider.calls.clear()
    broken.serve(6, broken.hourly(reply=FENCED))
    assert (broken.provider.calls, len(broken.rows(Watch))) == ([], 1)

    endpoint(broken, models=["m"])
    assert_stays_open_and_then_recovers(broken)
    assert [kind for kind, _ in broken.health_posts()][:2] == ["alert", "all clear"]


def test_an_incident_that_outlives_retention_is_closed_with_the_reason(broken):
    broken.now += timedelta(days=91)
    broken.serve(2, broken.hourly())

    [incident] = broken.regressions()
    assert (incident.state, "retention" in incident.reason) == ("dropped", True)
    assert any("Closed" in post.text and "retention" in post.text for post in broken.slack.posts)
    assert "retention" in broken.command("incidents", "show", 1).stdout

    broken.serve(12, broken.hourly())
    assert (broken.states(), "accept" in broken.health_posts()[-1][1]) == ({"orders": "blind"}, True)
    assert broken.command("incidents", "accept", 1).returncode == 0
    broken.serve(24, broken.hourly())
    assert (broken.states(), broken.health_posts()[-1][0]) == ({"orders": "steady"}, "all clear")


@pytest.mark.parametrize("ending", ["open", "dropped"])
def test_requests_that_are_still_rejected_are_never_called_recovered(warm, ending):
    warm.provider.script = lambda call: Fault(400) if "late?" in call.prompt.text else GOOD
    warm.serve(6)
    if ending == "open":
        REAL["a pattern in every probe"](warm, None)
    else:
        warm.now += timedelta(days=91)
    warm.serve(8, warm.hourly())

    assert [(each.metrics, each.state) for each in warm.regressions()] == [(["rejected"], ending)]


def test_two_edits_at_once_leave_an_incident_its_checks(broken):
    for edit in ("a pattern in every probe", "the failing checks muted"):
        REAL[edit](broken, None)
    assert_stays_open_and_then_recovers(broken)


def test_dropping_a_parameter_starts_anew_only_the_probes_that_had_it(live):
    live.as_in_production(usd_per_month=100)
    live.provider.script = lambda call: (
        GOOD if "seed" in call.body or "returns" in call.prompt.text else FENCED
    )
    live.hourly("orders", seed=1)()
    live.serve(8, live.hourly("returns"))
    before = panel(live)
    endpoint(live, drop_parameters=["seed"])
    live.serve(8)

    assert (len(before - panel(live)), live.regressions()) == (6, [])


@pytest.mark.parametrize("edit", ["a muted check that it never had", "a new scorer"])
def test_the_logs_keep_their_baseline_through_an_edit_that_brings_no_new_check(live, monkeypatch, edit):
    live.configure(routes={"ord*": {"numbers_only": True}})
    live.serve(6, live.hourly(count=30))
    HARMLESS[edit](live, monkeypatch)
    live.serve(4, live.hourly(count=30, reply=FENCED))

    assert len(live.pages()) == 1


def test_a_new_check_that_the_logged_replies_never_met_pages_nobody(live):
    live.configure(routes={"ord*": {"numbers_only": True}})
    plain = live.hourly(count=30, system="Answer in at most 20 words, in plain text.", reply="On its way.")
    live.serve(6, plain)
    checks(live, add=[{"json": {}}])
    live.serve(8, plain)

    assert (live.slack.posts, live.rows(Incident)) == ([], [])
