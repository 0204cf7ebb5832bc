"""Reading the language and the letter case of a reply."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

from detectors.checks.catalog.language import LANGUAGES, Language, LetterCase, languages_of
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import LONG_TURN, Clause

PHRASES = Phrases(__file__, name="|".join(sorted(name for name in LANGUAGES if " " not in name)))
PHRASES.data |= {"other_name": "|".join(PHRASES.data["other_names"]), "iso": "|".join(PHRASES.data["codes"])}
_NAMES: dict[str, str] = PHRASES.data["other_names"] | PHRASES.data["codes"]
_OTHER_CASE: dict[Literal["lower", "upper"], Literal["lower", "upper"]] = {"lower": "upper", "upper": "lower"}


class UsersLanguage(Language):
    """Stands for the language of the last user turn, until that turn is known."""


def users_language(prompt: Prompt) -> Language | None:
    """A long turn may be a template or documents in one language, around a question in another."""
    text = prompt.last_user_text
    languages = languages_of(text) if len(text) <= LONG_TURN else set()
    languages = languages - {"japanese"} or languages  # A few Chinese characters could be either.
    return Language(languages.pop()) if len(languages) == 1 else None


def read_case(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    for case, other in _OTHER_CASE.items():
        found = getattr(PHRASES, case).search(plain)
        if not found or PHRASES.some_of_it.search(PHRASES.every_word.sub("", plain).partition(", even")[0]):
            continue
        if COMMON.topic.search(plain[: found.start()].rpartition(" in ")[2][-30:]):
            continue
        if clause.negated(*found.span()):
            yield from [LetterCase(other)] if PHRASES.of_any_letter.match(plain) else ()
        elif PHRASES.all_of_it.search(plain):
            yield LetterCase(case)


def read_language(clause: Clause) -> Iterator[Rule]:
    if not PHRASES.any_mention.search(clause.plain):
        return
    named = PHRASES.code.search(clause.plain) or PHRASES.no_other.search(clause.plain)
    if not named and (clause.system or COMMON.duration.search(clause.sentence)):
        named = PHRASES.alone.fullmatch(clause.plain)
    of_the_reply = replace(clause, plain=PHRASES.of_the_input.sub("x", clause.plain))
    if named := named or _in_language(of_the_reply):
        language = _NAMES.get(named[1], named[1])
        if language == "chinese" and (script := PHRASES.script.search(named[0])):
            language = f"{script.lastgroup} chinese"
        yield Language(language)
    elif clause.asks(PHRASES.same_language) and not PHRASES.overruled.search(clause.sentence):
        yield UsersLanguage("english")


def _in_language(clause: Clause) -> re.Match[str] | None:
    """As in "reply in French", if no other language or task is spoken of."""
    plain = clause.plain
    found = PHRASES.in_language.search(plain)
    if not found or (clause.negated(found.start(1), len(plain)) and "thing but" not in found[0]):
        return None
    if len(set(PHRASES.language.findall(plain))) > 1 or not (
        PHRASES.speaking.search(plain) or len(plain) < 25
    ):
        return None
    before = plain[: found.start()]
    if PHRASES.something_else.search(before) and not PHRASES.of_the_reply.search(before):
        return None
    return (
        None if PHRASES.translating.search(plain) and PHRASES.second_task.search(clause.sentence) else found
    )
