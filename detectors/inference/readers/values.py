"""Reading the form of a value: a number, a date, a time, a price, a code."""

import re
from collections.abc import Iterator
from contextlib import suppress

from detectors.checks.catalog.values import Date, Number, Pattern
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.readers.labels import has_more
from detectors.inference.text.clauses import Clause, Mood, affirmed
from detectors.inference.text.numbers import NUMBER, value_of
from detectors.inference.text.subjects import is_input

PHRASES = Phrases(__file__, number=NUMBER)
_FORMS = PHRASES.each("forms")
_SHORT_TURN = 160


def read_number(clause: Clause) -> Iterator[Rule]:
    found = clause.asks(PHRASES.only_a_number) if PHRASES.of_a_number.search(clause.plain) else None
    if not found or has_more(re.sub("final|first|last", "", clause.sentence)):
        return
    if PHRASES.another_line.search(clause.following[:200].lower()):
        return
    if "score" in found[0] and not COMMON.alone.search(clause.sentence):
        return
    if not PHRASES.with_a_unit.search(affirmed(clause.nearby)):
        scales = set(PHRASES.scale.findall(clause.nearby))
        is_scaled = len(scales) == 1 and PHRASES.scoring.search(clause.nearby)
        low, high = map(float, scales.pop()) if is_scaled else (None, None)
        yield Number(low, high, integer=bool(PHRASES.integer.search(clause.sentence)))


def read_decimals(clause: Clause) -> Iterator[Rule]:
    places = clause.asks(PHRASES.decimals) if re.search("decimal|dp|d\\.p|位", clause.plain) else None
    if places and _is_the_reply(clause):
        yield Pattern(rf"\.\d{{{min(value_of(places[1]), 20)}}}(?:\D|$)")


def _is_the_reply(clause: Clause) -> bool:
    """Whether the value that the clause describes is sure to be in the reply."""
    return len(clause.turn_text) < _SHORT_TURN or bool(COMMON.alone.search(clause.sentence))


def read_date(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.plain).lower()
    if PHRASES.asks_about_it.match(written) or (
        clause.mood is Mood.REMARK and not PHRASES.dates.match(written)
    ):
        return
    if "date" in written and "time" not in written:
        written = PHRASES.iso_date.sub("yyyy-mm-dd", written)
    found = COMMON.date_format.search(written)
    form = found[0].upper() if found else _form_of_sample(written)
    if form and not clause.negated(found.start() if found else len(written), len(written)):
        yield Date(form, only=bool(PHRASES.only_the_date.search(clause.nearby)))


def _form_of_sample(written: str) -> str | None:
    samples = (
        PHRASES.data["sample_dates"] if PHRASES.shows_a_date.search(written) and not is_input(written) else {}
    )
    return next((form for form, sample in samples.items() if re.search(sample, written)), None)


def read_form(clause: Clause) -> Iterator[Rule]:
    """A form by its name, such as "kebab-case", or as a regular expression."""
    written = clause.unquote(clause.text)
    for name, entry in _FORMS:
        if (
            (found := name.search(written.lower()))
            and not clause.negated(found.start())
            and _is_one_value(clause)
        ):
            yield Pattern(entry["matches"])
    shown = re.search(r"\^[^\s`]{3,100}\$", written)
    if shown and PHRASES.must_match.search(clause.plain) and not COMMON.part.search(clause.plain):
        with suppress(ValueError):  # It needs look-around.
            yield Pattern(shown[0])


def _is_one_value(clause: Clause) -> bool:
    is_asked = (clause.system and clause.mood is not Mood.REMARK) or COMMON.alone.search(clause.nearby)
    return bool(is_asked) and _is_the_reply(clause) and not PHRASES.of_many_values.search(clause.sentence)
