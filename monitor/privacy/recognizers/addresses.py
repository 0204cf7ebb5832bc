"""Postal addresses: a street in several countries' forms, with the flat, town and postcode round it."""

import re
from collections.abc import Iterator

from spacy.lang.en.stop_words import STOP_WORDS

from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.patterns import (
    LETTER,
    UPPER,
    PiiPattern,
    any_listed,
    compiled,
    find_all,
    lead_in,
)
from monitor.privacy.scripts import HAN
from monitor.privacy.spans import Kind, PiiSpan

_ALWAYS_A_STREET = any_listed("always_a_street")
_OFTEN_A_STREET = any_listed("often_a_street")
_STREET_FIRST = any_listed("before_a_street_name")
_STREET_ENDING = any_listed("street_endings")
_UNIT_WORD = any_listed("parts_of_a_building")
# These words say nothing about who lives there, so a surrogate address keeps them.
GENERIC_WORD = compiled(
    rf"(?i){_ALWAYS_A_STREET}|{_STREET_FIRST}|{_UNIT_WORD}|drive|court|way|box|p|o|po|de|la|del|des|du|da|of|in"
)

_NUMBER = r"\d{1,5}[A-Za-z]?(?:[/-]\d{1,4}[A-Za-z]?)?"
_WORD = rf"(?:[{LETTER}][{LETTER}'.-]{{0,24}}+|\d{{1,3}}(?:st|nd|rd|th))"
_PROPER = rf"[{UPPER}А-Я][{LETTER}Ѐ-ӿ'-]{{0,24}}+"
_UNIT = rf"(?:(?i:{_UNIT_WORD})\.?[ ]?\#?|\#[ ]?)(?:\d[\w-]{{0,6}}|[A-Z]\d{{0,4}})\b"
_BRITISH = r"[A-Z]{1,2}\d[A-Z\d]?[ ]?\d[ABD-HJLNP-UW-Z]{2}"
_CANADIAN = r"[A-Z]\d[A-Z][ ]?\d[A-Z]\d"
_POSTCODE = rf"""(?:(?i:{_BRITISH}|{_CANADIAN})|[A-Z]\d\d[ ][A-Z\d]{{4}}|\d{{4}}[ ]?[A-Z]{{2}}
    |\d{{2,5}}-\d{{3,4}}|\d{{3}}[ ]\d\d|\d{{4,6}})\b"""
_GAP = r"(?:,?[ ]{0,2}\r?\n,?[ ]{0,4}|,[ ]?|[ ]-[ ]|[ ])"
_TOWN = rf"{_PROPER}(?:[ ](?:am[ ]|de[ ]|upon[ ])?{_PROPER}){{0,2}}"

_STREETS = compiled(
    rf"""(?<![\w$.])(?:{_UNIT},?[ ](?:{_TOWN},[ ])?)?(?:
      {_NUMBER},?[ ](?P<name>(?:{_WORD}[ ]){{1,4}})
        (?i:(?P<sure>{_ALWAYS_A_STREET})|(?P<unsure>{_OFTEN_A_STREET}))\b
        (?:\.?[ ](?:[NS][EW]?|[EW]|North|South|East|West)\b)?
    | (?P<before>{_NUMBER}(?:[ ]bis)?,?[ ])?(?P<first>(?i:{_STREET_FIRST}))[ ]
        (?:(?:d[aeiou]s?|del|della|la|los|las|le|général)[ ]|[dl]'){{0,2}}
        {_PROPER}(?:[ ](?:d[aeo]s?[ ])?{_PROPER}){{0,3}}
        (?P<after>(?(before)(?!)),?[ ](?:n[º°o.]{{1,2}}[ ]?|\#[ ]?|д\.[ ]?)?{_NUMBER}\b
          (?:,?[ ]\d[º°ª][ ]?[A-Z]?)?)?
    | {_NUMBER},?[ ](?:rue|chemin|impasse|allée)[ ](?:d[eu]s?[ ]|la[ ]){{0,2}}{_WORD}
    | (?:calle|rua|avenida)[ ](?:{_WORD}[ ]){{1,3}}{_NUMBER}\b
    | (?:(?:(?:Am|An[ ]der|Im|In[ ]der|Zum|Alte)[ ])?{_PROPER}(?=[ ]\d{{1,3}}[a-z]?,[ ]\d{{4,5}}[ ][A-Z])
        |{_PROPER}[ ](?:Stra(?:ß|ss)e|Str\.|Weg|Platz|Allee|Ring)
        |[{LETTER}-]{{3,30}}(?i:{_STREET_ENDING}))[ ]{_NUMBER}\b
    | (?i:p\.?[ ]?o\.?[ ]box|postfach)[ ]\d{{1,6}}
    )"""
)
_UNITS = compiled(rf"(?:\.?{_GAP}(?:{_UNIT}|\d\d?(?:st|nd|rd|th)[ ][Ff]loor)){{0,3}}")
_TO_POSTCODE = compiled(
    rf"""\.?(?P<places>(?:{_GAP}[{LETTER}][{LETTER}'-]{{0,24}}+){{0,7}}?){_GAP}{_POSTCODE}
    (?:[ ]{_TOWN}(?<![ ]I))?"""
)
_TO_TOWN = compiled(rf"(?:\.?(?:,[ ]|[ ]in[ ])(?!I\b){_TOWN}(?=[,.;)\n\"]|$|[ ][a-z])){{0,3}}")
_CUE = compiled(r"(?:^|\b(?:at|to|address(?:[ ]is)?))\W{0,4}$")
_MEASURES = r"km|miles?|minutes?|min|hours?|days?|weeks?|meters?|metres?|cars?|[GTM]B|[gt]b|step|lane|word"
_NOT_PLACES = STOP_WORDS - {"in", "upon", "ca"}
_FREE_FORM = re.compile(r"(?:[^\n\".;|&?!。।]|\.(?=\S)|(?<![^\W\d]{4})\.){3,120}")
_NOT_IN_A_PLACE = "到在是于往至址住寄送给的为了和我你请把去从改成:,"
_PLACE = rf"(?:(?![{_NOT_IN_A_PLACE}])[{HAN}])"
_REGION = rf"(?:{_PLACE}{{2,5}}?(?:省|自治区|市|区|區|县|縣|镇|乡|街道|村))"
_DOOR = r"(?:[\dA-Z一二三四五六七八九十-]{1,7}[ ]?(?:号楼|号院|号|號|弄|巷|幢|栋|棟|座|单元|楼|樓|层|室|段))"
_OTHER_FORMS = (
    PiiPattern(Kind.ID, r"""\d{1,3}°[ ]?(?P<value>\d\d?['′][ ]?\d\d?(?:\.\d+)?)["″']{0,2}[ ]?[NSEW]\b"""),
    PiiPattern(Kind.ADDRESS, rf"\b(?:{_BRITISH.replace('[ ]?', '[ ]')}|{_CANADIAN})\b"),
    PiiPattern(Kind.ADDRESS, rf"\b{_TOWN},[ ][A-Z]{{2}}[ ]\d{{5}}(?:-\d{{4}})?\b"),
    PiiPattern(
        Kind.ADDRESS,
        rf"(?:[Ll]ives?|[Ll]iving|resides?)[ ]at[ ](?P<value>{_NUMBER}[ ]{_TOWN}(?:,[ ]{_TOWN})?)",
    ),
)
_PLACE_WORDS = r"(?:[^\s\d,،.।:]{2,20}[ ]){1,3}"
_FORMS_IN_OTHER_SCRIPTS = (
    PiiPattern(
        Kind.ADDRESS,
        rf"""(?:حي[ ]{_PLACE_WORDS}?[^\s،]{{2,20}}،?[ ])?(?:شارع|طريق)[ ](?:[^\s،.]{{1,20}}،?[ ]){{1,4}}?
        (?:(?:مبنى|عمارة|بناية|فيلا|منزل|شقة|رقم|الدور|الطابق)[ ](?:رقم[ ])?\d{{1,5}}،?[ ]?){{1,3}}(?<=\d)
        |\d{{1,4}}،?[ ]شارع(?:[ ][^\s،.]{{2,20}}){{1,3}}""",
    ),
    PiiPattern(
        Kind.ADDRESS,
        rf"""(?:[A-Z]-)?\d{{1,4}}(?:[/-]\w{{1,4}})?
        (?:,?[ ]{_PLACE_WORDS}(?:मार्ग|रोड|नगर|कॉलोनी|विहार|अपार्टमेंट|सोसाइटी|गली)){{1,3}}
        (?:,[ ]{_PLACE_WORDS}\d{{6}})?
        |(?:फ्लैट|फ़्लैट|मकान|प्लॉट)[ ](?:नं\S*[ ])?[\w/-]{{1,8}}
        (?:,[ ][^\s,।]{{2,20}}(?:[ ][^\s,।]{{1,20}})?){{1,3}}""",
    ),
    PiiPattern(
        Kind.ADDRESS,
        rf"""{_REGION}{{0,4}}{_PLACE}{{1,7}}?(?:路|街|大道|巷|胡同|小区|花园|大厦|公寓|苑|村|里)
        {_PLACE}{{0,4}}?[ ]?{_DOOR}
        (?:[ ]?(?:{_PLACE}{{2,8}}?)??{_DOOR}){{0,5}}(?:\d{{3,4}})?""",
    ),
    PiiPattern(
        Kind.ADDRESS,
        rf"[{HAN}]{{2,3}}[都道府県市区][{HAN}ぁ-ヶ]{{1,14}}?\d{{1,3}}(?:丁目|-)\d{{1,3}}(?:(?:番地?|-)\d{{0,4}}号?){{0,2}}",
    ),
    PiiPattern(
        Kind.ADDRESS,
        r"(?:[가-힣]{1,6}[시도구군][ ]){1,3}[가-힣\d]{1,10}[로길동][ ]?\d{1,4}(?:[길번-][ ]?\d{1,4})?",
    ),
)


def find(passage: Passage) -> Iterator[PiiSpan]:
    if not re.search("[0-9]", text := passage.text):
        return
    for street in _STREETS.finditer(text):
        if _is_street(street):
            yield PiiSpan(Kind.ADDRESS, street.start(), _end_of_address(text, street.end()))
    yield from find_all(_OTHER_FORMS, text)
    if not text.isascii():
        yield from find_all(_FORMS_IN_OTHER_SCRIPTS, text)


def is_postcode(value: str) -> bool:
    return bool(re.fullmatch(_POSTCODE, value, re.VERBOSE))


def length_under_a_label(value: str, is_a_street: bool) -> int:
    """Of the address that opens the value. A street needs no number."""
    address = _FREE_FORM.match(value)
    if not address or re.search(r"[@={}]|://|0x|\d\.\d|\w:\w", address[0]):
        return 0
    has_parts = re.search(r"\d", address[0]) and re.search(
        rf"[^\W\d]{{3}}.*[ ]|[ ].*[^\W\d]{{3}}|[{HAN}]", address[0]
    )
    is_prose = sum(word in STOP_WORDS for word in address[0].split()[:4]) > 1
    return address.end() if (has_parts or (is_a_street and " " in address[0])) and not is_prose else 0


def _is_street(street: re.Match[str]) -> bool:
    text = street.string
    is_cued = bool(_CUE.search(lead_in(text, street.start())))
    if street["first"]:
        is_english_too = street["first"] in ("via", "place", "Place", "avenue", "plaza")
        has_number = street["before"] or street["after"]
        return bool(has_number) and (not is_english_too or bool(_TO_POSTCODE.match(text, street.end())))
    if not street["name"]:
        return True
    words = street["name"].split()
    if all(not word[0].islower() for word in words) and (street["sure"] or street["unsure"][0].isupper()):
        is_heading = any(word.lower() in ("to", "for", "a", "your", "that", "and") for word in words)
        return bool(street["sure"]) or not is_heading
    is_prose = any(word.lower() in STOP_WORDS or re.fullmatch(_MEASURES, word) for word in words)
    return not is_prose and (bool(street["sure"]) or is_cued)


def _end_of_address(text: str, street_end: int) -> int:
    end = _end_of(_UNITS, text, street_end)
    if postcode := _TO_POSTCODE.match(text, end):
        places = re.findall(rf"[{LETTER}]+", postcode["places"])
        is_prose = not _NOT_PLACES.isdisjoint(places) or places[-1:] == ["in"]
        end = end if is_prose else postcode.end()
    return _end_of(_TO_TOWN, text, end)


def _end_of(pattern: re.Pattern[str], text: str, start: int) -> int:
    return match.end() if (match := pattern.match(text, start)) else start
