"""Where a watch's replays go, or why they go nowhere."""

from collections.abc import Sequence
from typing import NamedTuple

from monitor.config import Config
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.providers.costs import known_price
from monitor.routes.permissions import Served, endpoints_for, is_unconfirmed, may_store


class NotReplayed(NamedTuple):
    note: str
    alert: str | None = None  # The health alert that it calls for; None if the config asks for it.


def endpoint_name(config: Config, served: Served) -> str:
    """Empty if no endpoint serves the model, or if several could."""
    endpoints = endpoints_for(config, served)
    return endpoints[0].name if len(endpoints) == 1 else ""


def deciding_alias(config: Config, served: Served) -> str | None:
    """The gateway's alias, if it is what chose the endpoint."""
    decides = endpoints_for(config, served) != endpoints_for(config, served._replace(alias=None))
    return served.alias if decides else None


def destination(
    config: Config, route: str, served: Served, redacted_under: str | None = None
) -> Endpoint | NotReplayed:
    if not may_store(config, route):
        return NotReplayed("numbers only")
    if is_unconfirmed(config, redacted_under):
        return NotReplayed(
            "its name is redacted, so its next record must show whether the new privacy settings apply"
        )
    match endpoints_for(config, served):
        case []:
            return NotReplayed(_unserved(served), "no endpoint" if config.endpoints else None)
        case [one, other, *_]:
            both = f"the endpoints `{one.name}` and `{other.name}` both serve `{served.model}`"
            return NotReplayed(f"{both}; narrow their `models` so that only one does", "two endpoints")
        case endpoints:
            return _priced(config, endpoints[0], served.model)


def _unserved(served: Served) -> str:
    host = f", which the logs show on {served.vendor}" if served.vendor not in (None, "other") else ""
    return f"no endpoint serves this model{host}; add one, or set `numbers_only` for the route"


def _priced(config: Config, endpoint: Endpoint, model: str) -> Endpoint | NotReplayed:
    try:
        if config.replay.budget.in_dollars:
            known_price(endpoint, model)
    except UserError as error:
        return NotReplayed(str(error), "no price")
    return endpoint


def deployment_named(endpoints: Sequence[Endpoint], deployment: str) -> tuple[Endpoint, str]:
    name, _, model = deployment.partition("/")
    for endpoint in endpoints:
        if endpoint.name == name and model:
            return endpoint, model
    known = ", ".join(endpoint.name for endpoint in endpoints) or "none"
    raise UserError(
        f"`{deployment}` is not ENDPOINT/MODEL with an endpoint from the config, which has: {known}"
    )
