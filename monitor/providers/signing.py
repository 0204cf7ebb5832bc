"""The address that a request is sent to, and the headers that prove who sends it."""

import re
from urllib.parse import quote, urlencode

from monitor.config.base import secret
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError
from monitor.providers.apis import REPLAYED

# Not all of Azure: its other hosts get a bearer token unless `auth` says otherwise.
_API_KEY_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


def url_for(endpoint: Endpoint, model: str) -> str:
    url = REPLAYED[endpoint.api].url_at(endpoint.base_url.rstrip("/"))
    # A logged name must not steer the path, so dots that could climb it are escaped too.
    segment = quote(model, safe="") if model.strip(".") else "%2E" * len(model)
    query = f"?{urlencode(endpoint.query)}" if endpoint.query else ""
    return url.replace("{model}", segment) + query


def headers_for(endpoint: Endpoint) -> dict[str, str]:
    """Raises `UserError` if a secret that the endpoint names is missing."""
    api = REPLAYED[endpoint.api]
    headers = {"content-type": "application/json", **api.HEADERS}
    if endpoint.api_key_env:
        key = _header_secret(endpoint.api_key_env, endpoint)
        usual = "api-key" if endpoint.host.endswith(_API_KEY_HOSTS) else "bearer"
        auth = endpoint.auth or api.KEY_HEADER or usual
        headers |= {"authorization": f"Bearer {key}"} if auth == "bearer" else {auth: key}
    secrets = {name: _header_secret(variable, endpoint) for name, variable in endpoint.headers_env.items()}
    return headers | {name.lower(): value for name, value in (endpoint.headers | secrets).items()}


def _header_secret(variable: str, endpoint: Endpoint) -> str:
    value = secret(variable, f"the endpoint `{endpoint.name}`")
    if not re.fullmatch("[ -~]+", value):
        raise UserError(f"{variable} cannot go in an HTTP header; set it to one line of plain ASCII")
    return value
