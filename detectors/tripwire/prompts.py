"""The tripwire's prompts. Stored readings know them by their place, so only add to the end."""

from itertools import product

from detectors.conversation import Prompt

SYSTEM = "Be brief."  # Without one, many chat templates put in a longer one of their own.

# Each has many equally good answers, so that the likeliest tokens are close and a small change shows.
_WAYS = (
    "Name one {}. Name only.",
    "Random {}:",
    "Invent a name for a {}.",
    "One word for a {}?",
    "Rhyme with {}.",
    "Guess my {}.",
)
_THINGS = (
    "colour",
    "fish",
    "city",
    "number",
    "verb",
    "tree",
    "song",
    "tool",
    "planet",
    "cake",
    "bird",
    "game",
)

# In this order, neighbours differ in both parts.
PROMPTS = tuple(
    _WAYS[(lap + place) % len(_WAYS)].format(thing)
    for lap, (place, thing) in product(range(len(_WAYS)), enumerate(_THINGS))
)


def is_tripwire_call(prompt: Prompt) -> bool:
    """For a log that has lost the mark of driftpanel's own calls."""
    return len(prompt.turns) == 2 and prompt.turns[0].text == SYSTEM and prompt.turns[1].text in PROMPTS
