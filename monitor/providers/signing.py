"""The headers that prove who sends a request."""

import logging
import re
import threading

from monitor.config.base import secret
from monitor.config.endpoints import ApiName, Endpoint
from monitor.errors import UserError
from monitor.providers.addresses import invokes_on_bedrock, on_bedrock, on_vertex
from monitor.providers.identities import CLOUDS, Headers, Proof, require

log = logging.getLogger(__name__)

# Not all of Azure: its other hosts get a bearer token unless `auth` says otherwise.
_API_KEY_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


class NoCredentials(Exception):
    pass


class Signer:
    """For one endpoint, from any thread. Raises `UserError` at once if a secret or a library is missing."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._proof: Proof | None = None
        self._lock = threading.Lock()
        self._secrets(endpoint.api)
        if endpoint.auth in CLOUDS:
            require(CLOUDS[endpoint.auth][0], endpoint)
        if on_bedrock(endpoint):
            require("aws", endpoint)  # It reads Bedrock's streams.

    def headers(self, api: ApiName, url: str, payload: bytes) -> Headers:
        """Secrets are read for each call, so a rotated file needs no restart. Raises `NoCredentials`."""
        try:
            headers = self._secrets(api)
            if self._endpoint.auth in CLOUDS:
                headers |= self._signed_in(url, payload)
        except Exception as error:  # Each library has errors of its own, whose text may quote a credential.
            problem = str(error) if isinstance(error, UserError) else type(error).__name__
            log.warning("no credentials", extra={"endpoint": self._endpoint.name, "problem": problem})
            self.forget()
            raise NoCredentials from None
        return {name.lower(): value for name, value in headers.items()}

    def forget(self) -> None:
        """The next call looks for the cloud's credentials anew, since their file may have been rotated."""
        with self._lock:
            self._proof = None

    def _signed_in(self, url: str, payload: bytes) -> Headers:
        with self._lock:  # So that a token is renewed once.
            self._proof = self._proof or CLOUDS[self._endpoint.auth][1](self._endpoint)
            return self._proof(url, payload)

    def _secrets(self, api: ApiName) -> Headers:
        endpoint, headers = self._endpoint, {}
        if endpoint.api_key_env:
            key, header = self._secret(endpoint.api_key_env), endpoint.auth or _key_header(endpoint, api)
            headers = {"authorization": f"Bearer {key}"} if header == "bearer" else {header: key}
        named = {name: self._secret(variable) for name, variable in endpoint.headers_env.items()}
        return headers | endpoint.headers | named

    def _secret(self, variable: str) -> str:
        value = secret(variable, f"the endpoint `{self._endpoint.name}`")
        if not re.fullmatch("[ -~]+", value):
            raise UserError(f"{variable} cannot go in an HTTP header; set it to one line of plain ASCII")
        return value


def _key_header(endpoint: Endpoint, api: ApiName) -> str:
    if api == "gemini" and (endpoint.api == "gemini" or endpoint.vendor == "google"):
        return "x-goog-api-key"
    if api == "anthropic" and not (on_vertex(endpoint) or invokes_on_bedrock(endpoint, api)):
        return "x-api-key"
    return "api-key" if endpoint.host.endswith(_API_KEY_HOSTS) else "bearer"
