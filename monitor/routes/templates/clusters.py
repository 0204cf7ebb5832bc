"""Groups prompts that carry no route label by their templates."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain

from monitor.routes.templates.hashing import Hasher
from monitor.routes.templates.marks import Mark, marks_in
from monitor.routes.templates.naming import UNNAMED, name_for
from monitor.routes.templates.text import gists, instructs, words

GENERAL = "general"
MAX_CLUSTERS = 1000
_MAX_UNNAMED = 50  # Routes whose prompts offer no word for a name may be no templates at all.
_GIST_WORDS = 300
_BOILERPLATE = {"a", "an", "the", "helpful", "ai", "assistant"}
_WORDINGS = 6  # Kept per cluster: the first, and the latest edits.
_SIMILAR, _SIMILAR_IF_SAME_OPENING, _SAME = 0.55, 0.35, 0.85
_SHORT_PROMPT_CHARS = 300
_TEMPLATE_USES = 12
_MAX_FRAMES, _MAX_CANDIDATES = 4 * MAX_CLUSTERS, 500


@dataclass
class Wording:
    opening: int
    pairs: set[int]


@dataclass
class Candidate:
    """User messages that begin or end alike, and may turn out to share a template."""

    messages: set[int]
    shared: set[int] | None = None  # The words and pairs of words in all but the first of them.


@dataclass
class ClusterState:
    wordings: dict[str, list[Wording]] = field(default_factory=dict)
    frames: dict[int, str] = field(default_factory=dict)  # A user template's opening or close, and its route.
    candidates: dict[int, Candidate] = field(default_factory=dict)


class Clusters:
    def __init__(self, state: ClusterState, hasher: Hasher, redact: Callable[[str], str]) -> None:
        self._state = state
        self._hasher = hasher
        self._redact = redact
        self._by_gist: dict[int, str] = {}
        self._by_pair: dict[int, set[str]] = defaultdict(set)
        for route, wordings in state.wordings.items():
            for wording in wordings:
                self._index(route, wording)

    def of_system_prompt(self, system: str) -> str:
        readings = gists(system)
        known = hash(tuple(readings[-1]))
        if known not in self._by_gist:
            if len(self._by_gist) >= 50_000:
                self._by_gist.clear()
            # A long prompt with no instruction in it may be all retrieved text, which names nothing.
            nameable = len(system) <= _SHORT_PROMPT_CHARS or instructs(readings[0][0])
            fixed = set(words(" ".join(readings[0]))) if nameable else set()
            self._by_gist[known] = self._place(list(map(self._wording, readings)), system, fixed.__contains__)
        return self._by_gist[known]

    def _wording(self, gist: list[str]) -> Wording:
        text = [word for word in words(" ".join(gist)) if word not in _BOILERPLATE]
        if len(text) > _GIST_WORDS:
            text = text[: _GIST_WORDS // 2] + text[-_GIST_WORDS // 2 :]
        return Wording(self._hasher.text(gist[0]), self._hasher.pairs(["", *text, ""]))

    def of_user_message(self, message: str) -> str:
        """The route of a template that many different messages were made from, else the general one."""
        for mark in marks_in(message):
            frame = self._hasher.text(" ".join(mark.words))
            if frame not in self._state.frames:
                self._count(frame, mark, message)
            if frame in self._state.frames:
                return self._state.frames[frame]
        return GENERAL

    def _count(self, frame: int, mark: Mark, message: str) -> None:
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
        pairs = set().union(*map(self._hasher.pairs, mark.around))
        found = pairs | set(map(self._hasher.word, chain(*mark.around)))
        candidate.shared = shared = found if candidate.shared is None else found & candidate.shared
        if len(pairs & shared) < mark.least_pairs:
            del candidates[frame]
        elif len(candidate.messages) >= _TEMPLATE_USES and len(self._state.frames) < _MAX_FRAMES:
            del candidates[frame]
            self._state.frames[frame] = self._place(
                [Wording(frame, pairs & shared)], message, lambda word: self._hasher.word(word) in shared
            )

    def _place(self, readings: list[Wording], text: str, is_fixed: Callable[[str], bool]) -> str:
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

    def _nearest(self, wording: Wording) -> tuple[str | None, float]:
        sharing = Counter(route for pair in wording.pairs for route in self._by_pair.get(pair, ()))
        matches = []
        for route in sorted(sharing, key=lambda route: (-sharing[route], route))[:10]:
            for known in self._state.wordings[route]:
                similarity = 2 * len(known.pairs & wording.pairs) / (len(known.pairs) + len(wording.pairs))
                if similarity >= (_SIMILAR_IF_SAME_OPENING if known.opening == wording.opening else _SIMILAR):
                    matches.append((route, similarity))
        return max(matches, key=lambda match: match[1], default=(None, 0.0))

    def _remember(self, route: str, wording: Wording) -> None:
        wordings = self._state.wordings[route]
        if len(wordings) >= _WORDINGS:
            for pair in wordings.pop(1).pairs.difference(*(other.pairs for other in wordings)):
                self._by_pair[pair].discard(route)
                if not self._by_pair[pair]:
                    del self._by_pair[pair]
        wordings.append(wording)
        self._index(route, wording)

    def _index(self, route: str, wording: Wording) -> None:
        for pair in wording.pairs:
            self._by_pair[pair].add(route)
