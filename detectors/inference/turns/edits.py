"""Follow-up turns that edit an earlier rule and do not restate it: "make it two", "rename x to y"."""

import re
from dataclasses import dataclass, replace
from typing import Any

from detectors.checks.catalog.counts import Count
from detectors.checks.rule import Rule
from detectors.inference.phrases import Phrases
from detectors.inference.text.numbers import NUMBER, value_of

PHRASES = Phrases(__file__, number=NUMBER)
_TEXT_FIELDS = ("keys", "header", "columns", "words", "options", "names")
_FIXED_TEXT = ("required_words", "starts_with", "ends_with")


@dataclass(frozen=True, slots=True)
class RuleEdit:
    number: int | None = None
    swap: tuple[str, str] | None = None  # A name, and the one that replaces it.
    literal: str | None = None  # New wording for a fixed text, as in "the tag is now #Safe".

    def applied_to(self, rule: Rule) -> Rule | None:
        """The rule as edited, or None if the edit cannot be about it."""
        if self.number is not None and isinstance(rule, Count) and (rule.max or (rule.min or 0) > 1):
            floor = self.number if rule.max in (rule.min, None) else None
            return replace(rule, max=rule.max and self.number, min=floor)
        edited: dict[str, Any] = {}
        for field in _TEXT_FIELDS:
            texts = getattr(rule, field, ())
            if self.swap and self.swap[0] in texts:
                edited[field] = tuple(self.swap[1] if text == self.swap[0] else text for text in texts)
            elif self.literal and rule.kind in _FIXED_TEXT and len(texts) == 1:
                edited[field] = (self.literal,)
        return replace(rule, **edited) if edited else None


def edit_in(text: str) -> RuleEdit | None:
    """An empty edit means that some rule was altered, and that nothing here can tell how."""
    if number := PHRASES.new_number.search(text.lower()):
        return RuleEdit(number=value_of(number[1] or number[2]))
    swap, new = PHRASES.swap.search(text), PHRASES.new_literal.search(text)
    literal = (new[1] or new[2]).strip() if new and (new[1] or re.search(r"[#@\d\[:]", new[2])) else None
    if swap or literal or PHRASES.undoes.search(text.lower()):
        return RuleEdit(swap=(swap[1] or swap[2], swap[3] or swap[4]) if swap else None, literal=literal)
    return None
