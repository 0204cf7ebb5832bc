"""The places that logs are sampled from."""

from typing import Protocol

from detectors.conversation import JsonObject
from monitor.config.source import SourceConfig
from monitor.errors import UserError
from monitor.logs.files.tail import FileSource
from monitor.logs.kafka.source import KafkaSource
from monitor.logs.sample import Sample


class LogSource(Protocol):
    def sample(self, position: JsonObject) -> Sample:
        """A sample of what is new since `position`; of the newest records if that is empty."""


def open_source(settings: SourceConfig) -> LogSource:
    if settings.kafka:
        return KafkaSource(settings.kafka, settings)
    if settings.file:
        return FileSource(settings.file, settings)
    raise UserError("the config does not say where the logs are; set `source.file` or `source.kafka`")
