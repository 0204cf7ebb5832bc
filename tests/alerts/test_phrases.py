from datetime import datetime, timedelta, timezone

import pytest

from alerts import phrases
from detectors.findings import Change
from detectors.observation import Metric


def change(metric, before, after):
    return Change(Metric(metric), 0, before, after, (-0.18, -0.09), 300, 90)


def test_every_metric_has_a_name_in_words():
    assert all(" " in phrases.metric_name(metric) for metric in Metric)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (phrases.percent(0.996), "99.6%"),
        (phrases.percent(0.004), "0.4%"),
        (phrases.percent(1), "100%"),
        (phrases.movement(change("length", 1250, 90)), "reply length fell from 1,250 to 90 characters"),
        (phrases.movement(change("refusal", 0.02, 0.3)), "refusal rate rose from 2% to 30%"),
        (phrases.movement(change("latency", 850, 2440)), "response time rose from 850 ms to 2.4 s"),
        (phrases.movement(change("cost", 40, 1300)), "billed output rose from 40 to 1,300 tokens"),
        (phrases.interval(change("format", 0.9, 0.76)), "-18 to -9 points"),
        (phrases.moment(datetime(2027, 1, 2, 1, tzinfo=timezone(timedelta(hours=2)))), "Fri 1 Jan 23:00 UTC"),
        (phrases.span(timedelta(seconds=-5)), "under a minute"),
        (phrases.span(timedelta(minutes=1)), "1 minute"),
        (phrases.span(timedelta(hours=47)), "47 hours"),
        (phrases.span(timedelta(hours=72)), "3 days"),
        (phrases.listing(["a"]), "a"),
        (phrases.listing(list("abcde")), "a, b, c and 2 more"),
    ],
)
def test_numbers_and_times_read_as_a_person_would_say_them(words, expected):
    assert words == expected
