from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
from sqlmodel import select

from monitor.incidents.actions import accept, acknowledge
from monitor.incidents.lifecycle import drop_incident, record_findings
from monitor.jobs.retention import delete_old_incidents
from monitor.store.incidents import Page, open_regressions
from monitor.store.tables import Watch
from tests.support.oncall import open_desk

ROUTES = ["support", "billing", "search", "triage"]


def test_a_change_that_hits_four_routes_over_several_cycles_is_one_message_and_one_at_its_end(any_desk):
    desk = any_desk
    for route in ROUTES:
        desk.find(route)
        desk.wait("1h")
    for route in ROUTES:
        changes = [desk.change(), desk.change("constraints"), desk.change("length", 800, 90)]
        desk.find(route, "worse", changes=changes)
    assert desk.titles == ["🔴 Format compliance fell from 96% to 41% on support (gpt-4o)"]

    for route in ROUTES:
        assert len(desk.titles) == 1
        desk.find(route, "recovered")
    desk.wait("30d")
    [_, ending] = desk.slack.posts
    assert ending.text.startswith("🟢 Recovered")
    assert all(route in ending.everything for route in ROUTES)
    assert [incident.state for incident in desk.incidents] == ["recovered"] * 4


def test_twelve_routes_and_three_metrics_are_all_listed_on_one_page(desk):
    changes = [desk.change(), desk.change("constraints", 0.9, 0.7), desk.change("length", 800, 500)]
    desk.record(*(desk.finding(f"route-{number:02}", changes=changes) for number in range(12)))
    desk.deliver()
    [post] = desk.slack.posts
    assert "11 more routes affected" in post.text
    assert all(f"route-{number:02}" in post.everything for number in range(12))
    assert post.everything.count("reply length fell from 800 to 500 characters") == 12


@pytest.mark.parametrize(
    ("first", "second", "pages"),
    [
        (("a", "upstream", "m1"), ("b", "upstream", "m2"), 2),
        (("a", "unknown", "m1"), ("b", "upstream", "m1"), 1),
        (("a", "prompt", "m1"), ("a", "prompt", "m2"), 1),
        (("a", "prompt", "m1"), ("b", "prompt", "m1"), 2),
        (("a", "prompt", "m1"), ("b", "upstream", "m1"), 2),
        (("a", "traffic", "m1"), ("a", "prompt", "m2"), 2),
    ],
)
def test_incidents_share_a_page_only_when_they_share_a_cause(desk, first, second, pages):
    for route, cause, model in (first, second):
        desk.find(route, cause=cause, model=model)
    assert len(desk.titles) == pages


def test_a_second_change_days_later_is_not_swallowed_by_a_page_that_is_still_open(desk):
    desk.find("support")
    desk.act(acknowledge, 1, "ana")
    desk.wait("5d")
    desk.find("billing", changes=[desk.change(ago="5d")])
    assert len(desk.titles) == 1
    desk.find("search")
    assert "search" in desk.titles[1]


def test_a_new_cause_restates_the_incident_without_a_second_page(desk):
    desk.find("support", cause="unknown")
    desk.find("support", cause="prompt")
    desk.find("billing", cause="upstream")
    assert [incident.cause for incident in desk.incidents] == ["prompt", "upstream"]
    assert [incident.page_id for incident in desk.incidents] == [1, 2]


def test_a_regression_after_a_recovery_pages_again(desk):
    for event in ("regression", "recovered", "regression"):
        desk.find("support", event)
    assert [title[0] for title in desk.titles] == ["🔴", "🟢", "🔴"]


def test_two_replicas_that_confirm_one_change_at_once_open_one_page(tmp_path, monkeypatch, postgres_url):
    with open_desk(tmp_path, monkeypatch.setenv, postgres_url) as desk:
        findings, together = [desk.finding(route) for route in ROUTES], Barrier(len(ROUTES))

        def record(finding):
            together.wait()
            desk.record(finding)

        with ThreadPoolExecutor(len(ROUTES)) as replicas:
            list(replicas.map(record, findings))
        desk.deliver()
        assert (len(desk.incidents), len(desk.titles)) == (4, 1)


def test_a_round_that_is_rolled_back_says_nothing(desk):
    finding = desk.finding("support")
    with desk.store.write() as session:
        record_findings(session, desk.config, [finding], desk.now)
        session.rollback()
    assert (desk.incidents, desk.pending) == ([], [])


def test_notices_never_page_and_their_repeats_are_merged(desk):
    for change in (desk.change(), desk.change(after=0.5), desk.change(before=0.4, after=0.9)):
        desk.find("support", "notice", "traffic", changes=[change])
    for name in ("m-0515", "m-0515", "m-0601"):
        desk.find("support", "notice", changes=[], evidence=(f"The served model is now {name}.",))
    desk.wait("30d")
    assert [incident.repeats for incident in desk.incidents] == [2, 1, 2, 1]
    assert desk.slack.requests == 0


def test_a_page_is_repeated_until_it_is_acknowledged_and_again_once_it_is_worse(desk):
    desk.configure({"remind_after": "4h"})
    desk.find("support")
    desk.find("billing")
    desk.wait("239m")
    assert len(desk.titles) == 1
    desk.wait("1m")
    assert desk.titles[1].startswith("🔴 Still open")

    desk.act(acknowledge, 2, "ana")
    desk.wait("9h")
    assert [incident.state for incident in desk.incidents] == ["acknowledged"] * 2
    assert len(desk.titles) == 2

    desk.find("support", "worse", changes=[desk.change(after=0.1)])
    desk.wait("4h")
    assert "from 96% to 10%" in desk.titles[2]


def test_accepting_ends_the_page_and_a_round_in_flight_does_not_reopen_it(any_desk):
    desk = any_desk
    desk.find("support")
    desk.act(accept, 1, "ana")
    desk.find("support", "worse")
    assert [incident.state for incident in desk.incidents] == ["accepted"]
    assert "Accepted as the new baseline by ana" in desk.slack.posts[-1].text
    with desk.store.read() as session:
        assert session.get(Watch, 1).accept_pending


@pytest.mark.parametrize("named", [1, 2])
def test_accepting_a_whole_page_takes_its_open_and_its_dropped_incidents(desk, named):
    desk.record(*map(desk.finding, ROUTES))
    for route in ("support", "search"):
        desk.find(route, "dropped")
        desk.watch(route, state="blind", alerts={"unaccepted": "its incident was dropped"})
    desk.find("triage", "recovered")
    assert desk.act(accept, named, "ana", whole_page=True) == [1, 2, 3]
    assert [incident.state for incident in desk.incidents] == ["accepted"] * 3 + ["recovered"]


def test_a_lost_baseline_is_not_called_a_recovery(desk):
    desk.find("support")
    desk.act(drop_incident, desk.watch("support"), "It was left out.")
    assert "not known to have recovered. It was left out." in desk.slack.posts[1].text
    assert "Recovered" not in desk.slack.posts[1].everything


def test_data_that_stops_during_an_incident_and_returns_goes_on_in_the_same_thread(desk):
    desk.configure(bot=True)
    desk.find("support")
    desk.watch("support", retired_at=desk.now)
    desk.wait("10d")
    with desk.store.read() as session:
        assert open_regressions(session) == []
    assert len(desk.slack.posts) == 1

    desk.watch("support", retired_at=None)
    desk.find("support")
    desk.wait("12h")
    [first, reminder] = desk.slack.posts
    assert reminder.thread_ts == first.ts
    assert [incident.state for incident in desk.incidents] == ["open"]


def test_a_quiet_route_does_not_hold_a_page_open_and_is_not_called_recovered(desk):
    desk.record(desk.finding("support"), desk.finding("billing"))
    desk.watch("billing", retired_at=desk.now)
    desk.find("support", "recovered")
    desk.wait("10d")
    [_, ending] = desk.slack.posts
    assert ending.text.startswith("⚪ Closed")
    assert "1 inactive, and not known to have recovered" in ending.text


def test_each_channel_gets_its_own_routes_and_mentions(desk):
    routes = {"bill*": {"channel": "#team", "mention": "S012AB3CD"}}
    desk.configure({"webhooks": {"#team": "TEAM_HOOK"}, "mention": "@here"}, routes=routes)
    desk.record(desk.finding("support"), desk.finding("billing"))
    desk.deliver()
    default, team = desk.slack.posts
    assert (default.channel, team.channel) == ("#alerts", "#team")
    assert "<!here>" in default.everything
    assert "<!subteam^S012AB3CD>" in team.everything
    assert "support" not in team.everything


def test_without_slack_a_page_is_one_line_in_the_log(desk, caplog):
    desk.configure(alerts={"slack": None})
    desk.find("support")
    desk.wait("30d")
    [record] = caplog.records
    assert "fell from 96% to 41% on support" in record.alert
    assert "\n" not in record.alert
    assert desk.pending == []


def test_retention_forgets_only_pages_that_are_wholly_over(any_desk):
    desk = any_desk
    desk.record(
        desk.finding("a", model="m1"), desk.finding("b"), desk.finding("c"), desk.finding("d", "notice")
    )
    desk.find("a", "recovered", model="m1")
    desk.find("b", "recovered")
    with desk.store.write() as session:
        delete_old_incidents(session, desk.now + timedelta(days=1))
        assert session.exec(select(Page.id)).all() == [2]
    assert [incident.id for incident in desk.incidents] == [2, 3]
