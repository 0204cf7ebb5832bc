"""Citations in brackets, which must name a source that the prompt gives."""

import re
from dataclasses import dataclass

from detectors.checks.rule import FormatRule, SomeTexts, quoted
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import Reply

_CITED = re.compile(r"(?<![A-Za-z0-9_]{2})[\[【]([^\[\]【】\n]{1,60}+)[\]】](?!\()")
_CITATION = re.compile(r"\^?([^\W\d]{0,12})[ _:#-]{0,2}(\d[\w.-]{0,20})")


@dataclass(frozen=True)
class Citations(FormatRule):
    ids: SomeTexts

    kind = "citations_exist"
    type = "semantic"
    dimension = "citations"
    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        known = set(map(_citation_key, self.ids))
        families = {family for family, _ in known} | {""}
        cited = [
            _citation_key(one) for group in _CITED.findall(reply.text) for one in re.split("[,;，]", group)
        ]
        cited = [(family, number) for family, number in cited if number and family in families]
        numbers = {number for _, number in known}
        unknown = sum((family, n) not in known if family else n not in numbers for family, n in cited)
        reason = f"{unknown} of {len(cited)} citations name no given source"
        return missed(reason, Cause.UNKNOWN_CITATION, partly=unknown < len(cited)) if unknown else met(reason)

    def describe(self) -> str:
        return f"cites only {quoted(self.ids)}"


def _citation_key(text: str) -> tuple[str, str]:
    parts = _CITATION.fullmatch(text.strip().casefold())
    return (parts[1], parts[2]) if parts else ("", "")
