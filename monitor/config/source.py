"""Where the logs are."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, field_validator, model_validator

from monitor.config.base import Duration, EnvName, LocalPath, Names, Section, is_loopback
from monitor.config.formats import FormatConfig

_SERVER = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?")
_URL = re.compile(rf"https?://{_SERVER.pattern}(?:/[^\s?#]*)?")
# The ways to log in with a mechanism: the keys that each needs, and those that it may have.
_BY_PASSWORD = [(("username", "password_env"), ())]
_LOGINS: dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]] = {
    "OAUTHBEARER": [
        (("token_url", "client_id", "client_secret_env"), ("scope", "token_tls", "extensions")),
        (("token_file",), ("extensions",)),
    ],
    "AWS_MSK_IAM": [(("region",), ())],
}


def _plain_url(url: str) -> str:
    """It is shown in messages."""
    if not (_URL.fullmatch(url) and urlsplit(url).port != 0):
        raise ValueError("give a URL that starts with https:// or http://, with no password and no `?...`")
    return url


def _on_or_off(given: object) -> object:
    if isinstance(given, bool):
        return {} if given else None
    return given


def _listed(keys: tuple[str, ...]) -> str:
    return ", ".join(f"`{key}`" for key in keys)


class TlsConfig(Section):
    ca_file: LocalPath | None = None
    """Default: the system's certificates."""
    cert_file: LocalPath | None = None
    """A client certificate."""
    key_file: LocalPath | None = None
    """Its key."""
    key_password_env: EnvName | None = None
    """The key's password."""


Url = Annotated[str, AfterValidator(_plain_url)]
Tls = Annotated[TlsConfig | None, BeforeValidator(_on_or_off)]
Extensions = dict[Annotated[str, Field(pattern=r"^[A-Za-z]+$")], Annotated[str, Field(pattern=r"^[ -~]+$")]]


class SaslConfig(Section):
    mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"],
        BeforeValidator(lambda given: str(given).upper()),
    ]
    """How to log in."""
    username: str | None = None
    """For `PLAIN` and SCRAM."""
    password_env: EnvName | None = None
    """Its password."""
    token_url: Url | None = None
    """For `OAUTHBEARER`: the token server."""
    client_id: str | None = None
    """The client there."""
    client_secret_env: EnvName | None = None
    """Its secret."""
    scope: str | None = None
    """The scope to request."""
    token_tls: TlsConfig | None = None
    """TLS for the token server."""
    token_file: LocalPath | None = None
    """Or a file with the token."""
    extensions: Extensions = Field(default_factory=dict)
    """For `OAUTHBEARER`."""
    region: Annotated[str, Field(pattern=r"^[a-z0-9-]+$")] | None = None
    """For `AWS_MSK_IAM`."""

    @field_validator("token_url")
    @classmethod
    def _no_secret_in_clear(cls, url: str) -> str:
        if url.startswith("http:") and not is_loopback(url):
            raise ValueError("http:// would send the client's secret in clear; use https://")
        return url

    @model_validator(mode="after")
    def _one_way_to_log_in(self) -> Self:
        given, ways = self.model_fields_set - {"mechanism"}, _LOGINS.get(self.mechanism, _BY_PASSWORD)
        for needed, optional in ways:
            if given.issuperset(needed):
                for key in sorted(given.difference(needed, optional)):
                    raise ValueError(f"`{key}` does not go with {_listed(needed)}; remove it")
                return self
        raise ValueError(f"`{self.mechanism}` needs {'; or '.join(_listed(needed) for needed, _ in ways)}")


class RegistryConfig(Section):
    url: Url
    """The registry's address."""
    username: str | None = None
    """For basic authentication."""
    password_env: EnvName | None = None
    """Its password."""
    token_env: EnvName | None = None
    """Or a bearer token."""
    tls: Tls = None
    """A login over `http://` needs `false`."""

    @model_validator(mode="after")
    def _safe_to_log_in(self) -> Self:
        if (self.username is None) != (self.password_env is None):
            raise ValueError("give both `username` and `password_env`, or neither")
        in_clear = self.url.startswith("http:")
        if "tls" in self.model_fields_set:
            if in_clear == bool(self.tls):
                raise ValueError("`tls` and `url` disagree; https:// is with TLS, and http:// without")
        elif in_clear and (self.password_env or self.token_env):
            raise ValueError(
                "http:// sends the login in clear; use https://, or set `tls: false` if you really mean that"
            )
        return self._not_both("password_env", "token_env")


class KafkaConfig(Section):
    bootstrap_servers: Annotated[Names, Field(min_length=1)]
    """Brokers, as `host:port`."""
    topics: Annotated[Names, Field(min_length=1)]
    """Names or patterns."""
    tls: Tls = None
    """Write `tls: true`, or give these keys."""
    sasl: SaslConfig | None = None
    """The login. All but SCRAM need `tls`, or an explicit `tls: false`."""
    schema_registry: RegistryConfig | None = None
    """For Avro messages."""

    @field_validator("bootstrap_servers", "topics")
    @classmethod
    def _split_at_commas(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name.strip() for names in given for name in names.split(","))

    @field_validator("bootstrap_servers")
    @classmethod
    def _hosts_and_ports(cls, servers: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(_SERVER.fullmatch, servers)):
            raise ValueError("write each server as host:port, with no scheme and no password")
        return servers

    @model_validator(mode="after")
    def _no_secret_in_clear_by_accident(self) -> Self:
        if self.sasl and not self.sasl.mechanism.startswith("SCRAM") and "tls" not in self.model_fields_set:
            sent = "password" if self.sasl.password_env else "token"
            raise ValueError(
                f"SASL `{self.sasl.mechanism}` without TLS sends the {sent} in clear; set `tls: true`, "
                "or `tls: false` if you really mean that"
            )
        return self


class SourceConfig(FormatConfig):
    file: LocalPath | None = None
    """A log file. Rotation is followed."""
    kafka: KafkaConfig | None = None
    """Needs only `Read` on the topics."""
    sample_size: PositiveInt = 2000
    """Most records in one sample. Raise it for rare routes."""
    every: Duration = timedelta(minutes=2)
    """Time between samples."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        return self._not_both("file", "kafka")
