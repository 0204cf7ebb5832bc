"""A bad edit is blamed on the prompt, and its incident says what was edited."""

import json
from contextlib import closing

import pytest

from monitor.config import load_config
from monitor.incidents.edits import EditDescription, edit_of
from monitor.store.database import open_store
from monitor.store.incidents import find_incident
from tests.support.world import FENCED, GOOD, ITEMS, SYSTEM

ADDED = "Make it easy to read."
PERSONAS = [
    "You take orders for a hardware shop.",
    "Customers of our bakery write in with what they want.",
    "Act as the clerk at a pharmacy counter.",
    "This desk handles wholesale stationery.",
    "Garden centre requests arrive here by text message.",
    "Bicycle spares are ordered through this chat.",
    "Hotel guests ask room service for things.",
    "Mechanics request parts from the depot.",
]


def edit(world):
    config = load_config(world.config_path)
    [incident] = world.regressions()
    assert incident.cause == "prompt"
    with closing(open_store(config)) as store, store.read() as session:
        return edit_of(session, config, *find_incident(session, incident.id))


def play(world, old, new):
    """Each is called with a number, and gives the shape of a record."""
    world.configure(privacy={"share_examples": ["orders"]}, replay={"panel_size": 8, "per_cycle": 8})
    for shape, reply in ((old, GOOD), (new, FENCED)):
        world.run(3, lambda: world.write(*(world.record(reply=reply, **shape(n)) for n in range(40))))  # noqa: B023


@pytest.mark.parametrize("prompts", [3, 8])
def test_one_sentence_added_to_each_of_several_system_prompts_is_one_edit(world, prompts):
    play(
        world,
        lambda n: {"system": f"{PERSONAS[n % prompts]} {SYSTEM}"},
        lambda n: {"system": f"{PERSONAS[n % prompts]} {SYSTEM} {ADDED}"},
    )

    assert edit(world) == EditDescription("the system prompt", [f"+ {ADDED}"])


def test_what_is_filled_in_is_no_part_of_the_edit_and_text_is_shown_only_while_it_may_be(world):
    def system(n):
        return f"{SYSTEM} Today the shop is out of {ITEMS[n % 8]} stock until further notice."

    play(
        world,
        lambda n: {"system": f"Be brief. {system(n)}", "temperature": 0},
        lambda n: {"system": f"Be thorough. {system(n)}", "temperature": 0.9, "stop": ["Acme:"]},
    )

    what = "the system prompt, `stop` and `temperature` from 0 to 0.9"
    assert edit(world) == EditDescription(what, ["- Be brief.", "+ Be thorough.", '+ stop: ["Acme:"]'])
    world.configure(privacy={"share_examples": []})
    assert edit(world) == EditDescription(what, None)

    world.configure(privacy={"share_examples": ["orders"]})
    world.command(
        "erase", *(f"--record={json.loads(line)['id']}" for line in world.log.read_text().splitlines())
    )
    assert edit(world) == EditDescription("the system prompt or parameters", None)


def test_an_edit_of_the_message_template_is_shown_without_the_users_words(world):
    def message(closing_words):
        def shape(n):
            order = " ".join([*world.random.sample(ITEMS, 3), str(n)])
            return {
                "text": f"Read this order from the web: {order}\nCount what is asked for. {closing_words}"
            }

        return shape

    play(world, message("Say nothing else."), message("Show it in a code block."))

    assert edit(world) == EditDescription(
        "the message template", ["- Say nothing else.", "+ Show it in a code block."]
    )


def test_an_edited_tool_is_named_only_in_the_difference(world):
    def tools(description):
        functions = [{"name": "refund", "description": description}, {"name": "look_up"}]
        return lambda n: {"tools": [{"type": "function", "function": each} for each in functions]}

    play(world, tools("Pays back cents."), tools("Pays back dollars."))

    assert edit(world) == EditDescription(
        "the tools",
        ["- tools.refund.description: Pays back cents.", "+ tools.refund.description: Pays back dollars."],
    )
