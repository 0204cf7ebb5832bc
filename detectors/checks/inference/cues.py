"""What the readers of words and formats share: slots, lists, and whose text a sentence describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from detectors.checks.inference.clauses import Clause
from detectors.checks.inference.phrases import NEGATOR, QUOTE, REPLY, any_of, finder

SLOT = re.compile(
    r"\{\{?[^{}\n]{1,60}\}\}?|<[^<>\n]{1,80}>|\[(?![ x]\]|\d)[^\[\]\n]{2,80}\]|\.\.\.|…+"
    r"|_{3,}|(?<![A-Za-z])(?:X+|x{2,}|N|n(?=/))(?![A-Za-z])|^\([^()]{3,60}\)$|某+"
)
_LITERAL_TAG = re.compile(r"[\[<](?!.*(?:NAME|DATE|NUMBER|ID\b))[A-Z][A-Z_ -]+[\]>]|^\[[A-Z][\w -]+\]:?$")
_A_CHOICE = re.compile(r"(?<=[:：]) ?\w+(?: ?[/|] ?\w+)+")
EXAMPLE = finder(
    r"such as, like(?! (?:this|so|below|above)), e\.g, for (?:example|instance), etc",
    "示例 例如 比如 诸如 之类",
)
WORDING = any_of(
    """(?:key ?|buzz)?words?, phras(?:es?|ing), terms?, expressions?, wording, vocabulary, jargon,
    clich[eé]s?, fillers?, disclaimer, hashtags?, slogan, tagline, catchphrase, these items""",
    "关键[词字] 词语 词汇 用[词语] 措辞 [禁感限]用?词 字[眼样] 短语 汉字 以下词 "
    "[这等][个些类]?[词字] 一词 口号",
)
EVERY_REPLY = finder(
    f"(?:every|each|all|any)(?: single| of your| your)? (?:{REPLY}|turn|tagline|headline|one|time)",
    "每[次条个篇封]",
)
ALONE = finder(
    """only, just, alone, bare, nothing (?:else|but|more|except|before), by itself, on its own,
    that's (?:it|all), and stop, all (?:we|i) (?:need|want), (?:no|without any) other text""",
    "只 仅 其[他它][^,]{0,4}不要 不[^,]{0,5}其[他它] 无需(?:说明|解释)",
)
_NEGATOR = re.compile(NEGATOR)
_QUOTED_RUN = re.compile(
    rf"{QUOTE}(?:[ ,、/|]{{0,3}}(?:and |or |nor |[和或与及跟]者? ?|以及|还是)?{QUOTE})*+"
)
# The last entry of a list runs on into the sentence: "spam or ham for each message".
_LAST_ENTRY = re.compile(
    r"(?:,[^,]{1,40} and| n?or) [^,]{1,60}?(?=:|,(?! or)| "
    + any_of(
        """for, to, in, as, and, with, on, by, so, that, according, at, is, are, must, should, from, then,
        under, each, using, headings, sections"""
    )
    + ")"
)
_LIST_STOPS = re.compile(r"、[^、,:()]{1,20}?(?=[:,]|[两三四五六][项列个])|.(?= ?[里中][挑选])")
_SIDES = re.compile(
    "(?P<output>"
    + any_of(
        """respon(?:d|ses?), repl(?:y|ies), answers?(?! questions), outputs?, return, emit, produce, print,
        (?:hand|send|give|get|comes?) back, comes? out, your json, you (?:send|write), write, parser,
        downstream""",
        "输出 返回 回[答复] 生成",
    )
    + ")|"
    + any_of(
        """receive[sd]?, given, inputs?, retrieved, incoming, provided, arrives?, comes? (?:in|as|from),
        (?:users?|they|customers?|team|i) (?:will |may )?(?:sends?|pastes?|uploads?
        |provides?|types?|write|submit), you(?:'ll| will)? (?:get|see),
        (?:api|endpoint|tool|server|service) (?:return|respon)[a-z]*, stored, stores,
        from (?:the |a )?(?:user|customer)s?, (?:payloads?|files?) (?:is|are), works like,
        (?:typical|api|server|http|webhook) respon[a-z]+, validate, debug, expert, teach, questions""",
        "收到 导出的 输入 接口返回 读取 用户(?:会|上传|发)",
    )
)
_FORM = finder(
    """format(?:ted)?, shaped?, schema, structured?, templates?, layout, lay, form, skeleton, scaffold,
    pattern, like, thus, keys, fields, expects?, expected, match(?:es|ing)?, mirror, fill,
    as(?=:| \\S*\\d), looks?, reads?, follows?, contract, interface, outline, exactly, returns, send,
    model, spec, this way, target, sample, style, copy, takes, accepts, goes out, rendered,
    (?:typed|written|reads?) as, prints?, delimited, modell?ed, built, assembled, mimic, imitate,
    (?:single|one) line(?=:.*\\|),
    convention, written, each line, (?:convert|turn|parse|normali[sz]e)(?= .{0,60}(?:into|to))""",
    "格式 模板 结构 样式 样子 写成 形如 照着 按照?(?:下面|以下|如下) 样例",
)
_USING_SLOTS = re.compile(r"using: [^:<]*<[a-z ]+>")
_NEGATED_PHRASE = re.compile(rf"(?:{NEGATOR}|nothing)[^.。;\n]{{0,60}}")
_LIST_GOES_ON = re.compile(r"(?:, [\w-]+)+,? (?:and|or) [\w-]+(?=[.,;]| and |$)")
_AT_AN_EDGE = re.compile("(?:end|start|begin|close|finish).* (?:with|on)")
_USER_SHOWS_FORM = finder(
    """(?:this|following|the|exact|same) (?:format|form|template|structure|shape|layout|schema|pattern),
    format(?=:), in the form, like (?:this|so)(?=:), fill in,
    (?:respond|reply|answer|output|return|end) (?:only )?(?:with|as|in|like)""",
    "格式 模板",
)


@dataclass(frozen=True, slots=True)
class Listing:
    entries: tuple[str, ...]
    start: int
    end: int


def quoted_runs(clause: Clause) -> Iterator[Listing]:
    for run in _QUOTED_RUN.finditer(clause.plain):
        if entries := clause.quoted_list(run.start(), within=0):
            yield Listing(entries[: len(re.findall(QUOTE, run[0]))], *run.span())


def listed(clause: Clause, start: int, longest: int = 3) -> tuple[str, ...]:
    """The list at this place, without the words that run on after it."""
    last = None if clause.quoted_list(start) else _LAST_ENTRY.search(clause.plain, start)
    last = last or _LIST_STOPS.search(clause.plain, start)
    return (cut(clause, last.end()) if last else clause).list_at(start, longest)


def cut(clause: Clause, end: int) -> Clause:
    return replace(clause, text=clause.text[:end], plain=clause.plain[:end])


def last_match(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    matches = list(pattern.finditer(text))
    return matches[-1] if matches else None


def since_negator(before: str) -> str | None:
    """The words between the last negation and what it governs."""
    negator = last_match(_NEGATOR, before)
    return before[negator.end() :] if negator else None


def fixed_pieces(template: str) -> list[str]:
    """The text around a template's slots. A tag such as [DRAFT] is no slot."""
    return [template] if _LITERAL_TAG.search(template) else SLOT.split(_A_CHOICE.sub("…", template))


def literal(text: str) -> str:
    """A pattern for this very text, in the syntax that Python's engine and the linear one share."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def is_output(words: str) -> bool | None:
    """Whether the words end up speaking of the reply or of what the model is given. The last cue decides."""
    side = last_match(_SIDES, words)
    return bool(side["output"]) if side else None


def shows_output(clause: Clause) -> bool | None:
    """Whether what the clause goes on to show is the form of the reply; None if there is no cue."""
    side = is_output(clause.plain)
    side = is_output(clause.sentence) if side is None else side
    cue = _FORM.search(clause.plain) or (_SIDES.search(clause.plain) if side else None)
    if side is False or clause.negated(cue.start() if cue else 0, len(clause.plain)):
        return False
    if not clause.system:
        return bool(_USER_SHOWS_FORM.search(clause.sentence) or _USING_SLOTS.search(clause.source.words))
    return bool(side or _FORM.search(clause.sentence) or _AT_AN_EDGE.search(clause.plain)) or None


def from_here(clause: Clause) -> str:
    """The sentence and what follows it, as written."""
    return clause.source.words + clause.following


def affirmed(text: str) -> str:
    """The text without what it negates."""
    return _NEGATED_PHRASE.sub("", text)


def with_whole_list(clause: Clause) -> Clause:
    """A list of verbs, as in "write include, exclude or unsure", looks like several clauses."""
    rest = _LIST_GOES_ON.match(clause.sentence.partition(clause.plain)[2]) if clause.plain else None
    return replace(clause, text=clause.text + rest[0], plain=clause.plain + rest[0]) if rest else clause
