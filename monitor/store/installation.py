"""The name that keeps one installation's dashboards and annotations apart from another's."""

import secrets

from sqlmodel import Session

from alerts.grafana.addresses import SHIPPED
from monitor.config.reports import GrafanaConfig
from monitor.store.checkpoints import load_checkpoint, save_checkpoint
from monitor.store.leases import Lease

_CHECKPOINT = "installation"


def published_name(session: Session, settings: GrafanaConfig) -> str | None:
    """None while the daemon publishes nothing, so that there are only provisioned dashboards to link to."""
    return (
        (settings.name or load_checkpoint(session, _CHECKPOINT).get("name")) if settings.token_env else None
    )


def make_up_name(lease: Lease) -> str:
    """It is kept in the database, as replicas share that, and two installations may have equal configs."""
    name = f"{SHIPPED}-{secrets.token_hex(4)}"
    with lease.write() as session:
        save_checkpoint(session, _CHECKPOINT, {"name": name})
    return name
