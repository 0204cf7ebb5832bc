"""From a turn's text to the clauses that instruct the model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from detectors.checks.checklist import Source
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import FIRST_QUOTE, Clause, Mood
from detectors.checks.inference.material import PASTED, QUOTED, hide_material
from detectors.checks.inference.phrases import FILLER, NEGATOR, QUOTE, REPLY, VERB, any_of, finder

_LONGEST_SENTENCE = 700  # Instructions are short; this also bounds the work that one sentence can cause.
_LINE = re.compile(r"[^\n]+")
_LINE_MARK = re.compile(r"[ \t]*+(?:[-*•·+] |#{1,6} |\(?\d{1,2}(?:[.)] |[、）)]|\.(?=[^\d\x00-\x7f]))|</?\w{1,30}>)?[ \t]*+")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bP\.S)(?<!\bvs)(?<!\betc)(?<!\.\.)(?<!approx)[.!?](?= |$)(?!(?<=[Mm](?:ax|in)\.) \d)"
    rf'|[。！？]|(?<={QUOTED}")(?= [A-Z][a-z])'
)
_HIDDEN = re.compile(f'"{QUOTED}+"|{PASTED}+')
_ASCII_MARKS = str.maketrans("，：；（）？！’～–－\t\u00a0İ", ",:;()?!'~--  I", "\r")
_PRIVATE_USE = re.compile(QUOTE)
_EMPHASIS = re.compile(r"(?<![*\w])\*\*(?=[^\s*])|(?<=[^\s*(])\*\*(?![*])")

_MATERIAL_NOUN = any_of(
    """text, e-?mail, message, article, review, document, passage, transcript, ticket, context, input, content, notes?,
    paragraph, sentences?, post, comment, letter, memo, excerpt, thread, draft, log, sources?, brief, guidelines,
    examples?(?: \\d+)?, faq, knowledge base, background, reference, polic(?:y|ies), facts, information, says?, said,
    wrote, sent(?: me)?, reads, this, following, below, user, customer, assistant, q, a""",
    "文本 原文 邮件 文章 评论 内容 材料 资料 示例 例子 背景 上下文 知识库 通知 消息 句子 这段话 [说写]道? 如下 用户",
)
_SYSTEM_MATERIAL = finder(
    """examples?, faq, knowledge base, context, documents?, reference, facts, sources?, passages?, retrieved, transcript,
    (?:product|company|background) (?:info|information|details)""",
    "示例 例子 知识库 参考资料 资料 背景 上下文 常见问题",
)
_INTRODUCES = re.compile(rf"{_MATERIAL_NOUN}[^:]{{0,60}}:|(?:summari[sz]e|translate|proofread|翻译|总结|润色)[^:]{{0,40}}:")
_ABOUT_RULES = finder(
    """rules?, instructions?, requirements?, constraints?, format, formatting, style, output, task, question, must, should,
    keys?, fields?, words?, phrases?, labels?, options?, one of, sections?, structure, template, with(?=:), items, exactly,
    categor(?:y|ies), columns?, schema, shape, bullets?, length, language, tone, json, divider, separated?, keywords?""",
    "要求 规则 格式 输出 注意 限制 字段 问题 任务 关键词 之一 包含 类别 标签 结[尾束] 开头",
)
_ADDRESSES_REPLY = re.compile(rf"your (?:entire |whole )?{REPLY}|[你您]的(?:整个)?回[答复]")
_BANNING_HEADING = re.compile(rf"(?:you (?:must|should) |things to |what )?(?:do |must )?{NEGATOR}(?:s| to do| do|事项)?:?$")
_NOT_LITERAL = r"(?:must|should|shall|needs? to|ha(?:s|ve) to|cannot|can't|may not|will be|is to|are to)"
_DIRECTIVE = re.compile(
    rf"(?:{FILLER}[,: ]{{1,2}}){{0,4}}(?:{VERB}|(?:do )?{NEGATOR}|(?:for )?there (?:to be|{_NOT_LITERAL})|(?:it|{REPLY}|your [a-z ]{{1,20}}) (?:is|are|has|contains?)\b|i(?:'d| would)? (?:want|need|like)"
    rf"|(?:[a-z'-]{{1,12}} ){{0,3}}(?:{REPLY}|it|they|bullets?|points?|items?|sentences?|lines?|paragraphs?|steps?|length|json"
    rf"|words?|letters?|keywords?|keys?|sections?|tone|language|dates?|labels?|{QUOTE})[^.]{{0,60}}?"
    rf" (?:{_NOT_LITERAL}|appears?|(?:is|are) (?:not allowed|allowed|used|forbidden|banned|limited|capped|lowercase|required))\b)"
)
_ABOUT_THE_USER = re.compile(r"(?:my|our|his|her|their|this|that|these|the [a-z]+'s) |(?:i|we)(?! ?(?:want|need|would|'d))\b")
_FRAGMENT_VERB = finder("is, are, was, were, has, had, have, must, should, needs?, requires?, allows?, accepts?, can, got, returns, supports?, does, consists?, says?, said, told, takes?, contains?, runs?")
_CLAUSE_BREAK = re.compile(
    rf"; ?| [-—]+ |—|,? but (?:also )?|, (?:and )?(?:so|for that reason|which (?:is why|means)) |, (?:since|because) |,? (?:and|then|and then) (?=(?:{FILLER} )?(?:{VERB}|do not|don't|never|no (?!others)|must|should|cannot|the (?:word|letter)))"
    rf"|, (?!(?:so )?(?:never|don't|do not) (?:use|say) (?:it|them))(?=(?:{FILLER} )?(?:{VERB} |do not|don't|never|no more|max|min|under|in |with |using |plain|all |only |just |\d+ |one |at (?:most|least)))"
    rf"|(?<=[^\x00-\x7f]),(?!{QUOTE})(?:(?=[不别只请必用要每再])|(?![^,、]{{1,6}}(?:[,、。]|$)(?<![字句内行段点]。)))|(?<=[^\x00-\x7f]) (?=不|禁|请)|并且|但是?|而是|且"
)
_RAISES_CAP = re.compile(r"(?:up to|at most|最多|放宽到) ?\w")
_CEILING = re.compile(rf"is the (?:ceiling|limit|maximum|cap) for (?:[a-z]+ )?{REPLY}")
_OF_THE_REPLY = re.compile(rf"{REPLY}|\b(?:you|your|persona)\b|\bwe (?:do not|don't|never) use")
_TERSE_RULE = finder(
    "max, min, under, only, just, no, at (?:most|least), exactly, please, in, as, one, json, format, words, sentences, bullets?"
)
_SHARED_NEGATION = re.compile(rf"{NEGATOR}.*, (?:or|nor) {VERB}")


@dataclass(slots=True)
class _Scope:
    """What the lines so far have set up for the lines to come."""

    material: bool = False
    conditional: bool = False
    banning: bool = False
    indent: int = -1  # Of the list item that set it up; -1 for a heading.


def clauses_of(text: str, turn: int, system: bool) -> Iterator[Clause]:
    hidden = hide_material(text)
    scope = _Scope()
    last_line = hidden.rstrip().rfind("\n") + 1
    for line in _LINE.finditer(hidden):
        mark = _LINE_MARK.match(line[0])
        start = line.start() + (mark.end() if mark else 0)
        scope = _scope_of(line, start, scope, system, is_last=line.start() == last_line)
        for begin, end in _sentence_spans(hidden, start, line.end()):
            sentence, quotations = _compact(text, hidden, begin, end)
            plain = sentence.lower()
            if len(plain) > _LONGEST_SENTENCE or (scope.material and not _ADDRESSES_REPLY.search(plain)):
                continue
            if scope.material and (system or line.start() != last_line):
                continue
            if not system and (cut := _material_starts(plain, hidden[end : end + 4])):
                sentence, plain, scope.material = sentence[:cut], plain[:cut], True
            source = Source(turn, begin, end, text[begin:end])
            for words, mood in _instructions(sentence, scope, system):
                yield Clause(words, words.lower(), plain, quotations, mood, source, text, system)
            if plain.endswith(":") and _is_conditional(plain):
                scope.conditional = True
                scope.indent = _indent(line[0]) if start > line.start() and "#" not in line[0][:3] else -1


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _scope_of(line: re.Match[str], start: int, scope: _Scope, system: bool, is_last: bool) -> _Scope:
    words = line.string[start : min(line.end(), start + 90)].translate(_ASCII_MARKS).lower().strip("* ")
    marked = line[0].lstrip().startswith(("#", "【", "<")) or line[0].rstrip().endswith("**")
    listed = start > line.start() and not marked
    after_gap = line.string[max(line.start() - 2, 0) : line.start()] == "\n\n"
    if len(words) < 60 and (marked or (words.endswith(":") and not listed)):
        if scope.material and not system and not _ABOUT_RULES.search(words):
            return scope
        material = system and bool(_SYSTEM_MATERIAL.search(words)) and not _ABOUT_RULES.search(words)
        return _Scope(material, _is_conditional(words), bool(_BANNING_HEADING.match(words)))
    if scope.material:
        label = words.partition(":")[0] if ":" in words[:16] else ""
        introduced = line.string[max(line.start() - 6, 0) : line.start()].rstrip().endswith((":", "："))
        resumes = after_gap and not introduced and (is_last or (system and bool(_DIRECTIVE.match(words))))
        return _Scope() if resumes or _ABOUT_RULES.search(label) else scope
    if (after_gap and not listed) or (listed and _indent(line[0]) <= scope.indent):
        return _Scope()
    return scope


def _sentence_spans(hidden: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    for stop in (*(found.end() for found in _SENTENCE_END.finditer(hidden, start, end)), end):
        sentence = hidden[start:stop]
        if sentence.strip(f" \r{PASTED}"):
            yield start + _indent(sentence), start + len(sentence.rstrip())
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
    first = (plain[lead.end() :].strip() or ahead.strip())[:1]
    return None if first in (PASTED, '"') or _PRIVATE_USE.match(first) else lead.end()


def _is_conditional(plain: str) -> bool:
    return bool(phrases.CONDITION.search(plain) and phrases.CONDITION.search(phrases.NOT_A_CONDITION.sub("", plain)))


def _instructions(sentence: str, scope: _Scope, system: bool) -> Iterator[tuple[str, Mood]]:
    if scope.banning and not re.match(f"(?:do )?{NEGATOR}", sentence.lower()):
        sentence = f"never {sentence}"
    plain = sentence.lower()
    if _is_question(plain):
        return
    conditional = scope.conditional
    directive = False
    for piece in _split(sentence):
        words = piece.lower()
        if reported := phrases.REPORTED.search(words):
            piece, words = piece[: reported.start()], words[: reported.start()]
        # A condition governs what follows it in the sentence, and its own clause.
        conditional = conditional or _is_conditional(words)
        directive = directive or _is_directive(words, system)
        if phrases.PERMISSION.search(words) and not (conditional or _RAISES_CAP.search(words)):
            yield piece, Mood.PERMISSION
        elif conditional or phrases.HEDGE.search(words) or re.search(r", (?:unless|except)|除非", plain):
            yield piece, Mood.CONDITIONAL
        elif directive:
            yield piece, Mood.ORDER
        elif system:
            yield piece, Mood.REMARK
        if reported:
            return


def _split(sentence: str) -> Iterator[str]:
    plain, start = sentence.lower(), 0
    if not _SHARED_NEGATION.search(plain) and "neither" not in plain:
        for gap in _CLAUSE_BREAK.finditer(plain):
            inside_brackets = plain.count("(", 0, gap.start()) > plain.count(")", 0, gap.start())
            if not inside_brackets:
                yield sentence[start : gap.start()]
                start = gap.end()
    yield sentence[start:]


def _is_question(plain: str) -> bool:
    if not plain.endswith("?"):
        return False
    if plain.isascii() or not re.search("[\u4e00-\u9fff]", plain):
        return bool(phrases.QUESTION.match(plain)) or not _DIRECTIVE.match(plain)
    return not phrases.CHINESE_REQUEST.search(plain) and not re.match("用[^,]{1,12}(?:回答|说|解释)", plain)


def _is_directive(words: str, system: bool) -> bool:
    if re.search("[\u4e00-\u9fff]", words):
        return not phrases.CHINESE_NARRATION.search(words) and (system or not phrases.CHINESE_QUESTION.search(words[-4:]))
    if (_RAISES_CAP.search(words) and words.startswith("you ")) or (system and _CEILING.search(words)):
        return True
    if system and (phrases.OBLIGATION.search(words) or "we do" in words) and not phrases.INPUT.search(words):
        if _OF_THE_REPLY.search(words) or re.search(r"markdown|emoji|\bthe (?:words?|phrases?|name) ", words):
            return True
    if _ABOUT_THE_USER.match(words):
        return bool(re.search(r"(?:never|not|n't) (?:use|say) (?:it|them)", words))
    if _DIRECTIVE.match(words) or _ADDRESSES_REPLY.search(words):
        return True
    # A terse rule has no verb: "Max 50 words", "Format: JSON".
    head = words.partition(":")[0]
    is_terse = len(head.split()) <= 9 and not _FRAGMENT_VERB.search(head)
    return is_terse and (system or bool(_TERSE_RULE.search(words)))
