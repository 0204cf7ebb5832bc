"""Telling an order from a question, a permission or a remark."""

import re
from collections.abc import Iterator

from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Mood
from detectors.checks.inference.conditions import is_conditional, is_hedged, is_permission
from detectors.checks.inference.directives import DIRECTIVE, FINITE_VERB, is_directive
from detectors.checks.inference.phrases import FILLER, finder
from detectors.checks.inference.quantities import NUMBER
from detectors.checks.inference.references import resolved
from detectors.checks.inference.splitting import runs_of_clauses

_ADOPTS = re.compile(
    r"\b(?:keep|stick (?:to|with)|match|follow|do) (?:that|the same)(?= for| style| in|\W*$)"
)
_QUESTION = finder(
    """what, why, how, when, where, who, which, is, are, was, were, does, do (?:i|you|we|they), did, should,
    can (?:i|we|a|an|the), would (?:it|a)"""
)
# An order can ride on a question: "In one sentence, why...?", "Why, in ten words or less?"
_RIDER = re.compile(
    r"^(?:(?:in|using|with|as) [^,]{3,40}|[^,:]{0,30}(?:only|max|or less|one word|one sentence))(?=[,:] )"
    rf"|(?<=, )(?:in|using) [^,]{{0,20}}{NUMBER}[^,]{{3,30}}(?=\?$)"
    r"|(?:^|(?<=,))(?:用|以)[^,]{1,12}(?:回答|说|解释|概括)"
)
_CHINESE_REQUEST = finder("", "请(?!问) 帮我 能不能 能否 [你您]能 可以用")
# What follows these words is a rule for someone or something else.
_REPORTED = finder(
    """(?:tell|remind|inform|advise|warn|ask|teach|instruct|let|encourage) (?:the |our |all )?(?:users?
    |customers?|them|him|her|students?|people|callers?|guests?|my [a-z]+)(?! (?:what|how|why|where|in)\\b),
    (?:function|script|program|regex|class|method|macro|formula|test) (?:that|which|to|for|matching)
    (?! (?:only )?(?:expects|reads|needs|accepts|wants|parses|splits|looks|cannot|can't|takes your)),
    (?:query|endpoint|prompt|rule|policy|command|code) (?:that|which|to)(?! (?:only )?(?:expects|reads
    |parses|you|every|each|all|remember|follow)), validator,
    that (?:says|tells|requires|bans|asks|explains),
    (?:asking|telling|reminding|urging) [a-z ]{1,24} (?:to|that|not),
    (?:tips|advice|ideas|help) (?:for|on|with) [a-z]+ing, (?:learn|teach me)(?: how)? to,
    help [a-z]+ (?:to )?(?:shorten|write|keep|cut|trim|fit|learn),
    ^(?:flag|reject|detect|remove|penali[sz]e) (?:any|all|every) [a-z]+ (?:that|which|with),
    (?:explain|mention|say|says|said|state|explaining|know) that(?! you| every),
    (?<!by )(?<!avoid )(?<!stop )(?<!without )(?:saying|stating|announcing)(?= [a-z]),
    (?:he|she|they) (?:said|wants?|asked|told), told (?:me|us), (?:i|we) (?:read|heard|was told),
    (?:messages?|rules?|policy|spec|form|app|site) says?(?! that)""",
    "(?:告诉|提醒|告知|建议|引导)(?:用户|客户|顾客|他|她|学生) (?:老师|老板|领导|客户|同事"
    "|经理|编辑|学校|导师|朋友|他|她)们?(?:说|要求|让|规定) "
    "(?:写|实现|编写)[^,]{0,12}(?:函数|脚本|程序|正则) 是否(?:包含|含有|出现|超过)",
)
# In a system prompt, whoever wants something of the reply speaks for its author.
_AUTHORITY = re.compile(
    r"(?:he|she|they|messages?|rules?|policy|spec|told|that|says?|said)\b|老|领|客|经|编|学"
)
_FOR_THE_USER = re.compile(
    r"请(?:提醒|告知|告诉)(?:用户|客户)。?$|, (?:so|and you should) (?:warn|remind|explain why)"
)
_DICTATED = re.compile(r" (?:with|phrase|sentence|line|like|words|exactly): .*")  # Words to be copied.
_TO_THE_MODEL = re.compile(rf"(?:{FILLER} )?(?:answer|reply|respond|output|keep (?:it|your))\b|请?回[答复]")


def instructions(sentence: str, rulebook: str, conditional: bool) -> Iterator[tuple[str, Mood]]:
    """The clauses that may bear on the reply. `rulebook` is the turn's text, if it is there to set rules."""
    plain = sentence.lower()
    if _is_question(plain) or _FOR_THE_USER.search(plain):
        if rider := _RIDER.search(plain):
            yield sentence[rider.start() : rider.end()], Mood.ORDER
        return
    conditional = conditional or (plain.startswith(("if ", "如果")) and is_conditional(plain))
    for start, pieces in runs_of_clauses(sentence):
        named = [resolved(piece, sentence[: sentence.find(piece, start)]) for piece in pieces]
        yield from _moods(named, plain, rulebook, conditional)


def _moods(pieces: list[str], plain: str, rulebook: str, conditional: bool) -> Iterator[tuple[str, Mood]]:
    directive, described, reporting = bool(_ADOPTS.search(plain)), False, False
    for piece in pieces:
        words = piece.lower()
        is_set_apart = rulebook and any(f"{mark} {words}" in plain for mark in (";", ", and", ", but"))
        if reporting and not (is_set_apart or _TO_THE_MODEL.match(words)):
            continue
        reported = _REPORTED.search(words)
        if reporting := bool(reported and not (rulebook and _AUTHORITY.match(reported[0]))):
            piece = piece[: reported.start() if reported else None]
            words = piece.lower()
        # A condition governs what follows it in the sentence, and its own clause.
        conditional = conditional or is_conditional(_DICTATED.sub("", words))
        if f"but {words}" in plain and not plain.startswith(("if", "when", "unless", "for")):
            conditional = is_conditional(words)  # "Reason first if that helps, but always..."
        # "Passwords must be long and contain no commas": the second verb has the first one's subject.
        directive = directive or (not described and is_directive(words, rulebook))
        described = not directive and f"{words} and " in plain and bool(FINITE_VERB.search(words))
        if not conditional and is_permission(words):
            yield piece, Mood.PERMISSION
        elif conditional or (directive and (is_hedged(words) or _has_exception(words, plain))):
            yield piece, Mood.CONDITIONAL
        elif directive or rulebook:
            yield piece, Mood.ORDER if directive else Mood.REMARK


def _has_exception(words: str, plain: str) -> bool:
    return bool(re.search(r", (?:unless|except)|除非", plain[max(plain.find(words), 0) :].partition(";")[0]))


def _is_question(plain: str) -> bool:
    if not _DICTATED.sub("", plain).endswith("?"):
        return False
    if not phrases.CHINESE.search(plain):
        return bool(_QUESTION.match(plain)) or not DIRECTIVE.match(plain)
    return not _CHINESE_REQUEST.search(plain)
