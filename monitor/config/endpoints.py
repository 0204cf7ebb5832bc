"""Where replays are sent, and what they cost there."""

import re
from datetime import timedelta
from fnmatch import fnmatchcase
from itertools import combinations, product
from typing import Annotated, Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from monitor.config.base import Duration, EnvName, Names, Section, as_list, is_loopback
from monitor.config.vendors import VENDORS, could_serve, known_to_serve, vendor_at

ApiName = Literal["openai-chat", "openai-responses", "anthropic", "gemini", "bedrock-converse"]
CloudIdentity = Literal["aws", "google", "entra"]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]+$")]
HeaderValue = Annotated[str, Field(pattern=r"^[!-~]([ -~]*[!-~])?$")]
_AWS_REGION = re.compile(r"\.([a-z]{2,4}(?:-[a-z]+)+-\d+)\.")
_NEVER_DROPPED = (
    "model",
    "messages",
    "input",
    "contents",
    "store",
    "stream",
    "generationConfig",
    "inferenceConfig",
)
_SECRET_NAME = re.compile(
    r"auth(orization)?$|api[-_]?key|subscription-key|secret|token$|^key$", re.IGNORECASE
)


class Price(Section):
    """Dollars for a million tokens. What is left out has the usual surcharge, and no discount."""

    input: Amount
    """Prompt tokens."""
    output: Amount
    """Reply tokens."""
    cache_read: Amount | None = None
    """Cache reads. Default: `input`."""
    cache_write: Amount | None = None
    """Cache writes. Default: 1.25 × `input`."""
    cache_write_1h: Amount | None = None
    """One-hour cache writes. Default: 2 × `input`."""
    per_request: Amount = 0
    """Dollars per call."""
    long_context: dict[PositiveInt, Amount] = Field(default={200_000: 2})
    """Price factors for prompts above these token counts."""
    service_tiers: dict[str, Amount] = Field(default_factory=dict)
    """Price factors by tier. Built in: `priority` and `fast` 2.5, `ultrafast` 6."""


class Endpoint(Section):
    name: str
    """Used in `ENDPOINT/MODEL`."""
    api: ApiName = "openai-chat"
    """The server's API."""
    other_apis: Annotated[tuple[ApiName, ...], BeforeValidator(as_list)] | None = None
    """Its other APIs. Default: guessed from the host."""
    base_url: str
    """`{model}` in it becomes the model's name."""
    api_key_env: EnvName | None = None
    """The API key."""
    auth: Literal["bearer", "api-key", "x-api-key", "x-goog-api-key"] | CloudIdentity | None = None
    """The key's header, or a cloud's sign-in. Default: what the API expects."""
    region: str | None = None
    """For `auth: aws`, if not in the URL."""
    headers: dict[HeaderName, HeaderValue] = Field(default_factory=dict)
    """Extra headers."""
    headers_env: dict[HeaderName, EnvName] = Field(default_factory=dict)
    """Secret headers."""
    query: dict[str, str] = Field(default_factory=dict)
    """URL parameters."""
    models: Names = ("*",)
    """Logged models that it serves. A vendor's host gets only requests that this vendor served. Use `[]`
    for judging or comparing only."""
    gateway: Literal["litellm"] | None = None
    """Bypass this gateway's cache and fallbacks from the first call."""
    concurrency: PositiveInt = 8
    """Calls at once, per replica."""
    requests_per_minute: PositiveFloat | None = None
    """Limit over all replicas."""
    timeout: Duration = timedelta(minutes=2)
    """For the whole reply."""
    retries: NonNegativeInt = 2
    """After a temporary error."""
    output_ceiling: PositiveInt = 4096
    """Smallest token cap given to a request with none."""
    prices: dict[str, Price] = Field(default_factory=dict)
    """Your own prices by model pattern, in dollars per million tokens. Default: list prices."""
    max_tokens_field: Literal["max_tokens", "max_completion_tokens"] | None = None
    """Send the token cap under this name."""
    drop_parameters: Names = ()
    """Request fields that this server refuses."""

    @property
    def host(self) -> str:
        return (urlsplit(self.base_url).hostname or "").rstrip(".")

    @property
    def vendor(self) -> str | None:
        """Whose public host this is. None for the user's own server or gateway."""
        return vendor_at(self.host)

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.base_url)

    @property
    def aws_region(self) -> str | None:
        in_host = _AWS_REGION.search(self.host)
        return self.region or (in_host[1] if in_host else None)

    def serves(self, model: str, vendor: str | None = None) -> bool:
        """Whether a request for `model`, which the log shows that `vendor` served, may be sent here."""
        here = self.vendor
        if here and vendor not in (here, None):
            return False
        if model in self.models:
            return True
        matching = [pattern for pattern in self.models if fnmatchcase(model, pattern)]
        if not (here and matching):
            return bool(matching)
        # A lone `*` is no word from the user about this model, so it takes proof and not just room for doubt.
        return known_to_serve(here, model, vendor) if matching == ["*"] else could_serve(here, model)

    @field_validator("name")
    @classmethod
    def _no_slash(cls, name: str) -> str:
        if not name or "/" in name:
            raise ValueError("give a name with no `/` in it, since ENDPOINT/MODEL names a deployment")
        return name

    @field_validator("base_url")
    @classmethod
    def _plain_http_url(cls, url: str) -> str:
        parts = urlsplit(url.strip())
        if (
            parts.scheme not in ("http", "https")
            or not parts.hostname
            or parts.port == 0
            or " " in parts.netloc
        ):
            raise ValueError(
                "give a URL that starts with http:// or https://, as in https://api.openai.com/v1"
            )
        if parts.username or parts.password or parts.query:
            raise ValueError("leave credentials and `?...` out of the URL; use `api_key_env` and `query`")
        return parts.geturl()

    @field_validator("query", "headers", mode="before")
    @classmethod
    def _dates_as_text(cls, given: object) -> object:
        """YAML reads Azure's `api-version: 2024-10-21` as a date."""
        return {key: str(value) for key, value in given.items()} if isinstance(given, dict) else given

    @model_validator(mode="after")
    def _safe_to_send(self) -> Self:
        for name in filter(_SECRET_NAME.search, (*self.headers, *self.query)):
            raise ValueError(
                f"`{name}` looks like a secret; name its variable in `headers_env` or `api_key_env`"
            )
        for name in self.drop_parameters:
            if name in _NEVER_DROPPED or name.startswith("max"):
                raise ValueError(f"`{name}` cannot be dropped; remove it from `drop_parameters`")
        return self

    @model_validator(mode="after")
    def _can_sign_in(self) -> Self:
        if self.auth not in get_args(CloudIdentity):
            return self
        if self.api_key_env:
            raise ValueError(f"`auth: {self.auth}` signs in with no key; remove it or `api_key_env`")
        if self.base_url.startswith("http:") and not self.is_loopback:
            raise ValueError(f"`auth: {self.auth}` would send a cloud credential in clear; use https://")
        if self.auth == "aws" and not self.aws_region:
            raise ValueError("`auth: aws` needs a `region`, since the host's name does not hold one")
        return self


def _claims(endpoint: Endpoint) -> Names:
    """The patterns that an endpoint takes. At a vendor's host, `*` stands for that vendor's models."""
    if not (name := endpoint.vendor) or "*" not in endpoint.models:
        return endpoint.models
    listed = (pattern for pattern in endpoint.models if pattern != "*")
    return (*listed, *VENDORS[name].makes.split(), f"{name}/*")


def _distinct(endpoints: tuple[Endpoint, ...]) -> tuple[Endpoint, ...]:
    for one, other in combinations(endpoints, 2):
        if one.name == other.name:
            raise ValueError(f"two endpoints are named `{one.name}`; rename one")
        for mine, theirs in product(_claims(one), _claims(other)):
            if mine == theirs or fnmatchcase(mine, theirs) or fnmatchcase(theirs, mine):
                raise ValueError(
                    f"`{one.name}` ({mine}) and `{other.name}` ({theirs}) could both serve one logged model; "
                    "give each its own `models`, or `models: []` to one that only compares or judges"
                )
    return endpoints


Endpoints = Annotated[tuple[Endpoint, ...], AfterValidator(_distinct)]
