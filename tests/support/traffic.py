"""Invented requests made from templates, the way applications make them."""

import random
from datetime import date, timedelta

from detectors.conversation import Prompt, Turn
from monitor.logs.exchange import Exchange

_GIVEN = ["Amara", "Bjorn", "Chen", "Dolores", "Emeka", "Farida", "Gustavo", "Hana", "Ivo", "Jamila", "Kenji"]
_FAMILY = ["Okafor", "Lindqvist", "Wei", "Ibarra", "van Dijk", "Haddad", "Pereira", "O'Neill", "Novak"]
_THINGS = [
    "desk lamp",
    "kettle",
    "rain jacket",
    "bike lock",
    "tent",
    "rice cooker",
    "hammock",
    "kayak",
    "sofa",
]
_FACTS = [
    "The {thing} ships from our northern depot within {number} days.",
    "You can return a {thing} for {number} days if it is unused.",
    "Warranty claims on any {thing} take about {number} hours to settle.",
    "Always store the {thing} below {number} degrees.",
    "Last year {number} buyers rated this {thing} highly.",
    "A spare part for that {thing} costs {number} euros.",
    "Never wash a {thing} more than {number} times.",
]
_ASKS = [
    "why is",
    "how heavy is",
    "who repairs",
    "I dislike",
    "tell me about",
    "where was",
    "any discount on",
]


class Traffic:
    def __init__(self, seed=0):
        self._rng = random.Random(seed)
        self._library = [" ".join(self._fact() for _ in range(3)) for _ in range(25)]

    def fill(self, template):
        rng = self._rng
        day = date(2027, 1, 1) + timedelta(days=rng.randrange(365))
        return template.format(
            name=f"{rng.choice(_GIVEN)} {rng.choice(_FAMILY)}",
            date=day.isoformat(),
            long_date=f"{day:%A, %B %d, %Y}",
            thing=rng.choice(_THINGS),
            number=rng.randrange(100_000),
            passage=rng.choice(self._library),
            passages="\n\n".join(rng.sample(self._library, 3)),
            question=f"{rng.choice(_ASKS)} my {rng.choice(_THINGS)} {rng.randrange(1000)}",
        )

    def exchanges(self, count, system="", user="{question}", **options):
        return [exchange(self.fill(system), self.fill(user), **options) for _ in range(count)]

    def _fact(self):
        rng = self._rng
        return rng.choice(_FACTS).format(thing=rng.choice(_THINGS), number=rng.randrange(2, 90))


def exchange(system="", user="Hello", route=None, model="m", **parameters):
    turns = ((Turn("system", system),) if system else ()) + (Turn("user", user),)
    messages = [{"role": turn.role, "content": turn.text} for turn in turns]
    request = {"model": model, "messages": messages, **parameters}
    return Exchange("id", "openai-chat", request, None, Prompt(turns), None, model, route=route)
