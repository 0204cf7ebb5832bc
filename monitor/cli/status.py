"""`driftpanel status`."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from rich.table import Column, Table
from sqlmodel import Session

from alerts.phrases import count, listing, percent, sentence, span
from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import print_json, results
from monitor.clock import utc_now
from monitor.config import load_config
from monitor.logs.reasons import advice, by_reason
from monitor.store import outbox
from monitor.store.database import open_store
from monitor.store.incidents import open_health_alerts
from monitor.store.intake import IntakeState
from monitor.store.spending import DailyCap
from monitor.tools.status import StatusRow, status_rows


def command(config_path: ConfigPath, as_json: AsJson = False) -> None:
    config, now = load_config(config_path), utc_now()
    store = open_store(config)
    with store.read() as session:
        watches = status_rows(session, now)
        summary = list(_summary(session, DailyCap(store, config.replay.budget, utc_now), now))
    if as_json:
        for watch in watches:
            print_json(watch)
        return
    results.print(
        _table(watches, now) if watches else "Nothing is watched yet. `driftpanel run` finds the routes."
    )
    limits: dict[str, list[str]] = {}
    for watch in watches:
        if watch.note and not any(watch.note in line for line in summary):  # Else a health alert says it.
            limits.setdefault(watch.note, []).append(watch.route)
        for line in watch.fidelity.in_words() if watch.state != "logs only" else ():
            limits.setdefault(line, []).append(watch.route)
    notes = (f"{listing(routes)}: {sentence(note)}" for note, routes in limits.items())
    for line in (*notes, *_tripwires(watches, now), *summary):
        results.print(line)


def _tripwires(watches: Sequence[StatusRow], now: datetime) -> Iterator[str]:
    for name, wire in {f"{w.endpoint}/{w.model}": w.tripwire for w in watches if w.tripwire}.items():
        tripped = f" Last trip: {span(now - wire.tripped_at)} ago." if wire.tripped_at else ""
        calls = count(wire.calls_today, "call")
        yield f"Tripwire on {name}: {wire.state}; {wire.note}. {calls} today.{tripped}"


def _table(watches: Sequence[StatusRow], now: datetime) -> Table:
    headings = ("State, last cycle", "Panel", "Could find", "Last 24 h")
    columns = (Column("Watch", overflow="fold"), *(Column(heading, no_wrap=True) for heading in headings))
    table = Table(*columns, box=None, pad_edge=False)
    for watch in watches:
        table.add_row(*("\n".join(lines) for lines in _cells(watch, now)))
        table.add_row()
    return table


def _cells(watch: StatusRow, now: datetime) -> Iterator[list[str]]:
    yield [watch.route, watch.model]
    last_cycle = f"{span(now - watch.last_cycle_at)} ago" if watch.last_cycle_at else "no cycle yet"
    yield [f"incident {watch.incident}" if watch.incident else watch.state, last_cycle]
    panel = [count(watch.probes, "probe")]
    if watch.oldest_probe_at:
        panel += [
            f"{span(now - watch.oldest_probe_at)} old",
            f"{percent(watch.checked_share or 0)} with checks",
        ]
    approximate = [f"{percent(share)} approximate"] if (share := watch.fidelity.approximate_share) else []
    yield [*panel, f"{percent(watch.replayable_share)} replayable", *approximate]
    drop, hours = watch.findable_drop, watch.findable_hours
    yield [f"{drop * 100:.0f} points", f"in {span(timedelta(hours=hours))}"] if drop and hours else ["-"]
    dollars = [f"${watch.usd_last_day:.2f}"] if watch.usd_last_day else []
    yield [count(watch.replays_last_day, "replay"), f"{watch.tokens_last_day:,} tokens", *dollars]


def _summary(session: Session, cap: DailyCap, now: datetime) -> Iterator[str]:
    spent = cap.spent_today(session)
    amounts = (
        f"${spent:,.2f} of ${cap.per_day:,.2f}"
        if cap.in_dollars
        else f"{spent:,.0f} of {cap.per_day:,} tokens"
    )
    saved = cap.funds(spent).saved
    savings = f", and ${saved:,.2f} of savings for extra replays" if saved else ""
    yield f"Budget today (UTC): {amounts}{savings}."
    intake = IntakeState.load(session)
    if intake.sampled_at:
        newest = f"{span(now - intake.traffic_at)} ago" if intake.traffic_at else "never"
        yield f"Logs: sampled {span(now - intake.sampled_at)} ago; new traffic last seen {newest}."
    if intake.skipped:
        yield f"Records skipped: {by_reason(intake.skipped)}."
        yield from (f"  {line}." for line in advice(intake.skipped))
    if intake.unwatched:
        yield f"Not watched, since `replay.max_watches` is reached: {listing(intake.unwatched)}."
    for alert in open_health_alerts(session):
        yield f"Health alert: {alert.problem}"
    if waiting := outbox.pending(session):
        yield f"Slack: {count(len(waiting), 'message')} waiting. {waiting[0].error or ''}"
