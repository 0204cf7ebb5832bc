"""Running sums of scored replies. Reports read these, so their cost does not grow with the replays."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Protocol

from sqlalchemy import Index, Insert, Row, and_, func
from sqlalchemy.orm import aliased
from sqlmodel import Field, Session, SQLModel, col, delete, select

from detectors.observation import LEARNT, RATES, Metric
from monitor.providers.answer import Usage
from monitor.store.database import upsert
from monitor.store.tables import Probe, Replay, Watch

if TYPE_CHECKING:
    from detectors.checks import Scorecard

TALLIED = (*RATES, Metric.LENGTH)
EXPENSE_COLUMNS = {Metric.LATENCY: "latency_ms", Metric.COST: "output_tokens"}
BASELINE_REPLIES = 10
# A probe's first replies teach it its shape and answers, so those have a baseline of later replies.
_OWN_COUNTS = {column: f"{metric}_scored" for metric in LEARNT for column in (metric, f"{metric}_scored")}
_BASELINE_COUNTS = ("replies", *dict.fromkeys(_OWN_COUNTS.values()))
_RECENT_ROUNDS, _RECENT = 12, timedelta(days=7)
_COMPLEXITIES = ("0", "1", "2", "3", "4+")
_BUCKETS_PER_DOUBLING = 3
# A weekly report that is sent late still compares with the week before its own.
_LEAST_KEPT = timedelta(days=22)

Amounts = dict[str, float]
Rows = defaultdict[tuple[Any, ...], Counter[str]]

_statements: dict[tuple[str, type[SQLModel]], Insert] = {}


class BilledCall(Protocol):
    @property
    def usage(self) -> Usage | None: ...
    @property
    def cost(self) -> float | None: ...


class Scores(SQLModel):
    """For each rate, the sum of its observations and how many there were."""

    replies: int = 0
    constraints: int = 0
    constraints_scored: int = 0
    format: int = 0
    format_scored: int = 0
    intact: int = 0
    intact_scored: int = 0
    judged: int = 0
    judged_scored: int = 0
    refusal: int = 0
    refusal_scored: int = 0
    shape: int = 0
    shape_scored: int = 0
    answers: int = 0
    answers_scored: int = 0
    log_length: float = 0  # Of one more than the length, since a reply can be empty.
    log_length_squares: float = 0


class UsageTally(Scores):
    errors: int = 0  # Replays that got no reply.
    latency_ms: float = 0
    input_tokens: float = 0
    output_tokens: float = 0
    usd: float = 0
    unpriced: int = 0  # Replies whose cost is missing from `usd`.


class LaneTally(UsageTally):
    watch_id: int = Field(primary_key=True, foreign_key="watch.id", ondelete="CASCADE")
    lane: str = Field(primary_key=True)  # `replay` or `live`; by day also `tripwire` and `judge`.


class RoundTally(LaneTally, table=True):
    """One round of replays, or one hour of logs."""

    __tablename__ = "round_tally"

    at: datetime = Field(primary_key=True, index=True)


class DayTally(LaneTally, table=True):
    """One UTC day. These alone are kept for good."""

    __tablename__ = "day_tally"

    day: datetime = Field(primary_key=True, index=True)


class ProbeTally(Scores, table=True):
    """One probe's day, for paired comparisons. Its first replies in an epoch are kept apart."""

    __tablename__ = "probe_tally"
    __table_args__ = (Index("ix_probe_tally_period", "baseline", "day"),)

    probe_id: int = Field(primary_key=True, foreign_key="probe.id", ondelete="CASCADE")
    epoch: str = Field(primary_key=True)
    baseline: bool = Field(primary_key=True)
    day: datetime = Field(primary_key=True)


class SliceTally(SQLModel, table=True):
    """One day's replies that have something in common, such as a failure cause or a served model."""

    __tablename__ = "slice_tally"
    __table_args__ = (Index("ix_slice_tally_period", "kind", "day"),)

    watch_id: int = Field(primary_key=True, foreign_key="watch.id", ondelete="CASCADE")
    kind: str = Field(primary_key=True)
    day: datetime = Field(primary_key=True)
    lane: str = Field(primary_key=True)
    name: str = Field(primary_key=True)
    replies: int = 0
    total: float = 0  # The passes of a `type` or `complexity`; the values in a bucket of an amount.


def midnight(time: datetime) -> datetime:
    return time.replace(hour=0, minute=0, second=0, microsecond=0)


def tally_replays(
    session: Session, replays: Sequence[Replay], scorecards: Sequence["Scorecard | None"]
) -> None:
    """Count one round. Each replay has its scorecard, or None if it got no reply."""
    epochs, in_baseline = _baselines(session, {replay.probe_id for replay in replays})
    additions = _Additions("replay")
    starts: dict[tuple[int, datetime], datetime] = {}
    for replay, card in zip(replays, scorecards, strict=True):
        watch, probe, day = replay.watch_id, replay.probe_id, midnight(replay.sent_at)
        scores = _scores(card) if card else {}
        additions.count(watch, starts.setdefault((watch, day), replay.sent_at), scores | _usage(replay, card))
        additions.slice(watch, day, _serving_slices(replay))
        if card:
            additions.slice(watch, day, _reply_slices(card))
        if card and probe in epochs:  # Else it was erased during the round.
            in_baseline[probe].update(name for name in _BASELINE_COUNTS if name in scores)
            for name, amount in scores.items():
                early = in_baseline[probe][_OWN_COUNTS.get(name, "replies")] <= BASELINE_REPLIES
                additions.rows[ProbeTally][probe, epochs[probe], early, day].update({name: amount})
    additions.save(session)


def tally_logged(session: Session, watch_id: int, scorecards: Sequence["Scorecard"], now: datetime) -> None:
    """Count one intake's logged replies. Leave out the records that have no reply."""
    # In a watch's first hour each intake is a point of its own, so that a trial run has a chart.
    young = now - session.get_one(Watch, watch_id).first_seen_at < timedelta(hours=1)
    at = now if young else now.replace(minute=0, second=0, microsecond=0)
    additions = _Additions("live")
    for card in scorecards:
        additions.count(watch_id, at, _scores(card))
        additions.slice(watch_id, midnight(now), _reply_slices(card))
    additions.save(session)


def tally_overhead(
    session: Session, watch_id: int, lane: str, calls: Sequence[BilledCall], now: datetime
) -> None:
    """Count what the tripwire or the judge has spent. They serve several watches: name any one of them."""
    additions = _Additions(lane)
    for call in calls:
        if usage := call.usage:
            tokens = {"input_tokens": usage.input_tokens, "output_tokens": usage.output_tokens}
            price = {"usd": call.cost or 0, "unpriced": int(call.cost is None)}
            additions.rows[DayTally][watch_id, lane, midnight(now)].update({"replies": 1, **tokens, **price})
    additions.save(session)


def recent_usage(session: Session, now: datetime) -> Sequence[Row[Any]]:
    """For each active watch, the sums of its last answered rounds. The primary key finds just those."""
    if session.get_bind().dialect.name == "postgresql":  # Compiling it takes six times as long as running it.
        session.connection().exec_driver_sql("SET LOCAL jit = off")
    last = aliased(RoundTally)
    answered = select(last.at).where(last.watch_id == Watch.id, last.lane == "replay", last.replies > 0)
    answered = answered.where(last.at >= now - _RECENT).order_by(col(last.at).desc())
    first = func.coalesce(answered.offset(_RECENT_ROUNDS - 1).limit(1).scalar_subquery(), now - _RECENT)
    active = select(Watch.id, first.label("since")).where(col(Watch.retired_at).is_(None))
    starts = active.cte().prefix_with("MATERIALIZED")
    its_own = and_(
        col(RoundTally.watch_id) == starts.c.id,
        col(RoundTally.lane) == "replay",
        col(RoundTally.at) >= starts.c.since,
        col(RoundTally.replies) > 0,
    )
    # A subquery for each sum, since PostgreSQL would read the whole table for a join.
    names = ("replies", *EXPENSE_COLUMNS.values(), "usd", "unpriced")
    sums = (select(func.sum(getattr(RoundTally, name))).where(its_own).label(name) for name in names)
    return [
        row for row in session.connection().execute(select(starts.c.id).add_columns(*sums)) if row.replies
    ]


def delete_old_tallies(session: Session, before: datetime) -> None:
    """Drop the detail from before a time, except what the next weekly report needs."""
    newest = session.exec(select(func.max(DayTally.day))).one()
    if newest is None:
        return
    before = midnight(min(before, newest - _LEAST_KEPT))
    long_retired = select(Probe.id).where(col(Probe.retired_at) < before)
    for statement in (
        delete(RoundTally).where(col(RoundTally.at) < before),
        delete(SliceTally).where(col(SliceTally.day) < before),
        delete(ProbeTally).filter_by(baseline=False).where(col(ProbeTally.day) < before),
        delete(ProbeTally).filter_by(baseline=True).where(col(ProbeTally.probe_id).in_(long_retired)),
    ):
        session.exec(statement.execution_options(synchronize_session=False))


class _Additions:
    """Amounts to add to each table, by primary key."""

    def __init__(self, lane: str) -> None:
        self._lane = lane
        self.rows: defaultdict[type[SQLModel], Rows] = defaultdict(lambda: defaultdict(Counter))

    def count(self, watch: int, at: datetime, amounts: Amounts) -> None:
        self.rows[RoundTally][watch, self._lane, at].update(amounts)
        self.rows[DayTally][watch, self._lane, midnight(at)].update(amounts)

    def slice(self, watch: int, day: datetime, slices: Iterator[tuple[str, str, float]]) -> None:
        for kind, name, value in slices:
            self.rows[SliceTally][watch, kind, day, self._lane, name].update(
                {"replies": 1, "total": float(value)}
            )

    def save(self, session: Session) -> None:
        for table, rows in self.rows.items():
            statement = _adding(session, table)
            keys = [column.name for column in statement.table.primary_key]
            zeros = dict.fromkeys(statement.table.columns.keys(), 0)
            values = [zeros | dict(zip(keys, key, strict=True)) | dict(row) for key, row in rows.items()]
            session.connection().execute(statement, values)


def _adding(session: Session, table: type[SQLModel]) -> Insert:
    """Made once, since making it takes longer than running it."""
    key = (session.get_bind().dialect.name, table)
    if key not in _statements:
        insert = upsert(session, table)
        sums = {c.name: c + insert.excluded[c.name] for c in insert.table.columns if not c.primary_key}
        _statements[key] = insert.on_conflict_do_update(index_elements=insert.table.primary_key, set_=sums)
    return _statements[key]


def _baselines(session: Session, probes: set[int]) -> tuple[dict[int, str], dict[int, Counter[str]]]:
    """Each probe's epoch, and the counts of its baseline in that epoch."""
    its_baseline = and_(
        col(ProbeTally.probe_id) == Probe.id, col(ProbeTally.epoch) == Probe.epoch, col(ProbeTally.baseline)
    )
    sums = (func.coalesce(func.sum(getattr(ProbeTally, name)), 0) for name in _BASELINE_COUNTS)
    query = select(Probe.id, Probe.epoch).add_columns(*sums).outerjoin(ProbeTally, its_baseline)
    rows = session.connection().execute(query.where(col(Probe.id).in_(probes)).group_by(col(Probe.id))).all()
    counts = {row.id: Counter(dict(zip(_BASELINE_COUNTS, row[2:], strict=True))) for row in rows}
    return {row.id: row.epoch for row in rows}, counts


def _scores(card: "Scorecard") -> Amounts:
    log_length = math.log1p(card.length)
    amounts = {"replies": 1, "log_length": log_length, "log_length_squares": log_length**2}
    for metric, value in card.observation.rates.items():
        if metric in RATES:
            amounts |= {metric.value: int(value), f"{metric}_scored": 1}
    return amounts


def _usage(replay: Replay, card: "Scorecard | None") -> Amounts:
    return {
        "errors": int(card is None),
        "latency_ms": replay.latency_ms or 0 if card else 0,
        "input_tokens": replay.input_tokens,
        "output_tokens": replay.output_tokens,
        "usd": replay.usd or 0,
        "unpriced": int(card is not None and replay.usd is None),
    }


def passes_by_type(card: "Scorecard") -> dict[str, bool]:
    """For each type of check that the prompt asks for, whether the reply met all that were scored."""
    types: dict[str, bool] = {}
    for result in card.results:
        if not result.check.rule.generic and result.verdict != "unscored":
            types[result.type] = types.get(result.type, True) and not result.verdict.failed
    return types


def complexity_of(card: "Scorecard") -> str:
    asked = sum(not result.check.rule.generic for result in card.results)
    return _COMPLEXITIES[min(asked, len(_COMPLEXITIES) - 1)]


def _reply_slices(card: "Scorecard") -> Iterator[tuple[str, str, float]]:
    yield from (("type", name, passed) for name, passed in passes_by_type(card).items())
    yield "complexity", complexity_of(card), not card.failures
    yield "length", _bucket(card.length), card.length
    if cause := card.cause:
        yield "cause", cause.value, 0


def _serving_slices(replay: Replay) -> Iterator[tuple[str, str, float]]:
    if replay.failure:
        yield "error", replay.failure, 0
        return
    if replay.latency_ms is not None:
        yield "latency", _bucket(replay.latency_ms), replay.latency_ms
    yield "cost", _bucket(replay.output_tokens), replay.output_tokens
    names = [("model", replay.served_model), ("fingerprint", replay.fingerprint), ("host", replay.host)]
    names += [("scorer", replay.scorer_version)]
    names += [("parameter", f"{key}={value}") for key, value in replay.parameters.items()]
    yield from ((kind, name[:200], 0) for kind, name in names if name)


def _bucket(value: float) -> str:
    return str(int(math.log2(1 + value) * _BUCKETS_PER_DOUBLING))
