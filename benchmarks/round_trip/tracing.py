"""What a started tracer hands to the clients and to the recorder."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Tracing:
    url: str  # Where clients send their calls: the provider, or a gateway in front of it.
    logs: Callable[[], list]  # Flushes the tracer, and gives what it logged for the case.
    wrap: Callable[[Any], Any] = lambda client: client  # For tracers that wrap an SDK's client.
    callbacks: list = field(default_factory=list)  # For tracers that LangChain has to be handed.
