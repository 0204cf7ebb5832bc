"""Opens the source that the config names: Kafka or a file."""

from monitor.config.source import SourceConfig
from monitor.errors import UserError
from monitor.logs.files.source import FileSource
from monitor.logs.kafka.source import KafkaSource


def open_source(settings: SourceConfig) -> KafkaSource | FileSource:
    """Its `sample(position)` draws from what is new since then; from the newest records if that is empty."""
    if settings.kafka:
        return KafkaSource(settings.kafka, settings)
    if settings.file:
        return FileSource(settings.file, settings)
    raise UserError("the config does not say where the logs are; set `source.file` or `source.kafka`")
