"""The spending cap, as the replayer sees it."""

import threading
from typing import Any, Protocol


class Budget(Protocol):
    """Amounts are dollars or tokens. Both methods are called from many threads."""

    @property
    def in_dollars(self) -> bool: ...

    def reserve(self, amount: float) -> Any:
        """A ticket for `settle`, or None if the amount does not fit under the cap."""

    def settle(self, ticket: Any, spent: float) -> None: ...


class MemoryBudget:
    """A cap for one run of a command."""

    def __init__(self, cap: float, in_dollars: bool = False) -> None:
        self.cap = cap
        self.in_dollars = in_dollars
        self.spent = 0.0  # Open reservations included.
        self._lock = threading.Lock()

    def reserve(self, amount: float) -> float | None:
        with self._lock:
            if amount and self.spent + amount > self.cap:
                return None
            self.spent += amount
            return amount

    def settle(self, ticket: float, spent: float) -> None:
        with self._lock:
            self.spent += spent - ticket
