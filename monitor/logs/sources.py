"""The places that logs are sampled from."""

from typing import Protocol

from detectors.conversation import JsonObject
from monitor.config.source import Source
from monitor.errors import UserError
from monitor.logs.kafka import KafkaSource
from monitor.logs.sample import Sample
from monitor.logs.tail import FileSource


class LogSource(Protocol):
    def sample(self, position: JsonObject) -> Sample:
        """A sample of what is new since `position`; of the newest records if that is empty."""


def open_source(settings: Source) -> LogSource:
    if settings.kafka:
        return KafkaSource(settings.kafka, settings)
    if settings.file:
        return FileSource(settings.file, settings)
    raise UserError("the config does not say where the logs are; set `source.file` or `source.kafka`")
