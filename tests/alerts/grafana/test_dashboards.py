import os

import pytest
import yaml
from grafana_client import GrafanaApi

from alerts.grafana import dashboards
from alerts.grafana.client import Annotation, Grafana
from tests.support.grafana import DEPLOY
from tests.support.history import DAY, MONDAY

ALL = [*dashboards.current(), dashboards.for_week(MONDAY - 7 * DAY, MONDAY)]
[SOURCE] = yaml.safe_load((DEPLOY / "datasource.yaml").read_text())["datasources"]


def test_the_shipped_json_is_current():
    shipped = {path.name: path.read_text() for path in (DEPLOY / "dashboards").iterdir()}
    assert shipped == dashboards.files(), "run: python -m alerts.grafana.dashboards deploy/grafana/dashboards"


@pytest.mark.parametrize("dashboard", ALL, ids=lambda dashboard: dashboard["uid"])
def test_panels_have_their_own_id_and_place_and_can_use_only_the_shipped_data_source(dashboard):
    panels = dashboard["panels"]
    cells = [
        (x, y)
        for place in (panel["gridPos"] for panel in panels)
        for x in range(place["x"], place["x"] + place["w"])
        for y in range(place["y"], place["y"] + place["h"])
    ]
    assert len({panel["id"] for panel in panels}) == len(panels)
    assert len(set(cells)) == len(cells)
    assert max(x for x, _ in cells) == 23
    assert {panel["datasource"]["uid"] for panel in panels} == {SOURCE["uid"]}
    assert all(variable["datasource"]["uid"] == SOURCE["uid"] for variable in dashboard["templating"]["list"])


def test_files_for_another_installation_hold_nothing_of_the_shipped_one():
    files = dashboards.files("eu", "eu-database")
    assert list(files) == ["eu-fleet.json", "eu-watch.json", "eu-weekly.json"]
    for text in files.values():
        assert ('"uid": "eu-database"' in text, "/d/eu-watch?" in text) == (True, True)
        assert "driftpanel" not in text.replace("Made by driftpanel", "")


def test_a_pinned_dashboard_covers_exactly_its_week():
    assert ALL[-1]["uid"] == "driftpanel-week-2027-02-22"
    assert ALL[-1]["time"] == {"from": "2027-02-22T00:00:00.000Z", "to": "2027-02-28T23:59:59.000Z"}


@pytest.mark.skipif(
    "TEST_GRAFANA_URL" not in os.environ, reason="set TEST_GRAFANA_URL and TEST_GRAFANA_TOKEN"
)
def test_a_live_grafana_accepts_the_dashboards_and_gets_no_duplicates():
    url, token = os.environ["TEST_GRAFANA_URL"].rstrip("/") + "/", os.environ["TEST_GRAFANA_TOKEN"]
    grafana, api = Grafana(url, token), GrafanaApi.from_url(url, token)
    mark = Annotation("change-live-test", "change", 0, MONDAY, MONDAY, "A test.")

    def publish():
        grafana.publish("driftpanel", ALL)
        grafana.annotate("driftpanel", [mark])
        return [api.dashboard.get_dashboard(dashboard["uid"])["dashboard"] for dashboard in ALL]

    stored = publish()
    assert publish() == stored
    assert [len(dashboard["panels"]) for dashboard in stored] == [
        len(dashboard["panels"]) for dashboard in ALL
    ]
    assert len(api.annotations.find_annotations(tags=[mark.key])) == 1
