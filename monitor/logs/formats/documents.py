"""Cutting a JSON array, or pretty-printed objects, into records without holding the whole file."""

import re
from collections.abc import Iterator
from typing import TextIO

_START = re.compile(r'\s*(\[\s*[{\]]|\{[ \t]*\r?\n|\{[^\n]*,[ \t]*\r?\n[ \t]+")')
_PAGE = re.compile(r'\s*\{\s*"(?:data|records|observations|items)"\s*:\s*(?=\[\s*\{)')  # As APIs export.
# Everything up to the next brace that is outside a string. A broken string ends with its line.
_NEXT_BRACE = re.compile(r'(?:[^"{}]++|"(?:[^"\\\n]++|\\.)*+["\n])*+([{}])', re.DOTALL)
_CHUNK = 1 << 16


def is_document(head: str) -> bool:
    return bool(_START.match(head) or _PAGE.match(head))


def objects_in(head: str, rest: TextIO) -> Iterator[str]:
    """The text of each outermost object, and then of one that the file's end cut short."""
    page = _PAGE.match(head)
    text, position, start, depth = head, page.end() if page else 0, 0, 0
    while True:
        while brace := _NEXT_BRACE.match(text, position):
            position = brace.end()
            if brace[1] == "{":
                start, depth = start if depth else position - 1, depth + 1
            elif depth and not (depth := depth - 1):
                yield text[start:position]
        done = start if depth else position
        text, position, start = text[done:], position - done, 0
        if not (more := rest.read(max(_CHUNK, len(text)))):  # Doubling keeps a long record linear.
            break
        text += more
    if depth:
        yield text
