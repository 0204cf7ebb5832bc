"""What people call the things that can be counted."""

from detectors.inference.phrases import Phrases, one_of

PHRASES = Phrases(__file__)
UNIT_NAMES = PHRASES.table("names")
UNIT = one_of(UNIT_NAMES)
LISTS = {"bullets", "numbered_items", "items", "entries"}
LENGTHS = ("words", "characters", "chinese_characters", "sentences", "paragraphs", "lines")


def units_in(plain: str) -> list[str]:
    return [str(name.lastgroup) for name in UNIT.finditer(plain)]
