"""Timelines of a model getting worse, through the jobs and the database."""

from datetime import timedelta

import pytest

from monitor.store.incidents import Incident
from monitor.store.tables import Event, Replay, Watch
from tests.support.provider import Fault, Say
from tests.support.world import FENCED, GOOD, SYSTEM, json_lines


def test_a_change_is_paged_once_in_a_later_cycle_and_its_recovery_too(either_world):
    world = either_world
    world.warm_up("orders", "returns")
    world.provider.script = lambda call: FENCED
    world.run(1)
    assert world.slack.posts == []

    world.run(4)
    assert [(i.cause, i.state) for i in world.regressions()] == [("upstream", "open")] * 2
    [page] = world.slack.posts
    assert all(word in page.everything for word in ("orders", "returns", "fenced"))

    world.provider.script = lambda call: GOOD
    world.run(30)
    assert [incident.state for incident in world.regressions()] == ["recovered"] * 2
    assert len(world.slack.posts) == 2


def test_the_first_bad_replies_are_not_dated_before_the_onset(world):
    def slow_and_fenced(call):
        world.now += timedelta(seconds=1)
        return FENCED

    world.warm_up()
    world.provider.script = slow_and_fenced
    world.run(3)
    [incident] = world.regressions()
    assert world.rows(Replay, Replay.format == 0, Replay.sent_at < incident.onset) == []


def test_one_bad_cycle_pages_nobody(world):
    world.warm_up()
    world.provider.script = lambda call: FENCED
    world.run(1)
    world.provider.script = lambda call: GOOD
    world.run(8)
    assert (world.regressions(), world.slack.posts) == ([], [])


def test_an_accepted_change_becomes_the_baseline(world):
    world.warm_up()
    world.provider.script = lambda call: FENCED
    world.run(3)
    [incident] = world.regressions()

    assert world.command("incidents", "accept", incident.id).returncode == 0
    world.run(10)

    assert [incident.state for incident in world.regressions()] == ["accepted"]
    assert [watch.state for watch in world.rows(Watch)] == ["steady"]


def test_a_bad_prompt_edit_is_not_blamed_on_the_provider(world):
    edited = f"{SYSTEM} Be thorough."
    world.provider.script = lambda call: FENCED if "thorough" in call.prompt.text else GOOD
    world.run(8, before_each=lambda: world.traffic(100))
    world.run(6, before_each=lambda: world.traffic(100, system=edited, reply=FENCED))

    assert [incident.cause for incident in world.regressions()] == ["prompt"]
    assert [event.kind for event in world.rows(Event)] == ["prompt"]


def test_a_new_served_model_that_behaves_alike_is_only_a_notice(world):
    world.warm_up()
    world.provider.script = lambda call: Say(GOOD, model="m-0515")
    world.run(4)

    assert [i["severity"] for i in json_lines(world.command("incidents", "--json"))] == ["notice"]
    assert world.slack.posts == []


def test_broken_json_in_the_logs_pages_with_no_endpoint_at_all(world):
    world.configure(endpoints=[])
    world.run(3, before_each=lambda: world.traffic(100))
    world.run(3, before_each=lambda: world.traffic(100, reply='{"item": "kett'))

    assert len(world.regressions()) == len(world.slack.posts) == 1
    assert world.provider.calls == []


def test_a_request_that_now_draws_a_400_is_an_incident(world):
    world.traffic(temperature=0.2)
    world.run(8)
    world.provider.script = lambda call: Fault(400, {"error": {"message": "No.", "param": "temperature"}})
    world.run(3)

    assert [incident.metrics for incident in world.regressions()] == [["rejected"]]
    [page] = world.slack.posts
    assert "temperature" in page.everything
    assert all(call.body["temperature"] == 0.2 for call in world.provider.calls)


def test_new_checks_start_a_new_baseline_and_blame_nobody(world):
    world.warm_up()
    world.configure(routes={"orders": {"checks": {"add": [{"words": {"max": 1}}]}}})
    world.run(10)

    assert world.rows(Replay)[-1].constraints == 0
    assert (world.regressions(), world.slack.posts) == ([], [])


def test_every_replay_is_recorded_with_its_circumstances(either_world):
    world = either_world
    world.traffic(temperature=0.3)
    world.provider.script = lambda call: Say(GOOD, model="m-0301")
    world.run(1)

    replays = world.rows(Replay)
    assert len(replays) == len(world.provider.calls)
    for replay in replays:
        assert (replay.requested_model, replay.served_model, replay.format) == ("m", "m-0301", 1)
        assert replay.parameters["temperature"] == 0.3
        assert (
            min(replay.input_tokens, replay.output_tokens, replay.latency_ms, len(replay.scorer_version)) > 0
        )


def test_replays_that_a_proxy_logs_without_their_mark_are_not_taken_for_traffic(world):
    def answer_and_log(call):
        response = world.record()["response"] | {"id": f"echo-{call.number}"}
        world.write({"route": "echoes", "request": call.body, "response": response})
        return Say(GOOD, id=response["id"])

    world.traffic()
    world.provider.script = answer_and_log
    for _ in range(2):
        with world.daemon() as daemon:
            daemon.run_cycles(2)

    assert [watch.route for watch in world.rows(Watch)] == ["orders"]


def test_a_request_that_names_no_model_is_replayed_with_none(world):
    world.write({"request": {"messages": [{"role": "user", "content": "Hi"}]}})
    world.provider.script = lambda call: Say("Hello", model="m")
    world.run(1)
    assert {"model" in call.body for call in world.provider.calls} == {False}


@pytest.mark.parametrize("reply", ['{"item": "kettle"}', FENCED])
def test_harder_questions_under_the_same_prompt_are_only_a_traffic_notice(world, reply):
    def harder():
        questions = (
            f"Order {world.random.randrange(10**6)} had three refunds, so what is left?" for _ in range(60)
        )
        world.write(*(world.record(question, reply=reply) for question in questions))

    world.run(8, before_each=lambda: world.traffic(60))
    world.run(5, before_each=harder)

    assert [(incident.severity, incident.cause) for incident in world.rows(Incident)] == [
        ("notice", "traffic")
    ]
