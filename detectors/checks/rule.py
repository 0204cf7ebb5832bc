"""The base of every rule, built in or a user's own."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field

from detectors.checks.unwrap import Unwrapped, without_wrapping
from detectors.checks.verdict import Outcome
from detectors.conversation import Reply

CheckType = Literal["lexical", "format", "semantic", "utility"]


class Group(StrEnum):
    CONSTRAINT = "constraint"
    FORMAT = "format"
    BEHAVIOUR = "behaviour"


def _as_list(given: object) -> object:
    return [given] if isinstance(given, str | int | float) else given


def _none_blank(texts: tuple[str, ...]) -> tuple[str, ...]:
    if not all(text.strip() for text in texts):
        raise ValueError("an entry is blank")
    return texts


Texts = Annotated[tuple[str, ...], BeforeValidator(_as_list), AfterValidator(_none_blank)]
SomeTexts = Annotated[Texts, Field(min_length=1)]


@dataclass(frozen=True)
class Rule(ABC):
    """A pure test of one reply. Its fields are its settings, in YAML and in the database alike."""

    __pydantic_config__ = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    kind: ClassVar[str]
    scorer_version: ClassVar[int] = 1  # Raise it when the same settings could give another verdict.
    group: ClassVar[Group] = Group.CONSTRAINT
    type: ClassVar[CheckType] = "lexical"
    dimension: ClassVar[str] = "content"
    generic: ClassVar[bool] = False  # Applies whatever the prompt asks for.
    reads_calls: ClassVar[bool] = False  # Is scored even when the reply is a tool call.
    has_lenient_reading: ClassVar[bool] = True  # A failure may be down to the wrapping alone.
    whole_reply: ClassVar[bool] = False  # Fixes the form of the whole reply, for a program to parse.

    @abstractmethod
    def check(self, reply: Reply) -> Outcome:
        """The strict verdict: nothing is repaired first."""

    def describe(self) -> str:
        """What the rule asks for, in a few words."""
        return self.name.replace("_", " ")

    def unwrap(self, text: str) -> Iterator[Unwrapped]:
        """Where a lenient reader would look for the answer once the strict check has failed."""
        return without_wrapping(text)

    @property
    def name(self) -> str:
        """Made of fixed words only, since verdicts are stored under it."""
        return self.kind


class FormatRule(Rule):
    group = Group.FORMAT
    type: ClassVar[CheckType] = "format"
    dimension = "structure"


def quoted(texts: tuple[str, ...]) -> str:
    return ", ".join(f'"{text}"' for text in texts)
