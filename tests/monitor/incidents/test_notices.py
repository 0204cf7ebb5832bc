import pytest

from monitor.incidents import actions
from monitor.store.incidents import Mute


def reworded(desk, route="support", **more):
    return desk.finding(route, "notice", changes=[desk.change("wording", 0.1, 0.8)], **more)


def tell(desk, *findings):
    desk.record(*findings)
    desk.deliver()


def test_a_harmless_change_is_posted_once_for_all_routes_and_is_no_page(any_desk):
    desk = any_desk
    desk.configure({"mention": ["here"]})
    tell(desk, reworded(desk), reworded(desk, "billing"))
    for _ in range(3):
        desk.wait("8d")
        tell(desk, reworded(desk))
    [post] = desk.slack.posts
    assert desk.titles == ["For information: gpt-4o at main has changed upstream"]
    assert all(words in post.everything for words in ("support", "billing", "incidents show"))
    assert not any(words in post.everything for words in ("🔴", "<!here>", "incidents ack"))


def test_a_deployment_gets_one_post_in_any_24_hours(desk):
    for route, model, wait in [("a", "m1", "23h"), ("b", "m1", "1m"), ("b", "m2", "1h"), ("c", "m1", "1h")]:
        tell(desk, reworded(desk, route, model=model))
        desk.advance(wait)
    assert [title.split()[2] for title in desk.titles] == ["m1", "m2", "m1"]


def test_a_dearer_model_is_called_that_and_again_when_it_is_dearer_still(desk):
    for before, after in [(100, 500), (500, 2500)]:
        tell(desk, desk.finding("support", "notice", changes=[desk.change("cost", before, after)]))
        desk.advance("8d")
    assert desk.titles == ["For information: gpt-4o at main has become more expensive"] * 2
    assert "paging.max_cost_rise" in desk.slack.posts[0].everything


@pytest.mark.parametrize("why", ["turned off", "only renamed", "calmer", "traffic", "muted", "paged"])
def test_what_is_not_posted(desk, why):
    desk.configure({"post_notices": why != "turned off"})
    notice = reworded(desk, cause="traffic" if why == "traffic" else "upstream")
    if why == "only renamed":
        notice = desk.finding("support", "notice", changes=[], evidence=("The served model changed.",))
    if why == "calmer":
        notice = desk.finding("support", "notice", changes=[desk.change("wording", 0.1, 0.01)])
    if why == "muted":
        desk.act(actions.add_mute, Mute(route="support", deployment="*", until=desk.now.replace(year=2028)))
    tell(desk, notice, *([desk.finding("billing")] if why == "paged" else []))
    assert [title for title in desk.titles if not title.startswith("🔴")] == []
    assert desk.incidents[0].severity == "notice"
