"""Stored watches follow an edited config, and take their baselines and incidents along."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import datetime

from sqlmodel import Session, col, select, update

from monitor.config import Config
from monitor.incidents.lifecycle import drop_incident
from monitor.logs.exchange import Skip
from monitor.routes.destination import endpoint_name
from monitor.routes.permissions import may_store, may_watch
from monitor.routes.personal_labels import shared_label
from monitor.routes.safe_names import SafeNames
from monitor.routes.skipping import attempt
from monitor.routes.streams import key_of, served_of
from monitor.store.checkpoints import load_checkpoint
from monitor.store.panels import HOLDS_TEXT, blank_panel, blank_probes, retire_watch
from monitor.store.tables import Pool, Probe, Watch


def follow_endpoints(session: Session, config: Config) -> None:
    """A watch whose model has no endpoint now stays as it is, since that may be a typo."""
    watches = session.exec(select(Watch).order_by(col(Watch.id))).all()
    keys = set(map(key_of, watches))
    moving: dict[tuple[int, str], list[Watch]] = defaultdict(list)
    for watch in watches:
        key = key_of(watch)._replace(endpoint=endpoint_name(config, served_of(watch)))
        if key.endpoint and key not in keys:
            keys.add(key)
            moving[watch.pool_id, key.endpoint].append(watch)
    for (pool_id, endpoint), movers in moving.items():
        pool = session.get_one(Pool, pool_id)
        if len(movers) < sum(watch.pool_id == pool_id for watch in watches):
            session.add(pool := Pool(**pool.model_dump(exclude={"id"})))
            session.flush()
        pool.endpoint = endpoint
        for watch in movers:
            watch.endpoint, watch.pool_id = endpoint, pool.id


def follow_labels(
    session: Session, config: Config, labels: SafeNames, names: Mapping[str, str], now: datetime
) -> None:
    """Rename the watches whose label now gives another name. `names` has today's name for each label."""
    by_digest = {labels.digest(label): name for label, name in names.items()}
    rows = session.exec(select(Watch.id, Watch.route, Watch.label_hash)).all()
    # A watch gets its label's hash with its first record. Until then, only its redacted name tells.
    unhashed = names.items() if any(digest is None for _, _, digest in rows) else ()
    by_route = {labels.redacted(label): name for label, name in unhashed}
    for id, route, digest in rows:
        name = by_route.get(route) if digest is None else by_digest.get(digest)
        if name and name != route:
            watch = session.get_one(Watch, id)
            same_name = select(Watch.id).filter_by(**key_of(watch)._replace(route=name)._asdict())
            if session.exec(same_name).first() is None:
                watch.route, watch.redacted_under = name, None
            _restrict(session, config, watch, name, now)


def share_labels(session: Session, config: Config, labels: SafeNames, now: datetime) -> None:
    """Of the watches that are named after single users, the busiest goes on for all, and the rest retire."""
    unlabelled = labels.router(load_checkpoint(session, "router")).own_names()
    watches = session.exec(select(Watch).order_by(col(Watch.requests_per_day).desc(), col(Watch.id))).all()
    keys = set(map(key_of, watches))
    for watch in (watch for watch in watches if watch.route not in unlabelled):
        name = attempt(shared_label, watch.route, (), labels.patterns)
        if isinstance(name, Skip) or name == watch.route:
            continue
        if key_of(watch)._replace(route=name) in keys:
            name = f"{name} (watch {watch.id})"
            blank_panel(session, watch.id, now)  # Under this name, no setting would reach its text.
            why = "Its route is now watched for all users together."
            _retire(session, config, watch, "joined with other users", why, now)
        watch.route = name
        keys.add(key_of(watch))


def name_models(session: Session, shown: Mapping[str, str]) -> None:
    for model, name in shown.items():
        session.exec(update(Watch).filter_by(model=model).values(model_shown_as=name))


def follow_privacy(session: Session, config: Config, now: datetime) -> None:
    """Let go of what the config no longer allows."""
    for id, route in session.exec(select(Watch.id, Watch.route)).all():
        if not may_store(config, route):
            _restrict(session, config, session.get_one(Watch, id), route, now)
    with_files = select(Probe.id, Watch.route).join(Watch).where(col(Probe.holds_files), HOLDS_TEXT)
    blank_probes(
        session, [id for id, route in session.exec(with_files) if not config.route(route).replay_files], now
    )


def _restrict(session: Session, config: Config, watch: Watch, route: str, now: datetime) -> None:
    if not may_store(config, route):
        blank_panel(session, watch.id, now)
    if not may_watch(config, route):
        _retire(
            session, config, watch, "out of scope", "The config's `privacy` now leaves this route out.", now
        )


def _retire(session: Session, config: Config, watch: Watch, event: str, why: str, now: datetime) -> None:
    if not watch.retired_at:
        drop_incident(session, config, watch.id, why, now)
        retire_watch(session, watch, event, now)
