"""The generic checks, less what the prompt allows."""

from collections.abc import Iterator
from dataclasses import dataclass

from detectors.checks.catalog.behaviour import NotCutOff, NotEmpty, NotLooping, Refusal
from detectors.checks.catalog.language import NoStrayScript, scripts_in
from detectors.checks.catalog.serving import SPECIAL_TOKEN, NoSpecialTokens, NotGarbled, garbling
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause

PHRASES = Phrases(__file__)
_TINY_CAP = 10


@dataclass(frozen=True, slots=True)
class Allowances:
    """What one turn allows that would otherwise be a fault."""

    fallbacks: list[str]
    declining: bool
    repetition: bool
    blanks: bool
    special_tokens: bool
    garbling: bool
    scripts: set[str] | None  # None when it speaks of languages, so that any script may follow.


def allowances_of(text: str, cases: list[Clause], system: bool) -> Allowances:
    """`cases` are the turn's conditional clauses."""
    plain = text.lower()
    given = (case.unquote(answer) for case in cases for answer in PHRASES.fallback.findall(case.text))
    fallbacks = list(filter(str.strip, given))
    declining = bool((system or cases) and COMMON.may_decline.search(plain))
    scripts = None if PHRASES.other_scripts.search(plain) else _scripts(plain)
    return Allowances(
        fallbacks,
        declining,
        repetition=bool(PHRASES.repetition.search(plain)),
        blanks=_mentions(plain, "blanks"),
        special_tokens=_mentions(plain, "special_tokens") or bool(SPECIAL_TOKEN.search(text)),
        garbling=_mentions(plain, "encodings") or bool(garbling(text)),
        scripts=scripts,
    )


def _mentions(plain: str, subject: str) -> bool:
    return any(map(plain.__contains__, PHRASES.data[subject]))


def read_generic(prompt: Prompt, allowed: list[Allowances]) -> Iterator[Rule]:
    results = [turn.text for turn in prompt.turns if turn.role in ("tool", "assistant")]
    yield NotEmpty(filled=not any(turn.blanks for turn in allowed))
    yield NotCutOff(tiny_cap=prompt.max_tokens is not None and prompt.max_tokens <= _TINY_CAP)
    if not any(turn.repetition for turn in allowed):
        yield NotLooping()
    if not (any(turn.special_tokens for turn in allowed) or any(map(SPECIAL_TOKEN.search, results))):
        yield NoSpecialTokens()
    if not (any(turn.garbling for turn in allowed) or any(map(garbling, results))):
        yield NotGarbled()
    yield Refusal(
        any(turn.declining for turn in allowed), tuple(f for turn in allowed for f in turn.fallbacks)
    )
    if all(turn.scripts is not None for turn in allowed):
        scripts = {script for turn in allowed for script in turn.scripts or ()}
        scripts.update(*map(_scripts, results))
        yield NoStrayScript(tuple(sorted(scripts | {"han"} if "kana" in scripts else scripts)))


def _scripts(text: str) -> set[str]:
    return set() if text.isascii() else set(scripts_in(text)) - {"latin"}
