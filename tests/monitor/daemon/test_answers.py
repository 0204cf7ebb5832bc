"""Changed answers, broken habits and dearer replies, through the daemon."""

import json
import re

import pytest

from monitor.store.incidents import Incident
from monitor.store.tables import Probe, Replay
from tests.support.provider import Say
from tests.support.world import json_lines

SYSTEM = "Gib die Bestellung als Objekt zurück."


def order(call, **changed):
    count = int(re.search(r"\d+", call.prompt.last_user_text)[0])
    return json.dumps({"count": count, "voucher": f"Zq{count}xW", "paid": True} | changed)


@pytest.fixture
def warm(world):
    world.provider.script = order
    world.traffic(system=SYSTEM, reply='{"count": 1, "voucher": "none", "paid": true}')
    world.run(8)
    return world


def metrics(world, severity="regression"):
    return [sorted(each.metrics) for each in world.rows(Incident, Incident.severity == severity)]


def test_a_well_formed_wrong_value_pages_and_recovers_and_no_value_is_kept_for_that(warm):
    memories = b"".join(probe.memory for probe in warm.rows(Probe))
    assert (b"voucher" in memories, b"Zq" in memories) == (True, False)

    warm.provider.script = lambda call: order(call, count=7_000) if call.number % 2 else order(call)
    warm.run(3)
    assert metrics(warm) == [["answers"]]
    assert {str(r.departures) for r in warm.rows(Replay, Replay.answers == 0)} == {
        "{'answers': ['changed', 'count']}"
    }

    warm.provider.script = order
    warm.run(8)
    assert [incident.state for incident in warm.regressions()] == ["recovered"]


def test_the_name_of_a_fault_goes_when_the_redaction_settings_change(warm):
    warm.provider.script = lambda call: order(call, voucher="other")
    warm.run(1)
    assert "voucher" in str([replay.departures for replay in warm.rows(Replay)])
    warm.configure(privacy={"patterns": ["voucher"]})
    warm.run(2)
    assert {str(r.departures) for r in warm.rows(Replay, Replay.answers == 0)} == {
        "{'answers': ['changed', '']}"
    }


def test_a_habit_that_no_prompt_states_pages_unless_it_is_muted(warm):
    warm.provider.script = lambda call: order(call, paid="true")
    warm.run(3)
    assert metrics(warm) == [["shape"]]

    warm.command("incidents", "accept", 1)
    warm.configure(routes={"orders": {"checks": {"mute": ["shape.type paid*"]}}})
    warm.run(8)
    warm.provider.script = order
    warm.run(4)
    assert [incident.state for incident in warm.regressions()] == ["accepted"]


def test_muting_a_habit_that_is_already_learnt_pages_nobody(warm):
    warm.configure(routes={"orders": {"checks": {"mute": ["shape.key *"]}}})
    warm.run(4)
    assert warm.rows(Incident) == []


def test_indented_json_is_no_regression(warm):
    warm.provider.script = lambda call: json.dumps(json.loads(order(call)), indent=8)
    warm.run(5)
    assert metrics(warm) == []


@pytest.mark.parametrize(("paging", "severity"), [({}, "notice"), ({"max_latency_rise": 0.5}, "regression")])
def test_slower_replies_are_a_notice_or_past_the_users_limit_a_page(warm, paging, severity):
    warm.configure(paging=paging)
    warm.provider.script = lambda call: Say(order(call), delay=0.45)
    warm.run(2)
    assert (metrics(warm, severity), len(warm.rows(Incident))) == ([["latency"]], 1)


def test_a_check_that_is_never_met_is_set_aside_and_hides_no_other(world):
    system = 'Answer in at most 3 words. Never say "sorry".'
    good, bad = "We will send it today.", "Sorry, we will send it."
    world.provider.script = lambda call: good
    world.traffic(system=system, reply=good)
    [check] = [
        c
        for c in json_lines(world.command("score", world.log, "--json"))[0]["checks"]
        if "words" in c["name"] and "set aside" in c["reason"]
    ]
    assert (check["name"], check["verdict"]) == ("max_words", "unscored")

    world.run(12)
    world.provider.script = lambda call: bad
    world.run(3)
    assert metrics(world) == [["constraints"]]


def test_a_pinned_request_with_an_expected_value_is_wrong_and_not_only_changed(world):
    pinned = [world.record(f"Send {n} lamps.", system=SYSTEM) | {"expected": {"count": n}} for n in range(8)]
    (world.folder / "pinned.jsonl").write_text("\n".join(map(json.dumps, pinned)))
    world.configure(routes={"orders": {"pinned": "pinned.jsonl"}})
    world.provider.script = order
    world.run(6)
    world.provider.script = lambda call: order(call, count=99)
    world.run(3)
    assert metrics(world) == [["answers"]]
    assert {r.departures["answers"][0] for r in world.rows(Replay, Replay.answers == 0)} == {"wrong"}


def hourly(world, replies, system=SYSTEM):
    def write():
        world.write(*(world.record(system=system, reply=world.random.choice(replies)) for _ in range(60)))

    return write


@pytest.mark.parametrize(
    ("replies", "paged"), [(["It is [1].", "It is so."], [["shape"]]), (["It is so."], [])]
)
def test_an_edit_that_makes_a_habit_waver_pages_and_one_that_ends_it_does_not(world, replies, paged):
    world.provider.script = lambda call: "It is [1]."
    world.run(8, hourly(world, ["It is [1]."]))
    world.run(8, hourly(world, replies, f"{SYSTEM} Sei dabei freundlich und kurz."))
    assert metrics(world) == paged
    assert all(incident.cause == "prompt" for incident in world.regressions())


def test_the_shares_of_a_boolean_are_watched_in_the_logs(world):
    yes, no = '{"paid": true}', '{"paid": false}'
    world.provider.script = lambda call: yes
    world.run(8, hourly(world, [yes, no]))
    world.run(6, hourly(world, [no]))
    assert (metrics(world), metrics(world, "notice")) == ([], [["choice"]])
