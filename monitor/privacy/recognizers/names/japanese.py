"""Japanese names: those that Sudachi's dictionary knows, and any that an honorific follows."""

import re
import threading
from collections.abc import Iterator
from functools import cache

from sudachipy import Dictionary, Tokenizer

from monitor.privacy.passage import Passage
from monitor.privacy.recognizers.patterns import PiiPattern, one_of
from monitor.privacy.scripts import HAN
from monitor.privacy.spans import Kind, PiiSpan

_CLAUSE = re.compile(rf"[{HAN}々ぁ-ヿ][^\n。]{{0,200}}")
_HONORIFIC = one_of("さん, 様(?![々子式]), さま, くん, ちゃん, と申します, といいます")
_HONOURED = PiiPattern(
    Kind.NAME,
    rf"""(?<![{HAN}おごァ-ヶー])(?:[{HAN}々]{{1,4}}[ ]?[{HAN}々]{{1,3}}|[ァ-ヶー・]{{2,14}})
    (?=[ ]?{_HONORIFIC})""",
    lambda match: (
        not re.search("客|皆|担当|者|患|仕|同|多|模|各|奥|屋|員|社|業|スタッフ|ユーザ|ドライバ", match[0])
    ),
)
_REST_OF_A_NAME = re.compile(rf"[ ]?[{HAN}]{{1,2}}(?![{HAN}])(?<![様氏殿君長生宛家])")
_PLACE_OR_FIRM = re.compile("[県市区町村駅園店]|急便|運輸|電機|技研|商事|銀行")
_HIRAGANA = re.compile("[ぁ-ん]")
_lock = threading.Lock()


def find(passage: Passage) -> Iterator[PiiSpan]:
    yield from _HONOURED.find(passage.text)
    for clause in _CLAUSE.finditer(passage.text):
        passage.deadline.check()
        with _lock:
            words = [
                (word.begin(), word.end(), word.part_of_speech()) for word in _tokenizer().tokenize(clause[0])
            ]
        for start, end, (_, _, kind, part, *_) in words:
            # The dictionary knows most family names, and fewer of the given names behind them.
            rest = _REST_OF_A_NAME.match(clause[0], end) if part == "姓" else None
            name = clause[0][start : rest.end() if rest else end]
            is_joined = any(other[2][2] == "人名" for other in words if other[1] == start or other[0] == end)
            is_slight = len(name) < (3 if _HIRAGANA.match(name) else 2) and not is_joined
            if kind == "人名" and not is_slight and not _PLACE_OR_FIRM.match(clause[0], end):
                yield PiiSpan(Kind.NAME, clause.start() + start, clause.start() + start + len(name))


@cache
def _tokenizer() -> Tokenizer:
    return Dictionary(dict="small").tokenizer()
