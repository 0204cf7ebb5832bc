"""What a model's tokens cost."""

from pydantic import NonNegativeFloat

from monitor.config.base import Section
from monitor.wire.answer import Usage


class Price(Section):
    """Dollars for a million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat

    def cost(self, usage: Usage) -> float:
        return (usage.input_tokens * self.input + usage.output_tokens * self.output) / 1e6
