"""The spending cap, as the replayer sees it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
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


@dataclass(slots=True)
class Reservation:
    spent: float  # The worst case, until the caller knows better.


class Purse:
    """Reserves from a budget, and waits where only the calls in flight stand in the way."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self._in_flight = 0
        self._settled = threading.Condition()

    @contextmanager
    def reserved(self, amount: float) -> Iterator[Reservation | None]:
        with self._settled:
            while (ticket := self._budget.reserve(amount)) is None and self._in_flight:
                self._settled.wait()
            self._in_flight += ticket is not None
        if ticket is None:
            yield None
            return
        reservation = Reservation(amount)
        try:
            yield reservation
        finally:
            self._settle(ticket, reservation.spent)

    def _settle(self, ticket: Any, spent: float) -> None:
        try:
            self._budget.settle(ticket, spent)
        finally:
            with self._settled:
                self._in_flight -= 1
                self._settled.notify_all()
