"""The team's own switch of model is judged like any other edit."""

import json
import re

import pytest

from monitor.store.incidents import Incident
from monitor.store.tables import Probe
from tests.monitor.daemon.test_edits import edit
from tests.support.provider import Provider
from tests.support.world import GOOD

REFUSAL = "I'm sorry, but I can't help with that."
SWITCHED = "The route's model was switched from m to m2."


def traffic(world, count=40, *, new=0, refusals=0, model="m2", route="orders"):
    """For each cycle: `new` is the share that goes to the new model, which refuses that share of them."""

    def write():
        for _ in range(count):
            is_new = world.random.random() < new
            reply = REFUSAL if is_new and world.random.random() < refusals else GOOD
            world.write(world.record(model=model if is_new else "m", reply=reply, route=route))

    return write


def on_new_model(world, reply):
    world.provider.script = lambda call: GOOD if call.body["model"] == "m" else reply(call)


def too_many(call):
    return json.dumps({"item": "kettle", "count": 200})


def gist(world):
    return [(each.cause, each.state) for each in world.regressions()]


@pytest.fixture
def settled(world):
    world.run(7, traffic(world))
    return world


def test_a_switch_inside_the_first_sample_of_a_route_that_is_not_replayed_pages(world):
    world.configure(routes={"orders": {"numbers_only": True}})
    traffic(world, 100)()
    traffic(world, 100, new=1, refusals=0.5)()
    world.run(2)

    [incident] = world.regressions()
    assert {"refusal", "length"}.intersection(incident.metrics) == {"refusal"}
    assert edit(world).what == "the model from m to m2"
    [page] = world.pages()
    assert "from m to m2" in page.everything
    assert "100% of watched traffic" in page.everything
    assert not world.provider.calls


def test_a_roll_back_ends_the_incident_and_a_second_try_pages_again(settled):
    world = settled
    on_new_model(world, lambda call: REFUSAL if call.number % 2 else GOOD)
    world.run(3, traffic(world, new=1, refusals=0.5))
    [incident] = world.regressions()
    assert (incident.cause, incident.reproduced, incident.evidence[0]) == ("prompt", True, SWITCHED)

    world.run(1, traffic(world))
    assert gist(world) == [("prompt", "recovered")]
    world.run(2, traffic(world, new=1, refusals=0.5))
    assert gist(world) == [("prompt", "recovered"), ("prompt", "open")]


def test_changed_answers_are_the_switchs_doing_leave_the_pool_alone_and_can_be_accepted(world):
    on_new_model(world, lambda call: too_many(call) if "lamps" not in call.prompt.text else GOOD)
    neighbour = world.hourly("returns", model="m2", count=10)
    world.run(7, lambda: (traffic(world)(), neighbour()))
    world.run(3, lambda: (traffic(world, new=1)(), neighbour()))

    [incident] = world.rows(Incident)
    assert (incident.cause, incident.metrics, incident.evidence[0]) == ("prompt", ["answers"], SWITCHED)
    assert world.states()["returns"] == "steady"

    assert world.command("incidents", "accept", incident.id).returncode == 0
    world.run(8, traffic(world, new=1))
    assert gist(world) == [("prompt", "accepted")]


def test_a_harmless_switch_is_a_notice_and_the_panel_then_guards_the_new_model(settled):
    world = settled
    odd = world.rows(Probe)[0].request["messages"][-1]["content"]
    longer = json.dumps({"item": "kettle", "count": 2, "note": "It will be sent within the week, as asked."})
    on_new_model(
        world, lambda call: longer.replace("2", "3") if call.prompt.last_user_text == odd else longer
    )
    world.run(14, lambda: world.traffic(40, model="m2", reply=longer))
    assert {(each.severity, each.cause) for each in world.rows(Incident)} == {("notice", "prompt")}

    on_new_model(world, lambda call: longer.replace("2", "200"))
    world.run(4)
    assert gist(world) == [("upstream", "open")]


def test_a_gradual_roll_out_is_a_switch(settled):
    world = settled
    for share in (0.1, 0.25, 0.5, 0.5, 0.5):
        world.run(1, traffic(world, new=share, refusals=0.6))

    [incident] = world.regressions()
    assert incident.evidence[0] == "The route's model was switched from m to m2, for some of its requests."


@pytest.mark.parametrize("split", ["at random", "rarely", "by turns"])
def test_a_route_that_has_always_been_split_is_no_switch(world, split):
    def write():
        if split == "by turns":
            traffic(world, 30)()
            traffic(world, 30, new=1, refusals=0.6)()
        else:
            traffic(world, 60, new=0.5 if split == "at random" else 0.1, refusals=0.6)()

    traffic(world, 25 * (split == "rarely"))()
    world.run(8, write)

    assert world.rows(Incident) == []


def test_another_endpoint_is_judged_by_the_logs_and_is_sent_none_of_the_old_probes(world):
    with Provider(lambda call: GOOD) as other:
        main = world.settings["endpoints"][0] | {"models": ["m"]}
        world.configure(endpoints=[main, {"name": "other", "base_url": other.url, "models": ["m2"]}])
        world.run(7, traffic(world))
        world.run(3, traffic(world, new=1, refusals=0.5))

    assert edit(world).what == "the model from main/m to other/m2"
    assert {c.prompt.text for c in other.calls}.isdisjoint(c.prompt.text for c in world.provider.calls)


def test_a_prompt_that_changed_with_the_model_is_named_and_its_old_probes_stay_behind(settled):
    world = settled
    world.run(2, lambda: world.traffic(40, model="m2", reply=REFUSAL, temperature=1))

    assert edit(world).what == "the model from m to m2 and `temperature` from unset to 1"
    assert all("temperature" in call.body for call in world.provider.calls if call.body["model"] == "m2")


def test_another_vendor_behind_the_same_gateway_is_sent_none_of_the_old_probes(world):
    world.run(7, lambda: world.traffic(model="gpt-4o"))
    world.run(2, lambda: world.traffic(model="claude-sonnet-4"))

    old, new = ({c.prompt.text for c in world.provider.calls if re.match(m, c.body["model"])} for m in "gc")
    assert new
    assert old.isdisjoint(new)


def test_a_habit_that_the_new_model_never_keeps_shows_in_the_logs(world):
    world.configure(routes={"orders": {"numbers_only": True}})
    world.run(3, lambda: world.traffic(40, system="Take the order."))
    world.run(
        3,
        lambda: world.traffic(
            40, system="Take the order.", model="m2", reply='{"thing": "kettle", "count": 2}'
        ),
    )

    assert [(each.cause, each.metrics) for each in world.regressions()] == [("prompt", ["shape"])]


def test_on_the_paced_schedule_a_quiet_route_is_paged_for_its_answers_until_it_is_rolled_back(world):
    world.as_in_production()
    on_new_model(world, too_many)
    with world.schedule() as schedule:
        schedule.run(20, world.hourly())
        schedule.run(7, world.hourly(model="m2"))
        assert gist(world) == [("prompt", "open")]
        schedule.run(5, world.hourly())

    assert gist(world) == [("prompt", "recovered")]
    assert len(world.pages()) == 1
