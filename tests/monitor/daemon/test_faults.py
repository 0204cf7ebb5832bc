"""Faults on the real broker and database. None may lose anything, count anything twice, or pass for drift."""

import os
import resource
import signal
import time
from collections import Counter
from datetime import timedelta

import pytest

from detectors.policy.memory import Memory
from monitor.store.incidents import HealthAlert
from monitor.store.tables import Probe, Replay, Watch
from monitor.store.tallies import DayTally
from tests.support.forks import FORKS, fork
from tests.support.provider import Fault, Say
from tests.support.world import FENCED, GOOD, wait_for


@pytest.fixture
def production(world, kafka, postgres_url, monkeypatch):
    """The world, with its logs in Kafka and its state in PostgreSQL."""
    topic = kafka.new_topic(partitions=2)
    monkeypatch.setattr(world, "write", lambda *records: kafka.produce(topic, records))
    world.settings["source"] = {"kafka": kafka.settings(topic)}
    world.configure(database=postgres_url)
    return world


def logged_replies(world):
    return sum(tally.replies for tally in world.rows(DayTally, DayTally.lane == "live"))


def assert_each_reply_counted_once(world):
    replays = world.rows(Replay)
    remembered = {
        p.id: Memory.from_bytes(p.memory).sent for p in world.rows(Probe, Probe.retired_at.is_(None))
    }
    recorded = Counter(replay.probe_id for replay in replays)
    assert remembered == {probe: recorded[probe] for probe in remembered}
    tallied = sum(tally.replies + tally.errors for tally in world.rows(DayTally, DayTally.lane == "replay"))
    assert tallied == len(replays)
    assert sum(replay.failure is None for replay in replays) <= len(world.provider.calls)


def assert_a_change_is_still_paged(world):
    assert world.regressions() == []
    world.provider.script = lambda call: FENCED
    world.run(4)
    assert [incident.cause for incident in world.regressions()] == ["upstream"]
    assert_each_reply_counted_once(world)


def test_fifty_kills_at_random_moments(production):
    world = production
    world.configure(replay={"budget": {"tokens_per_day": 10**9}})

    def start_and_kill():
        world.traffic(10)
        started, sender = FORKS.Pipe()
        daemon = fork("cycle_for_ever", world.config_path, sender)
        assert started.poll(120)
        time.sleep(world.random.uniform(0, 0.9))
        daemon.kill()
        daemon.join()
        assert daemon.exitcode == -signal.SIGKILL
        world.let_leases_expire()

    for _ in range(25):
        start_and_kill()
    world.run(8, step=timedelta(0))
    assert (world.regressions(), world.slack.posts) == ([], [])
    world.provider.script = lambda call: FENCED
    for _ in range(25):
        start_and_kill()
    world.now += timedelta(minutes=30)
    world.run(4, step=timedelta(0))

    assert [incident.state for incident in world.regressions()] == ["open"]
    assert len(world.slack.posts) in (1, 2)  # Two if a kill fell between sending and recording.
    assert logged_replies(world) == 500
    assert_each_reply_counted_once(world)


def test_sigterm_saves_the_replies_that_came_and_does_not_wait_for_the_rest(production):
    world = production
    world.traffic()
    world.provider.script = lambda call: GOOD if call.number < 3 else Fault.hang()
    world.configure(endpoints=[world.settings["endpoints"][0] | {"concurrency": 1}])
    daemon = world.start()
    wait_for(lambda: len(world.provider.calls) == 4)

    daemon.terminate()

    assert daemon.wait(60) == 0
    assert len(world.rows(Replay)) == 3
    assert_each_reply_counted_once(world)


def test_the_broker_the_database_and_slack_each_go_down_and_come_back(production, kafka, postgres):
    world = production
    world.warm_up()
    world.hurry()
    daemon = world.start()
    wait_for(lambda: any("running" in line for line in daemon.lines))

    with kafka.down():
        wait_for(lambda: world.slack.posts)
        calls = len(world.provider.calls)
        wait_for(lambda: len(world.provider.calls) > calls)
    world.traffic(10)
    wait_for(lambda: logged_replies(world) == 30 and len(world.slack.posts) == 2)
    assert "logs" in world.slack.posts[0].text

    with postgres.down():
        wait_for(lambda: any("cannot use the database" in line for line in daemon.lines))
    world.let_leases_expire()
    assert world.regressions() == []

    with world.slack.down():
        world.provider.script = lambda call: FENCED
        wait_for(world.regressions)
    wait_for(lambda: len(world.slack.posts) == 3)
    daemon.terminate()
    assert daemon.wait(60) == 0
    assert "Format" in world.slack.posts[2].text
    assert len(world.regressions()) == 1
    assert_each_reply_counted_once(world)


@pytest.mark.parametrize(
    "fault",
    [
        Fault(401),
        Fault(429),
        Fault(503),
        Fault.hang(),
        Fault(200, "<html>Sign in</html>"),
        Fault(200, 'data: {"choices": [{"delta": {"content": "Ha', {"content-type": "text/event-stream"}),
    ],
    ids=["401", "429", "503", "hang", "html", "cut stream"],
)
def test_a_failing_provider_is_a_health_alert_and_never_drift(world, postgres_url, fault):
    world.configure(database=postgres_url)
    world.traffic(stream=True)
    world.run(6)
    [endpoint] = world.settings["endpoints"]
    world.configure(endpoints=[endpoint | {"timeout": "0.3s"}] if fault == Fault.hang() else [endpoint])
    world.provider.script = lambda call: fault
    world.run(3)
    assert [trouble.key for trouble in world.rows(HealthAlert)] == ["endpoint main"]

    world.configure(endpoints=[endpoint])
    world.provider.script = lambda call: GOOD
    world.run(1)
    assert (world.rows(HealthAlert), len(world.slack.posts)) == ([], 2)
    assert_a_change_is_still_paged(world)


def test_a_full_disk_and_then_a_crash_on_sqlite(world):
    world.warm_up()
    world.hurry()
    daemon = world.start()
    wait_for(lambda: any("running" in line for line in daemon.lines))
    assert "another daemon" in world.command("run", "--cycles", 1).stderr

    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    wait_for(lambda: any("cannot use the database" in line for line in daemon.lines))
    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    replays = len(world.rows(Replay))
    wait_for(lambda: len(world.rows(Replay)) > replays)
    daemon.kill()
    daemon.wait()

    assert_a_change_is_still_paged(world)


@pytest.mark.parametrize("days", [-30, 30])
def test_a_clock_jump(production, days):
    world = production
    world.warm_up()
    world.now += timedelta(days=days)
    world.run(2, before_each=world.traffic)
    assert_a_change_is_still_paged(world)


def test_three_replicas_of_which_one_is_paused_and_one_killed(production):
    def has_replayed(replica):
        return any('"round"' in line for line in replica.lines)

    world = production
    no_notice_of_latency = world.settings["alerts"]["slack"] | {"post_notices": False}
    world.configure(alerts={"slack": no_notice_of_latency})
    models = ["a", "b", "c"]
    for model in models:
        world.traffic(model=model)
    world.run(6, step=timedelta(0))
    world.hurry()
    world.provider.script = lambda call: Say(GOOD, delay=0.3)
    replicas = [world.start() for _ in range(3)]
    wait_for(lambda: all(any("running" in line for line in replica.lines) for replica in replicas))
    wait_for(lambda: sum(map(has_replayed, replicas)) >= 2)  # Two may get all the work.
    survivor, paused, killed = sorted(replicas, key=has_replayed)

    os.kill(paused.pid, signal.SIGSTOP)
    killed.kill()
    world.provider.script = lambda call: FENCED
    world.traffic(10, model="a")
    wait_for(lambda: len(world.slack.posts) >= len(models), seconds=180)
    os.kill(paused.pid, signal.SIGCONT)
    heard = len(paused.lines)
    wait_for(lambda: len(paused.lines) > heard)
    for replica in (paused, survivor):
        replica.terminate()
        assert replica.wait(60) == 0

    assert len(world.regressions()) == len(world.slack.posts) == len(world.rows(Watch)) == len(models)
    assert logged_replies(world) == 70
    assert_each_reply_counted_once(world)


def test_the_budget_is_a_hard_cap_across_restarts_and_no_requests_cap_is_lowered(world):
    world.now = world.now.replace(hour=1)
    world.configure(replay={"budget": {"tokens_per_day": 5000}})
    world.traffic()
    for _ in range(3):
        world.run(2)

    spent = sum(replay.input_tokens + replay.output_tokens for replay in world.rows(Replay))
    assert 4000 < spent <= 5000
    assert {call.body["max_tokens"] for call in world.provider.calls} == {100}
    assert ["budget" in post.text for post in world.slack.posts] == [True]


def test_a_log_format_that_stops_parsing_is_a_health_alert_and_not_a_burst_of_empty_replies(world):
    def renamed():
        records = [world.record() for _ in range(50)]
        world.write(*({"answer_v2": record.pop("response"), **record} for record in records))

    world.run(3, before_each=lambda: world.traffic(50))
    world.run(4, before_each=renamed)
    assert ([trouble.key for trouble in world.rows(HealthAlert)], world.regressions()) == (["logs"], [])
    world.run(1, before_each=lambda: world.traffic(50))
    assert (world.rows(HealthAlert), len(world.slack.posts)) == ([], 2)
