"""A page about an edit says what was edited."""

from tests.support.world import FENCED, GOOD, SYSTEM

ADDED = "Make it easy to read."


def test_the_page_names_the_edit_and_only_the_terminal_shows_its_unshared_lines(world):
    world.configure(replay={"panel_size": 8, "per_cycle": 8})
    for system, reply in ((SYSTEM, GOOD), (f"{SYSTEM} {ADDED}", FENCED)):
        world.run(3, lambda: world.write(*(world.record(reply=reply, system=system) for _ in range(40))))  # noqa: B023

    [page] = world.slack.posts
    assert page.text.startswith("🔴 Replies are fenced as code in the logs of orders (m)")
    assert page.text.splitlines()[1].startswith("We changed the system prompt. Since")
    assert ADDED not in page.everything
    assert f"+ {ADDED}" in world.command("incidents", "show", "1").stdout
