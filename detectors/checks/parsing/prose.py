"""Text: its labels, headings, tags and markers, its language, and what it concludes."""

import re

from detectors.checks.catalog.language import languages_of
from detectors.checks.parsing.code import expression_tokens, query_tokens, read_code
from detectors.checks.parsing.details import read_details, read_stance
from detectors.checks.parsing.parts import ParsedReply, any_of
from detectors.checks.unwrap import fenced_blocks, outside_fences
from detectors.conversation import Prompt

_HEAD, _TAIL = 6000, 2000  # Characters that are read of a long reply.
_SHORT = 600  # In a longer reply, only the last paragraph's figures are its conclusion.
_ENDING = 160
_FEW_LANGUAGES = 8  # With more candidates than this, the language is unknown.
_LANGUAGE_SAMPLE = 400
_PARAGRAPH = 100
_SENTENCE_SPACES = 3  # With a full stop, so many make a sentence, which is wording and no value.

_LABELLED = re.compile(
    r"(?m)^[ \t]*+(?:[-*] )?[*_]{0,2}([^\W\d](?:[\w-]{0,23}+ ?){1,3})"
    r"[*_]{0,2}(?::[*_]{0,2}(?!\S)|：)[ \t]*(.*)"
)
_OPENS_A_SENTENCE = re.compile(rf"(?i){any_of('sentence_openers')}(?![a-z])")
_HEADING = re.compile(r"(?m)^#{1,6} +(.{1,60})$")
_ONE_WORD_SECTION = re.compile(r"(?m)^#{1,6} +([^\n:]{1,60}+):?\n++(\S{1,60}+)(?=\s*+(?:\n?#|---|\Z))")
_TAG = re.compile(r"<(/?[A-Za-z][\w:-]{0,30}+)(?: [^<>\n]{0,200}+)?/?>")
_ELEMENT = re.compile(r"<([\w:-]{1,30}+)>\s*+([^<>]{1,200}?)\s*</\1>")
_CITATION = re.compile(
    r"[\[【]\^?(?:[A-Za-z]{1,12}+[ :_#(-]{0,2}){0,2}\d[^\[\]【】\n]{0,24}[\]】](?!\()"
    r"|\((?i:source|doc\w*) ?\d+\)"
)
_MARKER = re.compile(
    r"\[\[[^\[\]\n]{1,30}\]\]|\[/?[A-Z_ ]{3,24}\]|\\boxed|(?m:^(?:[-=*]{3,}$|####(?= -?\d)))"
)
_LAYOUTS = {
    "a list": re.compile(r"(?m)^[ \t]*(?:[-*•]|\d{1,2}[.)]) \S"),
    "a table": re.compile(r"(?m)^\|?[ :]*-{3,}[ :]*\|"),
    "links": re.compile(r"https?://"),
}
_DIGITS = re.compile(r"\d+(?:(?:, ?|-)\d+)*")
_FIGURE = re.compile(r"(?<![A-Za-z\d.])-?\d+(?:[.,]\d+)*")
_ITEM_NUMBER = re.compile(r"(?mi)^[ \t#*]*\(?(?:step )?\d{1,2}[.):]\**\s")
_MID_SENTENCE = re.compile(r"(?:[^\W\d]+,? ){3}[^\W\d]+,?$|[\u4e00-\u9fff，]{8}$")
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.!?] |[。！？]")
_POLAR = rf"(?P<yes>{any_of('yes')})|(?P<no>{any_of('no')})"
_CHOICE = rf"(?:(?i:{_POLAR})|(?P<other>[A-J]|-?\d+(?:[.,]\d+)*))"
_CONCLUSIONS = (
    re.compile(r"(?:\[\[|\\boxed\{|#### )(?P<other>[^\[\]{}\n]{1,30})"),
    re.compile(
        rf"(?i:{any_of('answer_cues')})[\s:：*\"'($-]*(?i:option )?\(?{_CHOICE}(?=[^\w\s]|\s*$|\s*\n)"
    ),
    re.compile(r"\((?P<other>[A-J])\)[^()\n]{0,80}$"),
    re.compile(rf"(?:^|\n|(?<!\d):|\*\*)[\s*-]*{_CHOICE}[\s.*]*$"),
)
# A last sentence that follows from those before it.
_IN_A_SENTENCE = r"(?>[^.!?\n]|\.(?=\d))"
_DRAWN_CONCLUSION = re.compile(
    rf"(?i)(?<=[.!?\n]\s){_IN_A_SENTENCE}*?\b{any_of('conclusion_words')}\b{_IN_A_SENTENCE}*+[.!]?$"
)
_CAPITALISED = re.compile(r"\b(?!I\b)[A-Z]\w*")
_OPENING_VERDICT = re.compile(rf"\**(?i:{_POLAR})\**[,.!:，。\n]")
_NOT_LATIN = re.compile(r"[\u0400-\u0eff\u3040-\ud7af]")
_ACCENTED = re.compile(any_of("accented_languages"))


def read_prose(parsed: ParsedReply, text: str, prompt: Prompt, *, concludes: bool = True) -> None:
    if len(text) > _HEAD + _TAIL:
        text = f"{text[:_HEAD]}\n{text[-_TAIL:]}"
    if blocks := fenced_blocks(text):
        parsed.mark("feature", "a code fence")
        read_code(parsed, max(blocks, key=len).strip(), prompt)
        text, concludes = outside_fences(text), False
    elif tokens := query_tokens(text) or expression_tokens(text):
        parsed.add_value("the query", tokens)
        parsed.mark("feature", "a bare query")
        text, concludes = text.partition(";")[2], False
    _read_markup(parsed, text)
    _read_labels(parsed, text)
    _read_lines(parsed, [line for line in map(str.strip, text.splitlines()) if line])
    read_language(parsed, text)
    # This tells where a reply is too short for its language.
    if not text.isascii() and _NOT_LATIN.search(text):
        parsed.mark("feature", "their own script")
    if concludes:
        _read_conclusion(parsed, text, prompt)


def read_language(parsed: ParsedReply, text: str) -> None:
    if 0 < len(languages := languages_of(text[:_LANGUAGE_SAMPLE])) <= _FEW_LANGUAGES:
        for language in languages:
            parsed.mark("language", language)
        if len(text) >= _PARAGRAPH and text.isascii() and all(map(_ACCENTED.fullmatch, languages)):
            parsed.mark("feature", "no accents")


def _read_markup(parsed: ParsedReply, text: str) -> None:
    for heading in _HEADING.findall(text) if "# " in text else ():
        parsed.mark("layout", "headings")
        parsed.mark("heading", _DIGITS.sub("#", heading.strip(" *:")))
    for heading, word in _ONE_WORD_SECTION.findall(text) if "# " in text else ():
        parsed.add_value(f"{heading.strip()}:", word.removesuffix("."))
    for tag in _TAG.findall(text):
        parsed.mark("feature", "tags")
        parsed.mark("tag", f"<{tag}>")
    for tag, value in _ELEMENT.findall(text) if "</" in text else ():
        _add_field(parsed, f"<{tag}>", value)
    for citation in _CITATION.findall(text):
        parsed.mark("feature", "citations")
        parsed.mark("marker", _DIGITS.sub("#", citation.partition("†")[0]))
        for number in re.findall(r"\d+", citation):
            parsed.add_value("the citations", number)
    for marker in _MARKER.findall(text):
        parsed.mark("marker", "[[…]]" if marker.startswith("[[") else marker[:24])
    for layout, pattern in _LAYOUTS.items():
        if pattern.search(text):
            parsed.mark("layout", layout)


def _read_labels(parsed: ParsedReply, text: str) -> None:
    """Lines such as `Action: search`, which is also how YAML reads."""
    for label, value in _LABELLED.findall(text) if ":" in text or "：" in text else ():
        label = _DIGITS.sub("#", label.strip())
        if not _OPENS_A_SENTENCE.match(label) and (label.isascii() or len(label) <= 12 or " " in label):
            parsed.mark("label", f"{label}:")
            value = value.strip(" *\"'")
            parsed.rows.append((label, value))
            if "\n" not in text:
                read_stance(parsed, value)
            if not (value.endswith(".") and value.count(" ") >= _SENTENCE_SPACES):
                _add_field(parsed, f"{label}:", value.removesuffix("."))


def _add_field(parsed: ParsedReply, name: str, value: str) -> None:
    if value:
        parsed.add_value(name, query_tokens(value) or value)


def _read_lines(parsed: ParsedReply, lines: list[str]) -> None:
    """For replies that a program splits at the line breaks."""
    if not lines:
        return
    if _FIGURE.fullmatch(lines[0]):
        parsed.mark("lines", "a number first, and then text")
    if len(lines) > 1:
        alike = {
            "all are questions": all(line.endswith(("?", "？")) for line in lines),
            "all are in brackets": all(line[0] + line[-1] in ("()", "[]", "{}") for line in lines),
            "all are items": all(map(_LAYOUTS["a list"].match, lines)),
            "all have the same columns": any(_are_columns(lines, separator) for separator in ",\t|;"),
        }
        for common in (common for common, holds in alike.items() if holds):
            parsed.mark("lines", common)
            parsed.mark("lines", f"there are {len(lines)}")
    last = lines[-1][-_ENDING:]
    is_open = last[-1] not in ".!?" and _SENTENCE_END.search(last) and _MID_SENTENCE.search(last[-80:])
    if is_open and not _LAYOUTS["a list"].match(last):
        parsed.mark("feature", "a stop in mid-sentence")


def _are_columns(lines: list[str], separator: str) -> bool:
    count = lines[0].count(separator)
    return bool(count) and all(line.count(separator) == count and line[-1] not in ".!?:" for line in lines)


def read_figures(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    text = _ITEM_NUMBER.sub("", _CITATION.sub("", text))
    conclusion = text if len(text) <= _SHORT else text.rpartition("\n\n")[2][-_SHORT:]
    for figure in _FIGURE.findall(conclusion):
        parsed.add_value("the figures", figure)
    read_details(parsed, text, prompt)


def _read_conclusion(parsed: ParsedReply, text: str, prompt: Prompt) -> None:
    """The final choice if there is one, since the steps towards it may differ. Else the figures."""
    ending = text[-_ENDING:]
    matches = [found for pattern in _CONCLUSIONS for found in pattern.finditer(ending)]
    final = max(matches, key=lambda found: found.end(found.lastgroup or 0), default=None)
    if choice := final or _OPENING_VERDICT.match(text):
        parsed.add_value(
            "the answer", choice["other"] if choice.lastgroup == "other" else str(choice.lastgroup)
        )
    elif len(text) <= _ENDING // 4 and "\n" not in text:
        parsed.add_value("the answer", text)
    if not final:
        read_figures(parsed, text, prompt)
        if drawn := _DRAWN_CONCLUSION.search(ending):
            _read_result(parsed, drawn[0], prompt)


def _read_result(parsed: ParsedReply, sentence: str, prompt: Prompt) -> None:
    """Its one figure, and what it picks from the things that the request names."""
    if len(figures := _FIGURE.findall(sentence)) == 1:
        parsed.add_value("the result", figures[0])
    named = set(_CAPITALISED.findall(prompt.last_user_text[-_HEAD:]))
    for name in named.intersection(_CAPITALISED.findall(sentence)[1:]):
        parsed.add_value("the pick", name)
