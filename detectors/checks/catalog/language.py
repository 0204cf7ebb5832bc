"""The letter case of a reply, and its language: by script, and in the Latin script by the commonest words."""

import re
import tomllib
from collections import Counter
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Literal

from detectors.checks.rule import Rule, Texts
from detectors.checks.unwrap import outside_fences
from detectors.checks.verdict import Cause, Outcome, met, missed, unscored
from detectors.conversation import Reply

# A language-identification library would replace only `_latin_languages`, and names one language even for
# five words, where a check needs every language that the text could be in.
_DATA = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_LETTERS = {name: re.compile(f"[{script['letters']}]+") for name, script in _DATA["scripts"].items()}
_WRITTEN_IN = {name: script["languages"] for name, script in _DATA["scripts"].items()}
_VOCABULARY = {language: frozenset(words.split()) for language, words in _DATA["words"].items()}
_COMMON_IN = {
    word: [language for language, common in _VOCABULARY.items() if word in common]
    for word in chain(*_VOCABULARY.values())
}
_CHINESE = {name: re.compile(f"[{characters}]") for name, characters in _DATA["chinese"].items()}
LANGUAGES: set[str] = {*_VOCABULARY, *_CHINESE}.union(*_WRITTEN_IN.values())

_NOT_PROSE = re.compile(r'https?://\S+|`[^`\n]*+`|"\w{1,40}"\s?:|</?\w{1,40}>')
_SAMPLE = 3000
_DENSE = {"han": 3, "kana": 2, "hangul": 2}  # One such character says as much as several letters.


def scripts_in(text: str) -> dict[str, int]:
    """How many letters each script has in the text."""
    scripts = {"latin": _LETTERS["latin"]} if text.isascii() else _LETTERS
    counts = {script: sum(map(len, letters.findall(text))) for script, letters in scripts.items()}
    return {script: count for script, count in counts.items() if count}


def languages_of(text: str) -> set[str]:
    """The languages that the text could well be in; empty when it is too short to tell."""
    prose = _NOT_PROSE.sub(" ", outside_fences(text)[:_SAMPLE])
    weights = {script: count * _DENSE.get(script, 1) for script, count in scripts_in(prose).items()}
    total = sum(weights.values())
    if total < 12:
        return set()
    main = [script for script, weight in weights.items() if weight >= 0.35 * total]
    found = {name for script in main for name in _WRITTEN_IN[script]}
    kana = weights.get("kana", 0)
    if kana > 0.15 * total:
        found.discard("chinese")
    elif not kana and weights.get("han", 0) > 20:
        found.discard("japanese")
    return found | _latin_languages(prose) if "latin" in main else found


def chinese_scripts(text: str) -> set[str]:
    """The way in which the text writes Chinese, or both if nothing tells."""
    hits = {name: len(marks.findall(text, 0, _SAMPLE)) for name, marks in _CHINESE.items()}
    return {name for name, count in hits.items() if count == max(hits.values())}


def _latin_languages(prose: str) -> set[str]:
    words = _LETTERS["latin"].findall(prose.lower())
    hits = Counter(chain.from_iterable(filter(None, map(_COMMON_IN.get, words))))
    best = max(hits.values(), default=0)
    if best < max(2, len(words) // 12):
        return set(_VOCABULARY)
    return {language for language, count in hits.items() if count > best / 2 or count >= best - 1}


@dataclass(frozen=True)
class Language(Rule):
    language: str

    kind = "language"
    dimension = "language"

    def __post_init__(self) -> None:
        if self.language.lower() not in LANGUAGES:
            raise ValueError(f"choose one of {', '.join(sorted(LANGUAGES))}")

    def check(self, reply: Reply) -> Outcome:
        if not (found := languages_of(reply.text)):
            return unscored("too short to tell")
        if "chinese" in found:
            found |= chinese_scripts(reply.text)
        if self.language.lower() in found:
            return met("in the language asked for")
        return missed("in another language", Cause.WRONG_LANGUAGE)

    def describe(self) -> str:
        return f"in {self.language.title()}"


@dataclass(frozen=True)
class LetterCase(Rule):
    letters: Literal["lower", "upper"]

    kind = "case"
    dimension = "case"

    def check(self, reply: Reply) -> Outcome:
        wrong = sum(map(str.isupper if self.letters == "lower" else str.islower, reply.text))
        reason = f"{wrong} letters in the wrong case"
        if not wrong and reply.text.lower() == reply.text.upper():
            return unscored("no letter has a case")
        return missed(reason, Cause.WRONG_CASE, partly=wrong * 20 < len(reply.text)) if wrong else met(reason)

    def describe(self) -> str:
        return f"all in {self.letters} case"

    def __repr__(self) -> str:
        return f"Case(letters={self.letters!r})"  # Stored signatures of a user's checks hash this.


@dataclass(frozen=True)
class NoStrayScript(Rule):
    """A few letters of a script that the prompt never uses. A quoted or glossed word is not stray."""

    expected: Texts = ()

    kind = "no_stray_script"
    dimension = "language"
    generic = True
    has_lenient_reading = False

    def check(self, reply: Reply) -> Outcome:
        stray = 0
        if not reply.text.isascii():
            counts = scripts_in(_CITED.sub(" ", outside_fences(reply.text)))
            usual = {"latin", "greek", *self.expected}  # Greek letters are everyday mathematics.
            stray = sum(count for script, count in counts.items() if script not in usual)
        reason = f"{stray} letters of a script that the prompt does not use"
        return missed(reason, Cause.STRAY_SCRIPT, partly=True) if stray else met(reason)


_CITED = re.compile(r'\([^()\n]{0,200}+\)|["“「*][^"“”「」*\n]{0,200}+["”」*]')
