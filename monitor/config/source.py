"""Where the logs are."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, field_validator, model_validator

from monitor.config.base import Duration, EnvName, LocalPath, Names, Section
from monitor.config.formats import FormatConfig

_SERVER = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?")
_URL = re.compile(rf"https?://{_SERVER.pattern}(?:/[^\s?#]*)?")
_LOOPBACK = re.compile(r"localhost|127\.[\d.]+|::1")
# The ways to log in with a mechanism: the keys that each needs, and those that it may have.
_BY_PASSWORD = [(("username", "password_env"), ())]
_LOGINS: dict[str, list[tuple[tuple[str, ...], tuple[str, ...]]]] = {
    "OAUTHBEARER": [
        (("token_url", "client_id", "client_secret_env"), ("scope", "token_tls", "extensions")),
        (("token_file",), ("extensions",)),
    ],
    "AWS_MSK_IAM": [(("region",), ())],
}


def is_loopback(url: str) -> bool:
    return bool(_LOOPBACK.fullmatch(urlsplit(url).hostname or ""))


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
    ca_file: LocalPath | None = None  # The system's authorities by default.
    cert_file: LocalPath | None = None
    key_file: LocalPath | None = None
    key_password_env: EnvName | None = None


Url = Annotated[str, AfterValidator(_plain_url)]
Tls = Annotated[TlsConfig | None, BeforeValidator(_on_or_off)]
Extensions = dict[Annotated[str, Field(pattern=r"^[A-Za-z]+$")], Annotated[str, Field(pattern=r"^[ -~]+$")]]


class SaslConfig(Section):
    mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512", "OAUTHBEARER", "AWS_MSK_IAM"],
        BeforeValidator(lambda given: str(given).upper()),
    ]
    username: str | None = None
    password_env: EnvName | None = None
    token_url: Url | None = None
    client_id: str | None = None
    client_secret_env: EnvName | None = None
    scope: str | None = None
    token_tls: TlsConfig | None = None
    token_file: LocalPath | None = None
    extensions: Extensions = Field(default_factory=dict)
    region: Annotated[str, Field(pattern=r"^[a-z0-9-]+$")] | None = None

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
    username: str | None = None
    password_env: EnvName | None = None
    token_env: EnvName | None = None
    tls: Tls = None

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
    topics: Annotated[Names, Field(min_length=1)]  # Names, or patterns such as `llm-*`.
    tls: Tls = None
    sasl: SaslConfig | None = None
    schema_registry: RegistryConfig | None = None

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
    kafka: KafkaConfig | None = None
    sample_size: PositiveInt = 2000
    every: Duration = timedelta(minutes=2)

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        return self._not_both("file", "kafka")
