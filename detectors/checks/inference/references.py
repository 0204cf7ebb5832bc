"""Putting back what a pronoun stands for: "Emoji upset people, so leave them out" bans emoji."""

import re
from collections.abc import Iterable

from detectors.checks.catalog.language import LANGUAGES
from detectors.checks.inference.phrases import QUOTE, any_of
from detectors.checks.inference.quantities import NUMBER
from detectors.checks.inference.unit_names import LENGTHS, NAME

_IT = any_of(
    """(?:any|either|both|all|none) of (?:them|these|those), it, them, either(?: one| word)?, both, any,
    one,
    (?:that|this|these|those)(?: exact| very| two)?(?: (?:word|phrase|term|line|sentence|name
    |wording)s?)?"""
)
_USING = any_of("(?:us|say|includ|writ|add|send|mention|typ|put|produc|output|emit|print)(?:e|[dt]?ing)?")
_WHERE = (
    r"(?: (?:at all|ever|again|altogether|entirely|completely|anywhere|please|yourself|here|verbatim|exactly"
    r"|(?:in|of|from|to) (?:your|any|every|each|a|the|these) [a-z]+|instead"
    r"|(?:even|from now|from here|going|for the rest|every|for every[a-z]*|in anything|in what) .*))*"
    r"(?:,.*|\W*)$"
)
_BANS_IT = re.compile(
    rf"(?:(?:never|not|n't|stop|avoid)(?: ever)? {_USING} {_IT}|(?:leave|keep|cut) {_IT} (?:out|off)"
    rf"|(?:avoid|skip|drop|omit|(?:do|go) without|steer clear of|no more of) {_IT}|use (?:none|neither)"
    r"|there (?:should|must) be none"
    rf"|^(?:so )?(?:please )?(?:don't|do not|none)|^(?:it|they|both|these|those) (?:is|are) (?:all )?banned"
    rf"|^(?:(?:it|they) (?:must|should|may) (?:never|not)|neither (?:must|should|may)(?: ever)?) .*){_WHERE}"
    r"|^(?:所以|因此)?请?(?:一律|都|千万|一个都)?(?:不要|别|勿|禁止|不能"
    r"|不得)再?(?:使用|用|出现|加|带|发|提)了?。?$"
)
_WANTS_IT = re.compile(rf"(?:with|include|append|add|use|stick to|in) (?P<it>{_IT}){_WHERE}")
# "Numbered steps. Five at most."
_BARE_BOUND = re.compile(
    r"(?P<before>(?:max(?:imum)?(?: of)?|at (?:most|least)|(?:no|never) more than|up to|exactly) )?"
    rf"(?P<amount>{NUMBER}(?:(?:-"
    rf"| to ){NUMBER})?)(?: of them)?(?P<after> at most| max(?:imum)?| tops"
    r"| or fewer)?\.?"
)
_LEAVES_OUT = re.compile(
    rf"\b(?:leave|keep) (?!{_IT})([^.;]{{1,60}}?) (?:out|off)(?: of [a-z]+ [a-z]+)?\b(?! of)", re.I
)
_FORMAT = re.compile("|".join(("json", "yaml", "xml", "csv", "plain text", *sorted(LANGUAGES))), re.I)
_PROPER_NAME = re.compile(r"(?:name|word|term) ([A-Z]\w+)")
_MARKUP = re.compile("markdown")


def resolved(clause: str, *earlier: str) -> str:
    """The clause with its pronoun replaced by what the first fitting text names; unchanged if none does."""
    if " out" in clause or " off" in clause:
        clause = _LEAVES_OUT.sub(r"never use \1", clause)
    if not any(earlier):
        return clause
    plain = clause.lower()
    readings: Iterable[str | None] = ()
    if (bound := _BARE_BOUND.fullmatch(plain)) and (bound["before"] or bound["after"]):
        readings = (_with_unit(bound, text) for text in earlier)
    elif _BANS_IT.search(plain):
        readings = map(_banned, earlier)
    elif wanted := _WANTS_IT.search(plain):
        readings = (_with_thing(clause, wanted, text) for text in earlier[:1])
    return next(filter(None, readings), clause)


def _with_unit(bound: re.Match[str], earlier: str) -> str | None:
    units = [name[0] for name in NAME.finditer(earlier.lower())]
    return f"{bound['before'] or ''}{bound['amount']} {units[-1]}{bound['after'] or ''}" if units else None


def _banned(earlier: str) -> str | None:
    if quotations := re.findall(QUOTE, earlier):
        return f"never use the words {', '.join(quotations)}"
    if name := _PROPER_NAME.search(earlier):
        return f"never use the word {name[1]}"
    return f"never use any {', '.join(things)}" if (things := _things(earlier.lower())) else None


def _with_thing(clause: str, wanted: re.Match[str], earlier: str) -> str | None:
    named = [f"the phrase {mark}" for mark in re.findall(QUOTE, earlier)]
    named = named or _FORMAT.findall(earlier) or _things(earlier.lower())
    return (
        f"{clause[: wanted.start('it')]}{named[0]}{clause[wanted.end('it') :]}" if len(named) == 1 else None
    )


def _things(plain: str) -> list[str]:
    vague = (*LENGTHS, "entries", "questions")
    named = [name[0] for name in NAME.finditer(plain) if name.lastgroup not in vague or "mark" in name[0]]
    return named + _MARKUP.findall(plain)
