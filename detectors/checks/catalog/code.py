"""Replies that must be code. It is parsed at most, and never run."""

import ast
import re
import warnings
from dataclasses import dataclass
from textwrap import dedent

from detectors.checks.catalog.units import HAN, lines
from detectors.checks.rule import FormatRule
from detectors.checks.unwrap import unfenced
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import Reply

_PROSE = re.compile(
    r"(?:Here(?:'s|’s| is| are)|Sure|Certainly|Of course|Explanation|Note:)\b"
    rf"|[A-Z][a-z']+,? (?>[a-z`][^\s=;{{}}]*+ ){{3,}}+[^\n]*[.:!?]$|[{HAN}]{{2}}[^\n]*[。：:！]$"
)
_INLINE_AFTER_PROSE = re.compile(r"[A-Z][a-z]+(?: [a-z]+){0,9}:? `")
_PARSED_AT_MOST = 200_000


@dataclass(frozen=True)
class Code(FormatRule):
    """Python must parse. In other languages, neither the first line nor the last may read as prose."""

    language: str | None = None
    fence: bool = False  # A code fence may surround it.

    kind = "code"
    dimension = "code"
    whole_reply = True

    def check(self, reply: Reply) -> Outcome:
        code = unfenced(reply.text, self.fence)
        written = lines(code)
        if not written or any(line.startswith("```") for line in written) or _is_inline_code(code.strip()):
            return missed("not bare code", Cause.WRONG_FORMAT)
        if (self.language or "").lower() == "python" and len(code) <= _PARSED_AT_MOST:
            return met("parses") if _is_python(code) else missed("does not parse", Cause.WRONG_FORMAT)
        if _PROSE.match(written[0]) or _INLINE_AFTER_PROSE.match(written[0]) or _PROSE.match(written[-1]):
            return missed("prose beside the code", Cause.EXTRA_TEXT)
        return met("bare code")

    def describe(self) -> str:
        language = f"{self.language} " if self.language else ""
        return f"only {language}code{'' if self.fence else ', with no fence'}"


def _is_inline_code(text: str) -> bool:
    return text.startswith("`") and text.endswith("`")


def _is_python(code: str) -> bool:
    # A reply may carry on from the prompt's last line, inside a function.
    return any(map(_parses, (dedent(code), f"if 1:\n    {code}", f"if 1:\n        {code}")))


def _parses(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):  # A warning would quote the reply.
            ast.parse(code)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True
