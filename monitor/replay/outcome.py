"""How a replay ended. Nothing here holds the provider's own words, which may quote the prompt."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from detectors.observation import Metric
from monitor.providers.answer import Answer, Usage

MOST_RESPONSE_MB = 16  # Decompressed. A stream takes some 300 bytes for each token.
MOST_REPLY_MB = 1  # What is kept of a response: its text and tool calls.
MOST_BATCH_MB = 100  # What is kept of all the responses of a batch.


class FailureKind(StrEnum):
    AUTH = "auth"
    RATE_LIMIT = "rate_limit"
    SERVER = "server"
    UNREACHABLE = "unreachable"
    TIMEOUT = "timeout"
    MALFORMED = "malformed"
    TOO_LARGE = "too_large"
    CUT_STREAM = "cut_stream"
    CACHED = "cached"
    REJECTED = "rejected"
    OVER_BUDGET = "over_budget"
    STOPPED = "stopped"


_SENTENCES = {
    FailureKind.AUTH: "the endpoint refused the credentials; check `api_key_env` and `auth`",
    FailureKind.RATE_LIMIT: "a rate limit or quota was reached; lower `requests_per_minute` or add credit",
    FailureKind.SERVER: "the provider failed to answer; see its status page",
    FailureKind.UNREACHABLE: "no API answers at that address; check `base_url` and `api`",
    FailureKind.TIMEOUT: "the reply took longer than `timeout`; raise it, or see the provider's status page",
    FailureKind.MALFORMED: "the response is not in this API's format; check `base_url` and `api`",
    FailureKind.TOO_LARGE: (
        f"the reply is too large: over {MOST_RESPONSE_MB} MB as a response, {MOST_REPLY_MB} MB of text, or "
        f"{MOST_BATCH_MB} MB with the rest of its round; check `base_url` and the request's token cap"
    ),
    FailureKind.CUT_STREAM: "the stream ended before the reply did; see the provider's status page",
    FailureKind.CACHED: "a cache answered, not the model; set `gateway`, or turn caching off for this key",
    FailureKind.REJECTED: "the provider rejected the request; check the model's name and `drop_parameters`",
    FailureKind.OVER_BUDGET: "the budget does not cover the request",
    FailureKind.STOPPED: "stopped before the reply came",
}


@dataclass(frozen=True, slots=True)
class Failure:
    kind: FailureKind
    status: int | None = None
    parameter: str | None = None  # The field of the request that a rejection names.
    filtered: bool = False  # A content filter rejected it.
    may_be_billed: bool = field(default=False, compare=False)
    retry_after: float | None = field(default=None, compare=False)  # Seconds that the endpoint asked for.
    litellm_stepped_in: bool = field(default=False, compare=False)  # With its cache or another deployment.

    def __str__(self) -> str:
        if self.filtered:
            return "the provider's content filter blocked the request"
        if self.kind is FailureKind.AUTH and not self.status:
            return "no credentials were found; check `auth` and the identity that driftpanel runs under"
        facts = (self.status and f"HTTP {self.status}", self.parameter and f"parameter `{self.parameter}`")
        detail = ", ".join(fact for fact in facts if fact)
        return _SENTENCES[self.kind] + (f" ({detail})" if detail else "")


@dataclass(frozen=True, slots=True)
class CallOutcome:
    """Exactly one of `answer` and `failure` is set."""

    sent_at: datetime
    parameters: dict[str, float | int | bool] = field(default_factory=dict)
    dropped: tuple[str, ...] = ()
    latency: float | None = None  # Seconds, for the last attempt.
    first_token: float | None = None
    usage: Usage | None = None  # Estimated where the provider reports none.
    cost: float | None = None
    answer: Answer | None = field(default=None, repr=False)
    failure: Failure | None = None
    lost: float = 0  # What its attempts without a reply were charged, in the budget's unit.
    attempted: bool = True  # False if it was given up on, over budget or stopped before any attempt.

    @property
    def expenses(self) -> dict[Metric, float]:
        """Those that are known."""
        latency, tokens = self.latency and self.latency * 1000, self.usage and self.usage.output_tokens
        return {
            metric: amount for metric, amount in ((Metric.LATENCY, latency), (Metric.COST, tokens)) if amount
        }

    def spent(self, in_dollars: bool) -> float:
        """On its reply."""
        return (self.cost if in_dollars else self.usage and self.usage.tokens) or 0
