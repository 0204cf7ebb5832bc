"""`numbers_only` holds however the route is named and whatever else the config says of it."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.config import Config
from monitor.privacy.redactor import RedactionFailed, Redactor
from monitor.routes.safe_names import SafeNames
from monitor.store.tables import Probe, Watch
from tests.support.world import FENCED

PRIVATE = {"numbers_only": True}
KEY = b"a key for the tests of labels"


def anywhere(world):
    sent = json.dumps([call.body for call in world.provider.calls])
    return world.stored_bytes().decode(errors="replace") + sent


@pytest.mark.parametrize(
    ("routes", "label"),
    [
        ({"medical-*": PRIVATE, "medical-intake": {"priority": 3}}, "medical-intake"),
        ({"medical-intake": {"numbers_only": False}, "medical-*": PRIVATE}, "medical-intake"),
        ({"*": {"priority": 3}, "medical-*": PRIVATE}, "medical-intake"),
        ({"medical-*": PRIVATE}, "Medical-Intake"),
        ({"emma-therapy": PRIVATE}, "emma-therapy"),
        ({"emma-*": PRIVATE}, "emma-therapy"),
        ({"*-medical": PRIVATE}, "a long label " * 10 + "-medical"),
    ],
)
def test_a_private_route_is_scored_and_none_of_its_text_is_stored_or_sent(live, routes, label):
    live.configure(routes=routes)
    live.traffic(route=label, text="My diagnosis is gout.")
    live.serve(2)

    assert "gout" not in anywhere(live)
    assert [(watch.state, watch.note) for watch in live.status().values()] == [("logs only", "numbers only")]


def test_entries_that_match_one_route_merge_key_by_key():
    routes = {
        "a-*": {"priority": 2, "channel": "#a"},
        "*": {"priority": 5, "mention": "here"},
        "a-b": {"channel": "#b"},
    }
    route = Config.model_validate({"routes": routes}).route("a-b")

    assert (route.priority, route.channel, route.mention, route.numbers_only) == (2, "#b", ("here",), False)


@pytest.mark.parametrize("entry", ["emma-therapy", "emma-*"])
def test_a_route_that_was_stored_under_a_redacted_name_obeys_a_later_setting(live, entry):
    live.serve(2, live.hourly("emma-therapy"))
    assert "emma-therapy" not in live.states()
    live.configure(routes={entry: PRIVATE})
    live.provider.calls.clear()
    live.serve(6)
    assert list(live.states().values()) == ["logs only"]
    live.serve(1, live.hourly("emma-therapy"))

    assert (live.states(), live.provider.calls) == ({"emma-therapy": "logs only"}, [])
    assert {json.dumps(probe.request) for probe in live.rows(Probe)} == {"{}"}


def test_a_redacted_route_that_a_new_pattern_does_not_match_goes_on_with_its_next_record(live):
    live.serve(2, live.hourly("emma-therapy"))
    probes = len(live.rows(Probe))
    live.configure(routes={"medical-*": PRIVATE})
    live.serve(2)
    live.serve(1, live.hourly("emma-therapy", count=1))

    [watch] = live.status().values()
    assert (watch.state, watch.probes >= probes) == ("steady", True)


def test_a_route_keeps_its_incident_when_an_allowed_word_changes_its_name(live):
    live.serve(24, live.hourly("emma-therapy"))
    live.provider.script = lambda call: FENCED
    live.serve(8)
    live.configure(privacy={"allow": ["Emma"]})
    live.serve(1, live.hourly("emma-therapy"))

    assert (live.states(), len(live.rows(Watch))) == ({"emma-therapy": "incident"}, 1)


def labels_for(routes):
    config = Config.model_validate({"routes": routes})
    return config, SafeNames(config, Redactor(config.privacy, KEY), KEY)


def test_a_pattern_keeps_its_own_words_and_no_others():
    _, labels = labels_for({"emma-*": PRIVATE, "*": {"priority": 2}})
    names = [
        labels.name(label) for label in ("emma-maria.okafor@example.org", "for maria.okafor@example.org")
    ]

    assert names[0].startswith("emma-")
    assert "okafor" not in "".join(names)


words = st.sampled_from(["emma", "Maria Okafor", "therapy", "-", "4111111111111111", "*", "?", "[a-e]", "E"])
names = st.lists(words, min_size=1, max_size=4).map("".join)


@given(st.dictionaries(names, st.sampled_from([PRIVATE, {"priority": 2}]), max_size=3), names)
@settings(derandomize=True, deadline=None, max_examples=200)
def test_a_stored_name_gets_the_settings_of_its_label_or_is_refused(routes, label):
    config, labels = labels_for(routes)
    try:
        name = labels.name(label)
    except RedactionFailed:
        name = label
    assert config.route(name) == config.route(label)
