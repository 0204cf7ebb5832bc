"""Several installations and one Grafana."""

import copy
import json
import re

import pytest

from monitor.config import parse_config
from monitor.errors import UserError
from monitor.incidents.grafana_links import watch_link
from monitor.jobs.publish.job import PublishJob, check_grafana
from monitor.store import outbox
from monitor.store.leases import Leases
from tests.support.grafana import GrafanaStub
from tests.support.history import DAY, HOUR, MONDAY, History

DUE = MONDAY + 8 * HOUR


@pytest.fixture
def grafana(monkeypatch):
    monkeypatch.setenv("GRAFANA_TOKEN", GrafanaStub.token)
    monkeypatch.setenv("DRIFTPANEL_KEY", "one key for all installations")
    with GrafanaStub() as stub:
        yield stub


def alerts(grafana, **settings):
    return {"grafana": {"url": grafana.url, "token_env": "GRAFANA_TOKEN", **settings}}


def installation(folder, grafana, **settings):
    """Each has an incident with the same id and times as the others'."""
    folder.mkdir()
    history = History(folder, alerts=alerts(grafana, **settings))
    history.incident(history.watch(folder.name, MONDAY - 4 * DAY), MONDAY - DAY)
    return history


def publish(history, *times):
    for now in times:
        with Leases(history.store).take("publish") as lease:
            PublishJob(history.config, lambda now=now: now).run(lease)


def marks_on(dashboard, grafana):
    shown = [set(query["target"]["tags"]) for query in dashboard["annotations"]["list"]]
    return [mark["text"] for mark in grafana.annotations if any(tags <= set(mark["tags"]) for tags in shown)]


def test_two_installations_share_no_folder_dashboard_or_annotation(tmp_path, grafana):
    grafana.datasources |= dict.fromkeys(("europe", "asia"), grafana.datasources["driftpanel"])
    with (
        installation(tmp_path / "europe", grafana, datasource="europe") as europe,
        installation(tmp_path / "asia", grafana, datasource="asia") as asia,
    ):
        publish(europe, MONDAY, DUE)
        europes = copy.deepcopy(grafana.dashboards)
        publish(asia, MONDAY, DUE)
        publish(europe, DUE + DAY)

    assert (len(grafana.folders), len(grafana.dashboards), len(grafana.annotations)) == (2, 8, 2)
    assert europes.items() <= grafana.dashboards.items()
    for name, source in zip(grafana.folders, ("europe", "asia"), strict=True):
        fleet = grafana.dashboards[f"{name}-fleet"]
        assert [f"{source} on" in text for text in marks_on(fleet, grafana)] == [True]
        assert {panel["datasource"]["uid"] for panel in fleet["panels"]} == {source}
        assert fleet["tags"] == fleet["links"][0]["tags"] == [name]
        assert f"/d/{name}-watch?" in json.dumps(fleet)


def linked(history):
    """The uids that a page and the digest lead to."""
    with history.store.read() as session:
        [digest] = (message.facts["link"] for message in outbox.pending(session) if message.kind == "digest")
        page = watch_link(session, history.config, "support", "gpt-4o", MONDAY, None)
    return {re.search(r"/d/(.*)\?", link)[1] for link in (page, digest)}


def test_links_lead_to_the_installations_own_dashboards(tmp_path, grafana):
    with (
        installation(tmp_path / "europe", grafana) as europe,
        installation(tmp_path / "asia", grafana) as asia,
    ):
        for each in (europe, asia):
            publish(each, MONDAY, DUE)
        uids = linked(europe) | linked(asia)
    assert len(uids & grafana.dashboards.keys()) == 4


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"token_env": None}, "driftpanel"),
        ({"token_env": None, "name": "eu"}, "eu"),
        ({"datasource": "missing"}, "driftpanel"),
    ],
)
def test_while_nothing_is_published_links_lead_to_the_provisioned_dashboards(
    tmp_path, grafana, settings, name
):
    with installation(tmp_path / "europe", grafana, **settings) as europe:
        publish(europe, MONDAY, DUE)
        assert linked(europe) == {f"{name}-watch", f"{name}-weekly"}


def test_dashboards_under_the_shipped_name_stay_for_the_links_that_lead_there(tmp_path, grafana):
    earlier = {"uid": "driftpanel-watch", "description": "Published earlier"}
    grafana.dashboards["driftpanel-watch"] = earlier
    with installation(tmp_path / "europe", grafana) as europe:
        publish(europe, MONDAY)
    assert grafana.dashboards["driftpanel-watch"] is earlier


def test_no_other_data_source_stands_in_for_a_missing_one(tmp_path, grafana, caplog):
    grafana.datasources["billing"] = grafana.datasources.pop("driftpanel")
    with installation(tmp_path / "europe", grafana) as europe:
        with pytest.raises(UserError, match="no PostgreSQL data source with the uid `driftpanel`"):
            check_grafana(europe.config)
        publish(europe, MONDAY)
    assert grafana.writes == []
    assert "`alerts.grafana.datasource`" in caplog.records[-1].problem


@pytest.mark.parametrize("name", ["", "two words", 'a"b', "x" * 25])
def test_a_name_that_fits_no_uid_is_refused(tmp_path, grafana, name):
    with pytest.raises(UserError, match="at most 24 letters"):
        parse_config({"alerts": alerts(grafana, name=name)}, tmp_path / "config.yaml")
