"""Values that only their label gives away. The context says what each place is for, and this what fits it."""

import re
import sys
from collections.abc import Iterator
from itertools import takewhile

from monitor.privacy import languages
from monitor.privacy.context import Field, Topic
from monitor.privacy.context.cues import NOBODYS, topic_of
from monitor.privacy.languages.frequencies import COMMON, GRAMMAR, RARE, zipf
from monitor.privacy.passage import Passage, Word
from monitor.privacy.recognizers import addresses, dates, numbers, secrets
from monitor.privacy.recognizers.patterns import compiled
from monitor.privacy.scripts import CJK
from monitor.privacy.spans import Kind, PiiSpan
from monitor.privacy.words import word_set

_KINDS_OF_NUMBER = {
    Topic.PHONE: (Kind.PHONE, range(7, 21)),
    Topic.CARD: (Kind.CARD, range(8, 28)),
    Topic.ID: (Kind.ID, range(5, 35)),
    Topic.CODE: (Kind.ID, range(3, 13)),
    Topic.MAYBE_CODE: (Kind.ID, range(5, 9)),
    Topic.SECRET: (Kind.SECRET, range(6, sys.maxsize)),
}
_COORDINATE = compiled(r"(?<![\w.])1?\d\d?\.(\d{3,15})(?![\w%]|\.\d)")  # The whole degrees stay.
_CLAUSE = re.compile(r"(?:[^,;()!?،、。।.]|[,;!?.](?=\w))*")
_UNSPACED_NAME = re.compile(rf"(?:[ァ-ヶー・]{{2,16}}|[{CJK}·]{{1,6}})(?:[ ][{CJK}]{{1,6}})?(?![{CJK}])")
_ACCOUNT = re.compile(r"@?(\w[\w.-]{1,40}\w)(?![\w(\[@])")
# As people make passwords: `sunflower77`, `uplink!Badger`, `lighthouse7keeper`.
_HOMEMADE = re.compile(
    r"[A-Za-z][a-z]{3}[A-Za-z_.-]*+(?:\d{2,}+[A-Za-z]?|[\d!@#$%&*]++[A-Za-z]{4,}+\d*+|[!@#$%&*]\d++)[!@#$%&*?]*"
)
_EPOCH_SECONDS = re.compile(r"1[6-9]\d{8}")
_NOBODY = word_set("impersonal_accounts")
_LONGEST_NAME = 5


def find(passage: Passage) -> Iterator[PiiSpan]:
    for field in passage.context.fields:
        found = _in_field(passage, field)
        if found and not secrets.is_placeholder(passage.text[field.start : field.end]):
            yield found
    yield from _passwords(passage)
    if re.search("[0-9]", passage.text):
        yield from _numbers(passage)


def _passwords(passage: Passage) -> Iterator[PiiSpan]:
    for start, end in secrets.like_passwords(passage.text):
        token, topics = passage.text[start:end], passage.context.topics(start, end)
        is_key = Topic.KEY in topics[:1] and secrets.is_opaque(token)
        is_homemade = _HOMEMADE.fullmatch(token) and NOBODYS.isdisjoint(topics)
        is_talked_of = is_homemade and passage.context.mentions((Topic.SECRET, Topic.LOGIN), start, end)
        is_a_login = Topic.LOGIN in topics and (is_homemade or not re.fullmatch(r"[a-z\d.-]+", token))
        if is_key or is_talked_of or is_a_login or Topic.SECRET in topics:
            yield PiiSpan(Kind.SECRET, start, end)


def _numbers(passage: Passage) -> Iterator[PiiSpan]:
    text, topics = passage.text, passage.context.topics
    for start, end in dates.in_text(text):
        if Topic.BIRTH_DATE in topics(start, end):
            yield PiiSpan(Kind.BIRTH_DATE, start, end)
    for coordinate in _COORDINATE.finditer(text):
        if Topic.POSITION in topics(*coordinate.span()):
            yield PiiSpan(Kind.ID, *coordinate.span(1))
    for code in numbers.codes(text):
        kinds = (_kind_of_code(code[0], topic) for topic in topics(*code.span()))
        if kind := next(filter(None, kinds), None):
            yield PiiSpan(kind, *code.span())


def _kind_of_code(code: str, topic: Topic) -> Kind | None:
    digits = len(numbers.digits_of(code))
    if topic is Topic.PHONE and _EPOCH_SECONDS.fullmatch(code):
        return None
    if topic is Topic.MAYBE_CODE and not code.replace(" ", "").isdigit():
        return None
    if topic in _KINDS_OF_NUMBER:
        kind, counts = _KINDS_OF_NUMBER[topic]
        is_mixed = topic is Topic.ID and 3 <= digits < len(code) - 2
        return kind if digits in counts or is_mixed else None
    return Kind.ADDRESS if topic is Topic.POSTCODE and addresses.is_postcode(code) else None


def _in_field(passage: Passage, field: Field) -> PiiSpan | None:
    """A value with no shape of its own."""
    value = passage.text[field.start : field.end]
    match field.topic:
        case Topic.NAME:
            kind, length = Kind.NAME, _name_length(passage, field)
        case Topic.SECRET:
            kind, length = Kind.SECRET, _password_length(passage, field)
        case Topic.KEY:
            kind, length = Kind.SECRET, secrets.key_length(value)
        case Topic.ADDRESS | Topic.STREET:
            is_a_street = field.topic is Topic.STREET and field.is_whole
            kind, length = Kind.ADDRESS, addresses.length_under_a_label(value, is_a_street)
        case Topic.POSTCODE:
            kind, length = Kind.ADDRESS, len(value) * addresses.is_postcode(value)
        case Topic.BIRTH_DATE:
            part = re.match(r"(?:19|20)\d\d(?![\d/.-])|\d\d?(?=,|$)", value)
            kind, length = Kind.BIRTH_DATE, part.end() if part else 0
        case Topic.ACCOUNT:
            kind, length = Kind.ID, _account_length(passage, field)
        case _:
            return None
    return PiiSpan(kind, field.start, field.start + length) if length else None


def _account_length(passage: Passage, field: Field) -> int:
    account = _ACCOUNT.match(passage.text, field.start, field.end)
    if not account or account[1].lower() in _NOBODY:
        return 0
    # As `j.smith` is, but not a variable, as in `username = form_value`.
    is_dotted = re.search("[._]", account[1]) and not _is_assigned(passage, field)
    return len(account[0]) if field.is_whole or is_dotted or re.search(r"\d", account[1]) else 0


def _is_assigned(passage: Passage, field: Field) -> bool:
    """In code, where a bare word is a variable."""
    return not field.is_whole and passage.text.endswith("= ", 0, field.start)


def _name_length(passage: Passage, field: Field) -> int:
    value = passage.text[field.start : field.end]
    if unspaced := _UNSPACED_NAME.match(value):
        return 0 if _is_no_value(unspaced[0]) else unspaced.end()
    clause, words = _opening_clause(passage, field)
    if not words or words[0].start != field.start or _is_assigned(passage, field) or secrets.is_code(clause):
        return 0
    if field.is_whole and len(words) == 1 and clause.istitle() and _is_grammar(words[0]):  # Will, He, An.
        return len(clause)
    if _is_no_value(words[0].folded) or topic_of(clause) not in (None, *NOBODYS):
        return 0
    is_one_name = len(words) <= _LONGEST_NAME and not any(map(_is_grammar, words))
    if is_one_name and (field.is_whole or words[0].spelling.istitle()):
        is_alike = field.is_whole or all(word.spelling[0].isupper() for word in words)
        return words[-1 if is_alike else 0].end - field.start
    if _is_grammar(words[0]) or _is_participle(words[0]):
        return 0
    end = words[0].end
    for word in words[1:3]:
        if word.start == end + 1 and zipf(word.folded, word.language) < COMMON and not _is_participle(word):
            end = word.end
    return end - field.start


def _password_length(passage: Passage, field: Field) -> int:
    value = passage.text[field.start : field.end]
    clause, words = _opening_clause(passage, field)
    is_prose = any(_is_grammar(word) or topic_of(word.folded) is Topic.SECRET for word in words)
    if len(clause) < 3 or _is_no_value(clause) or re.match(f"[{CJK}]", clause):
        return 0
    if field.is_whole:
        is_a_message = any(topic_of(word.folded) or _is_no_value(word.folded) for word in words[1:])
        return 0 if " " in clause and is_prose and (is_a_message or not clause.islower()) else len(clause)
    first = clause.split()[0]
    if secrets.is_code(first) or (first.isalpha() and _is_assigned(passage, field)):
        return 0
    phrase = list(takewhile(lambda word: not _is_grammar(word), words))
    if len(phrase) >= 3 and value.startswith(" ".join(word.spelling for word in phrase)):
        return 0 if _is_talk(phrase) else phrase[-1].end - field.start
    if not words or words[0].spelling != first:
        return secrets.token_length(value)
    is_a_word = zipf(words[0].folded, words[0].language) > (COMMON if first == clause else RARE)
    return 0 if is_a_word or _is_no_value(first) or _is_participle(words[0]) else len(first)


def _is_talk(phrase: list[Word]) -> bool:
    """Several words that speak of a password, and are no passphrase."""
    fillers = sum(_is_no_value(word.folded) for word in phrase)
    everyday = sum(zipf(word.folded, word.language) > 5 for word in phrase)
    return _is_participle(phrase[0]) or fillers > (1 if len(phrase) > 3 else 0) or everyday > 1


def _opening_clause(passage: Passage, field: Field) -> tuple[str, list[Word]]:
    clause = passage.text[field.start : field.end]
    if not field.is_whole and (opening := _CLAUSE.match(clause)):
        clause = opening[0].rstrip()
    return clause, passage.words_in(field.start, field.start + len(clause))


def _is_no_value(text: str) -> bool:
    return languages.folded(text) in languages.words("no_values") | languages.words("fillers")


def _is_grammar(word: Word) -> bool:
    """With a capital, only the very commonest words are."""
    return zipf(word.folded, word.language) >= GRAMMAR + 0.25 * word.spelling[0].isupper()


def _is_participle(word: Word) -> bool:
    """As in `my name is misspelled` and `the password is failing`."""
    return word.spelling.islower() and bool(re.fullmatch(r"\w{4,}(?:ed|ing|ly)", word.folded))
