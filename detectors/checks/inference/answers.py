"""Reading the form of the answer: a label, a marker, a number or a date."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Date, Label, Marker, Number, Pattern
from detectors.checks.inference import phrases
from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import ANSWERING, QUOTE, any_of, finder
from detectors.checks.inference.quantities import NUMBER, value_of
from detectors.checks.rule import Rule

_LABEL_NOUN = any_of(
    "labels?, categor(?:y|ies), class(?:es)?, options?, intents?, values?, answers, outputs, "
    "responses, words?, phrases?, tags, queues?, teams?, codes?, tokens?, letters?, levels?, "
    "strings, departments?",
    "标签 类别 分类 选项(?:字母)? 意图 类型",
)
_OPTIONS_FOLLOW = re.compile(
    r"(?:one|any|more) of\b(?: (?:the|these|following|exact|\d+|two|three|four|five|six"
    rf"|seven))*+(?: [a-z]+(?=:))?(?: {_LABEL_NOUN})?(?: [a-z ]{{0,30}}(?=:))?[ :({{]*+"
    r"|(?:acceptable|valid|allowed|permitted|possible) (?:outputs|answers|responses|labels) are "
    r"|^allowed: |one word,? either |single label: "
    rf"|{_LABEL_NOUN}(?: only| are| below| \([^()]{{0,40}}\))?(?:: ?| ?\(|[为有是]:?|包括:?)"
    r"|label each (?:one )?(?!as)|(?:classify|categori[sz]e|label|tag|mark|rate)[a-z ',]{0,50}? (?:as"
    r"|into):? (?!one|exactly|a |an )(?:either )?"
    r"|(?:choose|pick|select) (?:from|between|among):? (?!the)|(?:分为|归为|归类为|判断为|分类为"
    r"|标注为|之一|(?<=选)一个|一类|一项|选择):? ?|从(?=[^,]{1,60}[中里]选)"
    rf"|{ANSWERING}(?:[ :]{{1,2}}(?:with|only|just|either|back|exactly|strictly|a"
    r"|single|simple|the words?|one word))*+[ :]{0,2}"
    rf"(?={QUOTE}|(?:[\[\]\w-]{{1,24}}, ){{0,9}}[\[\]\w-]{{1,24}},?(?: or | ?[/|]| ?或|、))"
)
_BARE_SET = re.compile(
    r"(?:->|→|(?:sentiment|intent|priority|verdict|判断"
    r"|情感):) ?(?=[\w-]{1,20}(?: ?[/|] ?[\w-]{1,20}){2,12}(?:\W*$|,))"
)
_WITH_MORE = finder(
    """think, step by step, explain, explanation, reason(?:s|ing)?, justif[a-z]+, then, followed by,
    why, contain, include, start, begin, end, final, rationale, first, last, appear""",
    "理由 解释 原因 分析 思考 然后 包含 先 最后 说明",
)
_NEGATED_PHRASE = re.compile(rf"{phrases.NEGATOR}[^.。;\n]{{0,60}}")
_ONLY_THE_LABEL = re.compile(
    r"(?:only|just|exactly|nothing but) (?:with )?(?:the |a |one "
    rf"|that )?(?:single |[a-z]+ )?(?:{_LABEL_NOUN}|name|one of)"
    rf"|(?:{_LABEL_NOUN}|name) (?:only|alone)|nothing (?:else|more)|whole (?:response"
    r"|reply|answer|output) is|(?:one|single)[- ]word"
    r"|no (?:other text|explanations?)|(?:not|n't) explain"
    rf"|(?:output|return|reply with|respond with|answer with) the {_LABEL_NOUN}|[只仅][需能]?(?:输出"
    r"|返回|回答|回复)|不要(?:任何)?解释|直接[输给回]|无需解[释析]"
)
_SEVERAL = finder(
    "all that apply, one or more, comma[- ]separated, multiple, up to (?:two|three|\\d)", "多个 多选"
)
_NOT_A_LABEL = finder("you, your, it, them, the, etc, questions, please, i, we", "的问题 用户")

_NUMERIC = (
    r"(?:(?:final|single|whole|numeric(?:al)?|decimal|plain|bare|resulting) ){0,2}(?:number"
    r"|integer|digit|float|numeral|numeric (?:answer|value|score|result|rating))"
)
_ONLY_A_NUMBER = re.compile(
    r"(?:only|just|nothing but) (?:with )?(?:the |an? "
    rf"|one )?{_NUMERIC}(?! of)(?![a-z])|{_NUMERIC} (?:only|alone|and nothing else)"
    rf"|{ANSWERING} (?:with |w/ |must be |should be |is |as )?(?:an?|one) {_NUMERIC}(?![a-z])(?! of)"
    r"|(?:bare|single) (?:number|integer)|(?:digits"
    r"|number)[a-z ]{0,20} and nothing (?:else|more)|^(?:numbers?|digits"
    r"|integers?) only"
    r"|[只仅][需能]?(?:输出|返回|回[答复]?|给出?|要|写)[^,。]{0,14}(?:数字|整数|数值|分数)"
)
_DECIMALS = re.compile(rf"(?<!up to )(?<!most )(?!zero|0)({NUMBER}) ?(?:decimal|位小数)")
_SCALE = re.compile(
    r"(?:from|between|scale of|scale|integer|number|score|grade|rat[a-z]+|\(|从|在|出|打"
    r"|分) ?(-?\d{1,4}) ?(?:-|–|to|and|到|至|~) ?(\d{1,4})(?!\d| ?(?:words|sent|字))"
)
_DATE_FORMAT = re.compile(
    r"(?:yyyy[-/.]mm[-/.]dd|dd[-/.]mm[-/.]yyyy|mm[-/.]dd[-/.]yyyy|yyyy年mm月dd日)(?![t ]?hh)"
)


def _is_alone(clause: Clause) -> bool:
    """Whether nothing but the answer is wanted."""
    nearby = clause.nearby
    if _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.sentence)):
        return False
    if _ONLY_THE_LABEL.search(nearby) or phrases.ONLY.search(clause.sentence):
        return True
    return (
        clause.system
        and bool(re.search(ANSWERING, clause.plain))
        and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", nearby))
    )


def read_labels(clause: Clause) -> Iterator[Rule]:
    # A short system prompt may give only a name and the set: "Sentiment -> POS / NEG / NEU".
    terse = _BARE_SET.search(clause.plain) if clause.system and len(clause.turn_text) < 120 else None
    for lead in [terse] if terse else _OPTIONS_FOLLOW.finditer(clause.plain):
        if clause.plain.endswith(("your ", "the "), 0, lead.start()) and re.fullmatch(r"[a-z]+ ", lead[0]):
            continue  # A noun: "make your answer weird or funny".
        options = clause.list_at(lead.end(), longest=4 if ":" in lead[0] else 2)
        if (
            len(options) < 2
            or clause.negated(lead.start())
            or phrases.TOPIC.search(clause.plain[: lead.start()][-10:])
        ):
            continue
        quoted = bool(clause.quoted_list(lead.end())) or not clause.plain[lead.end() :]
        if (not quoted and any(_NOT_A_LABEL.search(option.lower()) for option in options)) or re.search(
            r"\buse\b|avoid|json|使用", clause.plain[: lead.end()]
        ):
            continue
        if _is_alone(clause) or (terse and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.nearby))):
            yield Label(options, several=bool(_SEVERAL.search(clause.nearby)))
        elif re.search(rf"{ANSWERING}|classify|categori|end |分为|归类", clause.plain) and (
            quoted
            or re.search("answer|reply|respond", clause.plain)
            or (clause.system and options[0][0] == "[")
        ):
            yield Marker(options)
        return


def read_number(clause: Clause) -> Iterator[Rule]:
    found = _ONLY_A_NUMBER.search(clause.plain)
    if (
        found
        and not clause.negated(found.start())
        and not _WITH_MORE.search(_NEGATED_PHRASE.sub("", clause.sentence).replace("final", ""))
    ):
        scales = set(_SCALE.findall(clause.nearby))
        low, high = (
            map(float, scales.pop())
            if len(scales) == 1 and re.search("scor|rat|grad|scale|分|between|from", clause.nearby)
            else (None, None)
        )
        yield Number(low, high, integer=bool(re.search("integer|whole|整数", found[0])))
        if places := _DECIMALS.search(clause.nearby):
            yield Pattern(rf"\.\d{{{min(value_of(places[1]), 20)}}}(?:\D|$)")


def read_date(clause: Clause) -> Iterator[Rule]:
    written = clause.unquote(clause.plain).lower()
    written = (
        re.sub(r"iso(?:[ -]8601)? (?:date|format)", "date yyyy-mm-dd", written)
        if "time" not in written
        else written
    )
    if (found := _DATE_FORMAT.search(written)) and not clause.negated(min(found.start(), len(clause.plain))):
        only = re.search(
            r"(?:only|just) (?:with )?the date|date only|[dy] only|yy and nothing|dd and nothing"
            r"|date and nothing|by itself|[只仅](?:输出|返回)日期",
            clause.nearby,
        )
        yield Date(found[0].upper(), only=bool(only))
