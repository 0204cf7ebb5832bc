"""The right answer to one request, as its user gives it."""

from dataclasses import dataclass
from typing import Any

from detectors.checks.parsing import ParsedReply, parse_reply
from detectors.checks.parsing.documents import read_document
from detectors.checks.parsing.parts import holds_free_text, plain_number
from detectors.checks.rule import Rule
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import Reply


@dataclass(frozen=True)
class Expected(Rule):
    """`values` is the answer itself, or an object with the fields or tool arguments that matter."""

    values: Any

    kind = "expected"
    type = "semantic"
    reads_calls = True
    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        wrong = self.wrong_fields(reply)
        return missed(f"{len(wrong)} values are wrong", Cause.WRONG_ANSWER) if wrong else met("as expected")

    def wrong_fields(self, reply: Reply) -> list[str]:
        given = {_bare(name): _plain(entries) for name, entries in parse_reply(reply).values.items()}
        if not isinstance(self.values, dict | list):
            return [] if self._is_the_answer(given, reply) else ["the answer"]
        wanted = ParsedReply(0)
        read_document(wanted, self.values)
        # Arguments may be named with their tool, or without it.
        given |= {name.partition(".")[2]: entries for name, entries in given.items() if reply.tool_calls}
        wrong = [name for name, entries in wanted.values.items() if given.get(_bare(name)) != _plain(entries)]
        types = [mark.text for mark in wanted.marks if mark.kind == "type"]
        empty = sorted(text.removesuffix(": empty") for text in types if text.endswith(": empty"))
        return wrong + [name for name in empty if any(key.startswith(f"{_bare(name)}[]") for key in given)]

    def _is_the_answer(self, given: dict[str, list[str]], reply: Reply) -> bool:
        [answer] = _plain([plain_number(str(self.values))])
        whole = _plain([reply.text])
        if given.get("the answer", whole) != whole:
            return answer in given["the answer"]
        fields = [
            each for name, each in given.items() if not (holds_free_text(name) or name == "the figures")
        ]
        return answer in (*given.get("the figures", ()), *whole, *(fields[0] if len(fields) == 1 else ()))

    def describe(self) -> str:
        return "the expected answer"


def _bare(name: str) -> str:
    return name.strip("<>:").casefold()


def _plain(entries: list[str]) -> list[str]:
    """Letter case and wrapping are for the format checks to mind."""
    return sorted(entry.strip(" \n.*()").casefold() for entry in entries)
