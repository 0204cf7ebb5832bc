"""What a request's schemas and persona rest on, which stays unless it is some user's data."""

import re
from collections import Counter
from collections.abc import Mapping

from monitor.privacy.bodies import Use, Value
from monitor.privacy.context.cues import NOBODYS, Topic, any_phrase, topic_of
from monitor.privacy.languages import phrases, unaccented
from monitor.privacy.spans import Kind, PiiSpan

_PERSONA = re.compile(
    rf"{any_phrase(phrases('words', 'personas'))}[ ,:—-]{{1,3}}[\"*«]{{0,2}}(\w++)(?!'s|[ ][A-ZА-Я])"
)
_OWN_NAME = re.compile(any_phrase(phrases("words", "own_names")) + "[ ]$")
_OPENING = 400  # A persona is given at the start of a prompt.
_IMPERSONAL = (None, Topic.MAYBE_NAME, Topic.NAME_PART, *NOBODYS)
_OFTEN_NOBODYS = (Kind.NAME, Kind.ADDRESS, Kind.TOKEN)


class Contract:
    def __init__(self, found: Mapping[Value, list[PiiSpan]]) -> None:
        choices = list(filter(_is_fixed_choice, found))
        entries = Counter(value.label for value in choices)
        full_names = Counter(value.label for value in choices if _has_a_full_name(value.text, found[value]))
        # One `Morgan Stanley` does not make a list of banks a list of people.
        self._of_people = {
            label
            for label in full_names
            if 2 * full_names[label] > entries[label] and topic_of(label) not in NOBODYS
        }
        self._terms = {value.text for value in found if value.use is Use.KEY or _is_fixed_choice(value)}
        openings = (unaccented(value.text[:_OPENING]) for value in found if value.use is Use.TEXT)
        self._personas = {named[1] for opening in openings for named in _PERSONA.finditer(opening)}

    def counted(self, value: Value, text: str, spans: list[PiiSpan]) -> list[PiiSpan]:
        """Those that count, of the spans found in the value alone."""
        if _is_fixed_choice(value):
            lists_people = value.label in self._of_people
            return [span for span in spans if lists_people or span.kind not in _OFTEN_NOBODYS]
        return [s for s in spans if not (self._is_a_persona(text, s) or self._is_a_term(value, text, s))]

    def counted_repeats(self, value: Value, text: str, spans: list[PiiSpan]) -> list[PiiSpan]:
        """Those that count, of the spans that repeat what was found elsewhere."""
        if value.use is Use.KEY:
            return [span for span in spans if span.kind is Kind.EMAIL or " " in text[span.start : span.end]]
        if value.use is Use.CHOICE:
            is_a_thing = topic_of(value.label) in NOBODYS or value.text.lower() in self._terms - {value.text}
            is_no_name = is_a_thing or text.islower()
            return [span for span in spans if not (is_no_name and span.kind is Kind.NAME)]
        return [span for span in spans if not self._is_a_term(value, text, span)]

    def _is_a_persona(self, text: str, span: PiiSpan) -> bool:
        """Not where a user gives the same name as their own."""
        before, name = unaccented(text[max(0, span.start - 20) : span.start]), text[span.start : span.end]
        return unaccented(name) in self._personas and not _OWN_NAME.search(before)

    def _is_a_term(self, value: Value, text: str, span: PiiSpan) -> bool:
        """A call's arguments quote the schema."""
        if span.kind is not Kind.NAME or value.use is Use.END_USER:
            return False
        opening = text.rfind('"', max(0, span.start - 60), span.start) + 1
        quoted = text[opening : text.find('"', span.end, span.end + 60)]
        return opening > 0 and " " not in quoted and quoted in self._terms


def _is_fixed_choice(value: Value) -> bool:
    """`assignee` may list the team, while `voice` lists no one."""
    return value.use is Use.CHOICE and topic_of(value.label) in _IMPERSONAL and not value.text.startswith("{")


def _has_a_full_name(text: str, spans: list[PiiSpan]) -> bool:
    return any(kind in _OFTEN_NOBODYS and " " in text[start:end] for kind, start, end in spans)
