"""Which requests become probes, and for how long."""

import json
from collections import Counter
from datetime import timedelta

from monitor.jobs.intake import panels
from monitor.store.tables import Event, Probe, Replay, Watch
from monitor.store.tallies import DayTally
from tests.support.provider import Say
from tests.support.world import GOOD, ITEMS, SYSTEM

OPENINGS = ["is late", "broke today", "never came", "was lovely", "smells odd", "costs more"]


def current(world):
    return world.rows(Probe, Probe.retired_at.is_(None))


def panel_sizes(world):
    routes = {watch.id: (watch.route, watch.model) for watch in world.rows(Watch)}
    return Counter(routes[probe.watch_id] for probe in current(world))


def test_a_repeated_request_is_one_probe(world):
    for _ in range(2):
        world.write(*(world.record(f"Order {n % 3}") for n in range(30)))
        world.run(1)
    assert len(current(world)) == 3


def test_complex_and_unusual_prompts_come_first_but_the_panel_is_still_filled(world):
    for item in ITEMS:
        world.write(*(world.record(f"{item} {n} {opening}") for n, opening in enumerate(OPENINGS)))
    world.write(world.record("Describe volcanic geology. Use at most 30 words. Do not use the word 'lava'."))
    world.run(1)

    assert len(current(world)) == 8
    assert any("volcanic" in json.dumps(probe.request) for probe in current(world))


def test_a_rare_route_fills_its_panel_beside_a_busy_one(world):
    def traffic():
        world.traffic(1000, route="busy")
        world.traffic(1, route="rare")

    world.run(8, before_each=traffic)
    assert panel_sizes(world) == {("busy", "m"): 8, ("rare", "m"): 8}


def test_what_one_revision_cannot_fill_goes_to_the_other_and_stays_there(world):
    def traffic():
        world.traffic(20)
        world.traffic(20, text="The one request of the other arm.", temperature=0.3)

    world.run(1, before_each=traffic)
    first = {probe.id for probe in current(world)}
    world.run(12, before_each=traffic)

    assert sorted(Counter(probe.revision for probe in current(world)).values()) == [1, 7]
    assert {probe.id for probe in current(world)} == first


def test_the_busiest_routes_get_the_watches(world):
    world.configure(replay={"max_watches": 2})
    for route, count in {"small": 3, "large": 30, "middle": 10}.items():
        world.traffic(count, route=route)
    world.run(1)
    assert {watch.route for watch in world.rows(Watch)} == {"large", "middle"}
    assert "small" in world.command("status").stdout

    world.traffic(1500, route="huge")
    world.run(1, step=timedelta(seconds=1))
    assert {watch.route for watch in world.rows(Watch, Watch.retired_at.is_(None))} == {"large", "huge"}


def test_probes_are_renewed_by_age_but_pinned_ones_stay(world):
    (world.folder / "pinned.jsonl").write_text(json.dumps(world.record("Our golden question.")))
    world.configure(routes={"orders": {"pinned": "pinned.jsonl"}}, privacy={"retention": "20d"})
    world.run(1, before_each=world.traffic)
    first = {probe.id for probe in current(world) if not probe.pinned}

    sizes = []
    world.run(
        25, step=timedelta(days=1), before_each=lambda: (world.traffic(), sizes.append(len(current(world))))
    )

    assert not first & {probe.id for probe in current(world)}
    assert min(sizes) >= 8
    world.run(1)
    assert ["golden" in json.dumps(probe.request) for probe in current(world) if probe.pinned] == [True]
    assert world.slack.posts == []


def test_the_old_revisions_probes_stay_until_the_new_ones_are_warm(world):
    world.run(8, before_each=world.traffic)
    old = {probe.id for probe in current(world)}

    def edited_traffic():
        world.traffic(system=f"{SYSTEM} Be kind.")

    world.run(2, before_each=edited_traffic)
    assert old < {probe.id for probe in current(world)}
    world.run(12, before_each=edited_traffic, step=timedelta(days=1))
    assert len(current(world)) == 8
    assert not old & {probe.id for probe in current(world)}


def test_a_route_that_moves_to_another_model_takes_its_panel_along(world):
    world.warm_up()
    before = {json.dumps(probe.request["messages"]) for probe in current(world)}
    world.provider.calls.clear()
    world.traffic(30, model="m2")
    world.run(1)

    assert {json.dumps(c.body["messages"]) for c in world.provider.calls if c.body["model"] == "m2"} == before


def test_a_request_goes_only_to_the_model_that_served_it(world):
    world.write(*(world.record(f"For {model}: {n}", model=model) for model in ("a", "b") for n in range(25)))
    world.run(2)

    assert {(c.body["model"], c.prompt.last_user_text[4]) for c in world.provider.calls} == {
        ("a", "a"),
        ("b", "b"),
    }


def test_a_quiet_route_is_retired_without_a_page_but_not_when_all_are_quiet(world):
    world.warm_up("orders", "returns")
    world.run(1, step=timedelta(days=15))
    assert world.rows(Event) == []

    world.run(1, before_each=world.traffic)
    assert [watch.route for watch in world.rows(Watch, Watch.retired_at.is_not(None))] == ["returns"]
    assert world.pages() == []


def test_a_cache_is_noticed_from_one_run_to_the_next(world):
    world.configure(replay={"per_cycle": 8})
    world.traffic(8)
    world.provider.script = lambda call: Say(GOOD, id=call.prompt.last_user_text)
    for _ in range(2):
        with world.daemon() as daemon:
            daemon.run_cycles(1)

    failures = [replay.failure for replay in world.rows(Replay)]
    assert failures.count(None) == 8
    assert failures.count("cached") >= 8


def test_many_new_panels_are_filled_after_the_scores_and_across_a_stop(either_world, monkeypatch):
    def logged():
        return sum(tally.replies for tally in world.rows(DayTally, DayTally.lane == "live"))

    world = either_world
    monkeypatch.setattr(panels, "BATCH", 8)
    for number in range(4):
        world.traffic(route=f"route-{number}")
    with world.daemon() as daemon:
        monkeypatch.setattr(daemon, "_start_schedule", daemon.stopping.set)
        daemon.serve()
    assert (len(world.rows(Watch)), len(world.rows(Probe))) == (4, 8)
    assert logged() == 80

    world.run(1)

    assert Counter(probe.watch_id for probe in world.rows(Probe)) == {w.id: 8 for w in world.rows(Watch)}
    assert logged() == 80
    assert not world.slack.posts


def test_a_round_before_a_panel_is_filled_raises_no_alert(world, monkeypatch):
    monkeypatch.setattr(panels, "BATCH", 8)
    for route in ("orders", "returns"):
        world.traffic(route=route)
        world.write(world.record(route=route, modalities=["audio"]))
    with world.daemon() as daemon:

        def play_rounds_and_stop():
            daemon.rounds.run_all()
            daemon.stopping.set()

        monkeypatch.setattr(daemon, "_start_schedule", play_rounds_and_stop)
        daemon.serve()
    assert [(watch.state, watch.alerts) for watch in world.rows(Watch)] == [("warming up", {})] * 2
