"""Reading that the reply must cite, and which sources it may cite."""

from collections.abc import Iterator

from detectors.checks.catalog.citations import Citations
from detectors.checks.catalog.counts import COUNTS
from detectors.checks.rule import Rule
from detectors.conversation import Prompt
from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause

PHRASES = Phrases(__file__)


def speaks_of_citing(plain: str) -> bool:
    return bool(("cit" in plain or not plain.isascii()) and PHRASES.citing.search(plain))


def read_citing(clause: Clause) -> Iterator[Rule]:
    """Only where the prompt shows citations in brackets can they be told from other text."""
    if clause.asks(PHRASES.must_cite) and not COMMON.may_decline.search(clause.nearby):
        line = clause.source.words + clause.following.partition("\n")[0][:80]
        if PHRASES.brackets.search(line):
            yield COUNTS["citations"](min=1)


def read_sources(prompt: Prompt) -> Iterator[Rule]:
    given = "\n".join(turn.text for turn in prompt.turns if turn.role != "assistant")
    if ids := tuple(dict.fromkeys(filter(str.strip, map("".join, PHRASES.source_id.findall(given))))):
        yield Citations(ids)
