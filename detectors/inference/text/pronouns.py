"""Putting back what a pronoun stands for: "Emoji upset people, so leave them out" bans emoji."""

import re
from collections.abc import Iterable

from detectors.checks.catalog.language import LANGUAGES
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.numbers import NUMBER
from detectors.inference.text.units import LENGTHS, UNIT

PHRASES = Phrases(__file__, number=NUMBER, language="|".join(sorted(LANGUAGES)))


def resolved(clause: str, *earlier: str) -> str:
    """The clause with its pronoun replaced by what the first fitting text names; unchanged if none does."""
    if " out" in clause or " off" in clause:
        clause = PHRASES.leaves_out.sub(r"never use \1", clause)
    if not any(earlier):
        return clause
    plain = clause.lower()
    readings: Iterable[str] = ()
    if (bound := PHRASES.bare_bound.fullmatch(plain)) and (bound["before"] or bound["after"]):
        units = (name[0] for text in earlier for name in reversed([*UNIT.finditer(text.lower())]))
        readings = (bound.expand(rf"\g<before>\g<amount> {unit}\g<after>") for unit in units)
    elif PHRASES.bans_it.search(plain):
        readings = map(_banned, earlier)
    elif it := PHRASES.wants_it.search(plain):
        named = [f"the phrase {mark}" for mark in COMMON.quote.findall(earlier[0])]
        named = named or PHRASES.format.findall(earlier[0]) or _things(earlier[0])
        readings = [clause[: it.start("it")] + named[0] + clause[it.end("it") :]] if len(named) == 1 else []
    return next(filter(None, readings), clause)


def _banned(earlier: str) -> str:
    if words := COMMON.quote.findall(earlier) or PHRASES.proper_name.findall(earlier):
        return f"never use the words {', '.join(words)}"
    return f"never use any {', '.join(things)}" if (things := _things(earlier)) else ""


def _things(text: str) -> list[str]:
    plain, vague = text.lower(), (*LENGTHS, "entries", "questions")
    named = [name[0] for name in UNIT.finditer(plain) if name.lastgroup not in vague or "mark" in name[0]]
    return named + re.findall("markdown", plain)
