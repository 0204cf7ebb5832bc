"""Groups prompts that carry no route label by their templates."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

from monitor.logs.templates.hashing import Hasher
from monitor.logs.templates.naming import name_for
from monitor.logs.templates.text import gists, without_values, words

GENERAL = "general"
MAX_CLUSTERS = 1000
_GIST_WORDS = 300
_BOILERPLATE = {"a", "an", "the", "helpful", "ai", "assistant"}
_WORDINGS = 6  # Kept per cluster: the first, and the latest edits.
_SIMILAR, _SIMILAR_IF_SAME_OPENING, _SAME = 0.55, 0.35, 0.85
_EDGE_CHARS = 300
_OPENING_WORDS, _CLOSING_WORDS = 5, 8
_TEMPLATE_PAIRS = 8  # Fewer shared pairs of words than this are a turn of phrase.
_TEMPLATE_USES = 12
_MAX_FRAMES, _MAX_CANDIDATES = 4 * MAX_CLUSTERS, 500
_LEAD_IN = re.compile(r"[^:：\n]{8,120}[:：](?!\S)|[^:：\n]{4,40}：")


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
            fixed = set(words(" ".join(readings[0])))
            self._by_gist[known] = self._place(list(map(self._wording, readings)), system, fixed.__contains__)
        return self._by_gist[known]

    def _wording(self, gist: list[str]) -> Wording:
        text = [word for word in words(" ".join(gist)) if word not in _BOILERPLATE]
        if len(text) > _GIST_WORDS:
            text = text[: _GIST_WORDS // 2] + text[-_GIST_WORDS // 2 :]
        return Wording(self._hasher.text(gist[0]), self._hasher.pairs(["", *text, ""]))

    def of_user_message(self, message: str) -> str:
        """The route of a template that many different messages were made from, else the general one."""
        head = without_values(message[:_EDGE_CHARS].strip())
        first = words(head)
        last = words(without_values(message[-_EDGE_CHARS:])) if len(message) > _EDGE_CHARS else first
        lead_in = _LEAD_IN.match(head)
        opening = words(lead_in[0]) if lead_in else first[:_OPENING_WORDS]
        # A lead-in such as "Summarise this email:" is a template all by itself.
        least = min(len(opening) - 1, _TEMPLATE_PAIRS) if lead_in and len(opening) > 2 else _TEMPLATE_PAIRS
        frames = {
            self._hasher.text(" ".join(opening)): least,
            self._hasher.text(" ".join(["", *last[-_CLOSING_WORDS:]])): _TEMPLATE_PAIRS,
        }
        for frame, least_pairs in frames.items():
            if frame not in self._state.frames:
                self._count(frame, least_pairs, message, [first, last])
            if frame in self._state.frames:
                return self._state.frames[frame]
        return GENERAL

    def _count(self, frame: int, least_pairs: int, message: str, edges: list[list[str]]) -> None:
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
        pairs = set().union(*map(self._hasher.pairs, edges))
        found = pairs | set(map(self._hasher.word, edges[0] + edges[1]))
        candidate.shared = shared = found if candidate.shared is None else found & candidate.shared
        if len(pairs & shared) < least_pairs:
            del candidates[frame]
        elif len(candidate.messages) >= _TEMPLATE_USES and len(self._state.frames) < _MAX_FRAMES:
            del candidates[frame]
            text = (
                message if len(message) <= 2 * _EDGE_CHARS else message[:_EDGE_CHARS] + message[-_EDGE_CHARS:]
            )
            self._state.frames[frame] = self._place(
                [Wording(frame, pairs & shared)], text, lambda word: self._hasher.word(word) in shared
            )

    def _place(self, readings: list[Wording], text: str, is_fixed: Callable[[str], bool]) -> str:
        route, similarity = max(map(self._nearest, readings), key=lambda match: match[1])
        clusters = self._state.wordings
        if route is None:
            if len(clusters) >= MAX_CLUSTERS:
                return GENERAL
            route = name_for(text, self._redact, {GENERAL, *clusters}, is_fixed)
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
