"""What every client asks and what the provider answers. All of it is invented."""

from dataclasses import dataclass

from pydantic import BaseModel, ConfigDict

KEY = "made-up-key"
SYSTEM = "You help the customers of a plant shop."
QUESTION = "Do you have ferns in stock?"
CAP = 200
THINKING_BUDGET = 1024
THINKING_CAP = 2000


class Stock(BaseModel):
    model_config = ConfigDict(extra="forbid")

    plant: str
    count: int


def count_stock(plant: str) -> str:
    """Count the pots of a plant."""
    return "12 pots on the shelf"


SCHEMA = Stock.model_json_schema()
TOOL = {"name": count_stock.__name__, "description": count_stock.__doc__}
TOOL_SCHEMA = {
    "type": "object",
    "properties": {"plant": {"type": "string"}},
    "required": ["plant"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Reply:
    text: str = ""
    thought: str = ""
    arguments: dict | None = None  # Those of a call to the tool.


# For each kind of call, the provider's replies in order.
REPLIES = {
    "plain": [Reply("Yes, ferns are in stock.")],
    "streamed": [Reply("Yes, we have ferns today.")],
    "structured": [Reply('{"plant": "fern", "count": 12}')],
    "tool-loop": [Reply(arguments={"plant": "fern"}), Reply("We have 12 ferns.")],
    "reasoning": [Reply("Yes, ferns came in this week.", thought="The delivery held ferns.")],
}
