"""Reading the form of a value: a number, a date, a time, a price, a code."""

import re
from collections.abc import Iterator
from contextlib import suppress

from detectors.checks.catalog.answers import Date, Number, Pattern
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.cues import ALONE
from detectors.checks.inference.labels import has_more
from detectors.checks.inference.phrases import ANSWERING, REPLY, any_of, finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.checks.rule import Rule

_KIND = any_of("final, single, whole, numeric(?:al)?, decimal, plain, bare, resulting, raw, positive")
_NUMERIC = (
    rf"(?:{_KIND} ){{0,2}}(?:number|integer|digit|float|numeral|score|figure|numeric(?:al)? [a-z]+)"
    r"(?![a-z])(?! of| [a-z]+ only)"
)
_ONLY_A_NUMBER = re.compile(
    rf"(?:only|just|nothing but|except|other than) (?:{ANSWERING} )?(?:with )?(?:the |an? |one )?{_NUMERIC}"
    rf"|(?<!order )(?<!phone )(?<!line ){_NUMERIC}(?:[^,;]{{0,30}}(?:,| and) nothing| only| alone| by itself| on its own)"
    rf"|(?:{ANSWERING}|{REPLY}|expects) (?:back |me )?(?:with |w/ |must be |should be |is |as )?(?:exactly )?"
    rf"(?:an?|one) {_NUMERIC}|(?:bare|single) (?:number|integer|digit|figure)|(?:output|answer|reply): (?:an? )?{_NUMERIC}|(?:^|: )(?:numbers|digits|integers) only"
    r"|digits and nothing"
    r"|(?:[只仅][需能]?|直接)(?:输出|返回|回[答复]?|给出?|要|写)[^,。]{0,14}(?:数字|整数|数值|分数)|纯数字"
)
_DECIMALS = re.compile(rf"(?<!up to )(?<!most )(?!zero|0)({NUMBER})[ -]?(?:decimal|d\.?p\b|位小数)")
_SCALE = re.compile(
    r"(?:from|between|scale of|scale|integer|number|score|grade|digit|range|rat[a-z]+|an?|[(,从在出打分按]) ?"
    r"(-?\d{1,4})(?: \([^()]{1,30}\))? ?(?:-|–|to|and|through|到|至|~) ?(\d{1,4})(?!\d| ?(?:words|sent|字))"
)
_DATE_FORMAT = re.compile(
    r"(?:yyyy[-/.]mm[-/.]dd|dd[-/.]mm[-/.]yyyy|mm[-/.]dd[-/.]yyyy|yyyy年mm月dd日)(?![t ]?hh)"
)
_ISO_DATE = re.compile(r"iso(?:[ -]?8601)?[ -](?:date|format)|(?<=dates )(?:in |as |are )iso|iso[ -]?8601")
# Spellings of a value's form, and what a reply that is only such a value matches.
_VALUE_FORMS = {
    finder("#?rrggbb, hex (?:colou?r|code|value)"): r"^#?[0-9A-Fa-f]{6}$",
    finder("(?<!-)hh:mm(?![:-])"): r"^(?:[01]\d|2[0-3]):[0-5]\d$",
    finder("hh:mm:ss"): r"^\d\d:[0-5]\d:[0-5]\d$",
    finder("kebab[- ]case, slug"): r"^[a-z0-9]+(?:[-/][a-z0-9]+)*$",
    finder("(?<!_)snake[_ ]case"): r"^[a-z0-9_]+(?:\.\w+)?$",
    finder("camel ?case"): r"^[a-z][A-Za-z0-9]*$",
    finder("e\\.164"): r"^\+\d{7,15}$",
    finder("(?:two|2)-letter [a-z0-9 -]{0,24}code, alpha-2, iso 639-1"): r"^[A-Za-z]{2}$",
    finder("(?:three|3)-letter [a-z0-9 -]{0,24}code, iata code, iso 4217"): r"^[A-Za-z]{3}$",
}
# How values are written throughout a reply, and what a value written otherwise looks like.
_NOTATIONS = {
    finder(
        "24[- ]?h(?:ou)?r? (?:clock|time|format|notation)s?, times? (?:in|as|are|use) (?:the )?24[- ]?h[a-z]*",
        "24\\s?小时制",
    ): r"(?i)\d ?[ap]\.?m\b|[上下]午 ?\d",
    finder(
        "(?:prices?|amounts?) [a-z ]{0,30}(?:two|2) decimals?"
    ): r"[$€£]\d+(?:\.\d)?(?:[^\d.,]|[.,]\s|\.?$)",
    finder("metric (?:units |measurements )?only, (?:only|always use) metric"): (
        r"\d ?(?:°F|(?:oz|ounces?|lbs?|miles?|feet|inch(?:es)?|cups?)\b)"
    ),
}
_SHORT_TURN = 160
_SHOWN_REGEX = re.compile(r"\^[^\s`]{3,100}\$")


def read_number(clause: Clause) -> Iterator[Rule]:
    found = _ONLY_A_NUMBER.search(clause.plain)
    if not found or has_more(re.sub("final|first|last", "", clause.sentence)):
        return
    if clause.negated(found.start()) and not found[0].startswith(("except", "other")):
        return
    if "score" in found[0] and not ALONE.search(clause.sentence):
        return
    if re.search(r"(?<!no )(?:%|percent|currency) (?:sign|symbol)|with (?:its|the) unit", clause.nearby):
        return
    scales = set(_SCALE.findall(clause.nearby))
    is_scaled = len(scales) == 1 and re.search("scor|rat|grad|scale|分|between|from", clause.nearby)
    low, high = map(float, scales.pop()) if is_scaled else (None, None)
    yield Number(low, high, integer=bool(re.search("integer|whole number|no decimals|整数", clause.sentence)))


def read_decimals(clause: Clause) -> Iterator[Rule]:
    places = _DECIMALS.search(clause.plain)
    if places and _is_the_reply(clause) and not clause.negated(places.start(), len(clause.plain)):
        yield Pattern(rf"\.\d{{{min(value_of(places[1]), 20)}}}(?:\D|$)")


def _is_the_reply(clause: Clause) -> bool:
    """Whether the value that the clause describes is sure to be in the reply."""
    return bool(ALONE.search(clause.sentence)) or len(clause.turn_text) < _SHORT_TURN


def read_date(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.plain).lower()
    if "date" in written and "time" not in written:
        written = _ISO_DATE.sub("yyyy-mm-dd", written)
    if (found := _DATE_FORMAT.search(written)) and not clause.negated(
        min(found.start(), len(clause.plain)), len(clause.plain)
    ):
        only = re.search(
            r"(?:only|just|nothing but) (?:with )?the (?:\w+ )?date|(?:date|[dy]{2})[,.]? (?:only|(?:and )?nothing)"
            r"|by itself|yy with nothing|其[他它][^,]{0,4}不要|[只仅](?:输出|返回)日期",
            clause.nearby,
        )
        yield Date(found[0].upper(), only=bool(only))


def read_value_form(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.text)
    for spelling, other_way in _NOTATIONS.items():
        if (found := spelling.search(clause.plain)) and not clause.negated(found.start()):
            yield Pattern(other_way, never=True)
    alone = _is_the_reply(clause) and (clause.system or ALONE.search(clause.nearby))
    if alone and not re.search(
        "variable|keys|fields|columns|identifiers|names|times|code\\b.*case", clause.sentence
    ):
        for spelling, regex in _VALUE_FORMS.items():
            if (found := spelling.search(written.lower())) and not clause.negated(found.start()):
                yield Pattern(regex)
    shown = _SHOWN_REGEX.search(written)
    if (
        shown
        and re.search(f"(?:{REPLY}|^must).* match", clause.plain)
        and not phrases.PART.search(clause.plain)
    ):
        with suppress(ValueError):  # It needs look-around.
            yield Pattern(shown[0])
