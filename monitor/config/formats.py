"""How log records are read. These keys sit under `source`."""

from pydantic import PositiveInt

from monitor.config.base import Section


class Reading(Section):
    max_record_bytes: PositiveInt = 1_000_000
