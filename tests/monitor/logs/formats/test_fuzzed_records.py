"""Sample records with one part swapped for junk. HYPOTHESIS_EXAMPLES makes the search longer."""

import json
import os
from copy import deepcopy
from functools import reduce
from operator import getitem
from pathlib import Path

import orjson
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.config.formats import FormatConfig
from monitor.logs.exchange import Skip
from monitor.logs.formats.native import native_record
from monitor.logs.formats.reader import RecordReader
from monitor.providers import bodies
from monitor.routes.replayable import replayable

SAMPLES = sorted((Path(__file__).parents[3] / "data" / "logs").glob("*.jsonl"))
LINES = [line for path in SAMPLES if path.stem != "expected" for line in path.read_bytes().splitlines()]
READER = RecordReader(FormatConfig())
WORDS = st.sampled_from(
    ["role", "content", "type", "text", "user", "messages", "name", "function", "\ud83d", "\0", "{"]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | WORDS | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
bounded = settings(
    max_examples=int(os.environ.get("HYPOTHESIS_EXAMPLES", 300)), derandomize=True, deadline=None
)


def paths_in(value, path=()):
    children = (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    )
    for key, child in children:
        yield (*path, key)
        yield from paths_in(child, (*path, key))


PLACES = [(record, path) for record in map(json.loads, LINES) for path in paths_in(record)]


def assert_sound(raw):
    """Whatever is not skipped can be scored, printed and stored."""
    for item in READER.read(raw, "x"):
        if isinstance(item, Skip):
            continue
        texts = [item.id, item.model, item.prompt.text, item.answer.reply.content if item.answer else ""]
        assert b"\0" not in "".join(texts).encode()
        assert orjson.loads(orjson.dumps(native_record(item)))["request"]["messages"]
        if not isinstance(safe := replayable(item), Skip):
            assert bodies.prompt_of(item.api, safe.body).turns


@bounded
@given(st.integers(0, len(PLACES) - 1), JUNK)
def test_no_swapped_value_gets_past_the_reader(place, junk):
    record, (*parents, key) = deepcopy(PLACES[place])
    reduce(getitem, parents, record)[key] = junk
    assert_sound(json.dumps(record).encode())


@bounded
@given(st.integers(0, len(LINES) - 1), st.integers(0, 1500), st.integers(0, 40), st.binary(max_size=4))
def test_no_damaged_bytes_get_past_the_reader(line, start, length, junk):
    assert_sound(LINES[line][:start] + junk + LINES[line][start + length :])
