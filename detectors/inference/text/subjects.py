"""What a plain statement is about: the reply, or the input and the world.

System prompts often tell a rule as a fact: "The display holds 80 characters". Such a statement binds the
reply when it names the reply, whatever takes the reply, or a thing that only text has.
"""

import re
from functools import lru_cache

from detectors.inference.phrases import COMMON, Phrases
from detectors.inference.text.clauses import Clause, last_match
from detectors.inference.text.numbers import NUMBER

PHRASES = Phrases(__file__, number=NUMBER)
_OPENING = 600  # A system prompt says what it is for at the start.


def is_output(words: str) -> bool | None:
    """Whether the words end up speaking of the reply or of what the model is given. The last cue decides."""
    side = last_match(PHRASES.sides, words)
    return bool(side["output"]) if side else None


def is_input(words: str) -> bool:
    return is_output(words) is False


def shows_output(clause: Clause) -> bool | None:
    """Whether what the clause goes on to show is the form of the reply; None if there is no cue."""
    side = is_output(clause.plain)
    side = is_output(clause.sentence) if side is None else side
    cue = PHRASES.form.search(clause.plain) or (PHRASES.sides.search(clause.plain) if side else None)
    if side is False or clause.negated(cue.start() if cue else 0, len(clause.plain)):
        return False
    if not clause.system:
        return bool(PHRASES.user_shows_form.search(clause.sentence))
    return (
        bool(side or PHRASES.form.search(clause.sentence) or PHRASES.at_an_edge.search(clause.plain)) or None
    )


def is_about_the_input(words: str) -> bool:
    words = PHRASES.whatever_comes.sub("", words)
    return bool(PHRASES.of_the_input.search(words)) and not PHRASES.not_of_the_input.search(words)


def is_about_something_else(words: str) -> bool:
    is_of_the_world = PHRASES.of_the_world.search(words) and not re.search(r"\byour?\b", words)
    return bool(is_of_the_world) or is_about_the_input(words)


def binds_the_reply(words: str, system_prompt: str) -> bool:
    return not is_about_something_else(words) and bool(
        names_the_reply(words, system_prompt)
        or PHRASES.its_reader.search(words)
        or PHRASES.only_in_text.search(words)
        or (COMMON.quote.search(words) and COMMON.negator.search(words))
        or COMMON.negated_after.search(words)
    )


def names_the_reply(words: str, prompt: str) -> bool:
    return bool(PHRASES.the_reply.search(words)) or names_the_product(words, prompt)


def names_the_product(words: str, system_prompt: str) -> bool:
    """Where the model is told "You write captions", a rule for captions is a rule for the reply."""
    product = _product_of(system_prompt[:_OPENING])
    return bool(product and re.search(rf"\b{product}s?\b", words))


@lru_cache(maxsize=16)
def _product_of(opening: str) -> str:
    made = PHRASES.makes.search(opening.lower())
    nouns = PHRASES.phrase_end.split(made[1] or made[2])[0].split() if made else []
    return nouns[-1].removesuffix("s") if nouns else ""
