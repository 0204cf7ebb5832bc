"""Cutting a JSON array, or pretty-printed objects, into records without holding the whole file."""

import re
from collections.abc import Iterator
from typing import TextIO

_START = re.compile(r'\s*(\[\s*[{\]]|\{[ \t]*\r?\n|\{[^\n]*,[ \t]*\r?\n[ \t]+")')
_PAGE = re.compile(r'\s*\{\s*"(?:data|records|observations|items)"\s*:\s*(?=\[\s*\{)')  # As APIs export.
# Everything up to the next brace that is outside a string. A broken string ends with its line.
_NO_BRACE = re.compile(r'(?>[^"{}]++|"(?>[^"\\\n]++|\\.)*+["\n])*+', re.DOTALL)
_NEXT_BRACE = re.compile(_NO_BRACE.pattern + "([{}])", re.DOTALL)
_CHUNK = 1 << 16


def is_array(head: str) -> bool:
    """Also true of pretty-printed objects, which are cut apart in the same way."""
    return bool(_START.match(head) or _PAGE.match(head))


def objects_in(head: str, rest: TextIO, limit: int) -> Iterator[str]:
    """The text of each outermost object, and then of one that the file's end cut short.

    Of an object past the limit only enough is kept to show that it is.
    """
    page = _PAGE.match(head)
    text, position, start, depth, too_long = head, page.end() if page else 0, 0, 0, ""
    while True:
        while brace := _NEXT_BRACE.match(text, position):
            position = brace.end()
            if brace[1] == "{":
                start, depth = start if depth else position - 1, depth + 1
            elif depth and not (depth := depth - 1):
                yield too_long or text[start:position]
                too_long = ""
        done = start if depth else position
        text, position, start = text[done:], position - done, 0
        if len(text) > limit:
            too_long, text, position = text if depth else "", _open_string(text[position:]), 0
        # Doubling keeps a long record linear.
        if not (more := rest.read(max(_CHUNK, min(len(text), limit - len(text))))):
            break
        text += more
    if depth:
        yield too_long or text


def _open_string(text: str) -> str:
    """All that matters of a text with no brace: a quote that is still open, and a last backslash in it."""
    string = _NO_BRACE.sub("", text, count=1)
    return string[:1] + "\\" * ((len(string) - len(string.rstrip("\\"))) % 2)
