"""`driftpanel mute`."""

from datetime import datetime, timedelta
from typing import Annotated

import typer
from sqlmodel import Session, select

from alerts import phrases
from monitor.cli.options import AsJson, ConfigPath
from monitor.cli.output import notes, print_json, results
from monitor.clock import utc_now
from monitor.config import load_config
from monitor.config.base import parse_duration
from monitor.errors import UserError
from monitor.incidents.actions import add_mute, lift_mute
from monitor.incidents.mutes import active_mutes, covers
from monitor.store.database import open_store
from monitor.store.incidents import Mute
from monitor.store.tables import Watch

_LONGEST = timedelta(days=90)


def command(
    config_path: ConfigPath,
    route: Annotated[str | None, typer.Option(help="A route, or a pattern such as 'support*'.")] = None,
    deployment: Annotated[str | None, typer.Option(help="ENDPOINT/MODEL, or either alone.")] = None,
    span: Annotated[str, typer.Option("--for", help="How long, as in 30m, 2h or 3d.")] = "2h",
    reason: Annotated[str, typer.Option(help="A note to show in the list of mutes.")] = "",
    lift: Annotated[int | None, typer.Option(metavar="ID", help="End this mute now.")] = None,
    as_json: AsJson = False,
) -> None:
    """A regression that is still open when the mute ends is paged then. With no options, lists mutes."""
    config, now = load_config(config_path), utc_now()
    if lift is not None and (route or deployment):
        raise UserError("give either --lift, or what to mute, not both")
    if lift is None and not (route or deployment) and (span != "2h" or reason):
        raise UserError("say what to mute, with --route or --deployment; --route '*' mutes everything")
    with open_store(config).write() as session:
        if lift is not None:
            notes.print(f"Lifted the mute on {_scope(lift_mute(session, config, lift, now))}.")
        elif route or deployment:
            mute = Mute(
                route=route or "*", deployment=deployment or "*", until=_end(span, now), reason=reason
            )
            add_mute(session, config, mute, now)
            notes.print(_reach(session, mute))
        mutes = active_mutes(session, now)
    for mute in mutes:
        if as_json:
            print_json(mute.model_dump())
        else:
            line = f"{mute.id}  {_scope(mute)}, until {phrases.moment(mute.until)}  {mute.reason}"
            results.print(line.strip(), soft_wrap=True)
    if not mutes:
        notes.print("Nothing is muted.")


def _end(span: str, now: datetime) -> datetime:
    try:
        length = parse_duration(span)
    except (ValueError, OverflowError):
        length = timedelta(0)
    if not timedelta(0) < length <= _LONGEST:
        raise UserError(f"--for cannot be `{span}`; give up to 90 days, with a unit, as in 30m, 2h or 3d")
    return now + length


def _scope(mute: Mute) -> str:
    route = "every route" if mute.route == "*" else f"route {mute.route}"
    return route if mute.deployment == "*" else f"{route} on {mute.deployment}"


def _reach(session: Session, mute: Mute) -> str:
    """A mute may be for a route that is yet to come, so a name that matches nothing is only pointed out."""
    watches = session.exec(select(Watch).filter_by(retired_at=None))
    if covered := sum(covers(mute, watch) for watch in watches):
        return f"Muted {phrases.count(covered, 'watch', 'watches')}."
    return "Muted, but no watch has that name yet; `driftpanel status` lists the routes and models."
