"""No person in a route's label or a model's name reaches Slack, metrics, reports or Grafana's views."""

from sqlalchemy import text
from sqlmodel import update

from monitor.daemon.metrics import StoreCollector
from monitor.store.spending import DailyCap
from monitor.store.tables import Watch
from tests.support.world import FENCED

TUNED = "ft:gpt-4o-mini:acme:jane-doe:abc"
SHOWN = "ft:gpt-4o-mini:...:abc"


def outlets(world):
    report = world.folder / "report.html"
    assert world.command("report", "--out", report).returncode == 0
    with world.daemon() as daemon, daemon.store.read() as session:
        cap = DailyCap(daemon.store, daemon.config.replay.budget, lambda: world.now)
        metrics = list(StoreCollector(daemon.store, cap, lambda: world.now).collect())
        views = [] if daemon.store.file else [session.exec(text("SELECT * FROM report_watches")).all()]
    slack = [post.everything for post in world.slack.posts]
    return [*map(repr, (slack, metrics, *views)), report.read_text()]


def test_a_page_names_neither_the_users_nor_the_customer(either_world):
    world = either_world
    world.write(*(world.record(route=f"help/jsmith{n}", user=f"JSmith{n}", model=TUNED) for n in range(20)))
    world.run(8)
    world.provider.script = lambda call: FENCED
    world.run(3)

    assert {call.body["model"] for call in world.provider.calls} == {TUNED}
    for outlet in outlets(world):
        assert [word in outlet for word in ("help/{id}", SHOWN, "jsmith", "jane")] == [
            True,
            True,
            False,
            False,
        ]
    for name in (SHOWN, TUNED):
        assert "Muted 1 watch" in world.command("mute", "--deployment", name).stderr


def test_a_health_alert_does_not_quote_the_models_own_name(live):
    live.serve(2, live.hourly(model="lora-maria-okafor"))

    [(_, alert)] = live.health_posts()
    assert "no known price" in alert
    assert "okafor" not in alert


def test_a_comparisons_page_does_not_name_the_customer(world):
    world.traffic(12)
    world.command("compare", "main/m", f"main/{TUNED}", "--out", page := world.folder / "page.html")

    assert (SHOWN in page.read_text(), "jane" in page.read_text()) == (True, False)
    assert TUNED in {call.body["model"] for call in world.provider.calls}


def test_a_user_who_is_called_like_a_route_does_not_disturb_it(world):
    world.warm_up()
    world.traffic(1, user="orders")
    world.run(1)

    assert world.states()["orders"] == "steady"


def test_stored_watches_of_single_users_become_one(world):
    world.warm_up("a", "b")
    with world.daemon() as daemon, daemon.store.write() as session:
        for route, user in (("a", 4417), ("b", 4418)):
            session.exec(update(Watch).filter_by(route=route).values(route=f"chat-user-{user}"))
    world.traffic(route="chat-user-9")
    world.run(1)

    assert world.states() == {"chat-user-{id}": "steady"}
    assert not any("user-441" in outlet for outlet in outlets(world))


def test_a_numbered_name_from_a_template_is_not_taken_for_a_users(world, monkeypatch):
    monkeypatch.setattr("monitor.routes.prompt_templates.clusters.name_for", lambda *_: "help-customer-2")
    world.traffic(route=None)
    world.run(1)
    world.run(1)

    assert list(world.states()) == ["help-customer-2"]
