from datetime import timedelta

import pytest

from monitor.incidents.actions import add_mute, lift_mute
from monitor.store.incidents import Mute


def mute(desk, hours, route="*", deployment="*"):
    desk.act(add_mute, Mute(route=route, deployment=deployment, until=desk.now + timedelta(hours=hours)))


def test_a_regression_that_outlasts_its_mutes_is_paged_then(any_desk):
    desk = any_desk
    mute(desk, 2, route="sup*")
    desk.find("support")
    mute(desk, 3, route="support")
    desk.find("support", "worse")
    desk.wait("179m")
    assert (len(desk.incidents), desk.titles) == (1, [])
    desk.wait("1m")
    assert len(desk.titles) == 1


def test_a_regression_that_ends_within_its_mute_is_never_heard_of(desk):
    mute(desk, 2)
    desk.find("support")
    desk.find("support", "recovered")
    desk.wait("3d")
    assert desk.titles == []


@pytest.mark.parametrize("deployment", ["main/gpt-4o", "gpt-4o", "Main/GPT-*"])
def test_a_mute_on_a_deployment_spares_the_others(desk, deployment):
    mute(desk, 2, deployment=deployment)
    desk.find("support")
    desk.find("support", model="claude")
    [title] = desk.titles
    assert "claude" in title


def test_a_mute_stops_the_reminders_of_an_open_page_until_it_is_lifted(desk):
    desk.configure(bot=True)
    desk.find("support")
    mute(desk, 100)
    desk.wait("2d")
    [first, reply] = desk.slack.posts
    assert "muted until Fri 8 Jan 16:00 UTC" in reply.everything
    assert first.current["text"].startswith("🟡")
    desk.act(lift_mute, 1)
    desk.wait("12h")
    assert first.current["text"].startswith("🔴")
    assert "Still open" in desk.titles[2]
