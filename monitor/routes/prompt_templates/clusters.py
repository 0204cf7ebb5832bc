"""Groups prompts that carry no route label by their templates."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from monitor.routes.prompt_templates.hashing import Hasher
from monitor.routes.prompt_templates.message_parts import MessagePart, parts_of_message
from monitor.routes.prompt_templates.prompt_text import instruction_readings, instructs, words
from monitor.routes.prompt_templates.route_names import UNNAMED, name_for

GENERAL = "general"
MAX_CLUSTERS = 1000
_MAX_UNNAMED = 50  # Routes whose prompts offer no word for a name may be no templates at all.
_MAX_WORDS = 300
_BOILERPLATE = {"a", "an", "the", "helpful", "ai", "assistant"}
_WORDINGS = 6  # Kept per cluster: the first, and the latest edits.
_SIMILAR, _SIMILAR_IF_SAME_OPENING, _SAME = 0.55, 0.35, 0.85
_SHORT_PROMPT_CHARS = 300
_TEMPLATE_USES = 12
_MAX_FRAMES, _MAX_CANDIDATES = 4 * MAX_CLUSTERS, 500


@dataclass
class HashedWording:
    opening: int
    pairs: set[int]


@dataclass
class Candidate:
    """User messages that begin or end alike, and may turn out to share a template."""

    messages: set[int]
    shared: set[int] | None = None  # The words and pairs of words in all but the first of them.


@dataclass
class ClusterState:
    wordings: dict[str, list[HashedWording]] = field(default_factory=dict)
    frames: dict[int, str] = field(default_factory=dict)  # A user template's opening or close, and its route.
    candidates: dict[int, Candidate] = field(default_factory=dict)


class Clusters:
    def __init__(self, state: ClusterState, hasher: Hasher, redact: Callable[[str], str]) -> None:
        self._state = state
        self._hasher = hasher
        self._redact = redact
        self._by_instructions: dict[int, str] = {}
        self._by_pair: dict[int, set[str]] = defaultdict(set)
        for route, wordings in state.wordings.items():
            for wording in wordings:
                self._index(route, wording)

    def of_system_prompt(self, system: str) -> str:
        readings = instruction_readings(system)
        known = hash(tuple(readings[-1]))
        if known not in self._by_instructions:
            if len(self._by_instructions) >= 50_000:
                self._by_instructions.clear()
            # A long prompt with no instruction in it may be all retrieved text, which names nothing.
            nameable = len(system) <= _SHORT_PROMPT_CHARS or instructs(readings[0][0])
            fixed = set(words(" ".join(readings[0]))) if nameable else set()
            wordings = list(map(self._wording, readings))
            self._by_instructions[known] = self._place(wordings, system, fixed.__contains__)
        return self._by_instructions[known]

    def _wording(self, reading: list[str]) -> HashedWording:
        text = [word for word in words(" ".join(reading)) if word not in _BOILERPLATE]
        if len(text) > _MAX_WORDS:
            text = text[: _MAX_WORDS // 2] + text[-_MAX_WORDS // 2 :]
        return HashedWording(self._hasher.text(reading[0]), self._hasher.pairs(["", *text, ""]))

    def of_user_message(self, message: str) -> str:
        """The route of a template that many different messages were made from, else the general one."""
        for part in parts_of_message(message):
            frame = self._hasher.text(" ".join(part.words))
            if frame not in self._state.frames:
                self._count(frame, part, message)
            if frame in self._state.frames:
                return self._state.frames[frame]
        return GENERAL

    def _count(self, frame: int, part: MessagePart, message: str) -> None:
        candidates = self._state.candidates
        digest = self._hasher.text(message)
        if frame not in candidates:
            if len(candidates) >= _MAX_CANDIDATES:
                ranked = sorted(candidates.items(), key=lambda item: len(item[1].messages))
                self._state.candidates = candidates = dict(ranked[_MAX_CANDIDATES // 2 :])
            candidates[frame] = Candidate({digest})
            return
        candidate = candidates[frame]
        if digest in candidate.messages:
            return
        candidate.messages.add(digest)
        pairs = set().union(*map(self._hasher.pairs, part.around))
        found = pairs | set(map(self._hasher.word, chain(*part.around)))
        candidate.shared = shared = found if candidate.shared is None else found & candidate.shared
        if len(pairs & shared) < part.least_pairs:
            del candidates[frame]
        elif len(candidate.messages) >= _TEMPLATE_USES and len(self._state.frames) < _MAX_FRAMES:
            del candidates[frame]
            wording = HashedWording(frame, pairs & shared)
            route = self._place([wording], message, lambda word: self._hasher.word(word) in shared)
            self._state.frames[frame] = route

    def _place(self, readings: list[HashedWording], text: str, is_fixed: Callable[[str], bool]) -> str:
        route, similarity = max(map(self._nearest, readings), key=lambda match: match[1])
        clusters = self._state.wordings
        if route is None:
            if len(clusters) >= MAX_CLUSTERS:
                return GENERAL
            route = name_for(text, self._redact, {GENERAL, *clusters}, is_fixed)
            if route == f"{UNNAMED}-{_MAX_UNNAMED + 1}":
                return GENERAL
            clusters[route] = []
        if similarity < _SAME:
            for wording in readings:
                self._remember(route, wording)
        return route

    def _nearest(self, wording: HashedWording) -> tuple[str | None, float]:
        sharing = Counter(route for pair in wording.pairs for route in self._by_pair.get(pair, ()))
        matches = []
        for route in sorted(sharing, key=lambda route: (-sharing[route], route))[:10]:
            for known in self._state.wordings[route]:
                similarity = 2 * len(known.pairs & wording.pairs) / (len(known.pairs) + len(wording.pairs))
                if similarity >= (_SIMILAR_IF_SAME_OPENING if known.opening == wording.opening else _SIMILAR):
                    matches.append((route, similarity))
        return max(matches, key=lambda match: match[1], default=(None, 0.0))

    def _remember(self, route: str, wording: HashedWording) -> None:
        wordings = self._state.wordings[route]
        if len(wordings) >= _WORDINGS:
            for pair in wordings.pop(1).pairs.difference(*(other.pairs for other in wordings)):
                self._by_pair[pair].discard(route)
                if not self._by_pair[pair]:
                    del self._by_pair[pair]
        wordings.append(wording)
        self._index(route, wording)

    def _index(self, route: str, wording: HashedWording) -> None:
        for pair in wording.pairs:
            self._by_pair[pair].add(route)
