"""Realistic stand-ins. Each is a keyed hash of its value: stable over time, and with no table to reverse."""

import hashlib
import ipaddress
import re
import string
import unicodedata
from collections.abc import Iterator, Sequence

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

from monitor.privacy.languages import month_lists, phrases, unaccented
from monitor.privacy.normalise import Edit
from monitor.privacy.passage import WORD
from monitor.privacy.recognizers.addresses import GENERIC_WORD
from monitor.privacy.recognizers.dates import MONTH
from monitor.privacy.recognizers.numbers import digits_of, iban_remainder, luhn_remainder
from monitor.privacy.scripts import CJK, KANA, language_of_script
from monitor.privacy.spans import Kind
from monitor.privacy.words import WORDS, word_set

# Names are put together from syllables, so that two people seldom share one and no real person is meant.
_ONSETS, _MIDDLES, _ENDINGS = (WORDS[f"surrogate_{part}"] for part in ("onsets", "middles", "endings"))
_CHINESE_SURNAMES = "岑邴郗佟芮甄缪隗仉訾逄蒯庹冼亓邝"
_CHINESE_GIVEN = "峤珩翊弢淏芃苡荞棪铄澍沄韫翀晞骐旻昶崧珣"
_CHINESE_ADDRESS_WORDS = "省市区區县縣镇乡村路街道巷弄号號幢栋棟座单元楼樓层室段都府県丁目番地"
_MAIL_HOSTS = ("postbox.test", "inbox.test", "letters.test", "mailroom.test")
_PARTICLES = word_set("particles")
_PRIVATE = tuple(
    map(ipaddress.ip_network, ("10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10", "fc00::/7"))
)
_DAYS = (range(4, 10), range(10, 13), range(24, 29))  # Up to 12, it may be a month.
_RUN = re.compile(r"[^\W_]+")
_SECRET_RUN = re.compile(r"""[^\s"'\\._/-]+""")
_NAME_PIECE = re.compile(rf"[{CJK}]+|{WORD.pattern}")
_ADDRESS_PIECE = re.compile(rf"[0-9][A-Za-z0-9]*|[A-Za-z]{{1,2}}[0-9][A-Za-z0-9]*|[{CJK}]|{WORD.pattern}")


def squashed(text: str) -> str:
    """Letters and digits alone, so that spacing, case and accents make no difference."""
    return "".join(_RUN.findall(unicodedata.normalize("NFKD", text).casefold()))


def _other(choices: Sequence[str], original: str, draw: int) -> str:
    choice = choices[draw % len(choices)]
    return choices[(draw + 1) % len(choices)] if choice.casefold() == original.casefold() else choice


def _cased_like(original: str, word: str) -> str:
    return word.upper() if original.isupper() else word.lower() if original.islower() else word


def _other_month(month: str, draw: int) -> str:
    """In the same language and spelling."""
    plain = unaccented(month).lower()
    for months in month_lists():
        if plain in (spelt := list(map(unaccented, months))):
            return months[(spelt.index(plain) + 1 + draw % 11) % 12]
    return "oct"  # For `sept`.


def _is_private(address: str) -> bool:
    try:
        return any(ipaddress.ip_address(address) in network for network in _PRIVATE)
    except ValueError:  # Another span has taken a part of it.
        return False


class Surrogates:
    def __init__(self, key: bytes) -> None:
        self._key = hashlib.sha256(b"surrogates" + key).digest()

    def edits(self, kind: Kind, value: str) -> list[Edit]:
        """Edits within `value` that leave its punctuation, so the JSON or URL around it stays valid."""
        if kind is Kind.NAME:
            return [Edit(*piece.span(), self._name(piece[0])) for piece in _NAME_PIECE.finditer(value)]
        if kind is Kind.ADDRESS:
            return [Edit(*piece.span(), self._place(piece[0])) for piece in _ADDRESS_PIECE.finditer(value)]
        if kind is Kind.BIRTH_DATE:
            return list(self._date(value))
        if kind is Kind.EMAIL and "@" in value:
            return self._email(value)
        if kind is Kind.IP:
            return list(self._ip(value))
        formats = {Kind.PHONE: self._phone, Kind.CARD: self._card, Kind.IBAN: self._iban}
        stand_in = formats.get(kind, self._scrambled)(value)
        runs = (_SECRET_RUN if kind in (Kind.SECRET, Kind.TOKEN) else _RUN).finditer(value)
        return [Edit(*run.span(), stand_in[run.start() : run.end()]) for run in runs]

    def _draws(self, seed: str, count: int) -> bytes:
        return hashlib.shake_256(self._key + squashed(seed).encode()).digest(count)

    def _scrambled(self, value: str, seed: str | None = None) -> str:
        """`value` with every letter and digit changed. No digit becomes 0, which JSON bars in front."""
        draws = iter(self._draws(seed or value, len(value)))
        characters = []
        for character in reversed(value):  # From the right, so a number keeps its stand-in behind a prefix.
            if character.isdigit():
                character = _other("123456789", character, next(draws))
            elif character.isalpha():
                character = _cased_like(character, _other(string.ascii_lowercase, character, next(draws)))
            characters.append(character)
        return "".join(reversed(characters))

    def _name(self, word: str) -> str:
        first, second, third, fourth = self._draws(word, 4)
        if language := "ja" if re.match(f"[{KANA}]", word) else language_of_script(word):
            syllables = phrases("words", "syllables", language)
            made_up = "".join(syllables[draw % len(syllables)] for draw in (first, second, third))
            return _cased_like(word, made_up.capitalize())
        if re.match(f"[{CJK}]", word):
            # The surname is drawn alone, so that 王先生 and 王小明 still belong together.
            surname = _other(_CHINESE_SURNAMES, word[0], self._draws(word[0], 1)[0])
            given = _other(_CHINESE_GIVEN, word[-1], third) + _other(_CHINESE_GIVEN, word[-1], fourth)
            return surname + given[: len(word) - 1]
        if word in _PARTICLES:
            return _other(("van", "de", "da", "von"), word, first)
        if len(word) == 1:
            return self._scrambled(word)
        stem = _ONSETS[first % len(_ONSETS)] + _MIDDLES[second % len(_MIDDLES)]
        return _cased_like(word, _other([stem + ending for ending in _ENDINGS], word, third))

    def _place(self, piece: str) -> str:
        if GENERIC_WORD.fullmatch(piece) or piece in _CHINESE_ADDRESS_WORDS:
            return piece
        if re.match(f"[{CJK}]", piece):
            return _other(_CHINESE_GIVEN, piece, self._draws(piece, 1)[0])
        return self._name(piece) if piece.isalpha() and len(piece) > 2 else self._scrambled(piece)

    def _email(self, address: str) -> list[Edit]:
        local, _, host = address.rpartition("@")
        mailbox = f"{self._name(address[::-1].lower() + 'x')}.{self._name('x' + address.lower())}"
        stand_in_host = _other(_MAIL_HOSTS, host, self._draws(host, 1)[0])
        return [Edit(0, len(local), mailbox), Edit(len(local) + 1, len(address), stand_in_host)]

    def _phone(self, number: str) -> str:
        digits = digits_of(number)
        codes = (size for size in (1, 2, 3) if int(digits[:size] or 0) in COUNTRY_CODE_TO_REGION_CODE)
        kept = number.index("+") + 1 + next(codes, 0) if "+" in number else number.startswith(("0", "1"))
        return number[:kept] + self._scrambled(number, seed=digits[-7:])[kept:]

    def _card(self, number: str) -> str:
        stand_in = self._scrambled(number)
        if len(digits_of(number)) < 12 or not number[-1].isdigit():
            return stand_in
        body = number[0] + stand_in[1:-1]  # The first digit is only the card network.
        return body + str(-luhn_remainder(digits_of(body) + "0") % 10)

    def _iban(self, iban: str) -> str:
        stand_in = self._scrambled(iban)
        if not re.fullmatch(r"[A-Za-z]{2}[0-9]{2}[A-Za-z0-9 -]{8,50}", iban):
            return stand_in
        check = 98 - iban_remainder(f"{iban[:2]}00{stand_in[4:]}")
        return f"{iban[:2]}{check:02}{stand_in[4:]}"

    def _ip(self, address: str) -> Iterator[Edit]:
        parts = list(_RUN.finditer(address))
        if _is_private(address):  # It keeps its network, down to a block of sixteen.
            last, base = parts[-1], 16 if ":" in address else 10
            first = int(last[0], base) // 16 * 16
            block = [n for n in range(first, first + 16) if 1 < n % 256 < 255]
            choices = [f"{n:x}" if base == 16 else str(n) for n in block]
            yield Edit(*last.span(), _other(choices, last[0], self._draws(address, 1)[0]))
            return
        for part, draw in zip(parts, self._draws(address, len(parts)), strict=True):
            choices = [f"{0x2A00 + n:x}" if ":" in address else str(n) for n in range(11, 100)]
            yield Edit(*part.span(), _other(choices, part[0], draw))

    def _date(self, date: str) -> Iterator[Edit]:
        """A real date in the same spelling, a few years off."""
        for part in re.finditer(
            rf"(?ix)(?P<number>[0-9]+)(?P<ordinal>st|nd|rd|th)?|{MONTH}(?![a-z])", unaccented(date)
        ):
            draw = self._draws("date" + part[0].lstrip("0"), 1)[0]
            if not (number := part["number"]):
                stand_in = _cased_like(part[0], _other_month(part[0], draw).title())
            elif len(number) == 8:
                stand_in = (
                    f"{1950 + draw % 50}{1 + draw % 12:02}{_other(['13', '14', '15'], number[-2:], draw)}"
                )
            elif int(number) > 31:
                stand_in = str(int(number) - 1 - draw % 4)
            else:
                # It keeps its width with no new zero in front, which JSON bars.
                days = next(each for each in _DAYS if int(number) < each.stop or each is _DAYS[-1])
                day = _other(list(map(str, days)), number.lstrip("0"), draw)
                stand_in = day + "th" if part["ordinal"] else day.zfill(len(number))
            yield Edit(*part.span(), stand_in)
