import json
from bisect import bisect_left
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.config.source import SourceConfig
from monitor.logs.sampling import RawRecord, Stretch, draw, newest
from tests.support.intake import numbered

# Each part is the sorted offsets that hold a record.
logs = st.lists(st.sets(st.integers(0, 5000), max_size=60).map(sorted), max_size=5)
quick = settings(derandomize=True, deadline=None, max_examples=60)
[CALL] = numbered(0, 1)
LIGHT = json.dumps(CALL).encode()
HEAVY = LIGHT.ljust(1_000_000)


def as_log(parts, value=lambda part: LIGHT):
    def read(stretch):
        offsets = parts[stretch.part]
        chosen = offsets[bisect_left(offsets, stretch.start) : bisect_left(offsets, stretch.end)]
        return (RawRecord(str(offset), value(stretch.part), (stretch.part, offset)) for offset in chosen)

    return [Stretch(part, it[0], it[-1] + 1) for part, it in enumerate(parts) if it], read


def drawn(stretches, read, size):
    calls, new = draw(stretches, read, SourceConfig(sample_size=size))
    return [call.place for call in calls], new


@quick
@given(logs, st.integers(1, 200))
def test_a_sample_is_as_full_as_the_log_allows_in_order_and_without_repeats(parts, size):
    everything = {(part, offset) for part, offsets in enumerate(parts) for offset in offsets}
    stretches, read = as_log(parts)
    for chosen in (stretches, newest(stretches, read, size)):
        places, _ = drawn(chosen, read, size)
        assert places == sorted(set(places) & everything)
        assert len(places) == min(size, len(everything))


def test_a_sample_is_spread_over_parts_and_time_and_counts_the_rest():
    places, new = drawn(*as_log([range(100_000)] * 4), 2000)
    cells = Counter((part, offset // 20_000) for part, offset in places)
    assert len(cells) == 20
    assert max(cells.values()) <= 140
    assert new == 400_000


def test_every_record_has_the_same_chance_from_one_intake_to_the_next():
    counts = Counter()
    for intake in range(1000):
        places, _ = drawn(*as_log([range(n * intake, n * (intake + 1)) for n in (130, 20)]), 15)
        counts.update((part, offset % (130, 20)[part]) for part, offset in places)
    assert len(counts) == 150
    assert 65 < min(counts.values()) <= max(counts.values()) < 135


def test_a_few_records_among_a_billion_offsets_are_all_found():
    places, new = drawn(*as_log([range(0, 10**9, 10**7)]), 2000)
    assert (len(places), new) == (100, 100)


def test_heavy_records_in_one_part_do_not_crowd_out_the_others():
    places, new = drawn(*as_log([range(500)] * 4, lambda part: LIGHT if part else HEAVY), 2000)
    parts = Counter(part for part, _ in places)
    assert [parts[part] for part in range(4)] == pytest.approx([100] * 4, rel=0.25)
    assert new == 2000


def test_what_is_no_call_takes_no_place_in_a_batch_and_keeps_its_share():
    batch = json.dumps([CALL, {"span": "db"}, {"span": "http"}] * 20).encode()
    calls, new = draw(*as_log([range(500)], lambda _: batch), SourceConfig(sample_size=200))
    kinds = Counter(type(call.item).__name__ for call in calls)
    assert (kinds["Exchange"], kinds["Skip"], new) == (200, pytest.approx(400, rel=0.2), 30_000)
