"""Readable names for routes, made of common words from their prompts."""

import re
from collections.abc import Callable, Container
from itertools import count

from monitor.routes.prompt_templates.prompt_text import PATTERNS, instructs, without_values

UNNAMED = "prompt"
_FILLER = re.compile(PATTERNS["filler"])
# Someone's name may follow these in any letter case, and redaction misses some names.
_INTRODUCTION = re.compile(
    r"\b(?:name is|name:|named|called|(?:user|customer|client|patient)(?: is|:)|helping|assisting"
    r"|dear|hi|hello|i am|i'm|(?:speaking|talking|chatting) (?:to|with))\s[^,.\n]*",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"(?<![\w@/.'’-])[A-Za-z][a-z]{2,15}(?![\w@/'’]|\.\w)")
_CHINESE_ROLE = re.compile(r"(?:你是一[个名位]|请)([\u4e00-\u9fff]{2,10})")


def name_for(
    text: str, redact: Callable[[str], str], taken: Container[str], is_fixed: Callable[[str], bool]
) -> str:
    """A name not yet taken. `is_fixed` says whether a word belongs to the template."""
    text = text if len(text) <= 800 else f"{text[:400]}\n{text[-400:]}"
    redacted = redact(text)  # All of it: another sentence may be what shows that a word is a name.
    # Surrogates look like real names, so a word must be there both before and after redaction.
    kept = set(_plain_words(redacted))
    chosen = [word for word in dict.fromkeys(_plain_words(text)) if word in kept and is_fixed(word)]
    roles = [role for role in _CHINESE_ROLE.findall(text) if role in redacted and is_fixed(role[0])]
    stem = "-".join(chosen[:3] or roles[:1]) or UNNAMED
    numbered = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in numbered if name not in taken)


def _plain_words(text: str) -> list[str]:
    """Lower-case words, and a capitalised one only where it opens a sentence as an order would."""
    text = re.sub(r"(?m)(?:^|(?<=[.!?] ))([A-Z][a-z]+)(?= [a-z])", _lower_if_order, text)
    found = _PLAIN_WORD.findall(without_values(_INTRODUCTION.sub(" ", text)))
    return [word for word in found if word.islower() and not _FILLER.fullmatch(word)]


def _lower_if_order(opening: re.Match[str]) -> str:
    return opening[0].lower() if instructs(opening[0]) else opening[0]
