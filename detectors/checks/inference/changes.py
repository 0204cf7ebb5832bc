"""Follow-up turns that edit an earlier rule and do not restate it: "make it two", "rename x to y"."""

import re
from dataclasses import dataclass, replace
from typing import Any

from detectors.checks.catalog.counts import Count
from detectors.checks.inference.phrases import finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.checks.rule import Rule

_NEW_NUMBER = re.compile(
    r"(?:(?:make|change|raise|lower|bump|cut|drop|tighten|loosen|increase|reduce|bring|set|extend|relax|trim)"
    r"(?: (?:it|that|them|the (?:[a-z]+ )?(?:limit|cap|max|maximum|count|list)))?(?: up| down| just| back)?"
    r"(?: to)?|(?:limit|cap) is(?: now)?|let's (?:do|say)|go (?:with|up to)|(?:just|only) give me"
    r"|(?:改|放宽|缩短?|减少?|增加)[成为到]|只要)"
    rf" ?({NUMBER})[个条]?(?=\W*$|[,.，。;就]| (?:instead|from|going|now|please|max|this|for the))"
    rf"|(?:^|[.,:] )(?:just |only |max )?({NUMBER})"
    r" (?:from now|instead|is (?:enough|plenty)|will do|going forward"
    r"|at most|max\b(?! \w+s)|tops|for the rest)"
)
_LITERAL = r"""(?:["'“‘「]([^"'”’」\n]{1,60})["'”’」]|([#@\[]?[A-Za-z][\w-]*[\]:]?))"""
_SWAP = re.compile(
    r"(?:rename|change|replace|swap|把)(?: the)?(?: key| field"
    rf"| column)? ?{_LITERAL}(?: key| field| column|字段)?"
    rf" ?(?:to|with|for|as|改名?[成为叫]|换成) ?{_LITERAL}",
    re.I,
)
_NEW_LITERAL = re.compile(
    r"(?:is now|changed? (?:[a-z]+ ){0,3}to|becomes"
    rf"|switch (?:[a-z]+ ){{0,3}}to|改[成为]|换成) ?{_LITERAL}",
    re.I,
)
_UNDOES = finder(
    """renamed?, (?:double|halve) (?:it|that), too (?:tight|strict|restrictive), changed, is now, instead,
    no longer, reversed, after all, scratch that, change of plan, stop [a-z]+ing,
    leave [a-z ]{1,24} (?:off|out), (?:drop|remove|lose|skip) the""",
    "改[成为用名] 换成 去掉 不用再 不要再?加",
)
_TEXT_FIELDS = ("keys", "header", "columns", "words", "options", "names")
_FIXED_TEXT = {"required_words": "words", "starts_with": "options", "ends_with": "options"}


@dataclass(frozen=True, slots=True)
class Change:
    number: int | None = None
    swap: tuple[str, str] | None = None  # A name, and the one that replaces it.
    literal: str | None = None  # New wording for a fixed text, as in "the tag is now #Safe".

    def applied_to(self, rule: Rule) -> Rule | None:
        """The rule as changed, or None if the change cannot be about it."""
        if self.number is not None and isinstance(rule, Count) and (rule.max or (rule.min or 0) > 1):
            floor = self.number if rule.max in (rule.min, None) else None
            return replace(rule, max=rule.max and self.number, min=floor)
        edited: dict[str, Any] = {}
        for field in _TEXT_FIELDS:
            texts = getattr(rule, field, ())
            if self.swap and self.swap[0] in texts:
                edited[field] = tuple(self.swap[1] if text == self.swap[0] else text for text in texts)
            elif self.literal and _FIXED_TEXT.get(rule.kind) == field and len(texts) == 1:
                edited[field] = (self.literal,)
        return replace(rule, **edited) if edited else None


def change_in(text: str) -> Change | None:
    """An empty change means that some rule was altered, and that nothing here can tell how."""
    plain = text.lower()
    if number := _NEW_NUMBER.search(plain):
        return Change(number=value_of(number[1] or number[2]))
    swap, new = _SWAP.search(text), _NEW_LITERAL.search(text)
    is_literal = new and (new[1] or re.search(r"[#@\d\[:]", new[2]))
    if not (swap or is_literal or _UNDOES.search(plain)):
        return None
    return Change(
        swap=(swap[1] or swap[2], swap[3] or swap[4]) if swap else None,
        literal=(new[1] or new[2]).strip() or None if new and is_literal else None,
    )
