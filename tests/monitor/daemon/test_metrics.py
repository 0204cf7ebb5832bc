import pytest
from sqlmodel import update

from monitor.daemon.metrics import StoreCollector
from monitor.store.spending import DailyCap
from monitor.store.tallies import RoundTally
from tests.support.history import DAY, HOUR, MONDAY, History


def test_each_watch_gives_the_latency_and_cost_of_its_last_answered_rounds(tmp_path, database_url):
    with History(tmp_path, database=database_url) as history:
        start = MONDAY - 10 * DAY
        slowed, unpriced, silent = (history.watch(name, start) for name in ("slowed", "unpriced", "silent"))
        history.replay(slowed, MONDAY - 2 * DAY, MONDAY - DAY)
        history.replay(slowed, MONDAY - DAY, MONDAY - 12 * HOUR, every=HOUR, effort=3, logged=2)
        history.replay(slowed, MONDAY - 12 * HOUR, MONDAY, lambda *_: None)
        history.replay(unpriced, MONDAY - DAY, MONDAY)
        history.replay(silent, start, start + DAY)
        with history.store.write() as session:
            session.exec(update(RoundTally).filter_by(watch_id=unpriced.id).values(unpriced=1))
        cap = DailyCap(history.store, history.config.replay.budget, lambda: MONDAY)
        families = {each.name: each for each in StoreCollector(history.store, cap, lambda: MONDAY).collect()}

    def shown(name):
        return {each.labels["route"]: each.value for each in families[f"driftpanel_watch_{name}"].samples}

    assert shown("latency_seconds") == pytest.approx({"slowed": 2.5, "unpriced": 0.84}, rel=0.1)
    assert shown("cost_tokens") == {"slowed": 150, "unpriced": 50}
    assert shown("cost_usd") == pytest.approx({"slowed": 0.001})
