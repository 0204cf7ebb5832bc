"""Finding a right answer inside the wrong wrapping."""

import re
from collections.abc import Iterator

from detectors.checks.verdict import Cause

Unwrapped = tuple[Cause, str]  # What was taken off, and what is left.

_FENCE_LANGUAGE = re.compile(r"[\w+#-]{0,20}[ \t]*\r?\n|json(?=\s*[{\[])")


def fenced_blocks(text: str) -> list[str]:
    """The inside of each closed code fence."""
    blocks = text.split("```")[1:-1:2]
    return [block[tag.end() :] if (tag := _FENCE_LANGUAGE.match(block)) else block for block in blocks]


def outside_fences(text: str) -> str:
    return "\n".join(text.split("```")[::2])


def sole_block(text: str) -> str | None:
    """The inside of the fence, when the text is one fenced block and nothing else."""
    text = text.strip()
    if len(text) < 7 or not (text.startswith("```") and text.endswith("```")) or "\n```" in text[3:-4]:
        return None
    tag = _FENCE_LANGUAGE.match(text, 3)
    return text[tag.end() if tag else 3 : -3]


def unfenced(text: str, allowed: bool) -> str:
    """The inside of a sole fence, where one is allowed; else the text."""
    return (sole_block(text) if allowed else None) or text


def without_wrapping(text: str) -> Iterator[Unwrapped]:
    """The text without its fence, its emphasis, its preamble or its sign-off."""
    if (block := sole_block(text)) is not None:
        yield Cause.FENCED, block
    elif blocks := fenced_blocks(text):
        yield Cause.EXTRA_TEXT, max(blocks, key=len)
    if "**" in text:
        yield Cause.MARKUP, text.replace("**", "")
    first, _, rest = text.strip().partition("\n")
    body, _, last = text.strip().rpartition("\n")
    preamble = bool(rest) and first.rstrip().endswith((":", "：", "!", "！"))
    sign_off = body.endswith("\n") and last.endswith(("?", "？", "!", "！"))
    if preamble:
        yield Cause.EXTRA_TEXT, rest.strip()
    if sign_off:
        yield Cause.EXTRA_TEXT, body.strip()
    if preamble and sign_off:
        yield Cause.EXTRA_TEXT, body.partition("\n")[2].strip()
