import random
from bisect import bisect_left
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from monitor.logs import sampling
from monitor.logs.sampling import Record, Span, draw, newest

# Each part is the sorted offsets that hold a record.
logs = st.lists(st.sets(st.integers(0, 5000), max_size=60).map(sorted), max_size=5)
quick = settings(derandomize=True, deadline=None, max_examples=60)


def as_log(parts, value=b"x"):
    def read(span):
        offsets = parts[span.part]
        chosen = offsets[bisect_left(offsets, span.start) : bisect_left(offsets, span.end)]
        return [Record(str(offset), value, place=(span.part, offset)) for offset in chosen]

    return [Span(part, 0, offsets[-1] + 1 if offsets else 0) for part, offsets in enumerate(parts)], read


def places(records):
    return [record.place for record in records]


@quick
@given(logs, st.integers(1, 200))
def test_a_sample_is_as_full_as_the_log_allows_in_order_and_without_repeats(parts, size):
    everything = {(part, offset) for part, offsets in enumerate(parts) for offset in offsets}
    drawn, _ = draw(*as_log(parts), size, random.Random(0))
    for sample in (places(drawn), places(newest(*as_log(parts), size))):
        assert sample == sorted(set(sample) & everything)
        assert len(sample) == min(size, len(everything))


def test_a_sample_is_spread_over_parts_and_time_and_counts_the_rest():
    records, new = draw(*as_log([range(100_000)] * 4), 2000, random.Random(1))
    cells = Counter((part, offset // 20_000) for part, offset in places(records))
    assert len(cells) == 20
    assert max(cells.values()) <= 140
    assert new == 400_000


def test_every_record_has_the_same_chance():
    rng = random.Random(2)
    log = as_log([range(130), range(70)])
    counts = Counter(place for _ in range(1500) for place in places(draw(*log, 20, rng)[0]))
    assert len(counts) == 200
    assert 110 < min(counts.values()) <= max(counts.values()) < 190


def test_a_few_records_among_a_billion_offsets_are_all_found():
    offsets = list(range(0, 10**9, 10**7))
    records, new = draw(*as_log([offsets]), 2000, random.Random(3))
    assert (len(records), new) == (100, 100)


def test_heavy_records_make_a_sample_smaller(monkeypatch):
    monkeypatch.setattr(sampling, "MAX_SAMPLE_BYTES", 10_000)
    log = as_log([range(5000)], value=b"x" * 1000)
    assert len(draw(*log, 500, random.Random(4))[0]) == len(newest(*log, 500)) == 10
