"""Checks that no rule here can decide."""

from dataclasses import dataclass

from detectors.checks.rule import Rule
from detectors.checks.verdict import Outcome, unscored
from detectors.conversation import Reply


@dataclass(frozen=True)
class Question(Rule):
    """A yes/no question, unscored until the caller of `score` brings a judge's answer."""

    text: str

    kind = "question"
    type = "semantic"

    def check(self, reply: Reply) -> Outcome:
        return unscored("needs a judge")

    def describe(self) -> str:
        return self.text


class Unavailable(Rule):
    """Stands in for a stored rule whose package is no longer installed."""

    kind = "unavailable"

    def check(self, reply: Reply) -> Outcome:
        return unscored("its rule is not installed")
