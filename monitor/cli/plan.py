"""`driftpanel plan`."""

import math
from collections import Counter, deque
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Column, Table

from alerts.phrases import span
from detectors.policy.settings import HOUR
from detectors.policy.simulation.forecast import Drop
from detectors.policy.time_to_page import HORIZON
from monitor.cli.options import AsJson, OptionalConfigPath
from monitor.cli.output import notes, print_json, results
from monitor.config import Config, load_config
from monitor.config.base import parse_duration
from monitor.config.endpoints import Endpoint
from monitor.config.replay import DAYS_A_MONTH, BudgetConfig
from monitor.errors import UserError
from monitor.logs.files.reader import read_log
from monitor.logs.reasons import by_reason, explained
from monitor.logs.sources import open_source
from monitor.routes.checks import Scorer
from monitor.routes.destination import NotReplayed
from monitor.routes.router import Router
from monitor.routes.streams import Stream, sort_traffic
from monitor.store.erased import Erased
from monitor.tools import plan
from monitor.tools.plan import Cost, ProjectedBill, Workload

_DROPS, _ANSWER_DROPS = (0.05, 0.1, 0.2), (0.2, 0.3, 0.5)

File = Annotated[
    Path | None, typer.Argument(metavar="[FILE]", help="A log to use instead of the config's source.")
]
Dollars = Annotated[
    float | None, typer.Option(min=0.01, max=1e9, help="Try this budget instead of the config's.")
]
Tokens = Annotated[
    int | None, typer.Option(min=1, max=10**15, help="Try this budget instead of the config's.")
]
Traffic = Annotated[
    int | None, typer.Option(min=1, max=10**12, help="Your traffic, if the log is a sample or has no times.")
]
Delay = Annotated[str | None, typer.Option(help="Find the budget that pages this soon, such as 3h.")]
Points = Annotated[
    float, typer.Option(min=1, max=30, help="The drop for --delay, in points of the pass rate.")
]


def command(
    file: File = None,
    config_path: OptionalConfigPath = None,
    usd_per_month: Dollars = None,
    tokens_per_day: Tokens = None,
    requests_per_day: Traffic = None,
    delay: Delay = None,
    drop: Points = 10,
    as_json: AsJson = False,
) -> None:
    """Calls no model, and stores nothing."""
    if file is None and config_path is None:
        raise UserError("plan needs a sample of your logs: give a FILE, or a config with -c")
    wanted = None if delay is None else _seconds(delay)
    config = _assuming(load_config(config_path), usd_per_month, tokens_per_day)
    streams = _sample(file, config, Erased.of(config) if config_path else Erased())
    workloads = plan.survey(streams, config, requests_per_day)
    why = "; ".join(dict.fromkeys(filter(None, (_why_not_replayed(stream, config) for stream in streams))))
    why = why or "`replay.max_watches` is reached"
    if not workloads:
        raise UserError(f"no sampled request can be replayed: {why}")
    if not requests_per_day and not plan.requests_per_day(streams):
        assumed = plan.ASSUMED_REQUESTS_PER_DAY
        notes.print(
            f"The log has no rate, so {assumed:,} requests a day are assumed; see --requests-per-day."
        )
    if left_out := len(streams) - len(workloads):
        notes.print(f"Left out {left_out} of {len(streams)} routes, which would not be replayed: {why}.")
    if wanted is None:
        _show_bill(plan.bill(workloads, config), config, as_json)
        _show_delays(workloads, config, as_json)
    else:
        _show_budgets(workloads, config, drop, wanted, as_json)


def _why_not_replayed(stream: Stream, config: Config) -> str | None:
    if isinstance(endpoint := stream.destination(config), NotReplayed):
        return endpoint.note
    reason = None if stream.replayable else stream.unreplayable
    return reason and "; ".join(filter(None, explained(reason)))


def _seconds(delay: str) -> float:
    try:
        seconds = parse_duration(delay).total_seconds()
    except (ValueError, OverflowError) as error:
        raise UserError(f"--delay: {error}") from None
    if not 0 < seconds <= HORIZON:
        raise UserError("--delay must be more than zero and at most 7d")
    return seconds


def _assuming(config: Config, usd_per_month: float | None, tokens_per_day: int | None) -> Config:
    """The config with the budget to try and, if it names no endpoint, one that stands for all models."""
    if usd_per_month and tokens_per_day:
        raise UserError("give either --usd-per-month or --tokens-per-day, not both")
    budget = config.replay.budget
    if usd_per_month or tokens_per_day:
        budget = (
            BudgetConfig(tokens_per_day=tokens_per_day)
            if tokens_per_day
            else BudgetConfig(usd_per_month=usd_per_month)
        )
    endpoints = config.endpoints or (Endpoint(name="main", base_url="http://localhost/v1"),)
    replay = config.replay.model_copy(update={"budget": budget})
    return config.model_copy(update={"replay": replay, "endpoints": endpoints})


def _sample(file: Path | None, config: Config, erased: Erased) -> list[Stream]:
    skipped: Counter[str] = Counter()
    if file:
        exchanges = list(deque(read_log(file, config.source), config.source.sample_size))
    else:
        exchanges, skipped = open_source(config.source).sample({}).exchanges_and_skips()
    streams, unsorted = sort_traffic(exchanges, config, Router(), Scorer(config), erased)
    reasons = by_reason(skipped + unsorted)
    if not streams:
        raise UserError(f"the logs hold no request to watch ({reasons or 'they are empty'}); check `source`")
    if reasons:
        notes.print(f"Skipped: {reasons}.")
    return streams


def _show_bill(bill: ProjectedBill, config: Config, as_json: bool) -> None:
    if as_json:
        for watch in bill.watches:
            share = {"probes": watch.probes, "replays_per_day": watch.replays_per_day}
            print_json({"kind": "watch", **watch.workload.key._asdict(), **share})
        print_json({"kind": "warm_up", **asdict(bill.warm_up), "hours": bill.warm_up_seconds / HOUR})
        print_json({"kind": "month", **asdict(bill.calm_month), "tripwire_per_day": bill.tripwires})
        return
    table = _table(["route", "model"], ["requests\na day", "tokens\na replay", "probes", "replays\na day"])
    for watch in bill.watches:
        key, figures = watch.workload.key, (watch.workload.route.traffic, watch.workload.tokens, watch.probes)
        daily = f"{watch.replays_per_day:,.{0 if watch.replays_per_day >= 10 else 1}f}"
        table.add_row(key.route, key.model, *(f"{n:,.0f}" for n in figures), daily)
    results.print(table)
    results.print()
    show_totals(bill, config)


def show_totals(bill: ProjectedBill, config: Config) -> None:
    results.print(f"Warm-up       {_spelt(bill.warm_up)}, in about {_span(bill.warm_up_seconds)}")
    results.print(f"Normal month  {_spelt(bill.calm_month)}")
    if bill.tripwires:
        results.print(f"Tripwire      about {_cap(bill.tripwires, config)}")
    results.print(f"Hard cap      {_cap(config.replay.budget.per_day, config)}, extra replays included")
    if bill.calm_month.dollars is None:
        results.print("For dollars, give the endpoint's `prices`: some model has no known price.")


def _show_delays(workloads: list[Workload], config: Config, as_json: bool) -> None:
    routes, settings = [w.route for w in workloads], config.policy()
    trip = plan.seconds_to_trip(workloads, settings)
    for kind, what, sizes, delays_of in (
        ("delay", "the pass rate falls", _DROPS, plan.delays),
        ("answers_delay", "the answers change", _ANSWER_DROPS, plan.answer_delays),
    ):
        table = _table([f"time to a page, if {what} on"], [f"{size * 100:.0f} points" for size in sizes])
        for place, (scope, hit) in enumerate(plan.scopes(workloads).items()):
            ways = {scope: math.inf}
            if config.replay.tripwire and not place:  # A trip is about a whole deployment, which comes first.
                ways["  and the tripwire trips"] = trip
            drops = [Drop(size, after) for after in ways.values() for size in sizes]
            with notes.status("Simulating"):
                found = dict(zip(drops, delays_of(routes, hit, settings, drops), strict=True))
            for name, after in ways.items():
                table.add_row(name, *(_span(found[Drop(size, after)]) for size in sizes))
            for size in sizes if as_json else ():
                facts = {"kind": kind, "scope": scope, "drop": size, "hours": _hours(found[Drop(size)])}
                print_json(facts | {"hours_if_tripped": _hours(found.get(Drop(size, trip), math.inf))})
        if not as_json:
            results.print()
            results.print(table)
    if not as_json:
        results.print("\nRough figures, for two weeks after the start.")
        results.print("A drop is found sooner if the wording changes too.")


def _hours(seconds: float) -> float | None:
    return seconds / HOUR if seconds < math.inf else None


def _show_budgets(
    workloads: list[Workload], config: Config, points: float, wanted: float, as_json: bool
) -> None:
    routes, settings = [w.route for w in workloads], config.policy()
    if not as_json:
        results.print(f"To page a drop of {points:g} points within {_span(wanted)}, in half of the cases:")
    for scope, hit in plan.scopes(workloads).items():
        with notes.status("Simulating"):
            cap = plan.cap_for(routes, hit, settings, points / 100, wanted)
        if as_json:
            unit, days = (
                ("usd_per_month", DAYS_A_MONTH) if config.replay.budget.in_dollars else ("tokens_per_day", 1)
            )
            facts = {"kind": "budget", "scope": scope, "drop": points / 100, "hours": wanted / HOUR}
            print_json(facts | {unit: cap and cap * days})
        else:
            answer = _cap(cap, config) if cap else "no budget is enough; allow more time, or a larger drop"
            results.print(f"  {scope}: {answer}", soft_wrap=True)


def _table(names: list[str], figures: list[str]) -> Table:
    columns = [Column(name, overflow="fold") for name in names] + [
        Column(f, justify="right") for f in figures
    ]
    return Table(*columns, box=None, pad_edge=False)


def _spelt(cost: Cost) -> str:
    dollars = "" if cost.dollars is None else f", ${cost.dollars:,.2f}"
    return f"{cost.replays:,.0f} replays, {cost.tokens:,.0f} tokens{dollars}"


def _cap(daily: float, config: Config) -> str:
    return (
        f"${daily * DAYS_A_MONTH:,.2f} a month"
        if config.replay.budget.in_dollars
        else f"{daily:,.0f} tokens a day"
    )


def _span(seconds: float) -> str:
    return span(timedelta(seconds=seconds)) if seconds < math.inf else f"over {_span(HORIZON)}"
