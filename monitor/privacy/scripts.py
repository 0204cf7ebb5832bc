"""The scripts in which personal data can be found, and the words that are in another."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache

import regex

HAN = "\u3400-\u9fff"
KANA = "\u3040-\u30fa\u30fc"
CJK = f"{HAN}々{KANA}\uac00-\ud7af"
_HANDLED = ("Latin", "Cyrillic", "Arabic", "Devanagari", "Han", "Hiragana", "Katakana", "Common")
_LANGUAGES = {
    "ru": re.compile("[Ѐ-ӿ]"),
    "ar": re.compile("[\u0600-\u077f]"),
    "hi": re.compile("[\u0900-\u097f]"),
}


def language_of_script(word: str) -> str | None:
    """The language whose lists serve a word that is not in Latin script."""
    return next((language for language, letter in _LANGUAGES.items() if letter.match(word)), None)


def unhandled(text: str, allowed: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    """Where its words in other scripts stand. Lone letters, as in mathematics and emoticons, are no words."""
    if not text.isascii():
        yield from (word.span() for word in _unhandled_word(allowed).finditer(text))


def first_unhandled(text: str, allowed: tuple[str, ...]) -> str | None:
    """The name of such a script, if the text has a word in one."""
    names = (unicodedata.name(text[start], "?") for start, _ in unhandled(text, allowed))
    return next((name.split()[0].title() for name in names), None)


@cache
def _unhandled_word(allowed: tuple[str, ...]) -> regex.Pattern[str]:
    known = "".join(rf"\p{{Script={script}}}" for script in (*_HANDLED, *allowed))
    return regex.compile(rf"(?V1)(?!\p{{Greek}}{{2}}(?!\p{{Greek}}))(?:[\p{{L}}--[{known}]]\p{{M}}*){{2,}}")
