"""Reading how a reply must start and end."""

import re
from collections.abc import Iterator

from detectors.checks.catalog.wording import EndsWith, RequiredWords, StartsWith
from detectors.checks.inference import cues
from detectors.checks.inference.clauses import Clause, Mood
from detectors.checks.inference.cues import EXAMPLE, WORDING, Listing
from detectors.checks.inference.phrases import QUOTE, REPLY, any_of, finder
from detectors.checks.inference.quantities import value_of
from detectors.checks.inference.subjects import names_the_reply
from detectors.checks.rule import Rule

_AS_A_VERB = rf"(?:s|ing|ning|ed)?(?=(?: [^ ]{{1,20}}){{0,8}} (?:with|by|as|on|in)\b|:| {QUOTE})"
_PIECE = "(?:line|words?|sentence|thing|characters?|token|phrase)"
EDGE = re.compile(
    "(?P<opening>"
    + any_of(
        f"""(?:start|begin|open|lead|kick){_AS_A_VERB}, pre(?:fix|face|pend)(?:e?s|e?d)?, greet(?:ing)?,
        opener, salutation, (?:first|opening) (?:two |three )?{_PIECE},
        (?:at|on) the (?:very )?(?:start|beginning|top|front), (?:comes?|goes) first""",
        "开头 开场 起始 首[行句] [第头]一[句行] 句首 前缀 最前 [起打]头 "
        "(?<![从在])开始 先(?=[写说加]) 前面(?=.{0,4}加)",
    )
    + ")|"
    + any_of(
        f"""(?:end|finish|close|closing|conclude|concluding|terminate|wrap up
        |round off|cap off){_AS_A_VERB}, sign(?:s|ed|ing)?(?![ -](?:in|up)), signoff, signature, footer,
        suffix, append(?:ed)?, (?<!to )(?:last|final|closing) {_PIECE}, (?:comes?|goes) last,
        the (?:very )?(?:end|bottom)""",
        "结尾 末尾 句[尾末] 结束 收尾 最后 文末 落款 署名 后缀 末行 后面(?=.{0,4}[加附])",
    )
)
# What may stand right before the very words: "with", "must read", "the exact phrase", a colon.
_LEADS_IN = re.compile(
    any_of(
        f"""with, as, on, be, is, reads?, say(?:s|ing)?, asking, writing, off, exact(?:ly)?, verbatim,
        literal, either, {WORDING}(?: of)?, line, sentence, question, text, tag, string, token, marker,
        notice, label, heading, header, emoji, {REPLY}, always, this, like, put, add, write, place,
        include, prints?""",
        "^ [:,(] [以用是为写加上说句着有]",
    )
    + " ?(?:an? |the )?$"
)
_PLACES_IT = re.compile("sign|append|pre|comes?|goes|(?:at |on )?the ")
_SOMEWHERE = finder(
    "titled, called, labell?ed, headed, contain[a-z]*, includ(?:es|ing), mention[a-z]*, section", "包含 带"
)
_GOES_ON = re.compile(r",? ?(?:followed|and (?:then|the|an?|your)\b|then|plus|\+|加|后[面跟接])")
_OTHER_PART = finder(
    """sections?, paragraphs?, sentences, (?:each|every|a) sentence, titles?, subject, headings, names,
    keys?, ids?, stanza, post ?script, conversation, questions, files?, numbers, codes,
    users?(?= [a-z]+s), (?<=s )(?:that|which) $""",
    "部分 段 标题 附言 说明 备注 每句 编号 单号",
)
# What starts at nine is an event, and so is no reply.
_TELLS_A_TIME = re.compile(r"\b(?:start|begin|open)s? (?:at (?:\d|noon)|on [a-z]+days?\b)")
_PLURAL_SUBJECT = re.compile(r"(?:(?:our|the) )?(?!always)[a-z]+[^s\W]s (?:always )?")
_EACH = re.compile(
    r"(?:each|every|all) (?:\w+ )?(?:(line)|bullet|item|point|step)s?\b|\b(?:(lines)"
    r"|bullets|items) (?:must |should )?"
    r"(?:start|begin|end)|每一?(?:(行)|[条点项](?!回|消息))"
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_PARAGRAPH = re.compile(
    rf"paragraph (\d)|(\d)(?:st|nd|rd|th) paragraph|({'|'.join(_ORDINALS)}|last) paragraph"
    r"|第 ?([\d一二三四五六]) ?段"
)
_BARE = re.compile(
    r"(?:with the [a-z]+|with an?(?= [^\w\s])|with|as|be|is|reads?|words?|phrase|line|tag"
    rf"|token|prefix|off|以|加上?|(?<=ign )\w+ {REPLY}) ?"
    r"((?<=word )[\w-]+(?=\.?$)|yes or no|(?:[^\w\s\ue000-\uf8ff(\x02]|(?<= )[A-Z]|(?<=以)[A-Z]).{0,60}?)"
    r"(?:\.?$|(?=,? (?:and|followed|then|on|in|at|so|every|to|before|as)\b|开头|结尾|。))"
)
_DESCRIPTION = re.compile(
    r"(?:an?|one|the|your|no|use|always|with|by|ask (?:if|whether)|thank the"
    r"|offer|invite|greet) (?-i:[a-z])|none",
    re.I,
)
_OF_EVERY_REPLY = re.compile(rf"{REPLY}|always|every|each|sign|word|phrase|line|回[答复]")
_A_QUESTION = re.compile(
    r"(?:with|in|on|asking|be|is) (?:an?|one|exactly one)(?: [a-z-]+){0,2} question\b(?!:| or)|by asking"
    r"|[以用][^,]{0,6}(?:问题|问句|提问|反问|问号)|(?:提|问|抛)出?一个[^,]{0,6}问题"
)
_HANDS_BACK = re.compile(r"\b(?:leave|hand|pass|turn)\b.{1,40} with a question")
POSTSCRIPT = re.compile(r"P\.P\.S|P\.S\.")


def read_edges(clause: Clause) -> Iterator[Rule]:
    """A quotation beside an opening or closing cue is an edge, whatever the verb and the order."""
    if POSTSCRIPT.search(clause.source.words):
        return
    hands_back = _HANDS_BACK.search(clause.plain) and cues.EVERY_REPLY.search(clause.plain)
    if hands_back and not clause.negated(len(clause.plain)):
        yield EndsWith(("?",))
    first = EDGE.search(clause.plain)
    if not first or (clause.mood is Mood.REMARK and not re.search("always|every|line|sign", clause.plain)):
        return
    runs = list(cues.quoted_runs(clause)) or list(_unquoted(clause, first))
    for run in runs:
        yield from _edge(clause, run)
    closing = next((cue for cue in EDGE.finditer(clause.plain) if not cue["opening"]), None)
    if closing and not runs and _A_QUESTION.search(clause.plain) and _is_of_the_reply(clause, closing):
        yield EndsWith(("?",), clause.negated(closing.start()))


def _edge(clause: Clause, run: Listing) -> Iterator[Rule]:
    before, after = clause.plain[: run.start], clause.plain[run.end :]
    ahead = EDGE.search(clause.plain, run.end)
    follows = ahead if ahead and before.endswith(("以", "用")) else None
    cue = follows or cues.last_match(EDGE, before) or ahead
    if not cue:
        return
    never = clause.negated(min(cue.start(), run.start), run.end) or clause.negated(run.start, run.end)
    pieces = [cues.fixed_pieces(entry) for entry in run.entries]
    options = tuple(piece[0].strip() for piece in pieces if piece[0].strip(" ."))
    is_a_sample = (EXAMPLE.search(before) or "like this" in before) and "exactly like" not in before
    if len(options) < len(pieces) or (is_a_sample and not never):
        return
    gap = before[cue.end() :] if cue.start() < run.start else before
    has_slot = any(len(piece) > 1 for piece in pieces)
    line_of_ending = cue["opening"] and any(not other["opening"] for other in EDGE.finditer(before))
    goes_on = has_slot or options[0].endswith((":", "：")) or _GOES_ON.match(after)
    if _SOMEWHERE.search(gap) or (line_of_ending and " and " not in gap) or (goes_on and not cue["opening"]):
        if not never:
            yield RequiredWords(options, any=len(options) > 1)
    elif never or _LEADS_IN.search(gap) or _PLACES_IT.match(cue[0]) or re.search("with the [a-z]+ $", gap):
        if cue["opening"]:
            yield from _opening(clause, cue, options, never)
        elif _is_of_the_reply(clause, cue):
            yield EndsWith(options, never)


def _opening(clause: Clause, cue: re.Match[str], options: tuple[str, ...], never: bool) -> Iterator[Rule]:
    if place := _PARAGRAPH.search(clause.plain):
        if number := _paragraph_number(next(filter(None, place.groups())), clause):
            yield StartsWith(options, never, paragraph=number)
    elif each := _EACH.search(clause.sentence):
        yield StartsWith(options, never, each="line" if any(each.groups()) else "item")
    elif _is_of_the_reply(clause, cue) or (never and "sentence" in clause.plain):
        yield StartsWith(options, never)


def _paragraph_number(place: str, clause: Clause) -> int:
    if place == "last":
        total = re.search(r"exactly (\d) paragraphs", clause.nearby)
        return int(total[1]) if total else 0
    return _ORDINALS.index(place) + 1 if place in _ORDINALS else value_of(place)


def _is_of_the_reply(clause: Clause, cue: re.Match[str]) -> bool:
    """Whether it is the reply that starts or ends so, and not a part of it or some input."""
    lead = re.split(r" (?:with|by|as)\b|:", clause.plain[cue.end() :])[0]
    subject = clause.plain[: cue.start()]
    return not (
        _OTHER_PART.search(subject)
        or _OTHER_PART.search(lead)
        or _EACH.search(clause.plain)
        or (cue[0].endswith("ing") and re.search(rf"(?<![a-z])(?!{REPLY})[a-z]+s,? $", subject))
        or (
            re.match(r"(?:the|our|this|that) [\w ]+ (?:begins|starts|opens|ends|closes) ", clause.plain)
            and not _OF_EVERY_REPLY.search(subject)
        )
        or cues.is_output(subject) is False
        or _TELLS_A_TIME.search(clause.sentence.partition(clause.plain)[0] + subject)
        or (_PLURAL_SUBJECT.fullmatch(subject) and not names_the_reply(subject, clause.turn_text))
    )


def _unquoted(clause: Clause, cue: re.Match[str]) -> Iterator[Listing]:
    """The words after a colon, on the next line, or marked as literal by a capital or a symbol."""
    colon = clause.plain.find(":", cue.end())
    lead = clause.plain[cue.end() : colon]
    if colon >= 0 and (
        _LEADS_IN.search(lead) if lead else re.match("sign|last|final|first|start|begin|end|落款", cue[0])
    ):
        rest_of_line, _, below = clause.following.partition("\n")
        colons = clause.sentence.count(":") - clause.plain.count(":", colon + 1)
        written = re.split("[:：]", clause.source.words, maxsplit=colons)[-1].strip()
        line = (written or below.strip().partition("\n")[0]).strip(' "“”')
        is_whole = not rest_of_line.strip() and (written or "\n" not in below.strip().partition("\n\n")[0])
        is_literal = re.search("exact|phrase|sentence|words|line", lead) or not _DESCRIPTION.match(line)
        if line and is_literal and (is_whole or written):
            yield Listing((line if is_whole else f"{line.rstrip('.。')}…",), colon + 1, len(clause.plain))
    elif (bare := _BARE.search(clause.text)) and (
        _OF_EVERY_REPLY.search(clause.plain) or bare[1].split()[0].isupper() or bare[1][0] in "[【#"
    ):
        is_cut_short = re.match(
            " (?:to|in|on|at|and|as) (?!.*(?:own|end|every|each|nothing))", clause.plain[bare.end() :]
        )
        yield Listing(
            tuple(re.split(",? or |, (?=.* or )", bare[1] + "…" * bool(is_cut_short))), *bare.span(1)
        )
