"""Reading required, forbidden and counted words."""

import re
from collections.abc import Iterator
from dataclasses import replace

from detectors.checks.catalog.counts import Frequency
from detectors.checks.catalog.wording import ForbiddenWords, RequiredWords
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import QUOTE, REPLY, any_of, finder
from detectors.checks.inference.quantities import amounts
from detectors.checks.rule import Rule

_WORD = any_of(
    "(?:key ?)?words?, phrases?, terms?, expressions?, these items, disclaimer, hashtags?",
    "关键[词字] 词语 词汇 禁用词 违禁词 敏感词 字眼 短语 汉字 以下词",
)
_SAYING = any_of(
    """us(?:e|es|ing), say(?:ing)?, includ(?:e|es|ing), contain(?:s|ing)?, mention(?:s|ing)?,
    writ(?:e|ing), avoid(?:ing)?, no, never, add, requires?, carry, work in, append, without, hates?, banned,
    (?:black|block|deny) ?list, forbidden""",
    "使用 用 说 包含 包括 含有 出现 提及 提到 提 带上? 加上 加入 避免 禁用 写 要有 须有",
)
_FILL = any_of(
    """the, any, of, all, both, either, these, following, exact, this, a, an, one, filler, such as,
    like, e\\.g\\., words?, phrases?, line, sentence, text, string, name, brand, product, code,
    promo, discount, our, link, url, verbatim, competitors?, buzzwords""",
    "以下 下列 这些 任何 诸如 如",
)
_INTRODUCES_WORDS = re.compile(
    rf"(?:{_SAYING}|{_WORD})(?:[ :(,]{{0,2}}(?:{_FILL}|{_WORD}|to avoid))*+[ :(\[,]{{0,3}}"
)
_SUBJECT_WORDS = re.compile(rf"(?:{_WORD}|the (?:brand |product )?name|the code)[ :\[]{{0,3}}|(?={QUOTE})")
_MUST_APPEAR = finder(
    "(?:must|should|has to|needs to) (?:always )?(?:appear|be (?:included|used|mentioned|present)), "
    "appears? (?:somewhere )?in (?:every|each|all)",
    "必须出现 需要?出现",
)
_NEITHER = finder("(?:neither|none)(?: of (?:them|these))? (?:should|must|may)")
_NAME = re.compile(r"(?:[A-Z][\w.-]*+)(?: (?:& )?[A-Z][\w.-]*+){0,4}")
_POSITION = finder(
    "start(?:s|ing)?, begin(?:s|ning)?, open(?:s|ing)?, end(?:s|ing)?, finish, "
    "clos(?:e|ing), conclude, sign[- ]?off, sign, prefix",
    "开头 结尾 结束 开始 末尾 收尾 落款",
)
_NOT_ABOUT_WORDING = finder(
    "keys?, fields?, columns?, headers?, headings?, sections?, tags?, format, tool, function, "
    "bullets?, labels?, value, separat[a-z]+, instead of, rather than, null, json, library, module, "
    "package, imports?",
    "字段 格式 分隔 标记 符号 工具 标题 正文 部分",
)
_ONE_OF = finder(f"one of, either, (?<!not )any of, or(?= {QUOTE})", f"之一 其中一 任一 或{QUOTE}")
_BANS_A_WORD = re.compile(f"(?:do )?{phrases.NEGATOR} (?:say|use|mention)")
_HAS_SLOT = re.compile(r"[\[{<]|\bX\b")
_ADDRESS = re.compile(r"(?:https?://|[\w.-]{1,40}@|#(?=[A-Za-z]))[\w./-]*\w")
_STAND_INS = finder("anything, that, this, it, so, more, much, no, yes, you, things?")
_COUNTED_TEXT = re.compile(
    rf"(?:(?P<letter>letter|字母)|(?:key)?word|phrase|term) ?(?P<bare>{QUOTE}|(?<= )(?!should|must"
    rf"|that|in |with )[a-z'-]+|(?<=母)[a-z])|(?P<quoted>{QUOTE})"
)
_TIMES = r"times?|次|(?<=once)|(?<=twice)|(?<=thrice)|个(?=" + QUOTE + ")"


def read_words(clause: Clause) -> Iterator[Rule]:
    plain = clause.plain
    if counted := list(_frequencies(clause)):
        yield from counted
        return
    if _NOT_ABOUT_WORDING.search(plain.partition(":")[0]) and not _BANS_A_WORD.match(plain):
        return
    neither = _NEITHER.search(plain)
    stated = neither or phrases.NEGATED_AFTER.search(plain) or _MUST_APPEAR.search(plain)
    for lead in (_SUBJECT_WORDS if stated else _INTRODUCES_WORDS).finditer(plain):
        listed = clause.quoted_list(lead.end(), within=0) or _unquoted(clause, lead, stated)
        words = tuple(word.rstrip(".…") or word for word in listed if not _HAS_SLOT.search(word))
        if not words or (not stated and phrases.TOPIC.search(plain[: lead.start()][-12:])):
            continue
        if neither or clause.negated(lead.end(), lead.end()):
            if not _POSITION.search(plain[: lead.end()]):
                yield ForbiddenWords(words)
        elif _is_a_must(clause, lead):
            yield RequiredWords(words, any=bool(_ONE_OF.search(plain)))
        return


def _unquoted(clause: Clause, lead: re.Match[str], stated: re.Match[str] | None) -> tuple[str, ...]:
    """Words that are plainly meant to the letter, though not in quotes."""
    before, rest = clause.plain[: lead.end()], clause.text[lead.end() :]
    if address := _ADDRESS.match(rest):
        return (address[0],)
    if lead[0].endswith(("name ", "code ")) and (name := _NAME.match(rest)):
        return (name[0],)
    if re.search(r"(?:competitors?|brands?) (?:such as|like) $|(?:mention|name) $", lead[0]):
        names = clause.list_at(lead.end())
        return names if clause.negated(lead.end()) and all(map(_NAME.fullmatch, names)) else ()
    if re.search("must (?:include|contain): $", before) and rest[:1].isupper():
        return clause.list_at(lead.end(), longest=8)
    if re.search(r"(?:list|banned|forbidden|never say|not say|n't say): $|say (?=$)", before):
        words = clause.list_at(lead.end(), longest=2 if ":" in lead[0] else 1)
        return words if clause.negated(lead.end()) and not _STAND_INS.search(rest.lower()) else ()
    if re.search(_WORD, lead[0]) and not re.search(r"\d ?$|one $", clause.plain[: lead.start()]):
        return _bare_words(clause, lead, stated.start() if stated else len(clause.plain))
    return ()


def _is_a_must(clause: Clause, lead: re.Match[str]) -> bool:
    """ "Use the word X" is a demand; "say X, not Y" and "define the word X" are not."""
    if re.search(r"such as|like|e\.g|诸如|如|^no|never", lead[0]) or _POSITION.search(clause.plain):
        return False
    verb = re.search(
        r"includ|contain|carry|requires|must say|mention|work in|包[含括]|含有"
        r"|提[及到]|带|加[上入]|出现|[要须]有",
        clause.plain[: lead.end()],
    )
    named = re.search(_WORD, clause.plain) and re.search(
        r"\bus(?:e|es|ing)\b|用|required|must|^keywords?:", clause.plain
    )
    return bool(verb or named or _MUST_APPEAR.search(clause.plain))


def _bare_words(clause: Clause, lead: re.Match[str], end: int) -> tuple[str, ...]:
    """As in "the words trust, brand and law", but not "words that rhyme"."""
    rest = clause.plain[lead.end() : end]
    if ":" in lead[0] or (not rest.strip() and clause.plain.endswith(":")):
        return clause.list_at(lead.end(), longest=4)
    if not re.search(r"the (?:key ?)?(?:word|term)s? $|keywords? $|words like $", clause.plain[: lead.end()]):
        return ()
    if re.match(
        r"(?:that|which|from|of|in|with|you|the|for|count|limit|as|above|below"
        r"|provided|given|listed|to|and)\b",
        rest,
    ):
        return ()
    return _cut(clause, end).list_at(lead.end(), longest=1)


def _cut(clause: Clause, end: int) -> Clause:
    return replace(clause, text=clause.text[:end], plain=clause.plain[:end])


def _frequencies(clause: Clause) -> Iterator[Rule]:
    targets = list(_COUNTED_TEXT.finditer(clause.plain))
    times = (
        list(amounts(clause, _TIMES))
        if targets and "capital" not in clause.plain and "大写" not in clause.plain
        else []
    )
    for amount in times:
        earlier = [target for target in targets if target.start() < amount.start]
        target = earlier[-1] if earlier else targets[0]
        text = clause.unquote(target["bare"] or target["quoted"]).strip()
        floor, cap = amount.bounds()
        if text and not phrases.PART.search(re.sub(f"(?:each|every) {REPLY}", "", clause.plain)):
            yield Frequency(cap, floor, text=text, inside_words=len(text) == 1)
    letter = next((target for target in targets if target["letter"]), None)
    if (
        letter
        and not times
        and clause.negated(letter.start())
        and len(text := clause.unquote(letter["bare"]).strip()) == 1
        and not phrases.TOPIC.search(clause.plain)
    ):
        yield Frequency(0, text=text, inside_words=True)
