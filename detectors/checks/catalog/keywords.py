"""Words that must or must not be there."""

import re
from dataclasses import dataclass
from functools import lru_cache

from detectors.checks.rule import Rule, SomeTexts, quoted
from detectors.checks.verdict import Cause, Outcome, all_found, met, missed
from detectors.conversation import Reply

_SAME_MARKS = str.maketrans("’‘“”，！？：；（）–—\u00a0", "''\"\",!?:;()-- ")


def folded(text: str) -> str:
    """Case, spacing and the style of quotes make no difference to wording."""
    return " ".join(text.translate(_SAME_MARKS).casefold().split())


@lru_cache(maxsize=2048)
def whole_word(word: str) -> re.Pattern[str]:
    # Chinese has no spaces, so only a Latin letter or digit at an edge needs a boundary.
    before = "(?<![a-z0-9])" if word[:1].isascii() and word[:1].isalnum() else ""
    after = "(?![a-z0-9])" if word[-1:].isascii() and word[-1:].isalnum() else ""
    return re.compile(before + re.escape(word) + after)


def occurrences(word: str, text: str) -> int:
    return in_folded(word, folded(text))


def in_folded(word: str, text: str) -> int:
    word = folded(word)
    return len(whole_word(word).findall(text)) if word in text else 0


class KeywordRule(Rule):
    dimension = "keywords"
    has_lenient_reading = False


@dataclass(frozen=True)
class RequiredWords(KeywordRule):
    """A longer form counts: "orders" holds "order"."""

    words: SomeTexts
    any: bool = False

    kind = "required_words"

    def check(self, reply: Reply) -> Outcome:
        text = folded(reply.text.replace("**", ""))
        found = sum(folded(word.replace("**", "")).rstrip(".。") in text for word in self.words)
        wanted = 1 if self.any else len(self.words)
        return all_found(min(found, wanted), wanted, "required words", Cause.MISSING_WORD)

    def describe(self) -> str:
        return f"includes {'one of ' if self.any else ''}{quoted(self.words)}"


@dataclass(frozen=True)
class ForbiddenWords(KeywordRule):
    words: SomeTexts

    kind = "forbidden_words"

    def check(self, reply: Reply) -> Outcome:
        text = folded(reply.text)
        found = sum(bool(in_folded(word, text)) for word in self.words)
        reason = f"{found} of {len(self.words)} forbidden words"
        return missed(reason, Cause.FORBIDDEN) if found else met(reason)

    def describe(self) -> str:
        return f"never {quoted(self.words)}"
