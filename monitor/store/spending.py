"""The budget's hard cap, kept in the database so that it holds across restarts and replicas."""

from dataclasses import dataclass
from datetime import date

from sqlmodel import Field, Session, SQLModel, col, update

from monitor.clock import Clock
from monitor.config.replay import BudgetConfig
from monitor.store.database import Store, upsert


class Spending(SQLModel, table=True):
    """What one UTC day cost, reservations included."""

    day: date = Field(primary_key=True)
    in_dollars: bool = Field(primary_key=True)
    amount: float


@dataclass(frozen=True)
class Ticket:
    day: date
    amount: float


class DailyCap:
    """The worst case is reserved before each call, so a crash can only leave too much counted."""

    def __init__(self, store: Store, budget: BudgetConfig, clock: Clock) -> None:
        self._store = store
        self._clock = clock
        self.per_day = budget.per_day
        self.in_dollars = budget.in_dollars

    def reserve(self, amount: float) -> Ticket | None:
        if amount > self.per_day:
            return None
        with self._store.write(alone=False) as session:
            day = self._clock().date()
            total = col(Spending.amount) + amount
            fits = total <= self.per_day if amount else None  # What is free fits under a cap that is spent.
            add = upsert(session, Spending).values(day=day, in_dollars=self.in_dollars, amount=amount)
            add = add.on_conflict_do_update(
                index_elements=["day", "in_dollars"], set_={"amount": total}, where=fits
            )
            return Ticket(day, amount) if session.exec(add.returning(col(Spending.day))).first() else None

    def settle(self, ticket: Ticket, spent: float) -> None:
        row = update(Spending).filter_by(day=ticket.day, in_dollars=self.in_dollars)
        with self._store.write(alone=False) as session:
            session.exec(row.values(amount=col(Spending.amount) + spent - ticket.amount))

    def spent_today(self, session: Session) -> float:
        row = session.get(Spending, (self._clock().date(), self.in_dollars))
        return row.amount if row else 0.0
