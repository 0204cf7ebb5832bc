"""Short ways to write a prompt and score a reply to it."""

from detectors.checks import score
from detectors.conversation import Prompt, Reply, Turn
from detectors.inference import infer


def system(text, user="Hello", **parameters):
    return Prompt((Turn("system", text), Turn("user", user)), **parameters)


def chat(*user_turns):
    turns = [turn for text in user_turns for turn in (Turn("user", text), Turn("assistant", "Here it is."))]
    return Prompt(tuple(turns[:-1]))


def asked_of(prompt):
    return [check.describe() for check in infer(prompt).specific]


def scored(prompt, reply):
    return score(infer(prompt), Reply(reply) if isinstance(reply, str) else reply)
