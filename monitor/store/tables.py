"""Watches, their panels and their replays. Text is stored only after redaction."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, BigInteger, Index, Integer, String, UniqueConstraint
from sqlmodel import Field, SQLModel

from monitor.config.endpoints import ApiName

Json = dict[str, Any]

# SQLite numbers rows by itself only under the type name INTEGER.
BigId: Any = BigInteger().with_variant(Integer, "sqlite")
# The policy remembers watches and probes by id, so SQLite must never hand one out twice.
NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
STALE = "no recent cycle: is the daemon running?"


class Pool(SQLModel, table=True):
    """Watches of one deployment that are tested together, and leased and saved as one."""

    id: int = Field(default=None, primary_key=True)
    endpoint: str  # Empty when no endpoint serves the model: only the live lane runs.
    model: str
    state: Json = Field(default_factory=dict, sa_type=JSON)
    due_at: datetime
    last_round_at: datetime | None = None
    failure: str | None = None  # Why its replays last failed, in words.

    @property
    def lease(self) -> str:
        return f"pool {self.id}"


class Watch(SQLModel, table=True):
    """A route on a deployment."""

    __table_args__ = (UniqueConstraint("route", "endpoint", "model"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    pool_id: int = Field(foreign_key="pool.id", index=True)
    route: str
    endpoint: str
    model: str  # As replays ask for it. Outside the terminal, use `shown_model`.
    model_shown_as: str | None = None  # Without any person that it is named after.
    alias: str | None = None
    vendor: str | None = None  # Who serves it, where the logs show that.
    label_hash: str | None = None  # Of the log's own label, whose redacted form follows the config.
    # If its name is not its label: the `restrictions` that last saw the label.
    redacted_under: str | None = None
    first_seen_at: datetime
    last_seen_at: datetime
    retired_at: datetime | None = None

    # From the logs.
    revision: str = ""
    served_model: str | None = None
    requests_per_day: float = 0
    replayable_share: float = 1
    unreplayable: str | None = None  # The commonest reason that a request could not become a probe.
    fidelity: Json = Field(default_factory=dict, sa_type=JSON)  # A `Fidelity`.
    weakly_covered: bool = False
    replay_cost: float | None = None  # In the budget's unit; None while it has nothing to replay.
    live: Json = Field(default_factory=dict, sa_type=JSON)  # A `LiveLane`, which only intake needs.
    signal: Json = Field(default_factory=dict, sa_type=JSON)  # A `LiveSummary`, for the policy.

    # From its last round. Read the first two through `shown_state`.
    state: str = "warming up"
    note: str | None = None  # Why it is not tested as planned.
    # A note for each health alert that it is part of.
    alerts: Json = Field(default_factory=dict, sa_type=JSON)
    failure: str | None = None  # Why its replays last failed, in words.
    stale_at: datetime | None = None  # When its next round is so late that all this no longer holds.
    findable_drop: float | None = None  # The smallest fall of a pass rate that it expects to page,
    findable_hours: float | None = None  # and how soon.
    accept_pending: bool = False  # A person took today's behaviour as the new baseline.

    @property
    def shown_model(self) -> str:
        return self.model_shown_as or self.model

    def is_stale(self, now: datetime) -> bool:
        return self.stale_at is not None and self.stale_at < now

    def shown_state(self, now: datetime) -> tuple[str, str | None]:
        """The state and note that are shown everywhere. The view `report_watches` says the same in SQL."""
        if self.retired_at:
            return "retired", None
        if self.is_stale(now):
            return "incident" if self.state == "incident" else "blind", STALE
        return self.state, self.note


class Probe(SQLModel, table=True):
    """A redacted request in a watch's panel. Its text is blanked when it passes retention."""

    __table_args__ = (Index("ix_probe_panel", "watch_id", "retired_at"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    watch_id: int = Field(foreign_key="watch.id")
    revision: str
    epoch: str  # The scorer, redactor and judge that it is up to date with.
    sent_as: str | None = None  # Its endpoint's API and dropped parameters, from its first round on.
    api: ApiName = Field(sa_type=String)
    request: Json = Field(sa_type=JSON)
    surrogates: list[str] = Field(default_factory=list, sa_type=JSON)  # The made-up values in `request`.
    streamed: bool = False
    holds_files: bool = False  # Inline images or documents, which are not redacted.
    checks: Json = Field(sa_type=JSON)
    complexity: int = 0
    input_tokens: float = 0  # What one replay usually takes.
    output_tokens: float = 0
    surcharge: float = 1  # What it really costs, over what those tokens suggest.
    pinned: bool = False
    request_hash: str
    id_hashes: list[str] = Field(default_factory=list, sa_type=JSON)  # Of its record and end users.
    created_at: datetime
    retired_at: datetime | None = None
    memory: bytes = b""  # What the policy remembers of its replies: numbers only.
    examples_kept: Json = Field(default_factory=dict, sa_type=JSON)  # When each outcome's text was last kept.


class Erasure(SQLModel, table=True):
    """A record or an end user that was erased. It is kept for good, since the logs may be too."""

    id_hash: str = Field(primary_key=True)


class Replay(SQLModel, table=True):
    """One sending of a probe. Its metrics are null where the reply was not scored."""

    __table_args__ = (Index("ix_replay_history", "watch_id", "sent_at"),)

    id: int = Field(default=None, primary_key=True, sa_type=BigId)
    watch_id: int = Field(foreign_key="watch.id")
    probe_id: int = Field(foreign_key="probe.id", ondelete="CASCADE", index=True)
    sent_at: datetime = Field(index=True)
    requested_model: str
    served_model: str | None = None
    fingerprint: str | None = None
    host: str | None = None
    parameters: Json = Field(default_factory=dict, sa_type=JSON)
    scorer_version: str
    failure: str | None = None  # Why there is no reply, such as `timeout`.
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    latency_ms: float | None = None
    first_token_ms: float | None = None

    constraints: int | None = None
    format: int | None = None
    intact: int | None = None
    judged: int | None = None
    refusal: int | None = None
    shape: int | None = None
    answers: int | None = None
    length: int | None = None
    cause: str | None = None  # Why the reply failed its checks, such as `fenced`.
    verdicts: list[str] = Field(default_factory=list, sa_type=JSON)  # In the order of the probe's checks.
    # For `shape` and `answers`, how it departs from the usual: a `Departure`, whose text is redacted.
    departures: Json = Field(default_factory=dict, sa_type=JSON)
    text: str | None = None  # Redacted, and kept only for the few replies that serve as examples.


class Event(SQLModel, table=True):
    """Something that explains a chart: a new served model, a prompt edit, a retired route."""

    id: int = Field(default=None, primary_key=True)
    watch_id: int = Field(foreign_key="watch.id", index=True)
    at: datetime
    kind: str  # `model`, `prompt` or `retired`.
    text: str  # Names and digests only.
