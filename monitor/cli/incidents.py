"""`driftpanel incidents`. Sub-commands import what they need themselves, so that listing starts quickly."""

import getpass
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer
from rich.table import Column, Table
from sqlmodel import Session

from alerts import page_wording, phrases
from alerts.fault_wording import describe_fault, fault_with_reach
from alerts.values import Fault
from detectors.findings import Change
from monitor.cli.options import AsJson, OptionalConfigPath
from monitor.cli.output import notes, print_json, results
from monitor.clock import utc_now
from monitor.config import Config, load_config
from monitor.errors import UserError
from monitor.incidents import actions
from monitor.store.database import Store, open_store
from monitor.store.incidents import Incident, all_incidents, find_incident, incidents_on_page
from monitor.store.tables import Json, Watch

if TYPE_CHECKING:
    from monitor.tools.reproduce import ProbeResult

command = typer.Typer()
_LISTED = 50

Number = Annotated[
    int,
    typer.Argument(
        metavar="ID",
        parser=lambda given: int(given.lstrip("#")),
        help="The incident's id in `driftpanel incidents`.",
    ),
]
By = Annotated[str | None, typer.Option(help="The name to show in Slack; your login by default.")]


@command.callback(invoke_without_command=True)
def list_incidents(
    context: typer.Context,
    config_path: OptionalConfigPath = None,
    as_json: AsJson = False,
    only_open: Annotated[bool, typer.Option("--open", help="Only the open regressions.")] = False,
) -> None:
    if context.invoked_subcommand:
        return
    _, store = _open(context)
    now = utc_now()
    with store.read() as session:
        rows = [
            _as_json(incident, watch, now, _faults(session, incident, watch, now, as_json))
            for incident, watch in all_incidents(session, only_open)
        ]
    if as_json:
        for row in rows:
            print_json(row)
    elif rows:
        _print_table(rows)
    else:
        notes.print("No open incidents." if only_open else "No incidents.")


@command.command()
def show(
    context: typer.Context, number: Number, config_path: OptionalConfigPath = None, as_json: AsJson = False
) -> None:
    """Print an incident's figures and evidence, with replies from before and after."""
    from monitor.incidents import evidence
    from monitor.incidents.summaries import sharing_all_examples, summarise_page

    config, store = _open(context)
    now = utc_now()
    with store.read() as session:
        incident, watch = find_incident(session, number)
        page = summarise_page(session, sharing_all_examples(config), [(incident, watch)], now)
        examples = evidence.examples(session, page.lead, most=3)
        others = [other.id for other, _ in incidents_on_page(session, incident.page_id) if other.id != number]
    if _given(context, "as_json"):
        checks = (fault for fault in page.lead.faults if fault.how == "failed")
        failures = [{"name": fault.text, "before": fault.before, "after": fault.after} for fault in checks]
        more = {"failures": failures, "traffic_share": page.traffic_share, "examples": examples}
        more |= {"edited": page.edited, "difference": page.difference}
        print_json(_as_json(incident, watch, now, page.lead.faults) | more)
        return
    for heading, text in page_wording.details(page, examples, others):
        results.print(heading, style="bold", soft_wrap=True)
        results.print(indent(f"{text}\n", "  "), soft_wrap=True)


@command.command("acknowledge")
@command.command("ack", hidden=True)
def acknowledge(
    context: typer.Context, number: Number, config_path: OptionalConfigPath = None, by: By = None
) -> None:
    """Stop the reminders for an incident's page, unless it gets worse. `ack` for short."""
    config, store = _open(context)
    with store.write() as session:
        ids = actions.acknowledge(session, config, number, by or _login(), utc_now())
    results.print(f"Acknowledged {phrases.incident_numbers(ids)}.")


@command.command()
def accept(
    context: typer.Context,
    number: Number,
    config_path: OptionalConfigPath = None,
    whole_page: Annotated[
        bool, typer.Option("--page", help="Also accept the other incidents on its page.")
    ] = False,
    by: By = None,
) -> None:
    """Close an incident, and take the route's current behaviour as its new baseline."""
    config, store = _open(context)
    with store.write() as session:
        ids = actions.accept(session, config, number, by or _login(), utc_now(), whole_page=whole_page)
    accepted = phrases.incident_numbers(ids)
    results.print(f"Accepted {accepted}. The next rounds of replays make the new baseline.")


@command.command()
def replay(
    context: typer.Context,
    number: Number,
    config_path: OptionalConfigPath = None,
    probes: Annotated[int, typer.Option(min=1, help="The most probes to send.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Send the most affected probes again now, within the daily budget, and show the verdicts."""
    from monitor.tools.reproduce import reproduce

    config, store = _open(context)
    replayed = reproduce(store, config, number, probes, utc_now)
    if _given(context, "as_json"):
        for result in replayed:
            print_json(result)
    else:
        _print_replays(replayed)


def _given(context: typer.Context, option: str) -> object:
    """An option may stand before the sub-command or after it."""
    levels = [level for level in (context, context.parent) if level and level.params.get(option)]
    # DRIFTPANEL_CONFIG fills in both levels, and must not win over what was typed at either.
    typed = [
        level for level in levels if getattr(level.get_parameter_source(option), "name", "") == "COMMANDLINE"
    ]
    return next((level.params[option] for level in typed + levels), None)


def _open(context: typer.Context) -> tuple[Config, Store]:
    if not (path := _given(context, "config_path")):
        raise UserError("no config was given; use -c CONFIG, or set DRIFTPANEL_CONFIG")
    config = load_config(Path(str(path)))
    return config, open_store(config)


def _login() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        return "someone"


def _faults(
    session: Session, incident: Incident, watch: Watch, now: datetime, as_json: bool
) -> Sequence[Fault]:
    """The table names them only for what is open."""
    if incident.severity == "notice" or (incident.closed_at and not as_json):
        return ()
    from monitor.incidents.faults import with_faults
    from monitor.incidents.summaries import summarise_incident

    return with_faults(session, summarise_incident(incident, watch, now), shows_text=True).faults


def _as_json(incident: Incident, watch: Watch, now: datetime, faults: Sequence[Fault]) -> Json:
    return {
        "id": incident.id,
        "route": watch.route,
        "model": watch.model,
        "endpoint": watch.endpoint,
        "metrics": incident.metrics,
        **incident.model_dump(exclude={"watch_id", "changes"}),
        "changes": incident.changes,
        "faults": [asdict(fault) | {"summary": fault_with_reach(fault)} for fault in faults],
        "state": "muted" if incident.is_muted(now) else incident.state,
        "quiet": watch.retired_at is not None,
    }


def _print_table(rows: list[Json]) -> None:
    """What is open comes first, then the newest."""
    rows = sorted(rows, key=lambda row: (bool(row["closed_at"]), -row["id"]))
    shown = rows[: max(_LISTED, sum(not row["closed_at"] for row in rows))]
    headers = ("id", "state", "route and model", "what", "cause", "since (UTC)")
    table = Table(*(Column(header, overflow="fold") for header in headers), box=None, pad_edge=False)
    for row in shown:
        state = "notice" if row["severity"] == "notice" else row["state"]
        state += " (quiet)" * (row["quiet"] and not row["closed_at"])
        faults = [describe_fault(fault["how"], fault["kind"], fault["text"]) for fault in row["faults"][:1]]
        what = "\n".join([*faults, *map(_before_and_after, row["changes"])]) or " ".join(row["evidence"])
        cells = (row["id"], state, f"{row['route']}\n{row['model']}", what, row["cause"])
        since = f"{row['onset']:%d %b %H:%M}"
        table.add_row(*map(str, cells), since, style="red" if state == "open" else None)
    results.print(table)
    if len(shown) < len(rows):
        notes.print(f"{len(rows) - len(shown)} older ones are left out; --json lists them all.")


def _before_and_after(change: Change) -> str:
    before, after = (phrases.level(change.metric, level) for level in (change.before, change.after))
    return f"{change.metric} {before} → {after}"


def _print_replays(replayed: "list[ProbeResult]") -> None:
    headers = ("probe", "passed before", "checks", "as usual", "length", "took", "why")
    table = Table(*headers, box=None, pad_edge=False)
    for result in replayed:
        passed = "-" if result.passed_before is None else phrases.percent(result.passed_before)
        usual = "-" if result.usual is None else "yes" if result.usual else "no"
        lengths = (
            "-" if length is None else f"{length:,.0f}" for length in (result.length_before, result.length)
        )
        took = [
            phrases.level_with_unit(metric, amount)
            for metric, amount in (("latency", result.latency_ms), ("cost", result.output_tokens))
            if amount
        ]
        cells = (
            passed,
            result.verdict,
            usual,
            " → ".join(lengths),
            ", ".join(took),
            "\n".join(result.reasons),
        )
        table.add_row(str(result.probe), *cells)
    results.print(table)
    failing = sum(result.fails for result in replayed)
    unanswered = sum(result.verdict == "no reply" for result in replayed)
    notes.print(
        f"{failing} of {len(replayed)} fail now" + (f"; {unanswered} got no reply." if unanswered else ".")
    )
    if usual_ones := [result.usual for result in replayed if result.usual is not None]:
        notes.print(f"{sum(usual_ones)} of {len(usual_ones)} have their usual shape and values.")
    if not failing and not unanswered:
        notes.print("A few replies can miss a problem that comes and goes. The daemon reports the recovery.")
