"""What is to be sent, and where."""

from dataclasses import dataclass, field

from detectors.conversation import JsonObject
from monitor.config.endpoints import ApiName


@dataclass(frozen=True, slots=True)
class ReplayRequest:
    endpoint: str
    model: str
    api: ApiName  # The shape of `body`, which is translated if the endpoint speaks another.
    body: JsonObject = field(repr=False)
    stream: bool = False
    usual_output: int = 0  # The tokens that its replies usually take, hidden reasoning included.
