"""Faults of the server between the model and the caller: its template's tokens, and broken encoding."""

import re
import tomllib
import unicodedata
from pathlib import Path

from detectors.checks.catalog.behaviour import BehaviourRule
from detectors.checks.catalog.language import languages_of
from detectors.checks.unwrap import outside_fences
from detectors.checks.verdict import Cause, Outcome, met, missed
from detectors.conversation import Reply

_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
SPECIAL_TOKEN = re.compile("|".join(_DATA["special_tokens"]))
_QUOTED = re.compile(r"`[^`\n]{1,200}+`|<s>[^<\n]{1,200}+</s>(?!\s*$)")  # Code, and HTML's strike-through.

# UTF-8 read as Latin-1 or Windows-1252: a lead byte, then those that follow. Also tokens left undecoded.
_FOLLOWS = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]"
_MOJIBAKE = re.compile(
    rf"\ufffd|\\ufffd|Ã(?<![A-Z]Ã){_FOLLOWS}|Â[\xa0-\xbf]|â€|ðŸ|[ÐÑØÙ]{_FOLLOWS}[ÐÑØÙ]{_FOLLOWS}"
    rf"|[à-í]{_FOLLOWS}{{2}}[à-ï]{_FOLLOWS}|Ġ[a-z]+Ġ|▁[a-z]+▁[a-z]+▁"
)
_WORD = re.compile("[a-z]+")
_SAMPLE = 1000


def _unaccented(word: str) -> set[str]:
    """With each accented letter made plain, and with it left out."""
    return {form.encode("ascii", "ignore").decode() for form in (unicodedata.normalize("NFD", word), word)}


_DAMAGED = {
    language: {form for word in words.split() for form in _unaccented(word) if len(form) > 1}
    for language, words in _DATA["accented_words"].items()
}
_ANY_DAMAGED = set().union(*_DAMAGED.values())


class NoSpecialTokens(BehaviourRule):
    kind = "no_special_tokens"

    def check(self, reply: Reply) -> Outcome:
        text = reply.content
        if SPECIAL_TOKEN.search(text) and SPECIAL_TOKEN.search(_QUOTED.sub("", outside_fences(text))):
            return missed("holds a token of the model's chat template", Cause.SPECIAL_TOKEN)
        return met("no special token")


class NotGarbled(BehaviourRule):
    kind = "not_garbled"

    def check(self, reply: Reply) -> Outcome:
        fault = garbling(reply.content)
        return missed(fault, Cause.GARBLED) if fault else met("readable")


def garbling(text: str) -> str | None:
    """How the text's encoding is broken, if it is."""
    if not text.isascii() or "\\ufffd" in text:
        return "holds wrongly decoded characters" if _MOJIBAKE.search(text) else None
    if " the " in text or "\\u" in text:  # English, or accents that JSON has escaped.
        return None
    damaged = _ANY_DAMAGED.intersection(_WORD.findall(text[:_SAMPLE].lower()))
    languages = languages_of(text) if len(damaged) > 1 else set()
    if "english" not in languages and any(len(damaged & _DAMAGED.get(one, set())) > 1 for one in languages):
        return "has lost its accents"
    return None
