import json

from monitor.routes.skipping import attempt, count_skips


def test_each_fault_is_counted_every_time_and_logged_once(caplog):
    def one(text):
        return json.loads(text)

    def other(text):
        return json.loads(text)

    results = (attempt(work, text) for work in (one, other) for text in ("1", "{", "{"))
    assert count_skips(results) == ([1, 1], {"internal_fault": 4})
    assert len(caplog.records) == 2
