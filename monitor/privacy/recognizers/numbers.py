"""Phone, card, account and identity numbers: what they look like, and those that need no label."""

import re
from collections.abc import Iterator

import phonenumbers

from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.patterns import PiiPattern, compiled, find_all
from monitor.privacy.spans import Kind, PiiSpan

_GROUP = r"(?:[A-Za-z]{0,6}+\d[A-Za-z0-9]{0,30}+)"
_CODE = compiled(
    rf"""(?<![\w$€£¥])(?:[A-Z]{{1,5}}-|[A-Z]{{2}}[ ](?=\d\d[ ]\d\d[ ]))?\+?\(?{_GROUP}
    (?:(?:[ ./-]|[ ]?\(|\)[ .-]?|[ ][/-][ ]|-[A-Z]{{1,4}}-){_GROUP}){{0,8}}
    (?:[ -][A-DX]\b(?![ ][a-z]{{4}}))?"""
)
_NOT_AN_IDENTIFIER = compiled(
    r"""\d{4}[/.-]\d\d?[/.-]\d\d?(?:[ T]\d\d)?|\d\d?[/.-]\d\d?[/.-](?:19|20)?\d\d|\d+\.\d+|\d+0000
    |(?:19|20)\d\d[ ]?-[ ]?(?:19|20)?\d\d|\d+[a-z]{1,6}|(?:\d{1,3}\.){3}\d{1,3}(?:/\d\d?)?
    |\d+0-\d+00|1[5-9]\d{11}|20[0-3]\d[01]\d[0-3]\d[0-2]\d{5}"""
)
_UNIT = compiled(
    r"""[ ]?(?:%|,\d{3}|[元字个]
    |(?:words|lines|points|tokens|times|users|rows|ms|seconds|dollars|euros|usd|eur)\b)"""
)
_ARITHMETIC = compiled(r"[ ][*/+×÷^][ ]\d|\d[ ][*/+×÷^=][ ]|\d[*×÷^]\d")
_START, _END = r"(?<![A-Za-z0-9])(?<!\d[.-])", r"(?![A-Za-z0-9]|[.-]\d)"


def digits_of(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def luhn_remainder(digits: str) -> int:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10


def iban_remainder(iban: str) -> int:
    characters = filter(str.isalnum, iban[4:] + iban[:4])
    return int("".join(str(int(character, 36)) for character in characters)) % 97


def codes(text: str) -> Iterator[re.Match[str]]:
    """Runs of digits and letters that are no date, amount or time."""
    for code in _CODE.finditer(text):
        is_other = _NOT_AN_IDENTIFIER.fullmatch(code[0]) or _UNIT.match(text, code.end())
        if len(code[0]) > 2 and not is_other:
            yield code


def _is_unexplained(passage: Passage, start: int, end: int) -> bool:
    """Nothing around the number says that it is an order, a time or part of a sum."""
    in_sum = _ARITHMETIC.search(passage.text, max(0, start - 4), end + 4)
    return (
        not in_sum
        and passage.text[start - 1 : start] not in ("$", "#")
        and not passage.context.is_nobodys(start, end)
    )


def _is_card(match: re.Match[str]) -> bool:
    return luhn_remainder(digits_of(match[0])) == 0


def _is_no_list_of_years(match: re.Match[str]) -> bool:
    return _is_card(match) or not re.fullmatch(r"(?:(?:20\d\d|\d\d00|1024|2048|4096|8192)\D?)+", match[0])


def _is_bare_us_phone(match: re.Match[str]) -> bool:
    number = int(match[0])
    is_power_of_two = number.bit_count() == 1 or (number + 1).bit_count() == 1
    is_valid = phonenumbers.is_valid_number(phonenumbers.PhoneNumber(1, number % 10**10))
    return is_valid and not is_power_of_two and number % 10_000 != 0


def _is_national_phone(match: re.Match[str]) -> bool:
    digits = digits_of(match[0])
    is_date = re.match(r"\d\d[./-]\d\d[./-](?:19|20)\d\d", match[0])
    return 9 <= len(digits) <= 13 and max(digits) > "1" and not is_date


_UNMISTAKABLE = (
    PiiPattern(
        Kind.PHONE,
        r"(?<![\w+)])\(?\+[ ]?[1-9](?:[ ().-]{0,3}\d){7,16}(?:[ ]?(?:x|ext\.?)[ ]?\d{1,5})?",
        lambda match: not re.fullmatch(r"\+[ ]\d+|\+[ ]?\d+\.\d+|\+[ ][\d.]+[ ]-[ ][\d.]+", match[0]),
    ),
    PiiPattern(
        Kind.PHONE,
        rf"""{_START}(?:(?:00)?1[ .-])?(?:\(\d{{3}}\)[ -]?|[2-9]\d\d[.-])
        \d{{3}}[ .-]\d{{4}}(?:x\d{{1,5}})?{_END}""",
    ),
    PiiPattern(Kind.PHONE, rf"{_START}\(\d{{2,5}}\)[ ]?\d{{3,5}}[ -]\d{{3,4}}{_END}"),
    # Russia.
    PiiPattern(Kind.PHONE, rf"{_START}8[ -]?\(?[3489]\d\d\)?[ -]\d{{3}}[ -]\d\d[ -]\d\d{_END}"),
    # Brazil.
    PiiPattern(Kind.ID, rf"{_START}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{_END}"),
    # China.
    PiiPattern(Kind.ID, rf"{_START}[1-8]\d{{5}}[ ]?(?:19|20)\d\d[01]\d[0-3]\d[ ]?\d{{3}}[\dXx]{_END}"),
    # Mexico.
    PiiPattern(Kind.ID, rf"{_START}[A-Z]{{4}}\d{{6}}[HM][A-Z]{{5}}\w\d{_END}"),
    PiiPattern(
        Kind.IBAN,
        rf"(?i){_START}[a-z]{{2}}\d\d[ ]?[a-z0-9]{{4}}(?:[ ]?\d){{7,26}}{_END}",
        lambda match: iban_remainder(match[0]) == 1,
    ),
)
# Orders and parts have these shapes too, so a label may speak against them.
_LIKELY = (
    PiiPattern(Kind.PHONE, rf"{_START}(?<!\d[ ])[2-9]\d\d[ ]\d{{3}}[ -]\d{{4}}{_END}"),
    PiiPattern(Kind.PHONE, rf"{_START}1?[2-9]\d\d[2-9]\d{{6}}{_END}", _is_bare_us_phone),
    # The mobile numbers of China, India and Spain.
    PiiPattern(Kind.PHONE, rf"{_START}(?:86)?1[3-9]\d[ -]?\d{{4}}[ -]?\d{{4}}{_END}"),
    PiiPattern(
        Kind.PHONE, rf"{_START}(?<!\d[ ])(?:[6-9]\d{{4}}[ -]\d{{5}}|[67]\d\d(?:[ ]\d\d){{3}}){_END}(?![ ]\d)"
    ),
    PiiPattern(
        Kind.PHONE, rf"{_START}\(?0\d{{1,11}}+\)?(?:[ ./-]\d{{2,8}}+){{0,5}}{_END}", _is_national_phone
    ),
    PiiPattern(Kind.CARD, rf"{_START}(?!20[0-3]\d[01]\d[0-3]\d[0-2])[2-6]\d{{12,18}}{_END}", _is_card),
    # In groups, a card counts even if it is mistyped.
    PiiPattern(
        Kind.CARD,
        rf"{_START}(?<!\d[ ])[2-6]\d{{3}}([ .-])(?:\d{{4}}\1\d{{4}}\1\d{{4}}|\d{{6}}\1\d{{4,5}})(?!\d)",
        _is_no_list_of_years,
    ),
    # United States, Russia, France.
    PiiPattern(Kind.ID, rf"{_START}\d{{3}}-\d\d-\d{{4}}{_END}"),
    PiiPattern(Kind.ID, rf"{_START}\d{{3}}-\d{{3}}-\d{{3}}[ ]\d\d{_END}"),
    PiiPattern(Kind.ID, rf"{_START}[12](?:[ ]\d\d){{3}}(?:[ ]\d{{3}}){{2}}(?:[ ]\d\d)?{_END}"),
    # Korea, Sweden.
    PiiPattern(Kind.ID, rf"{_START}\d\d[01]\d[0-3]\d-(?:[1-8]\d{{6}}|\d{{4}}){_END}"),
    # Britain.
    PiiPattern(Kind.ID, rf"{_START}[A-Z]{{2}}[ ]?\d\d[ ]?\d\d[ ]?\d\d[ ]?[A-D]{_END}"),
    # India.
    PiiPattern(Kind.ID, rf"{_START}[A-Z]{{5}}\d{{4}}[A-Z]{_END}"),
    # Presidio's recognizer leaves out mistyped ones.
    PiiPattern(Kind.IBAN, rf"{_START}[A-Z]{{2}}\d\d(?:[ -][A-Z0-9]{{4}}){{3,7}}(?:[ -]\d{{1,3}})?{_END}"),
)


def find(passage: Passage) -> Iterator[PiiSpan]:
    if re.search("[0-9]{2}", passage.text):
        yield from find_all(_UNMISTAKABLE, passage.text)
        yield from (
            span for span in find_all(_LIKELY, passage.text) if _is_unexplained(passage, span.start, span.end)
        )
