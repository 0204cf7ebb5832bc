import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from sqlmodel import func, select

from detectors.checks.habits import Habits
from detectors.conversation import Prompt, Turn
from detectors.inference import infer
from detectors.policy.memory import Memory
from detectors.policy.probe_habits import ProbeHabits
from monitor.cli.main import main
from monitor.privacy.redactor import Redactor
from monitor.routes.safe_names import SafeNames
from monitor.store.keys import key_of_store
from monitor.store.spending import Spending
from monitor.store.tables import Probe, Replay
from tests.support.oncall import FENCED, GOOD
from tests.support.provider import Provider

PROMPT = "Reply with JSON only. What is the total?"


@pytest.fixture
def run(desk, monkeypatch, capsys):
    """Runs a command line, in which CONFIG stands for the config, and gives its status and output."""
    desk.now = datetime.now(UTC)

    def run(line):
        words = [word.replace("CONFIG", str(desk.path)) for word in line.split()]
        monkeypatch.setattr(sys, "argv", ["driftpanel", *words])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def broken(desk, run):
    checks = infer(Prompt((Turn("user", PROMPT),))).to_json()
    desk.probe("support", PROMPT, [(9, GOOD, None), (1, f"\x1b[2J{FENCED}", "fenced")], checks)
    desk.probe("support", f"{PROMPT} Unhurt.", [(9, GOOD, None), (1, GOOD, None)], checks)
    desk.find("support")
    desk.find("billing", "notice", changes=[], evidence=("The served model changed from a to b.",))


def rows(output):
    return [json.loads(line) for line in output.splitlines()]


def test_the_list_has_the_promised_shape_and_includes_notices(broken, run):
    fields = ("id", "route", "model", "metrics", "severity", "state", "cause")
    assert [[row[field] for field in fields] for row in rows(run("incidents -c CONFIG --json")[1])] == [
        [1, "support", "gpt-4o", ["format"], "regression", "open", "upstream"],
        [2, "billing", "gpt-4o", [], "notice", "noted", "upstream"],
    ]
    assert len(rows(run("incidents -c CONFIG --json --open")[1])) == 1
    [fault] = rows(run("incidents -c CONFIG --json")[1])[0]["faults"]
    assert (fault["metric"], fault["summary"]) == ("format", "replies are fenced as code on 1 of 2 probes")
    assert "96% → 41%" in run("incidents -c CONFIG")[1]


def test_listing_loads_no_heavy_library(desk):
    script = "import sys, monitor.cli.incidents; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "scipy", "slack_sdk", "httpx", "PIL", "alembic"} & set(loaded.split())


@pytest.mark.parametrize("line", ["incidents -c CONFIG show 1", "incidents show #1 -c CONFIG"])
def test_show_has_examples_even_where_they_are_not_shared(broken, run, line, monkeypatch):
    monkeypatch.setenv("DRIFTPANEL_CONFIG", "elsewhere.yaml")
    status, output, _ = run(line)
    assert status == 0
    assert all(text in output for text in (PROMPT, GOOD, "```json", "fenced as code on 1 of 2"))
    assert "\x1b" not in output


def test_show_gives_json_and_tells_of_notices(broken, run):
    [row] = rows(run("incidents --json -c CONFIG show 1")[1])
    assert row["examples"][0]["before"] == GOOD
    assert row["failures"] == [{"name": "fenced", "before": 0, "after": 0.5}]
    assert "served model changed from a to b" in run("incidents show 2 -c CONFIG")[1]


@pytest.mark.parametrize(
    ("line", "state"),
    [
        ("incidents ack 1 -c CONFIG", "acknowledged"),
        ("incidents -c CONFIG acknowledge 1 --by ana", "acknowledged"),
        ("incidents -c CONFIG accept 1 --page", "accepted"),
        ("mute -c CONFIG --route support --for 1d", "muted"),
    ],
)
def test_acting_on_an_incident_shows_in_the_list(broken, run, line, state):
    assert run(line)[0] == 0
    assert rows(run("incidents -c CONFIG --json")[1])[0]["state"] == state


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("incidents", "use -c CONFIG"),
        ("incidents -c CONFIG show 99999999999999999999", "there is no incident"),
        ("incidents -c CONFIG ack first", "first"),
        ("incidents -c CONFIG accept 2", "only a notice"),
        ("incidents -c CONFIG replay 1", "no endpoint serves"),
        ("mute -c CONFIG --for 3h", "say what to mute"),
        ("mute -c CONFIG --route support --for 5", "with a unit"),
        ("mute -c CONFIG --route support --for 99999999999999w", "up to 90 days"),
        ("mute -c CONFIG --lift 7", "no mute 7"),
    ],
)
def test_bad_usage_gets_one_message(broken, run, line, complaint):
    status, output, errors = run(line)
    assert (status, output) == (2, "")
    assert complaint in errors


def test_mutes_are_listed_and_lifted_and_a_name_that_matches_nothing_is_pointed_out(broken, run):
    assert "no watch has that name" in run("mute -c CONFIG --route suport --reason upgrade")[2]
    assert [row["reason"] for row in rows(run("mute -c CONFIG --json")[1])] == ["upgrade"]
    assert "Nothing is muted" in run("mute -c CONFIG --lift 1")[2]


def test_suggested_commands_work_from_any_folder(broken, desk, run, monkeypatch):
    monkeypatch.chdir(desk.path.parent)
    assert f"incidents ack 1 -c {desk.path}" in run(f"incidents show 1 -c {desk.path.name}")[1]
    run(f"report -c {desk.path.name} --out week.html")
    assert f"incidents show 1 -c {desk.path}" in (desk.path.parent / "week.html").read_text()


def test_replay_sends_the_worst_probe_first_within_the_budget_and_adds_no_evidence(broken, desk, run):
    with Provider(lambda call: FENCED) as provider:
        endpoints = [{"name": "main", "base_url": provider.url}]
        desk.configure(endpoints=endpoints)
        [trial] = rows(run("incidents -c CONFIG replay 1 --probes 1 --json")[1])
        assert (trial["probe"], trial["passed_before"], trial["verdict"] == "full") == (1, 1, False)
        assert "2 of 2 fail now" in run("incidents -c CONFIG replay 1")[2]

        desk.configure(endpoints=endpoints, replay={"budget": {"tokens_per_day": 10}})
        assert "2 got no reply" in run("incidents -c CONFIG replay 1")[2]
        assert len(provider.calls) == 3
    with desk.store.read() as session:
        assert session.exec(select(Spending.amount)).one() > 0
        assert session.exec(select(func.count()).select_from(Replay)).one() == 4


@pytest.mark.parametrize(("reply", "usual"), [(GOOD, True), ('{"total": 1200}', False)])
def test_replay_says_whether_the_usual_values_are_back(broken, desk, run, reply, usual):
    key = key_of_store(desk.config, desk.store)
    conceal = SafeNames(desk.config, Redactor(desk.config.privacy, key), key).conceal
    habits = Habits(values={conceal("total"): conceal("12")})
    memory = Memory(usual=ProbeHabits(habits=habits, names={conceal("total"): "total"}))
    with desk.store.write() as session:
        session.get_one(Probe, 1).memory = memory.to_bytes()
    with Provider(lambda call: reply) as provider:
        desk.configure(endpoints=[{"name": "main", "base_url": provider.url}])
        [result] = rows(run("incidents -c CONFIG replay 1 --probes 1 --json")[1])
        assert (
            f"{int(usual)} of 1 have their usual shape and values" in run("incidents -c CONFIG replay 1")[2]
        )
    assert result["usual"] is usual
    assert result["reasons"] == ([] if usual else ["`total` differs from its usual value"])


@pytest.mark.parametrize("bot", [False, True])
def test_a_drill_pages_the_real_channel_with_a_label_and_leaves_no_history(desk, run, bot):
    slack = {} if bot else {"webhooks": {"#team": "TEAM_HOOK"}}
    desk.configure(slack, bot, routes={"support": {"channel": "#team"}})
    status, output, _ = run("drill -c CONFIG --route support")
    [post] = desk.slack.posts
    assert (status, post.channel, len(desk.slack.files)) == (0, "#team", bot)
    assert post.text.startswith("🔴 [DRILL] Replies are fenced")
    assert "fenced" in output
    assert (desk.incidents, desk.pending) == ([], [])


def test_a_drill_that_slack_refuses_fails(desk, run):
    desk.slack.fail(404, code="no_service")
    status, _, errors = run("drill -c CONFIG")
    assert status == 1
    assert "not delivered: Slack answered 404 no_service" in errors
