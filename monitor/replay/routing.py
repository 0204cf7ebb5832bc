"""Which endpoint a request may go to."""

from collections.abc import Sequence

from monitor.config.endpoints import Endpoint
from monitor.errors import UserError


def endpoint_for(endpoints: Sequence[Endpoint], model: str, alias: str | None = None) -> Endpoint | None:
    """The endpoint that serves a logged model or, failing that, the gateway's alias for it."""
    for name in filter(None, (model, alias)):
        match [endpoint for endpoint in endpoints if endpoint.serves(name)]:
            case [only]:
                return only
            case [one, other, *_]:
                raise UserError(
                    f"endpoints `{one.name}` and `{other.name}` both serve the model `{name}`; "
                    "narrow their `models` so that only one does"
                )
    return None


def deployment_named(endpoints: Sequence[Endpoint], deployment: str) -> tuple[Endpoint, str]:
    name, _, model = deployment.partition("/")
    for endpoint in endpoints:
        if endpoint.name == name and model:
            return endpoint, model
    known = ", ".join(endpoint.name for endpoint in endpoints) or "none"
    raise UserError(
        f"`{deployment}` is not ENDPOINT/MODEL with an endpoint from the config, which has: {known}"
    )
