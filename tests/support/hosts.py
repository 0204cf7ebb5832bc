"""An invented host for the tripwire. Its noise, wobble and changes are all shifts of the logits."""

import math
from dataclasses import dataclass, field
from functools import lru_cache
from random import Random

from detectors.tripwire.prompts import PROMPTS
from detectors.tripwire.sensor import METHODS, TinyReply
from tests.support.provider import Say

_TOKENS = "ABCDEFGH"


@lru_cache(maxsize=20_000)
def _normals(*key):
    rng = Random(str(key))
    return [rng.gauss(0, 1) for _ in _TOKENS]


@dataclass
class Host:
    seed: int = 0
    gives_logprobs: bool = True
    noise: float = 0.05  # Of each call. On llama.cpp under load it is about this.
    wobble: float = 0  # Of each day.
    day: int = 0
    change: float = 0  # For 4-bit weights on llama.cpp it is about 0.5.
    version: int = 0  # Of the change.
    most_tokens: int = 4
    rng: Random = field(init=False)

    def __post_init__(self):
        self.rng = Random(self.seed)

    def reply(self, prompt, tokens):
        steps = [self._logits(prompt, step) for step in range(min(tokens, self.most_tokens))]
        whole = math.log(sum(map(math.exp, steps[0].values())))
        likeliest = sorted(steps[0], key=steps[0].get, reverse=True)[: 5 * self.gives_logprobs]
        text = "".join(max(logits, key=logits.get) for logits in steps)
        return TinyReply(text, {token: steps[0][token] - whole for token in likeliest})

    def _logits(self, *place):
        parts = (_normals(self.seed, place, *name) for name in ((), ("day", self.day), ("new", self.version)))
        return {
            token: 1.5 * own + self.wobble * today + self.change * new + self.rng.gauss(0, self.noise)
            for token, own, today, new in zip(_TOKENS, *parts, strict=True)
        }

    def script(self, call):
        """For `Provider.tiny_script`."""
        reply = self.reply(call.prompt.last_user_text, call.prompt.max_tokens)
        return Say(reply.text, logprobs=reply.logprobs if b"ogprobs" in call.payload else None)

    def take_turn(self, sensor, cycles=1, now=0, affordable=math.inf):
        """With hourly cycles. Gives the calls that were made, and any trip."""
        due, calls = sensor.calls_due(cycles, cycles / 24, affordable), 0
        while calls < due and (prompts := sensor.next_prompts(1)):
            calls += 1
            reply = self.reply(PROMPTS[prompts[0]], METHODS[sensor.method].output_tokens)
            if trip := sensor.take(prompts[0], reply, now):
                return calls, trip
        return calls, None
