"""Phone, card, account and identity numbers: by their shape, or by the words in front of them."""

import re
from collections.abc import Iterator

import phonenumbers

from monitor.privacy.recognizers.patterns import PiiPattern, compiled, find_all, lead_in, one_of
from monitor.privacy.spans import Kind, PiiSpan

_NUMBERED = r"[ ]?(?:number|num\b|no\b|nr\b|id\b|\#)"
_CUES = {
    "PHONE": r"""\b(?:(?:tele|cell)?phones?|tel|mobile|mob|cell|fax|call|calling|callback|ring|dial
        |text|txt|sms|whats[ ]?app|landline|msisdn|reach(?:ed|able)?|contact
        |(?:my|his|her|new|their)[ ]number|ph
        |tel[eé]f\w+|téléphone|portable|handy\w*|rufnummer|rückruf|numéro|número|numero|móvil|celular|cellulare)\b
        |电话|電話|手机|手機|拨打|致电|联系|座机|携帯|連絡先|전화|연락처|휴대폰|телефон""",
    "CARD": r"""\b(?:card|cc|visa|master[ ]?card|amex|maestro|pan|carte|tarjeta|\w*karte\w*|cartão)\b
        |卡号|卡號|银行卡|信用卡|カード|카드""",
    "ID": rf"""\b(?:ssn|social|passport|licen[cs]e|dl|national[ ](?:id\w*|insurance)|identity|nino|ni|nhs|sin
        |tin|itin|ein|tfn|aadhaa?r|cpf|rg|dni|nie|nif|curp|rfc(?=:)|rut|bsn|pesel|nric|hkid|mrn|medicare|medicaid
        |iban|bban|acct|account|a/c|routing|sort[ ]code|bsb|clabe|imei|vin|plate|pps|ird|bvn|nin|cnic|nir
        |personnummer|steuer\w*|konto\w*|\w*ausweis\w*|reisepass\w*|passeport|pasaporte|codice[ ]fiscale
        |sécurité[ ]sociale|cuenta|compte|medical[ ]record|id[ ]card|(?:my|his|her)[ ]id|tax[ ]file
        |(?:id|tax|taxpayer|member|membership|patient|policy|insurance|employee|student|resident|voter|health
          |subscriber|government|personal|loyalty|flyer|permit|registration|state){_NUMBERED})(?![a-z])
        |身份证|身分證|身份證|证件|护照|護照|社保|驾照|驾驶证|账号|帐号|账户|学号|工号|マイナンバー|口座|주민|여권|계좌|паспорт""",
    "OTHER": one_of(
        r"""\border, \binvoice, \bticket, \btracking, \bsku, \bisbn, \bserial, \btotal, \bamount, \bbalance,
        \bprice, \bcosts?\b, \bversion, \bbuild\b, \bcommit, time stamp, \bts\b, \bepoch, \bunix, \bcreated,
        \bseed, \bport\b, \berror, \bref\b, \breference, \btransaction, \bcase\b, \bcompute, \bcalculate,
        \bprime, \bfactor, \bmultiply, \bdivide, \bsum\b, \bsort\b(?! code), \bbytes, \blength,
        \bsize, \bcount\b, \bupc\b, \bean\b, \bbar code, \bpart\b, \bdoi\b, \blimit,
        \btimeout, 订单, 单号, 金额, 编号"""
    ),
}
_CUE = compiled("|".join(f"(?P<{name}>{pattern})" for name, pattern in _CUES.items()))
_SENTENCE_END = compiled(r"[a-z]{4}[.!][ ]|。|\n\n")
_GROUP = r"(?:[A-Za-z]{0,6}+\d[A-Za-z0-9]{0,30}+)"
_CODE = compiled(
    rf"""(?<![\w$€£¥])(?:[A-Z]{{1,5}}-|[A-Z]{{2}}[ ](?=\d\d[ ]\d\d[ ]))?\+?\(?{_GROUP}
    (?:(?:[ ./-]|[ ]?\(|\)[ .-]?|[ ][/-][ ]|-[A-Z]{{1,4}}-){_GROUP}){{0,8}}
    (?:[ -][A-DX]\b(?![ ][a-z]{{4}}))?"""
)
_NOT_AN_IDENTIFIER = compiled(
    r"""\d{4}[/.-]\d\d?[/.-]\d\d?(?:[ T]\d\d)?|\d\d?[/.-]\d\d?[/.-](?:19|20)?\d\d|\d+\.\d+|\d+0000
    |(?:19|20)\d\d[ ]?-[ ]?(?:19|20)?\d\d|\d+[a-z]{1,6}|(?:\d{1,3}\.){3}\d{1,3}|\d+0-\d+00"""
)
_UNIT = compiled(
    r"[ ]?(?:%|,\d{3}|(?:words|tokens|times|users|rows|ms|seconds|dollars|euros|usd|eur)\b|[元字个])"
)
_ARITHMETIC = compiled(r"[ ][*/+×÷^][ ]\d|\d[ ][*/+×÷^=][ ]|\d[*×÷^]\d")
_DIGIT_COUNTS = {Kind.PHONE: range(7, 21), Kind.CARD: range(8, 28), Kind.ID: range(5, 35)}
_START, _END = r"(?<![A-Za-z0-9])(?<!\d[.-])", r"(?![A-Za-z0-9]|[.-]\d)"


def digits_of(text: str) -> str:
    return re.sub("[^0-9]", "", text)


def luhn_remainder(digits: str) -> int:
    doubled = (int(digit) * (1 + place % 2) for place, digit in enumerate(reversed(digits)))
    return sum(value // 10 + value % 10 for value in doubled) % 10


def iban_remainder(iban: str) -> int:
    characters = filter(str.isalnum, iban[4:] + iban[:4])
    return int("".join(str(int(character, 36)) for character in characters)) % 97


def _cue_before(text: str, start: int) -> str | None:
    """The name of the nearest cue in the same sentence."""
    sentence = _SENTENCE_END.split(lead_in(text, start))[-1]
    cues = [cue for cue in _CUE.finditer(sentence) if len(sentence[cue.end() :].split()) <= 6]
    return cues[-1].lastgroup if cues else None


def _is_unexplained(match: re.Match[str]) -> bool:
    """Nothing around the number says that it is an order, a time or part of a sum."""
    text, (start, end) = match.string, match.span()
    in_sum = _ARITHMETIC.search(text, max(0, start - 4), end + 4)
    return not in_sum and text[start - 1 : start] not in ("$", "#") and _cue_before(text, start) != "OTHER"


def _is_card(match: re.Match[str]) -> bool:
    return luhn_remainder(digits_of(match[0])) == 0 and _is_unexplained(match)


def _is_bare_us_phone(match: re.Match[str]) -> bool:
    number = int(match[0])
    is_power_of_two = number.bit_count() == 1 or (number + 1).bit_count() == 1
    is_valid = phonenumbers.is_valid_number(phonenumbers.PhoneNumber(1, number % 10**10))
    return is_valid and not is_power_of_two and number % 10_000 != 0 and _is_unexplained(match)


def _is_national_phone(match: re.Match[str]) -> bool:
    digits = digits_of(match[0])
    is_date = re.match(r"\d\d[./-]\d\d[./-](?:19|20)\d\d", match[0])
    return 9 <= len(digits) <= 13 and max(digits) > "1" and not is_date and _is_unexplained(match)


_SHAPES = (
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
    PiiPattern(Kind.PHONE, rf"{_START}(?<!\d[ ])[2-9]\d\d[ ]\d{{3}}[ -]\d{{4}}{_END}", _is_unexplained),
    PiiPattern(Kind.PHONE, rf"{_START}1?[2-9]\d\d[2-9]\d{{6}}{_END}", _is_bare_us_phone),
    PiiPattern(Kind.PHONE, rf"{_START}(?:86)?1[3-9]\d[ -]?\d{{4}}[ -]?\d{{4}}{_END}", _is_unexplained),
    PiiPattern(
        Kind.PHONE, rf"{_START}\(?0\d{{1,11}}+\)?(?:[ ./-]\d{{2,8}}+){{0,5}}{_END}", _is_national_phone
    ),
    PiiPattern(Kind.CARD, rf"{_START}[2-6]\d{{12,18}}{_END}", _is_card),
    PiiPattern(
        Kind.CARD,
        rf"{_START}[2-6]\d{{3}}([ .-])(?:\d{{4}}\1\d{{4}}\1\d{{4}}|\d{{6}}\1\d{{4,5}})(?!\d)",
        lambda match: _is_card(match) or (match[1] == "-" and _is_unexplained(match)),
    ),
    # United States.
    PiiPattern(Kind.ID, rf"{_START}\d{{3}}-\d\d-\d{{4}}{_END}", _is_unexplained),
    # Brazil.
    PiiPattern(Kind.ID, rf"{_START}\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d{_END}"),
    # Korea, Sweden.
    PiiPattern(Kind.ID, rf"{_START}\d\d[01]\d[0-3]\d-(?:[1-8]\d{{6}}|\d{{4}}){_END}", _is_unexplained),
    # China.
    PiiPattern(Kind.ID, rf"{_START}[1-8]\d{{5}}[ ]?(?:19|20)\d\d[01]\d[0-3]\d[ ]?\d{{3}}[\dXx]{_END}"),
    # Britain.
    PiiPattern(Kind.ID, rf"{_START}[A-Z]{{2}}[ ]?\d\d[ ]?\d\d[ ]?\d\d[ ]?[A-D]{_END}", _is_unexplained),
    # India.
    PiiPattern(Kind.ID, rf"{_START}[A-Z]{{5}}\d{{4}}[A-Z]{_END}", _is_unexplained),
    # Mexico.
    PiiPattern(Kind.ID, rf"{_START}[A-Z]{{4}}\d{{6}}[HM][A-Z]{{5}}\w\d{_END}"),
    PiiPattern(
        Kind.IBAN,  # Presidio's recognizer leaves out mistyped ones, and those in lower case.
        rf"{_START}[A-Z]{{2}}\d\d(?:[ -][A-Z0-9]{{4}}){{3,7}}(?:[ -]\d{{1,3}})?{_END}",
        _is_unexplained,
    ),
    PiiPattern(
        Kind.IBAN,
        rf"(?i){_START}[a-z]{{2}}\d\d[ ]?[a-z0-9]{{4}}(?:[ ]?\d){{7,26}}{_END}",
        lambda match: iban_remainder(match[0]) == 1,
    ),
    PiiPattern(
        Kind.ID,
        r"""(?i)(?:\b(?:cv[vc]2?|pin|otp|passcode|(?:security|verification|2fa|door|gate)[ _]code
        |last[ _]?(?:4|four))
        |(?:card|visa|account|ssn)[ ]end(?:ing|s)|验证码|尾号)
        (?:[ ](?:is|in|with|was|code|number|digits|are)){0,3}["']?[ :=是为]{0,3}["']?(?P<value>\d{3,8})\b""",
    ),
)


def find(text: str) -> Iterator[PiiSpan]:
    yield from find_all(_SHAPES, text)
    for code in _CODE.finditer(text):
        if len(code[0]) < 6 or _NOT_AN_IDENTIFIER.fullmatch(code[0]) or _UNIT.match(text, code.end()):
            continue
        if (cue := _cue_before(text, code.start())) in (None, "OTHER"):
            continue
        digits = len(digits_of(code[0]))
        if digits in _DIGIT_COUNTS[kind := Kind[str(cue)]] or (
            kind is Kind.ID and 3 <= digits < len(code[0]) - 2
        ):
            yield PiiSpan(kind, *code.span())
