"""Whether a clause of a long prompt is about the whole reply.

A short prompt holds little but rules. A long one also defines terms, describes its input and the fields of
its output, and shows examples, all in the same words as rules.
"""

from detectors.inference.phrases import Phrases
from detectors.inference.text.clauses import Clause, Mood
from detectors.inference.text.subjects import names_the_product

PHRASES = Phrases(__file__)


def names_the_whole(clause: Clause) -> bool:
    return bool(PHRASES.the_reply.search(clause.sentence)) or names_the_product(
        clause.plain, clause.turn_text
    )


def is_aside(clause: Clause) -> bool:
    """An example, a definition, what one field holds, or a remark on something else."""
    label = PHRASES.label.match(clause.sentence)
    return bool(
        PHRASES.other_opening.match(clause.sentence)
        or PHRASES.in_a_part.search(clause.plain)
        or (label and not PHRASES.rule_label.search(label[1]))
        or (clause.mood is Mood.REMARK and not names_the_whole(clause) and not clause.sentence.endswith(":"))
    )


def has_sections(clause: Clause) -> bool:
    return bool(PHRASES.sections.search(clause.nearby))


def is_transcript(text: str) -> bool:
    return bool(PHRASES.transcript.search(text))
