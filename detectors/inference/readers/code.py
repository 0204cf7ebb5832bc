"""Reading that the reply is code and nothing else."""

from collections.abc import Iterator

from detectors.checks.catalog.code import Code
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.rule import Rule
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.readers.documents import allows_fence
from detectors.inference.text.clauses import Clause
from detectors.inference.text.subjects import is_input

PHRASES = Phrases(__file__)


def read_code(clause: Clause) -> Iterator[Rule]:
    if clause.asks(PHRASES.a_block):
        if PHRASES.nothing_outside.search(clause.nearby) and not PHRASES.data_format.search(clause.sentence):
            yield from (Code(fence=True), COUNTS["code_blocks"](min=1))
        return
    found = clause.asks(PHRASES.only_code)
    if not found or is_input(clause.plain[: found.start()]):
        return
    if PHRASES.other_codes.search(clause.nearby if len(clause.turn_text) < 200 else clause.sentence):
        return
    if "query" in found[0] and PHRASES.searching.search(clause.nearby) and "sql" not in clause.nearby:
        return
    named = set(PHRASES.language.findall(found[0]) or PHRASES.language.findall(clause.nearby))
    language = named.pop() if len(named) == 1 and PHRASES.program.search(found[0]) else None
    fence = bool(COMMON.fence.search(clause.nearby)) and allows_fence(clause)
    yield Code(language, fence=fence or not (clause.system or PHRASES.bare.search(clause.nearby)))
