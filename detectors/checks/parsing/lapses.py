"""Marks that do harm by appearing: gaps left unfilled, markup where it cannot show, the other script."""

import re
from functools import lru_cache

from detectors.checks.catalog.language import chinese_scripts
from detectors.checks.parsing.parts import Mark, ParsedReply, any_of
from detectors.conversation import Prompt

_UNFILLED, _ELIDED, _MARKED_UP = "unfilled placeholders", "elided code", "Markdown in plain text"
LAPSES = [Mark("feature", text) for text in (_UNFILLED, _ELIDED, _MARKED_UP, *sorted(chinese_scripts("")))]

_READ = 6000  # Characters.
_BLANK = re.compile(rf"(?i)[\[<]{any_of('blanks')}[\]>](?!\()")
_ELISION = re.compile(rf"(?im)^[ \t]*+(?:#|//|/\*|<!--|--)[ \t.…(]*+{any_of('elisions')}")
_SAMPLE_STRING = re.compile(r'"(?:[A-Za-z _]{2,20}+[1-9]|x{3,9}|\.\.\.|<[^<>"\n]{1,40}+>)"')
_MARKDOWN = re.compile(r"(?m)\*\*\w|^[-*] \S")
_PLAIN_CHANNEL = re.compile(rf"(?i)\b{any_of('plain_channels')}\b")
_KANA = re.compile(r"[\u3041-\u30fa]")


def read_lapses(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    text = text[:_READ]
    samples = _SAMPLE_STRING.findall(text) if '"' in text else ()
    if _BLANK.search(text) or (samples and any(map(prompt.text.__contains__, samples[:10]))):
        parsed.mark("feature", _UNFILLED)
    if ("#" in text or "/" in text or "--" in text) and _ELISION.search(text):
        parsed.mark("feature", _ELIDED)
    if prompt.turns and _is_for_plain_channel(prompt.turns[0].text[:_READ]) and _MARKDOWN.search(text):
        parsed.mark("feature", _MARKED_UP)
    if not text.isascii() and len(scripts := chinese_scripts(text)) == 1 and not _KANA.search(text):
        parsed.mark("feature", scripts.pop())


@lru_cache(maxsize=256)
def _is_for_plain_channel(instructions: str) -> bool:
    """In a chat window, bold words and bullets are only style."""
    return bool(_PLAIN_CHANNEL.search(instructions))
