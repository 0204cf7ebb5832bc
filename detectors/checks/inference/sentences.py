"""From a turn's text to the clauses that instruct the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from detectors.checks.checklist import Source
from detectors.checks.inference.clauses import FIRST_QUOTE, Clause, indent_of
from detectors.checks.inference.conditions import is_conditional
from detectors.checks.inference.directives import ADDRESSES_REPLY, DIRECTIVE
from detectors.checks.inference.lifetimes import DURATION, sets_rules
from detectors.checks.inference.material import PASTED, QUOTED, hide_material
from detectors.checks.inference.moods import instructions
from detectors.checks.inference.phrases import NEGATOR, QUOTE, any_of, finder
from detectors.checks.inference.references import resolved

_LONGEST_SENTENCE = 700  # Instructions are short; this also bounds the work that one sentence can cause.
_LINE = re.compile(r"[^\n]+")
_LINE_MARK = re.compile(
    r"[ \t]*+(?:[-*•·+] |#{1,6} |\(?\d{1,2}(?:[.)] |[、）)]|\.(?=[^\d\x00-\x7f]))|</?\w{1,30}>)?[ \t]*+"
)
_SENTENCE_END = re.compile(
    r"[.!?](?<!\be\.g.)(?<!\bi\.e.)(?<!\bP\.S.)(?<!\bvs.)(?<!\betc.)(?<!\.\..)(?<!approx.)(?<!\bincl.)"
    r"(?= |$)(?!(?<=[Mm](?:ax|in)\.) \d)"
    rf'|[。！？]|(?<={QUOTED}")(?= [A-Z][a-z])'
)
_HIDDEN = re.compile(f'"{QUOTED}+"|{PASTED}+')
_ASCII_MARKS = str.maketrans("，：；（）？！’～–－\t\u00a0İ", ",:;()?!'~--  I", "\r")
_PRIVATE_USE = re.compile(QUOTE)
_EMPHASIS = re.compile(r"(?<![*\w])\*\*(?=[^\s*])|(?<=[^\s*(])\*\*(?![*])")

_MATERIAL_NOUN = any_of(
    """text, e-?mail, message, article, review, document, passage, transcript, ticket, context, input,
    content, notes?, paragraph, sentences?, post, comment, letter, memo, excerpt, thread, draft, log,
    sources?, brief, guidelines, examples?(?: \\d+)?, faq, knowledge base, background, reference,
    polic(?:y|ies), facts, information, says?, said, wrote, sent(?: me)?, reads, this, following,
    below, user, customer, assistant, q, a""",
    "文本 原文 邮件 文章 评论 内容 材料 资料 示例 例子 背景 上下文 知识库 "
    "通知 消息 句子 这段话 [说写]道? 如下 用户",
)
_SYSTEM_MATERIAL = finder(
    """examples?, faq, knowledge base, context, documents?, reference, facts, sources?, passages?,
    retrieved, transcript, (?:product|company|background) (?:info|information|details)""",
    "示例 例子 知识库 参考资料 资料 背景 上下文 常见问题",
)
_INTRODUCES = re.compile(
    rf"{_MATERIAL_NOUN}[^:]{{0,60}}:|(?:summari[sz]e|translate|proofread|翻译|总结|润色|校对"
    r"|(?:看看?|检查|改改?)一?下?这)[^:]{0,40}:"
)
# "Ticket 3: describe it in ten words" names an item, and pastes none.
_ASKS_ABOUT_AN_ITEM = re.compile(
    r"[a-z]+ #?[\d-]+: (?:please )?(?:tell me about|describe|explain|summari[sz]e) (?:it|this)\b"
)
_ABOUT_RULES = finder(
    """rules?, instructions?, requirements?, constraints?, format, formatting, style, output, task,
    question, must, should, keys?, fields?, words?, phrases?, labels?, options?, one of, sections?,
    structure, template, with(?=:), items, exactly, categor(?:y|ies), columns?, schema, shape,
    bullets?, length, language, tone, json, divider, separated?, keywords?""",
    "要求 规则 格式 输出 注意 限制 字段 问题 任务 关键词 之一 包含 类别 标签 结[尾束] 开头",
)
_BANNING_HEADING = re.compile(
    rf"(?:you (?:must|should) |things to |what )?(?:do |must )?{NEGATOR}(?:s| to do| do|事项)?:?$"
)


@dataclass(slots=True)
class _Scope:
    """What the lines so far have set up for the lines to come."""

    material: bool = False
    conditional: bool = False
    banning: bool = False
    indent: int = -1  # Of the list item that set it up; -1 for a heading.


@dataclass(slots=True)
class _Context:
    """What a pronoun may point to."""

    earlier_turn: str
    sentence: str = ""
    quotations: tuple[str, ...] = ()

    def resolve(self, sentence: str, quotations: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
        if not quotations and "," not in sentence and (self.sentence or self.earlier_turn):
            sentence = resolved(sentence, self.sentence, self.earlier_turn)
            quotations = self.quotations if _PRIVATE_USE.search(sentence) else ()
        self.sentence, self.quotations = sentence, quotations
        return sentence, quotations


def clauses_of(text: str, turn: int, system: bool, earlier: str = "") -> Iterator[Clause]:
    hidden = hide_material(text, system)
    scope = _Scope()
    context = _Context(earlier_turn=_PRIVATE_USE.sub(" ", earlier[:_LONGEST_SENTENCE]))
    rulebook = text if system or sets_rules(text.lower()) else ""
    last_line = hidden.rstrip().rfind("\n") + 1
    for line in _LINE.finditer(hidden):
        mark = _LINE_MARK.match(line[0])
        start = line.start() + (mark.end() if mark else 0)
        scope = _scope_of(line, start, scope, system, is_last=line.start() == last_line)
        for begin, end in _sentence_spans(hidden, start, line.end()):
            sentence, quotations = _compact(text, hidden, begin, end)
            plain = sentence.lower()
            if len(plain) > _LONGEST_SENTENCE:
                continue
            sentence, quotations = context.resolve(sentence, quotations)
            if scope.material and not _interrupts_material(plain, system, line.start() == last_line):
                continue
            if not system and (cut := _material_starts(plain, hidden[end : end + 4])):
                sentence, plain, scope.material = sentence[:cut], plain[:cut], True
            source = Source(turn, begin, end, text[begin:end])
            if scope.banning and not re.match(f"(?:do )?{NEGATOR}", plain):
                sentence = f"never {sentence}"
            for words, mood in instructions(sentence, rulebook, scope.conditional):
                words = DURATION.sub("", words)
                yield Clause(words, words.lower(), plain, quotations, mood, source, text, system)
            if plain.endswith(":") and is_conditional(plain):
                scope.conditional = True
                scope.indent = indent_of(line[0]) if start > line.start() and "#" not in line[0][:3] else -1


def _interrupts_material(plain: str, system: bool, is_last: bool) -> bool:
    if system:
        return bool(re.match(r"(?:all |keep )?(?:your )?(?:replies|answers|responses) ", plain))
    return is_last and bool(ADDRESSES_REPLY.search(plain))


def _scope_of(line: re.Match[str], start: int, scope: _Scope, system: bool, is_last: bool) -> _Scope:
    words = line.string[start : min(line.end(), start + 90)].translate(_ASCII_MARKS).lower().strip("* ")
    marked = line[0].lstrip().startswith(("#", "【", "<")) or line[0].rstrip().endswith("**")
    listed = start > line.start() and not marked
    after_gap = line.string[max(line.start() - 2, 0) : line.start()] == "\n\n"
    if len(words) < 60 and (marked or (words.endswith(":") and not listed)):
        if scope.material and not system and not _ABOUT_RULES.search(words):
            return scope
        material = system and bool(_SYSTEM_MATERIAL.search(words)) and not _ABOUT_RULES.search(words)
        return _Scope(material, is_conditional(words), bool(_BANNING_HEADING.match(words)))
    if scope.material:
        label = words.partition(":")[0] if ":" in words[:16] else ""
        introduced = line.string[max(line.start() - 6, 0) : line.start()].rstrip().endswith((":", "："))
        resumes = after_gap and not introduced and (is_last or (system and bool(DIRECTIVE.match(words))))
        return _Scope() if resumes or _ABOUT_RULES.search(label) else scope
    if (after_gap and not listed) or (listed and indent_of(line[0]) <= scope.indent):
        return _Scope()
    return scope


def _sentence_spans(hidden: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in (*(found.end() for found in _SENTENCE_END.finditer(hidden, start, end)), end):
        sentence = hidden[start:stop]
        if sentence.strip(f" \r{PASTED}"):
            yield start + indent_of(sentence), start + len(sentence.rstrip())
        start = stop


def _compact(text: str, hidden: str, start: int, end: int) -> tuple[str, tuple[str, ...]]:
    """The sentence with each quotation as one character, and those quotations."""
    quotations: list[str] = []

    def replace(found: re.Match[str]) -> str:
        if found[0].startswith(PASTED) or len(quotations) > _LONGEST_SENTENCE:
            return PASTED
        quotations.append(text[start + found.start() + 1 : start + found.end() - 1])
        return chr(FIRST_QUOTE + len(quotations) - 1)

    sentence = _HIDDEN.sub(replace, _PRIVATE_USE.sub(" ", hidden[start:end]))
    return _EMPHASIS.sub("", sentence.translate(_ASCII_MARKS)), tuple(quotations)


def _material_starts(plain: str, ahead: str) -> int | None:
    """Where undelimited material begins, as after "Summarise this email:"."""
    lead = _INTRODUCES.search(plain) if ":" in plain else None
    if not lead or _ABOUT_RULES.search(plain[max(lead.end() - 22, 0) : lead.end()]):
        return None
    if re.search(r"\brules?\b", plain[: lead.start()]) or _ASKS_ABOUT_AN_ITEM.match(plain):
        return None
    first = (plain[lead.end() :].strip() or ahead.strip())[:1]
    return None if first in (PASTED, '"') or _PRIVATE_USE.match(first) else lead.end()
