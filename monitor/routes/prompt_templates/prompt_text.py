"""What the wording and layout of one prompt say about which parts are its template."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from itertools import dropwhile, takewhile
from operator import not_

import yaml

_WORD_LISTS = yaml.safe_load(files(__package__).joinpath("words.yaml").read_bytes())
PATTERNS = {name: "|".join(entries) for name, entries in _WORD_LISTS.items()}

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_FILLED_IN = re.compile(
    rf"""\d{{4}}[年/.-]\d\d?[月/.-]\d\d?日?(?:T[\d:.+Z-]+)? | \b\d\d?[/.-]\d\d?[/.-]\d{{2,4}}\b
    | \b(?:{_MONTH}\ {_DAY}|{_DAY}\ (?:of\ )?{_MONTH})(?:,?\ \d{{4}})?\b | \b{_MONTH}\ \d{{4}}\b
    | \b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b
    | \b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?=,?\ (?:\d|{_MONTH}))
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

_DATA = rf"(?:{PATTERNS['data_labels']})s?\b"
_DATA_LABEL = re.compile(
    rf"<(?:\w+_)?{_DATA}|^\[\d+\]|^\W*(?:\w+ ){{0,2}}{_DATA}(?: \w+)?\W{{0,3}}(?::|$)|\b{_DATA}(?: below)?:"
    r"|(?:资料|上下文|文档)[:：]",
    re.IGNORECASE,
)
_DATA_END = re.compile(
    rf"</(?:\w+_)?{_DATA}|^\W*(?:instructions?|rules|guidelines|task|(?:output )?format)\W{{0,3}}(?::|$)",
    re.IGNORECASE,
)
_TASK_OPENING = re.compile(
    rf"\W*(?:(?:now|then|only|always|please),? )?(?:{PATTERNS['tasks']})\b|请|回答", re.IGNORECASE
)
_INSTRUCTION = re.compile(
    rf"^[\W\d]*(?:(?:now|then|only|please|first),? )?(?:{PATTERNS['tasks']}|{PATTERNS['order_openings']})\b"
    rf"|{PATTERNS['order_phrases']}",
    re.IGNORECASE,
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


@dataclass(frozen=True, slots=True, repr=False)
class _Cues:
    text: str
    instructs: bool
    sets_task: bool
    opens_data: bool
    ends_data: bool


def is_stock(system: str) -> bool:
    """Whether a system prompt is empty, or so commonplace that it tells no feature from another."""
    return _STOCK_PROMPT.fullmatch(system) is not None


def instructs(sentence: str) -> bool:
    return _INSTRUCTION.search(sentence) is not None


def gives_orders(line: str) -> bool:
    """Whether most of the line's sentences are instructions."""
    verdicts = [instructs(sentence) for sentence in _SENTENCE_END.split(line.strip()) if sentence]
    return sum(verdicts) > len(verdicts) * 2 / 3


def words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def without_dates(text: str) -> str:
    return _FILLED_IN.sub("_", text)


def without_values(text: str) -> str:
    """Text with each date, name and number blanked: too blunt to see edits, right for grouping."""
    return _NAME_OR_NUMBER.sub("_", without_dates(text))


def sentences(text: str) -> Iterator[Sentence]:
    lines = [list(map(_cues, filter(None, _SENTENCE_END.split(line.strip())))) for line in text.splitlines()]
    while lines and not lines[-1]:
        lines.pop()
    opening, in_data = True, False
    for line in dropwhile(not_, lines):
        own = list(takewhile(lambda cues: not cues.opens_data or cues.text.endswith(":"), line))
        all_orders = bool(own) and all(cues.instructs for cues in own)
        closing = line is lines[-1] and all_orders and any(cues.sets_task for cues in own)
        for number, cues in enumerate(line):
            in_data = (in_data or cues.opens_data) and not cues.ends_data
            leads = opening and cues.instructs and (all_orders or number == 0)
            stated = number < len(own) and (leads or closing)
            yield Sentence(cues.text, cues.instructs, stated, retrieved=in_data and not stated)
        opening = opening and all_orders and not in_data


@lru_cache(maxsize=4096)
def _cues(sentence: str) -> _Cues:
    head = sentence[:200]
    return _Cues(
        text=_ADDRESSEE.sub(r"\1_", without_dates(" ".join(sentence.split()))),
        instructs=instructs(head),
        sets_task=bool(_TASK_OPENING.match(head)),
        opens_data=bool(_DATA_LABEL.search(head)),
        ends_data=bool(_DATA_END.search(head) or _DATA_END.search(sentence[-30:])),
    )


def instruction_readings(system: str) -> list[list[str]]:
    """Readings of a system prompt's instructions, without what was filled in or retrieved.

    Prose may be retrieved text that no label announces; then a narrower reading comes first.
    """
    if len(system) > 6000:
        system = f"{system[:4000]}\n{system[-2000:]}"
    parts = list(sentences(system))
    own = [part for part in parts if not part.retrieved]
    orders = [part for part in own if part.instructs]
    stated = [part for part in own if part.stated]
    if not orders:
        return [[_outline(part.text) for part in own[:3]] or [_lead_in(parts[0].text)]]
    mostly_prose = len(orders) <= len(own) * 0.7
    distinctive = not is_stock(" ".join(part.text for part in stated))
    readings = [stated, orders] if mostly_prose and distinctive and stated != orders else [orders]
    return [[_outline(part.text) for part in reading] for reading in readings]


@lru_cache(maxsize=4096)
def _outline(sentence: str) -> str:
    return _NAME_OR_NUMBER.sub("_", sentence)


def _lead_in(sentence: str) -> str:
    return _outline(re.split("[:：>]", sentence)[0])
