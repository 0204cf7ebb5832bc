from datetime import timedelta

import pytest
from sqlmodel import update

from monitor.config import parse_config
from monitor.errors import UserError
from monitor.incidents.grafana_links import watch_link
from monitor.jobs.notify.job import NotifyJob
from monitor.jobs.publish.job import PublishJob, check_grafana
from monitor.store import outbox
from monitor.store.incidents import Incident
from monitor.store.leases import Leases
from tests.support.grafana import GrafanaStub
from tests.support.history import DAY, HOUR, MONDAY, History, fenced_from
from tests.support.slack import SlackStub

INSTALLED, DUE = MONDAY - 4 * DAY, MONDAY + 8 * HOUR
STANDING = {"driftpanel-fleet", "driftpanel-watch", "driftpanel-weekly"}


@pytest.fixture
def grafana(monkeypatch):
    monkeypatch.setenv("GRAFANA_TOKEN", GrafanaStub.token)
    with GrafanaStub() as stub:
        yield stub


@pytest.fixture
def history(tmp_path, grafana):
    settings = {"url": grafana.url, "token_env": "GRAFANA_TOKEN", "name": "driftpanel"}
    alerts = {"grafana": settings, "weekly": {"folder": "weeks"}}
    with History(tmp_path, alerts=alerts, privacy={"share_examples": ["*"]}) as history:
        yield history


def publish(history, now):
    """As a replica that has just started would."""
    with Leases(history.store).take("publish") as lease:
        PublishJob(history.config, lambda: now).run(lease)


def digests(history):
    with history.store.read() as session:
        return [message.facts for message in outbox.pending(session) if message.kind == "digest"]


def broken_watch(history, route="support"):
    watch = history.watch(route, INSTALLED)
    history.replay(watch, INSTALLED, MONDAY, fenced_from(MONDAY - DAY), every=12 * HOUR)
    history.incident(watch, MONDAY - DAY)
    return watch


def test_grafana_is_filled_once_and_then_left_alone(history, grafana):
    history.event(broken_watch(history, "<b>support</b>"), MONDAY - DAY)
    publish(history, MONDAY)
    assert (set(grafana.folders), set(grafana.dashboards)) == ({"driftpanel"}, STANDING)
    assert [mark["tags"][1:3] for mark in grafana.annotations] == [
        ["incident", "watch:1"],
        ["change", "watch:1"],
    ]
    assert "&lt;b&gt;support" in grafana.annotations[0]["text"]
    assert grafana.annotations[0]["time"] == (MONDAY - DAY).timestamp() * 1000

    grafana.requests.clear()
    publish(history, MONDAY + HOUR)
    assert grafana.requests == []


def test_a_rotated_token_is_used_with_no_restart(history, grafana, tmp_path, monkeypatch):
    monkeypatch.delenv("GRAFANA_TOKEN")
    monkeypatch.setenv("GRAFANA_TOKEN_FILE", str(file := tmp_path / "token"))
    file.write_text("revoked")
    job = PublishJob(history.config, lambda: MONDAY)
    file.write_text(grafana.token)
    with Leases(history.store).take("publish") as lease:
        job.run(lease)
    assert set(grafana.dashboards) == STANDING


def test_an_ended_incident_stretches_its_annotation(history, grafana):
    broken_watch(history)
    publish(history, MONDAY)
    with history.store.write() as session:
        session.exec(update(Incident).values(state="recovered", closed_at=MONDAY))
    grafana.requests.clear()
    publish(history, MONDAY + HOUR)
    assert grafana.writes == [("PUT", "/grafana/api/annotations/1")]
    assert grafana.annotations[0]["timeEnd"] == MONDAY.timestamp() * 1000


def test_a_lost_dashboard_is_back_the_next_day_and_a_provisioned_one_is_not_touched(history, grafana):
    publish(history, MONDAY)
    del grafana.dashboards["driftpanel-watch"]
    grafana.provisioned.add("driftpanel-fleet")
    grafana.dashboards["driftpanel-fleet"]["description"] = "From a file"
    grafana.requests.clear()
    publish(history, MONDAY + DAY)
    assert grafana.writes == [("POST", "/grafana/api/dashboards/db")]
    assert set(grafana.dashboards) == STANDING


@pytest.mark.parametrize(
    ("fault", "fix"),
    [
        ((401, {}), "refused the token"),
        ((403, {}), "Editor role"),
        ((429, {}), "answered 429"),
        ((502, "<html>Bad gateway</html>"), "answered 502"),
        ((200, "<html>Sign in</html>"), "does not answer as Grafana"),
        ((200, {"ok": True}), "does not answer as Grafana"),
    ],
)
def test_grafana_trouble_is_told_plainly_and_delays_only_grafana(history, grafana, caplog, fault, fix):
    history.watch("support", INSTALLED)
    grafana.fault, now = fault, DUE
    with pytest.raises(UserError, match=fix):
        check_grafana(history.config)
    job = PublishJob(history.config, lambda: now)
    with Leases(history.store).take("publish") as lease:
        job.run(lease)
        assert len(digests(history)) == 1
        assert fix in caplog.records[-1].problem
        grafana.fault, now = None, DUE + timedelta(minutes=1)
        job.run(lease)
        assert grafana.dashboards == {}
        now = DUE + timedelta(minutes=5)
        job.run(lease)
    assert set(grafana.dashboards) == {*STANDING, "driftpanel-week-2027-02-22"}


def test_check_changes_nothing_and_names_a_missing_data_source_or_server(tmp_path, grafana):
    def check(**settings):
        alerts = {"grafana": {"url": grafana.url, "token_env": "GRAFANA_TOKEN", **settings}}
        return check_grafana(parse_config({"alerts": alerts}, tmp_path / "config.yaml"))

    assert "need a PostgreSQL" in check(datasource="driftpanel")
    assert grafana.writes == []
    with pytest.raises(UserError, match="no PostgreSQL data source with the uid `typo`"):
        check(datasource="typo")
    with GrafanaStub() as stopped:
        pass
    with pytest.raises(UserError, match="cannot reach Grafana"):
        check(url=stopped.url)


@pytest.mark.parametrize(
    "url", ["grafana.example.com", "https://admin:pw@host", "https://host/?verify=false"]
)
def test_an_address_that_is_not_grafanas_home_is_refused(tmp_path, url):
    with pytest.raises(UserError, match=r"alerts\.grafana\.url"):
        parse_config({"alerts": {"grafana": {"url": url}}}, tmp_path / "config.yaml")


def test_a_link_names_the_watch_and_the_period(tmp_path):
    grafana = {"url": "http://grafana:3000", "public_url": "https://example.com/grafana"}
    with History(tmp_path, alerts={"grafana": grafana}) as history, history.store.read() as session:
        link = watch_link(session, history.config, "q&a |>", "gpt-4o", MONDAY, None)
    assert link == (
        "https://example.com/grafana/d/driftpanel-watch"
        "?from=1803859200000&to=now&var-route=q%26a%20%7C%3E&var-model=gpt-4o"
    )


def test_the_weekly_report_is_made_once_when_the_first_week_has_ended(history, grafana, tmp_path):
    broken_watch(history)
    history.watch("renamed", INSTALLED, retired_at=MONDAY - DAY)
    for now in (INSTALLED + HOUR, DUE - HOUR):
        publish(history, now)
    assert digests(history) == []

    for now in (DUE, DUE, DUE + 6 * DAY):
        publish(history, now)
    [digest] = digests(history)
    assert digest["title"] == "Drift report, 22 Feb to 28 Feb 2027"
    assert "Format compliance fell from 98% to 50%" in digest["lines"][1]
    assert "No longer watched, after a time with no traffic: renamed." in digest["lines"]
    assert "parcel" not in str(digest)
    assert "/d/driftpanel-week-2027-02-22?from=" in digest["link"]
    assert "driftpanel-week-2027-02-22" in grafana.dashboards
    assert "Needs attention" in (tmp_path / "weeks" / "driftpanel-2027-02-22.html").read_text()


def test_after_a_long_downtime_the_interrupted_week_and_the_latest_are_sent(tmp_path, database_url):
    with History(tmp_path, database=database_url) as history:
        history.watch("support", INSTALLED)
        for now in (DUE + 2 * DAY, DUE + 30 * DAY, DUE + 31 * DAY):
            publish(history, now)
        periods = [digest["title"].split(", ")[1] for digest in digests(history)]
    assert periods == ["22 Feb to 28 Feb 2027", "1 Mar to 7 Mar 2027", "22 Mar to 28 Mar 2027"]


@pytest.mark.parametrize(
    ("weekly", "titles"),
    [({"enabled": False}, []), ({"day": "Sat", "hour": 0}, ["Drift report, 20 Feb to 26 Feb 2027"])],
)
def test_the_weekly_report_follows_its_settings(tmp_path, weekly, titles):
    with History(tmp_path, alerts={"weekly": weekly}) as history:
        history.watch("support", INSTALLED)
        publish(history, DUE)
        assert [digest["title"] for digest in digests(history)] == titles


def test_a_folder_that_cannot_be_written_does_not_cost_the_digest(history, tmp_path):
    history.watch("support", INSTALLED)
    (tmp_path / "weeks").write_text("A file is in the way.")
    publish(history, DUE)
    assert "was not saved" in digests(history)[0]["lines"][-1]


def test_the_digest_of_a_bad_week_reaches_slack_without_grafana(tmp_path, monkeypatch):
    with SlackStub() as slack, History(tmp_path, alerts={"slack": {"webhook_url_env": "HOOK"}}) as history:
        monkeypatch.setenv("HOOK", slack.webhook_url)
        for number in range(30):
            history.incident(history.watch(f"<!channel> {number}", INSTALLED, probes=0), MONDAY - DAY)
        publish(history, DUE)
        with Leases(history.store).take("notify") as lease:
            NotifyJob(history.config, lambda: DUE).run(lease)
    [post] = slack.posts
    assert "30 of 30 watches need attention" in post.everything
    assert "20 more need attention" in post.everything
