"""Where the logs are."""

from datetime import timedelta
from typing import Self

from pydantic import PositiveInt, model_validator

from monitor.config.base import Duration, LocalPath, Names, Section
from monitor.config.formats import Reading


class Kafka(Section):
    bootstrap_servers: Names
    topics: Names = ()


class Source(Reading):
    file: LocalPath | None = None
    kafka: Kafka | None = None
    sample_size: PositiveInt = 2000
    every: Duration = timedelta(minutes=2)

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if self.file and self.kafka:
            raise ValueError("give either `file` or `kafka`, not both")
        return self
