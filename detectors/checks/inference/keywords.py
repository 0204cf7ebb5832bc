"""Reading required, forbidden and counted words."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Pattern
from detectors.checks.catalog.wording import ForbiddenWords, RequiredWords, occurrences
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.cues import EXAMPLE, WORDING, Listing
from detectors.checks.inference.edges import EDGE
from detectors.checks.inference.frequencies import frequencies
from detectors.checks.inference.phrases import QUOTE, REPLY, any_of, finder
from detectors.checks.rule import Rule

_WORDING = re.compile(WORDING)
_SAYING = finder(
    """us(?:e|es|ed|ing), sa(?:ys?|id|ying), writ(?:e|ing|ten), mention[a-z]*, appears?, utter,
    call(?:ed|ing)?, refer, describe, address, name, bring up, talk about, ban(?:s|ned)?, forbid[a-z]*,
    prohibit[a-z]*, off.limits, avoid[a-z]*, (?:black|block|deny) ?list[a-z]*, hates?, taboo""",
    "用 说 写 提 出现 称 叫 禁 避免 含",
)
_INCLUDING = finder(
    """includ(?:e|ing|ed), contain(?:ing)?, mention(?:ing|ed)?, carry, feature, add, insert, incorporate,
    (?:work|slip|weave|fit|get)(?= in| .{1,40} in(?:to)?\\b), without, (?:is|are) in,
    (?:must|always|to) (?:say|have|state|quote|show), requires?, required,
    (?:answer|result|verdict) (?:after|preceded by), separate [a-z ]{1,24} (?:with|by), mandatory,
    appears?, shows? up, be (?:present|used|in), somewhere, verbatim,
    (?:includes|contains|carries|mentions|needs|has|uses)
    (?= the (?:exact |following )?(?:(?:key)?word|phrase|line|sentence))""",
    "包[含括] 含有 提[及到] 带[上有]? 加[上入] 出现 [要须]有 附[上带] 写[上进] 注明 植入 融入",
)
_SAYS_HOW = finder(
    "spell, call, refer, treat, classify, label, tag, answer, reply with, with, translate, as, or", "称 为 或"
)
_ADDRESSING = re.compile(r"(?:always|every|from now).*\b(?:address|call) (?:me|the \w+)|称呼(?:我|用户)为")
_STRUCTURE = finder(
    """keys?, fields?, columns?, headers?, headings?, sections?, (?<!hash )tags?, format, tools?, function,
    bullets?, labels?, values?, null, json, library, module, package, imports?, button, menu""",
    "字段 格式 分隔 标记 工具 标题 正文 部分",
)
# Between a negation and a quotation, these mean that the quotation itself is welcome.
_SPARES = finder(
    """translat[a-z]+, chang[a-z]+, alter, modify, abbreviate, shorten, remove, delete, capitali[sz]e,
    misspell, confuse, repeat[a-z]*, explain, define, wrap, rename, touch, just, only, simply, but,
    except, than, besides, before, after, outside, beyond, around, until, assume, treat, follow, obey,
    put off, worry, mind, correct, (?:in|on|for|to|under|from) (?:the )?$""",
    "翻译 改 省略 删 除了? 漏 重复 只",
)
_DISAPPROVAL = finder(
    """winces?, cringes?, objects? to, retired, hurtful, offensive, insensitive, upsets?, annoys?, alarms?,
    tired of, sick of, allergic, can't stand, frowns?, flags, overused, dropped, scrapped, outlawed, taboo"""
)
_RULED_OUT_LATER = re.compile(
    r"(?:that|those|the) (?:word|term|phrase)s? [a-z ']{0,12}(?:not|n't|never)|another way"
)
_INSTEAD = re.compile(r"\b(?:say|use|write|prefer)\b")
_ORDERS_A_BAN = re.compile(
    r"(?:do not|don't|never|avoid|\bno|must not|without|instead of|rather than|, not)\b"
)
_PHRASE_ENDS = re.compile(r"\W*$|[,;(]| (?:in|or|and|at|under|for|on|even|any\w*|ever|when|to|as|again)\b")
_REPLACED = re.compile(r"(?:replace|swap) (?:the \w+ |every |all )?$|(?:代替|替代|而不是|而非)$")
_ONE_OF = finder(f"one of, either, (?<!not )any of, or(?= {QUOTE})", f"之一 其中一 任一 或者?{QUOTE}")
_NAME = r"(?:[A-Z][\w-]*+(?:\.\w++)?)(?: (?:& )?[A-Z][\w-]*+){0,4}"
_NAMES = re.compile(
    any_of(
        """[Mm]ention(?:ing|s? of)?, name(?:-check|-drop)?, say, [Tt]he words?, code, bring up, recommend,
        refer to, talk about, (?:[Cc]ompetitors?|rivals?|brands?)(?: names?| by name)?"""
    )
    + r"[ ,:(]{1,3}(?:(?:such as|like|e\.g\.,?"
    rf"|including) )?({_NAME}(?:(?:,? n?or |,? and |, |/){_NAME})*+)(?!')"
)
# An address, a hashtag, a phone number, or a code such as SAVE50.
_ADDRESS = re.compile(
    r"(?<![\w.#-])(?:(?:https?://|www\.|[a-z\d-]{2,40}\.[a-z]{2,8}/|[\w.-]{1,40}@|#(?=[A-Za-z]))[\w./-]*\w"
    r"|\{\{? ?\w{1,30} ?\}\}?|\d{1,4}(?:[ -]\d{3,4}){2,3}|(?!ISO|UTF"
    r"|RFC)[A-Z]{2,12}-?\d{2,8}[A-Z]{0,4}(?![\w-]))",
    re.ASCII,
)
_BARE_LEAD = re.compile(
    rf"(?P<colon>(?:{WORDING}|list|banned|forbidden|say|must (?:include|contain))(?:[^:(]{{0,40}}: ?| \())"
    r"|(?:the (?:key ?)?(?:word|term)s?|keywords?|words (?:like|such as)) "
    r"|(?P<said>say |(?:(?:refer to|describe) [a-z ]{1,30} as|call (?:it|them|me|yourself"
    r"|the \w+)) an? (?=\w+(?:\.?$| or ))|(?:出现|使用|说|用)(?=[^,]{2,40}(?:等|这类"
    r"|之类)[^,]{0,4}[词字]))"
)
_NOT_A_WORD = finder(
    """that, which, from, of, in, with, you, the, for, count, limit, as, above, below, provided, given,
    listed, to, and, anything, this, it, so, more, much, no, yes, things?, what, how, why, an?, i, we"""
)
# Kinds of word that prompts ban by name.
_FAMILIES = {
    finder("apolog(?:i[sz]e|i[sz]ing|y|ies)(?=[,.]|$| or| and)", "道歉"): (
        *("sorry", "apologize", "apologise", "apologies", "抱歉", "对不起"),
    ),
    finder("first[- ]person(?! plural)", "第一人称"): ("I", "my", "me", "我"),
    finder("(?:you(?:'re| are)|being|yourself as) an? (?:ai|language model)"): (
        *("as an AI", "I am an AI", "I'm an AI", "language model"),
    ),
}
# A quick test that spares most clauses the patterns above.
_MAY_NAME_WORDS = re.compile(r"[:(\d@#{\x80-\uffff]| [A-Z]|[Ww]ord|term|phrase|letter|[Ss]ay|www")
_LONGEST_BAN = 12  # Words. A longer quotation is material.


def read_words(clause: Clause) -> Iterator[Rule]:
    if not (clause.quotations or _MAY_NAME_WORDS.search(clause.text)):
        return
    if counted := list(frequencies(clause)):
        yield from counted
        return
    for run in list(cues.quoted_runs(clause)) or _unquoted(clause):
        words = tuple(word.rstrip(".…") or word for word in run.entries)
        if not re.search("literal|placeholder|merge|variable|占位", clause.plain):
            words = tuple(word for word in words if len(cues.fixed_pieces(word)) == 1)
        if not words or (
            EDGE.search(clause.plain) and not re.search("anywhere|somewhere|at all", clause.plain)
        ):
            continue
        if _is_frowned_on(clause, run):
            yield from _bans(words, clause)
        elif clause.negated(run.start, run.end) or _REPLACED.search(clause.plain[: run.start]):
            if _is_banned(clause, run):
                yield from _bans(words, clause)
        elif _is_a_must(clause, run):
            yield RequiredWords(words, any=bool(_ONE_OF.search(clause.plain)))


def read_families(clause: Clause) -> Iterator[Rule]:
    for name, words in _FAMILIES.items():
        found = name.search(clause.plain)
        if found and clause.negated(*found.span()) and not clause.plain.endswith("over-", 0, found.start()):
            yield ForbiddenWords(words)


def _is_frowned_on(clause: Clause, run: Listing) -> bool:
    """A word that a system prompt speaks ill of, or rules out later in the sentence, is banned too."""
    later = clause.sentence.partition(clause.plain)[2]
    if not (clause.system and _WORDING.search(clause.sentence)) or _INSTEAD.search(clause.plain[: run.start]):
        return False
    return bool(_DISAPPROVAL.search(clause.plain) or _RULED_OUT_LATER.search(later))


def _is_banned(clause: Clause, run: Listing) -> bool:
    """A negated quotation is forbidden whatever the verb, unless the words around it spare it."""
    before, after = clause.plain[: run.start], clause.plain[run.end :]
    gap = None if after.startswith(("都不", "均不", "一律不")) else cues.since_negator(before)
    if gap is None:  # The quotation is the subject.
        is_a_field = _STRUCTURE.search(before[-12:].rpartition(",")[2] + after) and not _WORDING.search(
            before
        )
        return not is_a_field and bool(
            _WORDING.search(clause.sentence) or _SAYING.search(after) or _REPLACED.search(before)
        )
    if not clause.system and before.endswith(": ") and run.entries[0].endswith(".") and len(run.entries) == 1:
        return False  # The text to work on.
    gap = gap.partition(":")[0]
    if _SPARES.search(gap) or phrases.TOPIC.search(gap[-12:].replace("talk about", "")):
        return False
    if _WORDING.search(before) or (re.search(REPLY, before) and _INCLUDING.search(gap)):
        return True
    if _STRUCTURE.search(gap) or _STRUCTURE.match(after.lstrip()):
        return False
    return bool(_SAYING.search(before) or (_ORDERS_A_BAN.search(before) and _PHRASE_ENDS.match(after)))


def _bans(words: tuple[str, ...], clause: Clause) -> Iterator[Rule]:
    """In `write "GitHub", never "Github"` the ban must not catch the wanted spelling."""
    wanted = [other for other in clause.quotations if other.rstrip(".…,，") not in words]
    banned = []
    for word in (word for word in words if len(word.split()) <= _LONGEST_BAN):
        if not any(occurrences(word, other) for other in wanted):
            banned.append(word)
        elif not any(word in other for other in wanted):
            yield Pattern(cues.literal(word), never=True)
    if banned:
        yield ForbiddenWords(tuple(banned))


def _is_a_must(clause: Clause, run: Listing) -> bool:
    """ "Use the word X" is a demand; "say X, not Y" and "define the word X" are not."""
    before, after = clause.plain[: run.start], clause.plain[run.end :]
    lead = before.partition(":")[0]
    if EXAMPLE.search(before) or phrases.TOPIC.search(before[-14:]) or cues.is_output(before) is False:
        return False
    if re.match(" to (?:my|the|our) (?!re|ans|mess)", after):
        return False  # A task: add "milk" to my list.
    if _STRUCTURE.search(lead) or _STRUCTURE.search(after[:12]) or re.search("instead of|rather than", after):
        return False
    if cues.EVERY_REPLY.search(clause.plain) and not _SAYS_HOW.search(before):
        return True
    if _WORDING.search(before):
        return bool(
            _INCLUDING.search(clause.plain) or re.search(r"\bus(?:e|es|ing)\b|用|must|^keywords?:", before)
        )
    is_subject = (
        (len(before.split()) < 5 or before.endswith(("name ", "placeholder ")))
        and not _INCLUDING.search(before)
        and not phrases.TOPIC.search(after)
    )
    placed = _INCLUDING.search(after[:40]) if is_subject else None
    if placed and re.match(
        "includ(?:e|ing)|contain|mention(?!ed)|add|feature|without|require(?!d)", placed[0]
    ):
        return False  # The quotation names a thing that includes something else.
    verb = cues.last_match(_INCLUDING, clause.plain[: run.end + 24])
    is_object = verb and run.start - 60 < verb.start() < run.start
    return bool(placed or is_object or _ADDRESSING.search(before))


def _unquoted(clause: Clause) -> Iterator[Listing]:
    """Words that are plainly meant to the letter, though not in quotes."""
    if address := _ADDRESS.search(clause.text):
        yield Listing(tuple(_ADDRESS.findall(clause.text)), *address.span())
    elif names := _NAMES.search(clause.text):
        yield Listing(tuple(re.split(",? n?or |,? and |, |/", names[1])), *names.span(1))
    elif (lead := _BARE_LEAD.search(clause.plain)) and (words := _bare_words(clause, lead)):
        yield Listing(words, lead.end(), lead.end())


def _bare_words(clause: Clause, lead: re.Match[str]) -> tuple[str, ...]:
    """As in "the words trust, brand and law", but not "words that rhyme"."""
    start = lead.end()
    if re.search(r"(?:\d|one|two|three|single)[ -]?$", clause.plain[: lead.start()]):
        return ()
    if lead["colon"]:
        is_literal = _WORDING.search(lead[0]) or clause.negated(start) or clause.text[start:][:1].isupper()
        return cues.listed(clause, start, longest=5) if is_literal else ()
    if _NOT_A_WORD.match(clause.plain, start) or (lead["said"] and not clause.negated(start)):
        return ()
    verb = re.compile(r" (?:is|are|must|should|has to|to be|needs|may|can|appear|anywhere|ever)\b").search(
        clause.plain, start
    )
    words = cues.listed(
        cues.cut(clause, verb.start()) if verb else clause, start, longest=2 if lead["said"] else 1
    )
    return tuple(word for word in (re.sub("^an? ", "", word) for word in words) if " " not in word)
