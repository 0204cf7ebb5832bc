"""Hiding what a prompt quotes or pastes, so that it is not read as an instruction.

Hidden text is overwritten in place, so every offset still points into the original.
"""

import re
from collections.abc import Iterator

from detectors.inference.phrases import Phrases

PHRASES = Phrases(__file__)
QUOTED, PASTED = "\x01", "\x02"

_OPENING = re.compile(
    r'```|"""|\'\'\'|<([A-Za-z][\w-]{0,30})(?: [^<>\n]{0,200})?>|\{(?=\s{0,40}["\'])|^>[^\n]*', re.M
)
_PROSE = re.compile(r"[^<]{60}")
_BRACE_OR_STRING = re.compile(r'[{}]|"(?>[^"\\\n]|\\.){0,500}+"')
_QUOTATION = re.compile(
    r'(?<!\d)"[^"\n]{1,2000}+"|[“”][^“”"]{1,2000}+[”"]|「[^「」]{1,2000}+」'
    r"|『[^『』\n]{1,200}+』|`[^`\n]{1,200}+`"
    r"|‘(?>[^‘’\n]|’(?=[a-z])){1,200}+’|(?<![A-Za-z0-9])'(?>[^'\n]|'(?=[a-z])){1,200}+'"
    r'|(?<=[:：\n])\s?"[^"]{1,4000}+"'
)


def hide_material(text: str, system: bool) -> str:
    text = text.replace(QUOTED, " ").replace(PASTED, " ")
    announced = PHRASES.announcement.search(text) if "\n" in text else None
    if announced and (retrieved := PHRASES.retrieved.match(text, announced.end())):
        start, end = retrieved.span(retrieved.lastindex or 0)
        text = text[:start] + PASTED * (end - start) + text[end:]
    kept, position = [], 0
    for start, end in _blocks(text, system):
        kept += [text[position:start], PASTED * (end - start)]
        position = end
    return _QUOTATION.sub(_hide_quotation, "".join((*kept, text[position:])))


def _hide_quotation(quotation: re.Match[str]) -> str:
    body = quotation[0].lstrip()
    return quotation[0][: -len(body)] + '"' + QUOTED * (len(body) - 2) + '"'


def _blocks(text: str, system: bool) -> Iterator[tuple[int, int]]:
    """Code fences, triple quotes, block quotes, JSON objects, and tags that hold data."""
    position = 0
    closing_tags = set(re.findall(r"</([\w-]{1,31})>", text))
    while opening := _OPENING.search(text, position):
        start, position = opening.span()
        mark, tag = opening[0], opening[1]
        if tag and (tag not in closing_tags or _holds_instructions(tag.lower(), text, position, system)):
            continue
        if system and mark.startswith(">"):
            continue  # Here it marks a list or a note, and quotes nobody.
        if mark == "{":
            position = closing_brace(text, start)
        elif not mark.startswith(">"):
            closing = f"</{tag}>" if tag else mark
            if (end := text.find(closing, position)) < 0:
                closing_tags.discard(tag)
                continue
            if _is_only_named(opening, end):
                continue
            position = end + len(closing)
        yield start, position


def _holds_instructions(tag: str, text: str, start: int, system: bool) -> bool:
    """In a system prompt, so does any tag around whole sentences, unless its name says that it holds data."""
    if PHRASES.instruction_tag.search(tag):
        return True
    return system and not PHRASES.data_tag.search(tag) and bool(_PROSE.match(text, start))


def _is_only_named(opening: re.Match[str], end: int) -> bool:
    """A mark that a sentence speaks of opens no block: "no ``` fences", "use <answer></answer> tags"."""
    text, (start, inside) = opening.string, opening.span()
    in_a_sentence = text[max(start - 20, 0) : start].rstrip(" ")[-1:] not in "\n:："
    if opening[1]:
        return text[inside] != "\n" and (in_a_sentence or end - inside < 4)
    return opening[0] == "```" and in_a_sentence and text[inside] in " ).,）"


def closing_brace(text: str, start: int) -> int:
    """The offset just past the object that opens at `start`; the text's end if it never closes."""
    depth = 0
    for token in _BRACE_OR_STRING.finditer(text, start):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 0:
            return token.end()
    return len(text)
