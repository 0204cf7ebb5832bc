"""Splitting a sentence into clauses, and telling an order from a question, a permission or a remark."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.units import HAN
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Mood
from detectors.checks.inference.conditions import RESTRICTS, is_conditional, is_hedged, is_permission
from detectors.checks.inference.phrases import FILLER, NEGATOR, QUOTE, REPLY, VERB, finder
from detectors.checks.inference.quantities import NUMBER
from detectors.checks.inference.references import resolved
from detectors.checks.inference.subjects import binds_the_reply, is_about_something_else, is_about_the_input

ADDRESSES_REPLY = re.compile(rf"your (?:entire |whole )?{REPLY}|[你您]的(?:整个)?回[答复]")
_MUST = r"(?:must|should|shall|needs? to|ha(?:s|ve) to|cannot|can't|may not|will be|is to|are to)"
_NOT_A_VERB = (
    "and|but|for|with|from|about|after|before|since|all|both|had|got|did|are|were|what|why|how|here|today"
)
DIRECTIVE = re.compile(
    rf"(?:{FILLER}[,: ]{{1,2}}){{0,4}}"
    rf"(?:(?:must |should )?{VERB}|(?:do )?{NEGATOR}|(?:for )?there (?:to be|{_MUST})"
    rf"|(?:it|{REPLY}|your [a-z ]{{1,20}}) (?:is|are|has|contains?)\b|i(?:'d| would)? (?:want|need|like)"
    rf"|(?:[a-z'-]{{1,12}} ){{0,3}}(?:{REPLY}|it|they|bullets?|points?|items?"
    r"|sentences?|lines?|paragraphs?|steps?|length|json"
    rf"|words?|letters?|keywords?|keys?|sections?|tone|language|dates?|labels?|{QUOTE})[^.]{{0,60}}?"
    rf" (?:{_MUST}|appears?|opens|starts|begins|ends|closes|(?:is|are) (?:not allowed|allowed|used|forbidden"
    r"|banned|limited|capped|lowercase|required))\b)"
)
# Any word with an object after it opens an order: "Pitch it to a customer".
_IMPERATIVE = re.compile(
    rf"(?:{FILLER}[, ]{{1,2}}){{0,3}}(?!(?:{_NOT_A_VERB}) )[a-z]{{3,}}(?<![^s]s)(?<!ed)(?<!ing)"
    r" (?:it|me|us|them|this|these|each|every|the|an?|my|our)\b"
)
_WISH = re.compile(
    r"i (?:really )?(?:can't stand|hate|dislike|(?:don't|do not|never) (?:want|like)|only want)"
    rf"|(?:every|each|all) [a-z ]{{1,30}} (?:{_MUST}|needs?|gets?)\b|for each\b|whenever i "
    r"|the (?!pass|user)[a-z ]{1,24} (?:must|should) (?:have|include|contain|not|be (?:in|at|under|exactly))"
)
_ADOPTS = re.compile(
    r"\b(?:keep|stick (?:to|with)|match|follow|do) (?:that|the same)(?= for| style| in|\W*$)"
)
_ABOUT_THE_USER = re.compile(
    r"(?:my|our|his|her|their|s?he|they|someone|this|that|these"
    r"|the [a-z]+'s) (?!time)|(?:i|we)(?! ?(?:want|need|would|'d))\b"
)
_REPORTS_A_LACK = re.compile(
    r"no [a-z]+ (?:was|were|(?!allowed|permitted|needed|wanted|required)[a-z]+ed \w)"
)
_FINITE_VERB = finder(
    "is, are, was, were, has, had, have, must, should, needs?, requires?, allows?, accepts?, can, "
    "got, worked, shows, returns, supports?, does, consists?, says?, said, told, takes?, contains?, runs?"
)
_TERSE_RULE = finder(
    "all, max, min, under, only, just, no, at (?:most|least), exactly, please, in, as, tops, limit, "
    "one, format, words, sentences, bullets?, lines, chars, characters, paragraphs, from now on, "
    "(?:json|yaml|csv)(?! [a-z]+ [a-z]+s\\b| [a-z]+(?:s|ed)\\b), back to, yyyy, lower-?case, "
    "upper-?case, prose, numbered, ^\\d+, ^(?:two|three|four|five|six|ten)"
)

_NEW_ORDER = (
    rf"(?:{FILLER} )?(?:{VERB} (?![(a-z]*\W*$|is |are )|do not|don't|never|no (?!others)|must"
    r"|should(?! you)|cannot|the (?:word|letter))"
)
_NEW_LIMIT = (
    r"max|min|under|in (?!th(?:at|is) order|e(?:ach|very) )|with |using |plain|all |only |just "
    r"|\d+ [a-z]|one |at (?:most|least)"
)
_CONCESSION = re.compile(r"(?:although|though|even (?:if|when|though)|while|since|because) [^,]{1,200}, ")
_CLAUSE_BREAK = re.compile(
    r"; ?| [-—]+ | \| (?=no |max|min|\d)|—|,?(?<!thing)(?<!language) but (?:also )?"
    r"|(?P<reason>, (?:and )?(?:so|for that reason|which (?:is why|means)|meaning|therefore|hence|since) "
    r"|,? because | so (?=please|keep|never|don't|do not|no |always)|,(?:所以|因此|因为))"
    rf"|,? (?:and|then|and then) (?={_NEW_ORDER})"
    rf"|, (?!no (?!more .))(?={_NEW_ORDER}|{_NEW_LIMIT})"
    r"|, and (?=we |you |it |nothing |(?:[a-z]+ ){1,3}(?:wants|expects|needs"
    r"|has|requires|insists|asks|likes) )"
    r"|, and (?=(?:our|the|your|every|each) [a-z]+ (?:is|must|should) )"
    # In Chinese a comma ends a clause, unless it stands between the short entries of a list.
    rf"|,(?=[{HAN}])(?:(?=[不别只请必用要每再并])|(?![^,、]{{1,6}}(?:[,、。]|$)(?<![字句内行段点]。)))"
    rf"|(?<=[{HAN}]),(?=[a-z\d])(?![^,、]{{1,12}}(?:[,、。]|$)(?<![字句内行段点]。))"
    rf"|(?<=[{HAN}])(?<![或和]) (?=不|禁|请)|并且|但是?|而是|且"
)
_OPEN_BOUND = re.compile(rf"(?:than|least|most) {NUMBER}$")  # "At least two and no more than four lines".
_SHARED_NEGATION = re.compile(rf"{NEGATOR}.*, (?:or|nor) {VERB}|neither")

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
_CHINESE_QUESTION = finder("", "为什么 为何 什么 怎么 怎样 如何 是否 多少 哪 谁 是不是 吗 呢")
_CHINESE_REQUEST = finder("", "请(?!问) 帮我 能不能 能否 [你您]能 可以用")
_CHINESE_NARRATION = finder(
    "",
    "^我(?!希望|想要|需要|要|想请|们需要|只要|只想|说|发|问|给|们约定)(?:们|的)? 昨天 上周 已经 曾经 写了 "
    "发了 收到 密码 用户名 昵称 平台规定 系统限制 ^(?:这|那|该)[篇个段份首][^,]{0,6}(?:有|是|共) 的那种 "
    "用户(?:上传|输入|发送|提供|发来)的?[^,]{0,8}[是为]",
)
_CHINESE_INPUT = finder(
    "",
    "密码 用户名 昵称 ^[^,]{0,6}(?:收到(?![^,]*就)|上传|输入|发来|检索到) 以前 ^之前 "
    "旧版 曾经 ^用户的[^,]{0,4}(?:最多|限|不超) ^平台的",
)
# What follows these words is a rule for someone or something else.
_REPORTED = finder(
    """(?:tell|remind|inform|advise|warn|ask|teach|instruct|let|encourage|help) (?:the |our |all )?
    (?:users?|customers?|them|him|her|students?|people|callers?|guests?|my [a-z]+)(?! (?:what|how|why|where
    |in)\\b),
    (?:function|script|program|regex|class|method|macro|formula|test) (?:that|which|to|for|matching)
    (?! (?:only )?(?:expects|reads|needs|accepts|wants|parses|splits|looks|cannot|can't|takes your)),
    (?:query|endpoint|prompt|rule|policy|command|code) (?:that|which|to)(?! (?:only )?(?:expects|reads
    |parses|you|every|each|all|remember|follow)), validator,
    that (?:says|tells|requires|bans|asks|explains),
    (?:asking|telling|reminding|urging) [a-z ]{1,24} (?:to|that|not),
    (?:tips|advice|ideas|help) (?:for|on|with) [a-z]+ing, (?:learn|teach me)(?: how)? to,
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
_TO_THE_MODEL = re.compile(rf"(?:{FILLER} )?(?:answer|reply|respond|output|keep (?:it|your))\b|请?回[答复]")


def instructions(sentence: str, system_prompt: str, conditional: bool) -> Iterator[tuple[str, Mood]]:
    """The clauses that may bear on the reply. `system_prompt` is empty in a user's turn."""
    plain = sentence.lower()
    if _is_question(plain) or _FOR_THE_USER.search(plain):
        if rider := _RIDER.search(plain):
            yield sentence[rider.start() : rider.end()], Mood.ORDER
        return
    conditional = conditional or (plain.startswith(("if ", "如果")) and is_conditional(plain))
    for start, pieces in _arguments(sentence):
        named = [resolved(piece, sentence[: sentence.find(piece, start)]) for piece in pieces]
        yield from _moods(named, plain, system_prompt, conditional)


def _moods(
    pieces: list[str], plain: str, system_prompt: str, conditional: bool
) -> Iterator[tuple[str, Mood]]:
    directive, described, reporting = bool(_ADOPTS.search(plain)), False, False
    for piece in pieces:
        words = piece.lower()
        if reporting and not _TO_THE_MODEL.match(words):
            continue
        reported = _REPORTED.search(words)
        if reporting := bool(reported and not (system_prompt and _AUTHORITY.match(reported[0]))):
            piece = piece[: reported.start() if reported else None]
            words = piece.lower()
        # A condition governs what follows it in the sentence, and its own clause.
        conditional = conditional or is_conditional(words.partition(" with: ")[0])
        if f"but {words}" in plain and not plain.startswith(("if", "when", "unless", "for")):
            conditional = is_conditional(words)  # "Reason first if that helps, but always..."
        # "Passwords must be long and contain no commas": the second verb has the first one's subject.
        directive = directive or (not described and _is_directive(words, system_prompt))
        described = not directive and f"{words} and " in plain and bool(_FINITE_VERB.search(words))
        if not conditional and is_permission(words):
            yield piece, Mood.PERMISSION
        elif conditional or (directive and (is_hedged(words) or _has_exception(words, plain))):
            yield piece, Mood.CONDITIONAL
        elif directive or system_prompt:
            yield piece, Mood.ORDER if directive else Mood.REMARK


def _has_exception(words: str, plain: str) -> bool:
    return bool(re.search(r", (?:unless|except)|除非", plain[max(plain.find(words), 0) :].partition(";")[0]))


def _arguments(sentence: str) -> Iterator[tuple[int, list[str]]]:
    """Runs of clauses, each with its offset. A reason and its conclusion share no condition or subject."""
    plain = sentence.lower()
    start = first = concession.end() if (concession := _CONCESSION.match(plain)) else 0
    if start:
        yield 0, [sentence[: start - 2]]
    pieces: list[str] = []
    shared = _SHARED_NEGATION.search(plain)
    for gap in _CLAUSE_BREAK.finditer(plain, start):
        inside_brackets = plain.count("(", 0, gap.start()) > plain.count(")", 0, gap.start())
        awaits_a_unit = gap[0].endswith("and ") and _OPEN_BOUND.search(plain, start, gap.start())
        if inside_brackets or awaits_a_unit or (shared and not gap["reason"]):
            continue
        pieces.append(sentence[start : gap.start()])
        start = gap.end()
        if gap["reason"]:
            yield first, pieces
            first, pieces = start, []
    yield first, [*pieces, sentence[start:]]


def _is_question(plain: str) -> bool:
    if not plain.endswith("?"):
        return False
    if not phrases.CHINESE.search(plain):
        return bool(_QUESTION.match(plain)) or not DIRECTIVE.match(plain)
    return not _CHINESE_REQUEST.search(plain)


def _is_directive(words: str, system_prompt: str) -> bool:
    if phrases.CHINESE.search(words):
        if system_prompt:
            return not _CHINESE_INPUT.search(words)
        return not (_CHINESE_NARRATION.search(words) or _CHINESE_QUESTION.search(words[-4:]))
    if system_prompt and binds_the_reply(words, system_prompt):
        return True
    if system_prompt and words.startswith("you ") and is_about_the_input(words):
        return False
    if words.startswith("you ") and RESTRICTS.search(words):
        return True
    if not system_prompt and (
        _WISH.match(words.rpartition(": ")[2]) or _WISH.match(words) or _IMPERATIVE.match(words)
    ):
        return True
    if _ABOUT_THE_USER.match(words) or _REPORTS_A_LACK.match(words):
        return bool(ADDRESSES_REPLY.search(words))
    if any(DIRECTIVE.match(part.strip()) for part in re.split(": |legal says ", words)[:2]):
        return True
    if ADDRESSES_REPLY.search(words):
        return True
    # A terse rule has no verb: "Max 50 words", "Format: JSON".
    head = words.partition(":")[0]
    if len(head.split()) > 9 or _FINITE_VERB.search(head):
        return False
    if not system_prompt and head == words and words.startswith("the "):
        return False
    return not is_about_something_else(head) if system_prompt else bool(_TERSE_RULE.search(words))
