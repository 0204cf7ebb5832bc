"""Whether a clause tells the model what to do, or only tells it something."""

import re

from detectors.checks.inference.conditions import RESTRICTS
from detectors.checks.inference.phrases import CHINESE, FILLER, NEGATOR, QUOTE, REPLY, VERB, finder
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
    r"|you(?: are|'re)(?: not|n't| never) (?:allowed|permitted)|[a-z ]{1,30} (?:is"
    r"|are) (?:forbidden|prohibited|not allowed)\W*$"
    r"|the (?!pass|user)[a-z ]{1,24} (?:must|should) (?:have|include|contain|not|be (?:in|at|under|exactly))"
)
_ABOUT_THE_USER = re.compile(
    r"(?:my|our|his|her|their|s?he|they|someone|this|that|these"
    r"|the [a-z]+'s) (?!time)|(?:i|we)(?! ?(?:want|need|would|'d))\b"
)
_REPORTS_A_LACK = re.compile(
    r"no [a-z]+ (?:was|were|(?!allowed|permitted|needed|wanted|required)[a-z]+ed \w)"
)
FINITE_VERB = finder(
    "is, are, was, were, has, had, have, must, should, needs?, requires?, allows?, accepts?, can, "
    "got, worked, shows, returns, supports?, does, consists?, says?, said, told, takes?, contains?, runs?"
)
_TERSE_RULE = finder(
    "all, max, min, under, only, just, no, at (?:most|least), exactly, please, in, as, tops, limit, "
    "one, format, words, sentences, bullets?, lines, chars, characters, paragraphs, from now on, "
    "(?:json|yaml|csv)(?! [a-z]+ [a-z]+s\\b| [a-z]+(?:s|ed)\\b), back to, yyyy, lower-?case, "
    "upper-?case, prose, numbered, ^\\d+, ^(?:two|three|four|five|six|ten)"
)

_CHINESE_QUESTION = finder("", "为什么 为何 什么 怎么 怎样 如何 是否 多少 哪 谁 是不是 吗 呢")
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


def is_directive(words: str, rulebook: str) -> bool:
    """`rulebook` is the turn's whole text if the turn is there to set rules, as a system prompt is."""
    if CHINESE.search(words):
        if rulebook:
            return not _CHINESE_INPUT.search(words)
        return not (_CHINESE_NARRATION.search(words) or _CHINESE_QUESTION.search(words[-4:]))
    if rulebook:
        if binds_the_reply(words, rulebook):
            return True
        if words.startswith("you ") and is_about_the_input(words):
            return False
    elif _WISH.match(words.rpartition(": ")[2]) or _WISH.match(words) or _IMPERATIVE.match(words):
        return True
    if ADDRESSES_REPLY.search(words) or (words.startswith("you ") and RESTRICTS.search(words)):
        return True
    if _ABOUT_THE_USER.match(words) or _REPORTS_A_LACK.match(words):
        return False
    is_order = any(DIRECTIVE.match(part.strip()) for part in re.split(": |legal says ", words)[:2])
    return is_order or _is_terse_rule(words, rulebook)


def _is_terse_rule(words: str, rulebook: str) -> bool:
    """A terse rule has no verb: "Max 50 words", "Format: JSON"."""
    head = words.partition(":")[0]
    if len(head.split()) > 9 or FINITE_VERB.search(head):
        return False
    if rulebook:
        return not is_about_something_else(head)
    return bool(_TERSE_RULE.search(words)) and not (head == words and words.startswith("the "))
