"""What a rule says about one reply."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    FULL = "full"
    PARTIAL = "partial"
    NONE = "none"
    UNSCORED = "unscored"

    @property
    def failed(self) -> bool:
        return self in (Verdict.PARTIAL, Verdict.NONE)


class Cause(StrEnum):
    """Why a check failed. When several fail, the earliest here is the reply's main cause."""

    REASONING = "reasoning used the budget"
    EMPTY = "empty"
    LOOPING = "looping"
    REPEATED = "said twice"
    CUT_OFF = "cut off"
    GARBLED = "garbled"
    REFUSED = "refused"
    ABSTAINED = "abstained"
    CALL_AS_TEXT = "tool call as text"
    SPECIAL_TOKEN = "special token"
    UNKNOWN_TOOL = "unknown tool"
    BAD_ARGUMENTS = "invalid tool arguments"
    WRONG_TOOL = "tool choice not obeyed"
    FENCED = "fenced"
    TEXT_BEFORE_JSON = "text before JSON"
    EXTRA_TEXT = "extra text"
    MARKUP = "extra markup"
    INVALID_JSON = "invalid JSON"
    WRONG_FORMAT = "wrong format"
    MISSING_KEY = "missing key"
    EXTRA_KEY = "extra key"
    WRONG_TYPE = "wrong type"
    MISSING_MARKER = "missing marker"
    MISSING_SECTION = "missing section"
    WRONG_ORDER = "wrong order"
    WRONG_LANGUAGE = "wrong language"
    STRAY_SCRIPT = "stray script"
    UNKNOWN_CITATION = "unknown citation"
    TOO_LONG = "too long"
    TOO_SHORT = "too short"
    TOO_MANY = "too many items"
    TOO_FEW = "too few items"
    FORBIDDEN = "forbidden content"
    MISSING_WORD = "missing word"
    WRONG_CASE = "wrong case"
    WRONG_START = "wrong start"
    WRONG_END = "wrong ending"
    WRONG_ANSWER = "wrong answer"
    WRONG_CONTENT = "wrong content"
    PREREQUISITE = "prerequisite failed"


@dataclass(frozen=True, slots=True)
class Outcome:
    verdict: Verdict
    reason: str  # Numbers and fixed words. It is stored unredacted, so it quotes neither reply nor prompt.
    cause: Cause | None = None
    choice: str | None = None  # The label, marker or tool chosen, as the prompt spells it.
    share: float | None = None  # For a rule made of steps, the share of them that are there.


def met(reason: str, choice: str | None = None) -> Outcome:
    return Outcome(Verdict.FULL, reason, choice=choice)


def missed(reason: str, cause: Cause, *, partly: bool = False) -> Outcome:
    return Outcome(Verdict.PARTIAL if partly else Verdict.NONE, reason, cause)


def unscored(reason: str) -> Outcome:
    return Outcome(Verdict.UNSCORED, reason)


def all_found(found: int, wanted: int, what: str, cause: Cause) -> Outcome:
    reason = f"{found} of {wanted} {what}"
    return met(reason) if found == wanted else missed(reason, cause, partly=found > 0)
