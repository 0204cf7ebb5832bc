from datetime import timedelta

import pytest

from detectors.tripwire.prompts import PROMPTS, SYSTEM
from detectors.tripwire.sensor import Sensor
from monitor.store.incidents import Incident
from monitor.store.spending import Spending
from monitor.store.tables import Replay
from monitor.store.tripwires import Tripwire
from monitor.tools.status import _tripwire_status
from tests.support.hosts import Host
from tests.support.provider import Fault, Say
from tests.support.world import FENCED, json_lines


def on_host(world, **settings):
    world.provider.tiny_script = (host := Host(**settings)).script
    return host


def trips(world):
    return [notice for notice in world.rows(Incident) if notice.metrics == ["tripwire"]]


def tripwire(world):
    return world.status()["orders"].tripwire


@pytest.mark.parametrize(
    ("api", "method"),
    [
        ("openai-chat", "logprobs"),
        ("openai-responses", "logprobs"),
        ("gemini", "logprobs"),
        ("anthropic", "ties"),
        ("bedrock-converse", "ties"),
    ],
)
def test_each_api_gets_the_best_method_that_it_has_and_no_text_of_a_user(world, api, method):
    on_host(world)
    world.settings["endpoints"][0]["api"] = api
    world.configure()
    world.traffic()
    world.run(1)
    assert (tripwire(world).method, tripwire(world).state) == (method, "warming up")
    for call in world.provider.tiny_calls:
        assert [turn.text for turn in call.prompt.turns] in ([SYSTEM, prompt] for prompt in PROMPTS)
        assert (call.api, call.prompt.max_tokens <= 16) == (api, True)


def test_a_trip_alone_is_a_notice_that_slack_never_hears_of(either_world):
    host = on_host(world := either_world)
    world.warm_up()
    assert (trips(world), tripwire(world).state) == ([], "ready")

    host.change, changed_at = 1, world.now
    calls, replays = len(world.provider.tiny_calls), len(world.provider.calls)
    world.run(4)
    [notice] = trips(world)
    assert (notice.severity, notice.onset - changed_at) == ("notice", timedelta(hours=1))
    assert len(world.provider.tiny_calls) - calls <= 4 * 40
    assert len(world.provider.calls) - replays > 4 * 16  # It surged.
    assert (world.regressions(), world.slack.posts, world.states()) == ([], [], {"orders": "steady"})


def test_the_commands_show_a_trip(world):
    host = on_host(world)
    world.warm_up()
    host.change = 1
    world.run(1)
    [line] = json_lines(world.command("incidents", "--json"))
    assert (line["metrics"], line["severity"]) == (["tripwire"], "notice")
    assert "Extra replays will test" in " ".join(
        world.command("incidents", "show", line["id"]).stdout.split()
    )
    assert "Tripwire on main/m: ready; it uses log probabilities" in world.command("status").stdout


def test_on_its_schedule_a_trip_brings_a_page_in_two_hours_that_cites_it(live):
    host = on_host(live)
    live.as_in_production(usd_per_month=60)
    live.settings["endpoints"][0]["prices"]["m*"] = {"input": 5, "output": 10}
    live.configure(replay={"panel_size": 10})
    with live.schedule() as schedule:
        schedule.run(6, live.hourly(system="Take the order. " * 500))  # A replay costs a cent.
        host.change, changed_at = 1, live.now
        live.provider.script = lambda call: FENCED
        schedule.run(2, step=timedelta(minutes=5))
    [page], [incident] = live.pages(), live.regressions()
    assert incident.cause == "upstream"
    assert abs(incident.onset - changed_at) <= timedelta(minutes=10)
    assert "The tripwire tripped too" in page.everything


@pytest.mark.parametrize(
    ("action", "state", "words"),
    [
        (Fault(400), "unavailable", "cannot work on this model"),
        (Say("", finish="length"), "unavailable", "reasoning models"),
        (Fault(500), "failing", "HTTP 500"),
        (Fault(401), "failing", "credentials"),
    ],
)
def test_its_failures_are_told_in_status_and_never_count_against_a_watch(world, action, state, words):
    world.provider.tiny_script = lambda call: action
    world.warm_up()
    assert (tripwire(world).state, words in tripwire(world).note) == (state, True)
    assert len(world.provider.tiny_calls) <= 4 * 8
    assert (world.states(), world.slack.posts, world.rows(Incident)) == ({"orders": "steady"}, [], [])
    assert not any(replay.failure for replay in world.rows(Replay))


def test_it_stays_unavailable_while_it_tries_again(world):
    world.provider.tiny_script = lambda call: Fault(400)
    world.traffic()
    world.run(1)
    [row] = world.rows(Tripwire)
    sensor = Sensor.from_json(row.sensor)
    sensor.calls_due(cycles=0, days=1, affordable=0)
    row.sensor = sensor.to_json()
    assert (sensor.is_resting, _tripwire_status(row, world.now).state) == (False, "unavailable")


def test_all_tripwires_together_keep_to_a_tenth_of_the_budget(world):
    on_host(world)
    world.configure(replay={"budget": {"tokens_per_day": 20_000}})
    for model in ("m", "n"):
        world.traffic(model=model)
    world.run(2, step=timedelta(0))
    spent = [row.spent for row in world.rows(Tripwire)]
    assert (1800 < sum(spent) <= 2000, min(spent) > 800) == (True, True)
    replayed = sum(replay.input_tokens + replay.output_tokens for replay in world.rows(Replay))
    assert world.rows(Spending)[0].amount == sum(spent) + replayed
    spend = world.reported_spend()
    assert spend.input_tokens + spend.output_tokens == sum(spent) + replayed
    assert spend.replays == len(world.rows(Replay))


@pytest.mark.parametrize(
    "settings", [{"replay": {"tripwire": False}}, {"routes": {"*": {"numbers_only": True}}}], ids=str
)
def test_it_sends_nothing_when_it_is_off_or_nothing_is_replayed(world, settings):
    world.configure(**settings)
    world.traffic()
    world.run(2)
    assert (world.provider.tiny_calls, tripwire(world)) == ([], None)


def test_its_calls_are_not_watched_when_a_gateway_logs_them_without_the_mark(world):
    world.traffic()
    world.write(*(world.record(text, system=SYSTEM, route="echo", reply="Blue") for text in PROMPTS))
    world.run(1)
    assert set(world.status()) == {"orders"}
