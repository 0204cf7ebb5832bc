"""The budget's hard cap, kept in the database so that it holds across restarts and replicas."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import lru_cache

from sqlalchemy import case
from sqlmodel import Field, Session, SQLModel, col, select, update

from detectors.policy.budget import Funds, funds
from detectors.policy.thresholds import DAYS_KEPT
from monitor.clock import Clock
from monitor.config.replay import BudgetConfig
from monitor.store.database import Store, upsert


class Spending(SQLModel, table=True):
    """What one UTC day cost, reservations included."""

    day: date = Field(primary_key=True)
    in_dollars: bool = Field(primary_key=True)
    amount: float
    cap: float | None = None  # The day's part of the largest budget that it ran under.


@dataclass(frozen=True)
class Ticket:
    day: date
    amount: float


class DailyCap:
    """The worst case is reserved before each call, so a crash can only leave too much counted.

    A budget in dollars is a month's, so a day may also spend a part of what the days before it left.
    """

    def __init__(self, store: Store, budget: BudgetConfig, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self.per_day = budget.per_day
        self.in_dollars = budget.in_dollars
        self._unspent = lru_cache(maxsize=1)(self._read_unspent)

    def reserve(self, amount: float) -> Ticket | None:
        day = self._clock().date()
        if amount > (most := sum(self._funds(day, 0))):
            return None
        with self._store.write(alone=False) as session:
            total = col(Spending.amount) + amount
            fits = total <= most if amount else None  # What is free fits under a cap that is spent.
            first = Spending(day=day, in_dollars=self.in_dollars, amount=amount, cap=self.per_day)
            add = upsert(session, Spending).values(first.model_dump())
            cap = case((col(Spending.cap) < self.per_day, self.per_day), else_=Spending.cap)
            add = add.on_conflict_do_update(
                index_elements=["day", "in_dollars"], set_={"amount": total, "cap": cap}, where=fits
            )
            added = session.connection().execute(add.returning(col(Spending.day))).first()
            return Ticket(day, amount) if added else None

    def settle(self, ticket: Ticket, spent: float) -> None:
        row = update(Spending).filter_by(day=ticket.day, in_dollars=self.in_dollars)
        with self._store.write(alone=False) as session:
            session.connection().execute(row.values(amount=col(Spending.amount) + spent - ticket.amount))

    def spent_today(self, session: Session) -> float:
        row = session.get(Spending, (self._clock().date(), self.in_dollars))
        return row.amount if row else 0.0

    def funds(self, spent_today: float) -> Funds:
        return self._funds(self._clock().date(), spent_today)

    def _funds(self, day: date, spent: float) -> Funds:
        return funds(self.per_day, spent, self._unspent(day) if self.in_dollars else ())

    def _read_unspent(self, today: date) -> Sequence[float]:
        """In proportion, if the budget has been cut since. So a new budget brings no debt and no windfall."""
        days = col(Spending.day).between(today - timedelta(days=DAYS_KEPT), today - timedelta(days=1))
        with self._store.read() as session:
            rows = session.exec(select(Spending).where(days, Spending.in_dollars)).all()
        return [min(row.cap, self.per_day) * (1 - row.amount / row.cap) if row.cap else 0 for row in rows]
