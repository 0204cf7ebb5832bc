"""Reading a closed set of answers, and whether the reply is one of them or only holds one."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.answers import Label, Marker, Pattern
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.inference import cues, phrases
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.cues import EXAMPLE, Listing
from detectors.checks.inference.phrases import ANSWERING, QUOTE, REPLY, any_of, finder
from detectors.checks.rule import Rule

_LABEL = any_of(
    """labels?, categor(?:y|ies), class(?:es)?, options?, choices, intents?, values?, answers, outputs,
    responses, replies, words?, phrases?, tags?, queues?, teams?, codes?, tokens?, letters?, levels?,
    strings, departments?, verdicts?, decisions?, buckets?, routes?, priorit(?:y|ies), severit(?:y|ies),
    sentiment, grades?, status""",
    "标签 类别 分类 选项(?:字母)? 意图 类型 等级 级别 部门 结论 可选值",
)
_CHOOSING = finder(
    f"""(?:one|any|more) of, either, classif[a-z]+, categori[sz][a-z]+, label, tag, mark, rate, grade, sort,
    route, assign, triage, choose, pick, select, decide, allowed, valid, {ANSWERING},
    {_LABEL}(?= are|:| ?\\(| only), (?:the|one|a|single) {_LABEL}""",
    f"分为 归为 归[类入到] 判[断定] 分类 标[注记]为 之一 选 只能 {_LABEL}",
)
_ANSWERS = finder(
    f"{ANSWERING}, classify, categori[sz]e, end, verdict, label, choose from, response (?:should|must) be",
    "[把将请][^,]{0,20}分为 归类 判断 只能[回选] 选择?一",
)
_OFFERS = finder(
    f"""(?:one|any|more) of, from, among, (?:choose|pick|decide) between, classif[a-z]+, categori[sz]e,
    {_LABEL}""",
    "选 只能 [分归断]为",
)
_ABOUT_OTHER_THINGS = finder(
    """tone, style, voice, avoid, json, keys, fields, columns, sections, headings, delimited, in (?=$),
    use(?! only| one), form(?:at)?(?= \\S)""",
    "字段 依次",
)
_A_ROW = finder("lines?, rows?, entry, entries, records?", "每行 一行")  # Its bars part columns, not choices.
_ENTRY = r"[\[\]\w-]{1,24}"
_CAPITALS = r"\[?[A-Z][A-Z\d_-]*+\]?"
# "ALLOW (safe), REVIEW if unsure, or REMOVE"
_IN_CAPITALS = re.compile(
    rf"(?<![A-Za-z_]){_CAPITALS}(?:(?: (?:\([^()]*\)|(?:if|for|when) [^,]{{1,60}}?))?"
    rf"(?:,? or |,? and |, | ?[/|、或] ?){_CAPITALS}(?![a-z]))+"
)
# What leads to a list without quotes: a mark, "one of", a word for labels, or a verb of answering.
_BARE_LIST_FOLLOWS = re.compile(
    r"(?::|->|→|=) ?(?!从)|\((?=[^()]+[,/|、])"
    r"|(?:one|any|more) of(?: (?:the|these|following|exact|\d+|two|three|four"
    rf"|five|six|{_LABEL}))*+ (?![^:]*:)"
    rf"|{_LABEL} (?=\d,)|(?:are|{_LABEL} is|either|among|(?:choose|pick|select|decide) (?:from"
    r"|between)|as|into) (?!one |exactly|an? |the |either)"
    rf"|(?:分为|归为|归类为|判[断定]为|分类为|标[注记]为|{_LABEL}(?:[为有是]|包括))"
    r"(?![^:]*:)|从 ?(?=[^,]{1,60}[中里])"
    rf"|(?:{ANSWERING}|label each(?: one)?|only|just|exactly|with|be|is|simple"
    r"|single|words?)(?:[ ,]|(?<![a-z]))"
    rf"(?=(?:{_ENTRY}, ){{0,9}}{_ENTRY},?(?: or | ?[/|]| ?或|、))(?!only|with|just|[^:]*:.)"
)
_WITH_MORE = finder(
    """think, step by step, explain, explanation, reason(?:s|ing)?, justif[a-z]+, then, followed by, plus,
    along with, why, contain, include, start, begin, end, final, rationale, first, last, appear,
    and (?:an?|give|one|add)""",
    "理由 解释 原因 分析 思考 然后 包含 先 最后 说明",
)
_ONLY_THE_LABEL = re.compile(
    r"(?:only|just|nothing but|bare) (?:with )?(?:the |a |one |that )?(?:[a-z]+ )?"
    rf"(?:{_LABEL}|name)(?! (?:that|from|you))"
    rf"|(?:{_LABEL}|name) (?:only|alone|by itself|on its own|and nothing)"
    rf"|[只仅][需能]?(?:输出|返回|回[答复]?){_LABEL}"
)
_NOTHING_ELSE = finder(
    f"""nothing (?:else|more|but), anything (?:else|more), (?:whole|entire) {REPLY} (?:is|must|should),
    exactly one, (?:one|single)[- ](?:word|token), no (?:other|extra|additional) (?:text|words),
    no (?:explanations?|punctuation|commentary|reasons?|reasoning|preamble), leave it at that,
    (?:reads?|parse[sd]?|match(?:ed|es)) [a-z ]{{0,20}}verbatim, that's (?:it|all), one letter,
    (?:not|n't|never) explain, exact(?:ly)?[- ]match[a-z]*, string[- ]match[a-z]*,
    (?:output|return|reply with|respond with|answer with) the {_LABEL}""",
    "[只仅][需能]?(?:输出|返回|回答|回复) 不要(?:任何|输出|做)?(?:解释|其他|多余) "
    "直接[输给回] 无需解[释析] 不解释 别的",
)
_SEVERAL = finder(
    "all that apply, one or more, comma[- ]separated, commas, multiple, up to (?:two|three|\\d)", "多个 多选"
)
_NOT_A_LABEL = finder(
    "anything, something, you, your, it, them, the, etc, questions, please, i, we, an?(?= )", "的问题 用户"
)
_FORMATS = {"dd", "mm", "yyyy", "json", "xml", "yaml", "csv", "html", "sql", "markdown", "url", "api", "pdf"}
_A_LETTER = finder(
    "(?:only|just|single|one) (?:with )?(?:the |a )?(?:option |capital "
    "|answer )?letter(?! (?:body|text|to)), "
    "letter (?:only|alone)",
    "[只仅][需能]?(?:输出|返回|回答|回复|写|给)[^,]{0,8}字母",
)
_BULLETED = re.compile(r"^[-*] (\w[\w-]*(?: \w+)?)$", re.M)
_DEFINED = re.compile(r"^(?:[-*] )?[`*\"]{0,2}([A-Z][A-Z_]+|[a-z][a-z_-]+)[`*\"]{0,2}(?::| [-–—=]) \S", re.M)
_ONE_OF_THEM = finder("one of (?:them|those|these)(?![^.]*:), that word", "其中(?:之一|一个)")
# A quick test that spares most clauses the patterns above.
_MAY_OFFER = re.compile(r"[,:/|、\x80-\uffff]| or |only|just|alone|bare|nothing|itself|own|letter")
_TERSE_SET = re.compile(
    r" [/|] |\w[/|]\w+[/|]\w|(?:^|[:>] |(?i:choose|pick) )(?:[A-Z_]+(?:/|, | or )){1,6}[A-Z_]+\b|(?i:yes/no)"
)
_OF_A_CLASSIFIER = finder("label, category, class, intent, verdict, queue, department", "标签 类别")
_TERSE_TURN = 200
_LONGEST_LABEL = 6  # Words.


def has_more(text: str) -> bool:
    """Whether the words ask for something beside the answer, such as a reason."""
    return bool(_WITH_MORE.search(cues.affirmed(text)))


def read_labels(clause: Clause) -> Iterator[Rule]:
    if not _MAY_OFFER.search(clause.sentence):
        return
    if clause.mood is Mood.REMARK and not re.match(
        r"(?:the )?(?:verdict|label|category|decision)s? (?:must|is one)", clause.plain
    ):
        return
    clause = cues.with_whole_list(clause)
    is_terse = clause.system and len(clause.turn_text) < _TERSE_TURN  # "Sentiment -> POS / NEG / NEU"
    if not (is_terse or _CHOOSING.search(clause.plain) or _ONE_OF_THEM.search(_and_next(clause))):
        return
    options = next((run for run in _sets(clause) if _is_of_answers(clause, run)), None)
    if not options:
        yield from _unlisted(clause)
    elif _is_alone(clause, options) or (
        is_terse and _TERSE_SET.search(clause.text) and not has_more(clause.nearby)
    ):
        yield Label(options.entries, several=bool(_SEVERAL.search(cues.affirmed(clause.nearby))))
    elif _ANSWERS.search(clause.plain) and (
        clause.system or clause.quotations or re.search("answer|reply|respond", clause.plain)
    ):
        yield Marker(options.entries)


def _and_next(clause: Clause) -> str:
    return f"{clause.sentence} {clause.following[:100].lower()}"


def _is_pointed_at(clause: Clause, before: str) -> bool:
    """ "Outcomes: A, B. Print the outcome." The list is named, and the answer is asked for by that name."""
    name = re.search(r"([a-z]{3,20}?)e?s?(?: are|:| =)? $", before)
    echo = name and re.search(rf"{ANSWERING} (?:\w+ ){{1,3}}{name[1]}", clause.following[:600].lower())
    return bool(echo or _ONE_OF_THEM.search(_and_next(clause)))


def _sets(clause: Clause) -> Iterator[Listing]:
    """Every list in the clause: in quotes, in capitals, or bare after a word that leads to one."""
    for run in cues.quoted_runs(clause):
        yield Listing(clause.list_at(run.start), run.start, run.end)
    if not clause.text.isupper() and (capitals := _IN_CAPITALS.search(clause.text)):
        unglossed = re.sub(r"\([^()]*\)", "", capitals[0])
        yield Listing(tuple(re.findall(rf"{_CAPITALS}(?![a-z])", unglossed)), *capitals.span())
    for _, lead in zip(range(6), _BARE_LIST_FOLLOWS.finditer(clause.plain), strict=False):
        start = lead.end() - lead[0].endswith("(")
        entries = cues.listed(clause, start, longest=4 if ":" in lead[0] else 2)
        is_below = not clause.plain[start:]
        is_a_noun = clause.plain.endswith(("your ", "the "), 0, lead.start()) and re.match(REPLY, lead[0])
        if is_below or not (is_a_noun or any(_NOT_A_LABEL.search(entry.lower()) for entry in entries)):
            yield Listing(entries, start, len(clause.plain))


def _is_of_answers(clause: Clause, run: Listing) -> bool:
    before, rest = clause.plain[: run.start], clause.plain[run.start :]
    if (
        len(run.entries) < 2
        or re.search("[<:]", "".join(run.entries))
        or _FORMATS & {entry.lower() for entry in run.entries}
    ):
        return False
    if (
        clause.negated(run.start, len(clause.plain))
        or EXAMPLE.search(before)
        or phrases.TOPIC.search(before[-10:])
    ):
        return False
    if "|" in rest and _A_ROW.search(before) and not _OFFERS.search(before):
        return False
    if _ABOUT_OTHER_THINGS.search(before) or re.match(rf"{QUOTE} (?:must|is|should|can)", before):
        return False
    is_of_wording = re.search(f"{cues.WORDING}|使用", before) and not (
        _ANSWERS.search(before) or "one" in before
    )
    if _is_pointed_at(clause, before) or (all(map(str.isupper, run.entries)) and " or " in rest):
        return True
    return not is_of_wording and bool(
        _OFFERS.search(before) or re.search(r"\bor\b|[/|或选]|还是|之一|其中", rest)
    )


def _without(options: Listing, text: str) -> str:
    return re.sub("|".join(rf"\b{re.escape(entry.lower())}\b" for entry in options.entries), "", text)


def _is_alone(clause: Clause, options: Listing) -> bool:
    if has_more(_without(options, clause.sentence)):
        return False
    if _ONLY_THE_LABEL.search(clause.nearby) or _NOTHING_ELSE.search(clause.nearby):
        return not re.search(
            "then|followed by|next line|second line|然后|第二行", clause.following[:120].lower()
        )
    if phrases.ONLY.search(clause.sentence) and _ANSWERS.search(clause.sentence):
        return True
    if cues.ALONE.search(_and_next(clause)) and re.search(ANSWERING, _and_next(clause)):
        return not has_more(_and_next(clause))
    asked = re.search(ANSWERING, clause.plain) or re.search(
        rf"{ANSWERING} (?:with )?(?:the|one) ", _and_next(clause)
    )
    return clause.system and bool(asked) and not has_more(clause.nearby)


def _unlisted(clause: Clause) -> Iterator[Rule]:
    """ "Only the label", with the labels listed where they cannot be read, still rules out a sentence."""
    if has_more(clause.sentence) or not re.search(ANSWERING, clause.plain) or _SEVERAL.search(clause.nearby):
        return
    if (letter := _A_LETTER.search(clause.plain)) and not clause.negated(letter.start()):
        yield Pattern(r"^\(?[A-Za-z][.)]?$")
        return
    only = _ONLY_THE_LABEL.search(clause.plain)
    if only and not clause.negated(only.start()) and _OF_A_CLASSIFIER.search(clause.plain):
        yield _defined_labels(clause) or COUNTS["words"](max=_LONGEST_LABEL)


def _defined_labels(clause: Clause) -> Label | None:
    """The turn's one block of lines such as `- billing: about invoices`."""
    blocks = clause.turn_text[max(clause.source.start - 2000, 0) : clause.source.end + 2000].split("\n\n")
    defined = [
        (names, block)
        for block in blocks
        if len(names := _DEFINED.findall(block) or _BULLETED.findall(block)) > 1
    ]
    if len(defined) != 1 or len(defined[0][0]) < len(re.findall("^[-*] ", defined[0][1], re.M)):
        return None
    labels = tuple(defined[0][0])
    has_a_default = re.search(r"otherwise|if (?:none|unsure|nothing)", clause.nearby)
    return Label(labels) if len(set(labels)) == len(labels) and not has_a_default else None
