"""Where the logs are."""

import re
from datetime import timedelta
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator, model_validator

from monitor.config.base import Duration, EnvName, LocalPath, Names, Section
from monitor.config.formats import FormatConfig

_SERVER = re.compile(r"(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::\d{1,5})?")


class TlsConfig(Section):
    ca_file: LocalPath | None = None  # The system's authorities by default.
    cert_file: LocalPath | None = None
    key_file: LocalPath | None = None
    key_password_env: EnvName | None = None


class SaslConfig(Section):
    mechanism: Annotated[
        Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"], BeforeValidator(lambda given: str(given).upper())
    ]
    username: str
    password_env: EnvName


class KafkaConfig(Section):
    bootstrap_servers: Annotated[Names, Field(min_length=1)]
    topics: Annotated[Names, Field(min_length=1)]  # Names, or patterns such as `llm-*`.
    tls: TlsConfig | None = None
    sasl: SaslConfig | None = None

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

    @field_validator("tls", mode="before")
    @classmethod
    def _on_or_off(cls, given: object) -> object:
        if isinstance(given, bool):
            return {} if given else None
        return given

    @model_validator(mode="after")
    def _no_password_in_clear_by_accident(self) -> Self:
        if self.sasl and self.sasl.mechanism == "PLAIN" and "tls" not in self.model_fields_set:
            raise ValueError(
                "SASL `PLAIN` without TLS sends the password in clear; set `tls: true`, "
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
