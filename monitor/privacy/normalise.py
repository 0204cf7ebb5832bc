"""Text as a reader would see it, so that escapes and full-width forms hide nothing from the recognizers."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import unquote

_LOOKALIKES: dict[int, str] = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},  # Full-width ASCII.
    **{
        code: str(digit)
        for code in range(0x660, 0x1000)
        if (digit := unicodedata.decimal(chr(code), -1)) >= 0
    },
    **dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), " "),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-"),
    **dict.fromkeys(map(ord, "‘’"), "'"),
    **dict.fromkeys(map(ord, "“”"), '"'),
}
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_ESCAPE = re.compile(
    r"""(?=[\\%&:\u00ad\u200b-\u200f\u2060\ufeff])(?:
      (?P<path>(?<=\b[A-Z]):\\+(?!n[A-Z\\])[\w\\.-]+)  # In C:\Users\nora, \n is no line break.
    | \\++(?:u(?P<code>[0-9a-fA-F]{4})|(?P<letter>[nrt"'/]))?
    | (?P<percent>(?i:%(?:25)?[0-7][0-9a-f]|%[cd][0-9a-f]%[89ab][0-9a-f]|%e[0-9a-f](?:%[89ab][0-9a-f]){2}))
    | (?P<entity>&\#?\w{2,8};)
    | (?P<invisible>[\u00ad\u200b-\u200f\u2060\ufeff]+)
    )""",
    re.VERBOSE,
)
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}


class Edit(NamedTuple):
    start: int
    end: int
    text: str


class NormalisedText:
    """Edits to `text`, the normalised form, are carried back to the original, whose escapes stay whole."""

    def __init__(self, original: str) -> None:
        self._original = _LONE_SURROGATE.sub("\ufffd", original)  # It could be neither tagged nor stored.
        self._text_marks, self._original_marks = [0], [0]
        text = _ESCAPE.sub(self._unescape, self._original)
        self.text = text if text.isascii() else _LONE_SURROGATE.sub("\ufffd", text.translate(_LOOKALIKES))

    def original_offset(self, offset: int) -> int:
        mark = bisect_right(self._text_marks, offset) - 1
        return self._original_marks[mark] + offset - self._text_marks[mark]

    def edited(self, edits: Iterable[Edit]) -> str:
        """The original with `edits`, which are in order and do not overlap."""
        parts, done = [], 0
        for start, end, text in edits:
            parts += [self._original[done : self.original_offset(start)], text]
            done = self.original_offset(end)
        return "".join([*parts, self._original[done:]])

    def _unescape(self, escape: re.Match[str]) -> str:
        meaning = _meaning(escape)
        if meaning != escape[0]:
            untouched = escape.start() - self._original_marks[-1]
            self._text_marks.append(self._text_marks[-1] + untouched + len(meaning))
            self._original_marks.append(escape.end())
        return meaning


def _meaning(escape: re.Match[str]) -> str:
    match escape.lastgroup:
        case "code":
            return chr(int(escape["code"], 16))
        case "letter":
            return _LETTERS.get(escape["letter"], escape["letter"])
        case "percent":
            character = unquote(unquote(escape[0]))
            # Nobody escapes a letter, so `LIKE '%4155550132'` holds a number and no A.
            return escape[0] if character.isascii() and character.isalnum() else character
        case "entity":
            return character if len(character := html.unescape(escape[0])) == 1 else escape[0]
        case "invisible":
            return ""
    return escape[0]
