"""The verdicts of recent replays, each beside the check that gave it."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import orjson
from sqlalchemy import String, case, cast, func
from sqlmodel import Session, col, select

from detectors.checks import Check
from monitor.routes.checks import Scorer
from monitor.store.panels import active_watches
from monitor.store.tables import Probe, Replay, Watch


@dataclass(frozen=True, repr=False)
class VerdictGroup:
    """One probe's replays that had the very same verdicts."""

    watch: Watch
    probe: int
    verdicts: tuple[tuple[Check, str], ...]
    replays: int
    example: int | None  # The newest of them whose text was kept.


def verdict_groups(session: Session, scorer: Scorer, since: datetime) -> Iterator[VerdictGroup]:
    @cache
    def scored_checks(probe: int) -> list[Check]:
        stored = session.get_one(Probe, probe).checks
        return [check for check in scorer.load(stored).checks if not check.condition] if stored else []

    watches = {watch.id: watch for watch in active_watches(session)}
    verdicts = cast(Replay.verdicts, String)
    example = func.max(case((col(Replay.text).is_not(None), Replay.id)))
    groups = (
        select(Replay.watch_id, Replay.probe_id, verdicts, func.count(), example)  # type: ignore[call-overload]
        .where(Replay.sent_at >= since, col(Replay.watch_id).in_(watches))
        .group_by(Replay.watch_id, Replay.probe_id, verdicts)
    )
    for watch, probe, listed, replays, kept in session.exec(groups).all():
        # A reply from before the judge wrote its questions has fewer verdicts than the probe has checks.
        if paired := tuple(zip(scored_checks(probe), orjson.loads(listed), strict=False)):
            yield VerdictGroup(watches[watch], probe, paired, replays, kept)
