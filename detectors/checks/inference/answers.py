"""Reading the form of a value: a number, a date, a time, a price, a code."""

import re
from collections.abc import Iterator
from contextlib import suppress

from detectors.checks.catalog.answers import Date, Number, Pattern
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.cues import ALONE
from detectors.checks.inference.labels import has_more
from detectors.checks.inference.phrases import ANSWERING, REPLY, any_of, finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.checks.rule import Rule

_KIND = any_of("final, single, whole, numeric(?:al)?, decimal, plain, bare, resulting, raw, positive")
_NUMERIC = (
    rf"(?:{_KIND} ){{0,2}}(?:number|integer|digit|float|numeral|score|probability"
    r"|figure|numeric(?:al)? [a-z]+)"
    r"(?![a-z])(?! of| [a-z]+ only)"
)
_ONLY_A_NUMBER = re.compile(
    rf"(?:only|just|nothing but|except|other than) (?:{ANSWERING} )?(?:with )?(?:the |an? |one )?{_NUMERIC}"
    rf"|(?<!order )(?<!phone )(?<!line ){_NUMERIC}(?:[^,;]{{0,30}}(?:,| and) nothing| only| alone"
    r"|[^,;]{0,20} no (?:units?|words|text)| by itself| on its own)"
    rf"|(?:{ANSWERING}|{REPLY}|expects) (?:back |me )?(?:with |w/ |must be |should be |is |as )?(?:exactly )?"
    rf"(?:an?|one) {_NUMERIC}|(?:bare|single) (?:number|integer|digit|figure)|(?:output|answer"
    rf"|reply): (?:an? )?{_NUMERIC}|(?:^|[:,] )(?:numbers|digits|integers) only"
    r"|digits and nothing|as a (?:plain |bare )?number(?=,? without| with no| only)"
    r"|(?:[只仅][需能]?|直接)(?:输出|返回|回[答复]?|给出?|要|写)[^,。]{0,14}(?:数字|整数|数值|分数)|纯数字"
    r"|(?:给|输出|返回|回复|打)[^,。]{0,14}一个[^,。]{0,10}(?:整数|数字)|(?:reply|answer"
    r"|respond) with the (?:digit|number)\b(?! of)"
)
_OF_A_NUMBER = re.compile("num|integer|digit|float|score|figure|probab|数")
_DECIMALS = re.compile(
    rf"(?<!up to )(?<!most )(?!zero|0)({NUMBER})[ -]?(?:decimal|d\.?p\b|位小数|(?<=留.)位)"
)
_PERCENT = finder("as a percent(?:age)?, with (?:a |the )?(?:%|percent) sign", "[以用]百分[数比]")
_SCALE = re.compile(
    r"(?:from|between|scale of|scale|integer|number|score|grade|digit|range"
    r"|rat[a-z]+|an?|[(,，从在出打分按给]) ?"
    r"(-?\d{1,4})(?: \([^()]{1,30}\))? ?(?:-|–|to|and|through|到|至|~) ?(\d{1,4})(?!\d| ?(?:words|sent|字))"
)
DATE_FORMAT = re.compile(
    r"(?:yyyy[-/.]mm[-/.]dd|dd[-/.]mm[-/.]yyyy|mm[-/.]dd[-/.]yyyy|yyyy年mm月dd日"
    r"|dd? month yyyy|month dd?, yyyy)(?![t ]?hh)"
)
_SAMPLE_DATES = {
    r"\d{4}-\d\d-\d\d": "YYYY-MM-DD",
    r"(?:1[3-9]|[23]\d)/\d\d/\d{4}": "DD/MM/YYYY",
    r"\d\d/(?:1[3-9]|[23]\d)/\d{4}": "MM/DD/YYYY",
    r"\d [a-z]{3,9} \d{4}": "D MONTH YYYY",
    r"[a-z]{3,9} \d\d?, \d{4}": "MONTH D, YYYY",
}
_ONLY_THE_DATE = re.compile(
    r"(?:only|just|nothing but) (?:with )?the (?:\w+ )?date|(?:date"
    r"|[dy]{2})[,.]? (?:only|(?:and |with )?nothing)"
    r"|by itself|其[他它][^,]{0,4}不要|[只仅](?:输出|返回)日期"
)
_ISO_DATE = re.compile(r"iso(?:[ -]?8601)?[ -](?:date|format)|(?<=dates )(?:in |as |are )iso|iso[ -]?8601")
# Spellings of a value's form, and what a reply that is only such a value matches.
_VALUE_FORMS = {
    finder("#?rrggbb, hex (?:colou?r|code|value)", "十六进制(?:颜色|色值)"): r"^#?[0-9A-Fa-f]{6}$",
    finder("hh:mm(?!:)"): r"\b\d\d:[0-5]\d",
    finder("hh:mm:ss"): r"\d\d:[0-5]\d:[0-5]\d",
    finder("kebab[- ]case, slug"): r"^[a-z0-9]+(?:[-/][a-z0-9]+)*$",
    finder("(?<!_)snake[_ ]case", "下划线命名 蛇形"): r"^[a-z0-9_]+(?:\.\w+)?$",
    finder("(?:lower ?)?camel ?case", "小驼峰"): r"^[a-z][A-Za-z0-9]*$",
    finder("e\\.164"): r"^\+\d{7,15}$",
    finder("(?:two|2)-letter [a-z0-9 -]{0,24}code, alpha-2, iso 639-1"): r"^[A-Za-z]{2}$",
    finder("(?:three|3)-letter [a-z0-9 -]{0,24}code, iata code, iso 4217"): r"^[A-Za-z]{3}$",
}
# How values are written throughout a reply, and what a value written otherwise looks like.
_NOTATIONS = {
    finder(
        """24[- ]?h(?:ou)?r? (?:clock|time|format|notation)s?,
        times? (?:in|as|are|use) (?:the )?24[- ]?h[a-z]*""",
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
    found = _ONLY_A_NUMBER.search(clause.plain) if _OF_A_NUMBER.search(clause.plain) else None
    if not found or has_more(re.sub("final|first|last", "", clause.sentence)):
        return
    if clause.negated(found.start()) and not found[0].startswith(("except", "other")):
        return
    if "score" in found[0] and not ALONE.search(clause.sentence):
        return
    if re.search(
        r"(?:%|percent|currency) (?:sign|symbol)|with (?:its|the) unit", cues.affirmed(clause.nearby)
    ):
        return
    scales = set(_SCALE.findall(clause.nearby))
    is_scaled = len(scales) == 1 and re.search("scor|rat|grad|scale|分|之间|between|from", clause.nearby)
    low, high = map(float, scales.pop()) if is_scaled else (None, None)
    yield Number(low, high, integer=bool(re.search("integer|whole number|no decimals|整数", clause.sentence)))


def read_decimals(clause: Clause) -> Iterator[Rule]:
    places = _DECIMALS.search(clause.plain) if re.search("decimal|dp|d\\.p|位", clause.plain) else None
    if places and _is_the_reply(clause) and not clause.negated(places.start(), len(clause.plain)):
        decimals = rf"\.\d{{{min(value_of(places[1]), 20)}}}"
        is_bare = re.search("no (?:currency )?(?:symbols?|signs?).{0,20}no (?:words|text)", clause.nearby)
        yield Pattern(rf"^-?[\d,]+{decimals}$" if is_bare else rf"{decimals}(?:\D|$)")
    percent = _PERCENT.search(clause.plain)
    if (
        percent
        and _is_the_reply(clause)
        and not re.search(r"(?:no|without|omit)\b[^.]{0,20}(?:%|sign|symbol)|number|不", clause.nearby)
    ):
        yield Pattern(r"\d ?%")


def _is_the_reply(clause: Clause) -> bool:
    """Whether the value that the clause describes is sure to be in the reply."""
    return bool(ALONE.search(clause.sentence)) or len(clause.turn_text) < _SHORT_TURN


def read_date(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.plain).lower()
    if (clause.mood is Mood.REMARK and not re.match("(?:all )?dates ", written)) or re.match(
        "explain|what", written
    ):
        return
    if "date" in written and "time" not in written:
        written = _ISO_DATE.sub("yyyy-mm-dd", written)
    found = DATE_FORMAT.search(written)
    form = found[0].upper() if found else _form_of_sample(written)
    if form and not clause.negated(
        min(found.start() if found else len(written), len(clause.plain)), len(written)
    ):
        yield Date(form, only=bool(_ONLY_THE_DATE.search(clause.nearby)))


def _form_of_sample(written: str) -> str | None:
    if (
        not re.search(r"\bdates\b.*(?:like|as in|form|style|e\.g|such as)", written)
        or cues.is_output(written) is False
    ):
        return None
    return next((form for sample, form in _SAMPLE_DATES.items() if re.search(sample, written)), None)


def _is_asked(clause: Clause, found: re.Match[str]) -> bool:
    return not clause.negated(found.start()) and cues.is_output(clause.plain) is not False


def read_value_form(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.text)
    for spelling, other_way in _NOTATIONS.items():
        if (found := spelling.search(clause.plain)) and _is_asked(clause, found):
            yield Pattern(other_way, never=True)
    is_order = clause.system and clause.mood is not Mood.REMARK
    alone = _is_the_reply(clause) and (is_order or ALONE.search(clause.nearby))
    if alone and not re.search(
        "variable|keys|fields|columns|identifiers|names|times(?! as)|code\\b.*case", clause.sentence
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
