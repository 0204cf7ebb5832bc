"""One route's revisions: digests of its prompts and parameters, less whatever is filled in."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from detectors.conversation import JsonObject
from detectors.policy.revision_name import RevisionName
from monitor.routes.prompt_templates.filled_in import Burst, Constants, Slots
from monitor.routes.prompt_templates.hashing import Hasher
from monitor.routes.prompt_templates.prompt_text import Sentence, sentences, without_dates, words

# What shapes a reply, in any of the APIs. Seeds, streaming and end-user ids do not.
PARAMETERS = frozenset(
    {"temperature", "top_p", "top_k", "frequency_penalty", "presence_penalty", "logit_bias", "n"}
    | {"max_tokens", "max_completion_tokens", "max_output_tokens", "stop", "stop_sequences"}
    | {"reasoning", "reasoning_effort", "thinking", "verbosity"}
    | {"response_format", "text", "output_config", "output_format"}
    | {"tools", "tool_choice", "parallel_tool_calls", "functions", "function_call"}
    | {"generationConfig", "toolConfig", "inferenceConfig", "outputConfig", "additionalModelRequestFields"}
)
_EDGE_WORDS = 50
_EDGE_CHARS = 1000
_EDGE_SENTENCES = 300
_PROSE_VALUES, _LABELLED_PROSE_VALUES = 12, 3
_REMEMBERED = 500
_FRAMES = 20


@dataclass
class Frame:
    """The fixed words round a user's message."""

    words: set[int]
    kind: int  # The digest of the first frame that had most of these words.


@dataclass
class RevisionState:
    requests: int = 0
    parameters: dict[str, Burst] = field(default_factory=dict)
    slots: Slots = field(default_factory=Slots)
    prose: Burst = field(default_factory=Burst)  # Varies if whole sentences come and go, as passages do.
    system: Constants = field(default_factory=Constants)
    user: Constants = field(default_factory=Constants)
    frames: dict[int, Frame] = field(default_factory=dict)  # By their digests.


class Revisions:
    def __init__(self, state: RevisionState, hasher: Hasher) -> None:
        self._state = state
        self._hasher = hasher
        # Each text teaches once. Its digest is None when later lessons may have changed it.
        self._systems: dict[int, int | None] = {}
        self._messages: dict[int, int | None] = {}

    def digest(self, model: str, request: JsonObject, system: str, message: str) -> str:
        self._state.requests += 1
        setup = [model, self._of_system(system), *self._of_parameters(request)]
        wording = self._of_message(message) % 16**4
        kind = self._kind_of(wording, message)
        return str(RevisionName(f"{self._hasher.text(repr(setup)):012x}", f"{kind:04x}", f"{wording:04x}"))

    def _of_parameters(self, request: JsonObject) -> Iterator[tuple[str, int]]:
        for name in sorted(PARAMETERS.intersection(request)):
            value = request[name]
            if value is None:
                continue
            spelt = json.dumps(float(value) if isinstance(value, int) else value, sort_keys=True)
            digest = self._hasher.text(spelt)
            burst = self._state.parameters.setdefault(name, Burst())
            burst.add(digest, self._state.requests)
            if not burst.varies:
                yield name, digest

    def _of_system(self, system: str) -> int:
        if (digest := self._systems.get(hash(system))) is not None:
            return digest
        parts = list(sentences(system))
        blanked = hash(tuple(part.text for part in parts))
        if (digest := self._systems.get(blanked)) is None:
            if blanked not in self._systems and self._learn_from(parts):
                self._systems = dict.fromkeys(self._systems)
            state = self._state
            counted = [
                unit
                for part, unit in zip(parts, map(self._unit, parts), strict=True)
                if not state.prose.varies or part.stated or unit in state.system.known
            ]
            digest = self._hasher.text(repr(counted))
        _remember(self._systems, blanked, digest)
        _remember(self._systems, hash(system), digest)
        return digest

    def _learn_from(self, parts: list[Sentence]) -> bool:
        state = self._state
        changed = False
        # Most prompts never vary, and need not be remembered word by word.
        for part in filter(self._may_have_slots, parts if state.system.texts else ()):
            sentence = self._hasher.text(part.text)
            if sentence not in state.system.streaks:
                features = self._features(part)
                if state.slots.frame_of(features) is None:
                    changed |= state.slots.learn(sentence, features, state.requests)
        units = list(map(self._unit, parts))
        if not state.prose.varies:
            prose = sum(unit for part, unit in zip(parts, units, strict=True) if not part.stated)
            labelled = any(part.retrieved for part in parts)
            enough = _LABELLED_PROSE_VALUES if labelled else _PROSE_VALUES
            state.prose.add(self._hasher.text(str(prose)), state.requests, enough)
            changed |= state.prose.varies
        return state.system.learn({*units[:_EDGE_SENTENCES], *units[-_EDGE_SENTENCES:]}) or changed

    def _may_have_slots(self, sentence: Sentence) -> bool:
        return sentence.stated or not (sentence.retrieved or self._state.prose.varies)

    def _unit(self, sentence: Sentence) -> int:
        """The sentence's hash, which is its frame's if something is filled into it."""
        slots, digest = self._state.slots, self._hasher.text(sentence.text)
        if not (slots.frames and self._may_have_slots(sentence)):
            return digest
        return slots.frame_of(self._features(sentence)) or digest

    def _features(self, sentence: Sentence) -> set[int]:
        text = words(sentence.text)
        return self._hasher.pairs(["", *text, ""]) | set(map(self._hasher.word, text))

    def _of_message(self, message: str) -> int:
        """A digest of the fixed words that the application puts before and after the user's own."""
        if (digest := self._messages.get(hash(message))) is not None:
            return digest
        first = words(without_dates(message[:_EDGE_CHARS]))
        last = words(without_dates(message[-_EDGE_CHARS:])) if len(message) > _EDGE_CHARS else first
        constants = self._state.user
        if hash(message) not in self._messages and constants.learn(self._edges(first, last, _EDGE_WORDS)):
            self._messages = dict.fromkeys(self._messages)
        # Looking further than when learning, since a long value pushes the words after it along.
        digest = sum(constants.known & self._edges(first, last, 2 * _EDGE_WORDS)) if constants.known else 0
        digest += constants.dropped
        _remember(self._messages, hash(message), digest)
        return digest

    def _kind_of(self, wording: int, message: str) -> int:
        frames = self._state.frames
        if wording not in frames:
            fixed = self._fixed_words(message)
            alike = (
                old.kind for old in frames.values() if 2 * len(fixed & old.words) > len(fixed | old.words)
            )
            frames[wording] = Frame(fixed, next(alike, wording))
            if len(frames) > _FRAMES:
                del frames[next(iter(frames))]
        frames[wording] = frame = frames.pop(wording)
        return frame.kind

    def _fixed_words(self, message: str) -> set[int]:
        ends = (message[:_EDGE_CHARS], message[-_EDGE_CHARS:])
        padded = [word for end in ends for word in ("", *words(without_dates(end)), "")]
        runs = (padded[start : start + 3] for start in range(len(padded) - 2))
        fixed = (run for run in runs if self._hasher.triples(run) & self._state.user.known)
        return {self._hasher.word(word) for run in fixed for word in run if word}

    def _edges(self, first: list[str], last: list[str], reach: int) -> set[int]:
        if last is first and len(first) <= reach:
            return self._hasher.triples(["", *first, ""])
        return self._hasher.triples(["", *first[:reach]]) | self._hasher.triples([*last[-reach:], ""])


def _remember(digests: dict[int, int | None], text: int, digest: int) -> None:
    digests[text] = digest
    if len(digests) > _REMEMBERED:
        del digests[next(iter(digests))]
