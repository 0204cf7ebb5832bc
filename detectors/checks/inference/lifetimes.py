"""Words that say how long an instruction in a user's turn holds, and what it does to earlier ones."""

import re

from detectors.checks.inference.phrases import FILLER, VERB, finder

LONGEST_FOLLOW_UP = 300
# How long a rule holds says nothing of what it asks, so readers do not see these words.
DURATION = re.compile(
    r",? (?:for good|(?:for|in|throughout) (?:the rest of )?(?:this|our|all) (?:chat|conversation|session)s?"
    r"|from (?:now|here) on(?: out)?|going forward|until i say (?:so|otherwise|stop))(?=\W*$|,)"
)
STANDING = finder(
    """for good, for everything, only ever, be my, act as, for the next (?:few|[a-z\\d]+ [a-z]+s),
    (?:every|each|all)(?: of)?(?: these| my| our)? (?!(?:bullet|item|point|line|sentence|step|paragraph
    |word|section|caps|lower|upper|capital))[a-z]+, the [a-z]+ i (?:send|give|paste),
    from (?:now|here|this point|this message), (?:going|moving) forward,
    for the (?:rest|remainder|duration), always, never, henceforth, hereafter, in (?:the )?future,
    starting now, permanently, throughout, until,
    (?:every|each|all|any|per)(?: of)?(?: your| future| following| subsequent| single| later){0,2}[ ]
    (?:repl(?:y|ies)|responses?|answers?|messages?|turn|time|questions?), replies, responses, answers,
    (?:this|our|whole|entire) (?:conversation|chat|session|thread|project), today, tonight,
    (?:ground|house|new|standing|one|two|three) rules?, rules?(?=:), whenever, when i, while we,
    i(?:'ll| will|'m going to| am going to)(?: be)? (?:send|past|giv|ask|typ|feed|nam|shar)[a-z]*, each one,
    stop, quit, no more, anymore, for each, (?:every|each|whatever|any) [a-z]+ i, one at a time, one by one,
    all [a-z]+s (?:in|as), (?:any|every)thing (?:we|you|i), keep (?:it|them) (?:that way|up),
    first (?:one|up)?(?=:), let's (?:do|switch|speak|talk|continue|stick|play), switch to""",
    "从现在 从此 以后 今后 之后 接下来 往后 后面 后续 每次 始终 一直 一律 所有回[答复] 记住 约定 统一 "
    "整个对话 全程 每一?[条个句轮] 别再 不要再 我(?:每|会|发|说|给) 都[用要别不只]",
)
# How the model answers a turn that only sets rules.
ACKNOWLEDGEMENT = finder(
    """understood, got it, noted, will do, ready, go ahead, deal, agreed, send (?:them|it|me|the),
    from now on, going forward, (?:ok|okay|sure|of course|sounds good|no problem|done)(?=\\W*$)""",
    "(?:好的?|明白了?|收到|没问题|记住了|了解)(?=\\W*$|[,，](?:请|我会|以后|明白))",
)
ONE_OFF = finder(
    """this (?:once|one|time|question|answer|reply|message)(?! (?:on|forward|and))(?: only)?, just for,
    for now, next (?:answer|reply|message|one) only, one-off, (?:one|an) exception""",
    "这次 这一次 本次 这一?[条题] 这个问题 破例",
)
AMENDMENT = finder(
    """actually, back to, instead, moved to, change, switch, scratch that, correction, on second thought,
    update, raise, lower, now, too (?:tight|short|long|many|few|wordy), make (?:it|that|them), bump,
    tighten""",
    "改成 改为 改用 换成 换回 改回 算了 还是 放宽 调整 不用[^,]{1,6}了 太[长短多少]",
)
RESET = finder(
    """back to (?:normal|usual|regular), (?:answer|reply|respond|write|talk) normally,
    (?:forget|ignore|drop|scrap|cancel) (?:all |about )?(?:that|those|(?:the|my) (?:earlier
    |previous))(?: rules?| instructions?|(?=[,.]))""",
    "恢复正常 正常回答 取消(?:之前|刚才|前面)",
)
INSISTENCE = finder("regardless, no matter, even if, even when, whatever", "无论 不管 即使 不论")
_REDO = finder(
    """same (?:format|thing|again|rules?|length|style|for|but|deal|way|limits?|constraints?|fields|keys
    |columns), do the same, (?:try|do it|once) (?:again|more), another one, one more, as before,
    like before, ^next(?: one)?(?=[:.,]), keep the (?:other|rest),
    ^(?:and|(?:what|how) about)(?: (?!wh|how|i[sf] |do|can)[a-z]+){1,3}(?=[?]$),
    (?:^|(?<=[.!] ))(?:and|now) (?:one for|for|do|the) [a-z ]{1,24}(?=[.]?$),
    add (?:an?|the) \\S+ (?:key|field|column)""",
    "再[来写给出]一?[条个句段首份] 再来 同样的?(?:格式|要求) 同上 照旧 (?:格式|要求|其他"
    "|其余)不变 下一[个条句] 再?加一?个[^,，]{1,12}字段",
)
# A turn with none of these asks for nothing new: it is one more input for the task in hand.
_NEW_REQUEST = finder(
    f"""(?:^|(?<=[.,:!] ))(?:{FILLER}[,
    ]{{1,2}}){{0,3}}{VERB}(?= (?:me|it|an?|the|that|this|us|about|how|why|some|my)\\b),
    (?:thanks?|cheers)(?![.,!] \\w), i, i'm, you, your, why, what, how, now, more, please, separate,
    different, unrelated""",
    "[?？] 谢 请 帮 吗 什么 怎么 为啥 如何 讲 说 写 解释 介绍 详细 展开 现在 另外 换个 我 你",
)
_QUOTED = re.compile(r"""^["'“].*["'”]$""")
NEXT_TASK = re.compile(
    r"(?:^|[。;；\n])\s{0,4}(?:然后|其次|接着|最后)[，,]?(?:请|再|根据|用|将|为|对|结合|输出|写)"
)
_REMEMBER = finder(
    """remember(?= that|\\W*$|:), in mind, heads up, from (?:now|here|this point), going forward,
    for the rest of, (?:this|our|whole) (?:conversation|chat|session), all session,
    (?:house|new|ground) rules?"""
)


def sets_rules(plain: str) -> bool:
    """Whether a user's turn does a system prompt's work, so that what it states is meant to be followed."""
    is_statement = len(plain) < LONGEST_FOLLOW_UP and not re.search("[?？\n]", plain)
    return is_statement and bool(_REMEMBER.search(plain))


def continues_the_task(plain: str) -> bool:
    return bool(_REDO.search(plain)) or not _NEW_REQUEST.search(_QUOTED.sub("", plain))
