"""What the wording and layout of one prompt say about which parts are its template."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_FILLED_IN = re.compile(
    rf"""\d{{4}}[年/.-]\d\d?[月/.-]\d\d?日?(?:T[\d:.+Z-]+)? | \b\d\d?[/.-]\d\d?[/.-]\d{{2,4}}\b
    | \b(?:{_MONTH}\ {_DAY}|{_DAY}\ (?:of\ )?{_MONTH})(?:,?\ \d{{4}})?\b | \b{_MONTH}\ \d{{4}}\b
    | \b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b | \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?=,?\ (?:\d|{_MONTH}))
    | 星期. | \b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:\ ?[AaPp][Mm])?
    | \b[0-9a-f]{{8}}(?:-[0-9a-f]{{4}}){{3}}-[0-9a-f]{{12}}\b""",
    re.VERBOSE,
)
_NAME = r"[A-ZÀ-Þ][\w'’-]*(?: (?:(?:van|von|de|der|da|di|la|al|bin) )*[A-ZÀ-Þ][\w'’-]*)*"
_ADDRESSEE = re.compile(
    r"(\b(?i:(?:user|customer|client|patient)(?:(?:'s)? name)?(?: is|:)"
    r"|(?:speaking|talking|chatting) (?:to|with)) )" + _NAME
)
_NAME_OR_NUMBER = re.compile(rf"(?<=[^\n] )(?![A-Z]+\b){_NAME}|\b[\w.+-]{{1,64}}@[\w.-]+|\d+")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])")

_DATA = (
    r"(?:context|passage|document|doc|source|excerpt|snippet|chunk|article|result|knowledge|memor(?:y|ie)"
    r"|history|transcript|note|reference)s?\b"
)
_DATA_LABEL = re.compile(
    rf"<(?:\w+_)?{_DATA}|^\[\d+\]|^\W*(?:\w+ ){{0,2}}{_DATA}(?: \w+)?\W{{0,3}}(?::|$)|\b{_DATA}(?: below)?:"
    r"|(?:资料|上下文|文档)[:：]",
    re.IGNORECASE,
)
_DATA_END = re.compile(
    rf"</(?:\w+_)?{_DATA}|^\W*(?:instructions?|rules|guidelines|task|(?:output )?format)\W{{0,3}}(?::|$)",
    re.IGNORECASE,
)
_TASK = r"answer|reply|respond|output|cite|summari[sz]e|translate|classify|extract|rewrite"
_TASK_OPENING = re.compile(rf"\W*(?:(?:now|then|only|always|please),? )?(?:{_TASK})\b|请|回答", re.IGNORECASE)
_INSTRUCTION = re.compile(
    rf"""^[\W\d]*(?:{_TASK}|act|ask|avoid|be|check|convert|create|decide|describe|do|don't|draft|explain|find
    |follow|format|generate|give|given|help|identify|if|include|keep|label|list|make|no|only|please|provide
    |rate|read|return|review|say|score|start|tell|think|use|when|write)\b
    |\b(?:you|your|must|should|never|always|json|markdown)\b|你|请|不要|必须|回答|输出""",
    re.IGNORECASE | re.VERBOSE,
)
_STOCK_PROMPT = re.compile(
    r"\s*(?:you(?: are|'re) an? (?:helpful,? |friendly,? |AI )*assistant\W*|你是一个.{0,6}助手\W*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True, repr=False)
class Sentence:
    text: str  # With dates, times and the addressee's name blanked.
    instructs: bool
    stated: bool  # It stands where retrieved text does not: in the opening, or as the closing task.
    retrieved: bool  # It follows a label such as "Context:".


def is_stock(system: str) -> bool:
    """Whether a system prompt is empty, or so commonplace that it tells no feature from another."""
    return _STOCK_PROMPT.fullmatch(system) is not None


def instructs(sentence: str) -> bool:
    return _INSTRUCTION.search(sentence) is not None


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def without_dates(text: str) -> str:
    return _FILLED_IN.sub("_", text)


def without_values(text: str) -> str:
    """Text with each date, name and number blanked: too blunt to see edits, right for grouping."""
    return _NAME_OR_NUMBER.sub("_", without_dates(text))


def sentences(text: str) -> Iterator[Sentence]:
    paragraphs = re.split(r"\n\s*\n", text.strip())
    opening, in_data = True, False
    for number, paragraph in enumerate(paragraphs, start=1):
        for line in paragraph.splitlines():
            for piece in filter(None, _SENTENCE_END.split(line.strip())):
                blanked, orders, sets_task, opens_data, ends_data = _read(piece)
                in_data = (in_data or opens_data) and not ends_data
                stated = (opening and orders) or (number == len(paragraphs) and sets_task)
                # A label may have the first retrieved words on its own line.
                stated = stated and not (opens_data and not piece.endswith(":"))
                yield Sentence(blanked, orders, stated, retrieved=in_data and not stated)
                opening = opening and orders and not in_data
        opening = False


@lru_cache(maxsize=4096)
def _read(sentence: str) -> tuple[str, bool, bool, bool, bool]:
    head = sentence[:200]
    return (
        _ADDRESSEE.sub(r"\1_", without_dates(" ".join(sentence.split()))),
        instructs(head),
        bool(_TASK_OPENING.match(head)),
        bool(_DATA_LABEL.search(head)),
        bool(_DATA_END.search(head) or _DATA_END.search(sentence[-30:])),
    )


def gists(system: str) -> list[list[str]]:
    """The instructions in a system prompt, without what was filled in or retrieved.

    Where prose may be retrieved text that no label announces, a narrower reading comes first.
    """
    if len(system) > 6000:
        system = f"{system[:4000]}\n{system[-2000:]}"
    parts = list(sentences(system))
    own = [part for part in parts if not part.retrieved]
    if not own:
        return [[_lead_in(parts[0].text)]]
    orders = own[:1] + [part for part in own[1:] if part.instructs]
    stated = own[:1] + [part for part in own[1:] if part.stated]
    readings = [stated, orders] if len(own) - len(orders) >= 2 and stated != orders else [orders]
    return [[_outline(part.text) for part in reading] for reading in readings]


@lru_cache(maxsize=4096)
def _outline(sentence: str) -> str:
    return _NAME_OR_NUMBER.sub("_", sentence)


def _lead_in(sentence: str) -> str:
    return _outline(re.split("[:：>]", sentence)[0])
