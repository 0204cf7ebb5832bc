"""The address that a request is sent to, and the headers that prove who sends it."""

import re
from urllib.parse import quote, urlencode

from monitor.config.base import secret
from monitor.config.endpoints import Endpoint
from monitor.errors import UserError

_PATHS = {"openai-chat": "/chat/completions", "openai-responses": "/responses", "anthropic": "/v1/messages"}
# Not all of Azure: its other hosts get a bearer token unless `auth` says otherwise.
_API_KEY_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


def url_for(endpoint: Endpoint, model: str) -> str:
    path = _PATHS[endpoint.api]
    base = endpoint.base_url.rstrip("/").removesuffix(path)
    if endpoint.api == "anthropic":
        base = base.removesuffix("/v1")
    # A logged name must not steer the path, so dots that could climb it are escaped too.
    segment = quote(model, safe="") if model.strip(".") else "%2E" * len(model)
    query = f"?{urlencode(endpoint.query)}" if endpoint.query else ""
    return base.replace("{model}", segment) + path + query


def headers_for(endpoint: Endpoint) -> dict[str, str]:
    """Raises `UserError` if a secret that the endpoint names is missing."""
    headers = {"content-type": "application/json"}
    if endpoint.api == "anthropic":
        headers["anthropic-version"] = "2023-06-01"  # The last that takes logged sampling parameters.
    if endpoint.api_key_env:
        key = _header_secret(endpoint.api_key_env, endpoint)
        usual = "api-key" if endpoint.host.endswith(_API_KEY_HOSTS) else "bearer"
        auth = endpoint.auth or ("x-api-key" if endpoint.api == "anthropic" else usual)
        headers |= {"authorization": f"Bearer {key}"} if auth == "bearer" else {auth: key}
    secrets = {name: _header_secret(variable, endpoint) for name, variable in endpoint.headers_env.items()}
    return headers | {name.lower(): value for name, value in (endpoint.headers | secrets).items()}


def _header_secret(variable: str, endpoint: Endpoint) -> str:
    value = secret(variable, f"the endpoint `{endpoint.name}`")
    if not re.fullmatch("[ -~]+", value):
        raise UserError(f"{variable} cannot go in an HTTP header; set it to one line of plain ASCII")
    return value
