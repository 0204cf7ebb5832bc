"""Numbered log records, and a reader that keeps its position as the daemon does."""

import json

from monitor.config.source import Source
from monitor.logs.sources import open_source


def numbered(start, end, padding=lambda number: 0):
    return [
        {
            "id": f"r{n}",
            "request": {"model": "m", "messages": [{"role": "user", "content": "Hi" + "!" * padding(n)}]},
        }
        for n in range(start, end)
    ]


class Intake:
    def __init__(self, **settings):
        self.settings = Source.model_validate(settings)
        self.position = {}

    def take(self):
        """The numbers of the records sampled. Only the position lasts from one call to the next."""
        self.sample = open_source(self.settings).sample(self.position)
        self.position = json.loads(json.dumps(self.sample.position))
        self.exchanges, self.skipped = self.sample.read(self.settings)
        return [int(exchange.id.removeprefix("r")) for exchange in self.exchanges]
