"""Baidu's small Chinese tagger, LAC (Jiao et al., 2018), which jieba ships: two two-way GRUs and a CRF.

It runs here in NumPy, because its own framework, PaddlePaddle, is larger than the rest of driftpanel.
"""

import math
from collections.abc import Iterator
from importlib.metadata import distribution
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from opencc import OpenCC

from monitor.privacy.failure import Deadline
from monitor.privacy.recognizers.patterns import HAN_CHARACTER
from monitor.privacy.scripts import HAN

Floats = NDArray[np.float32]

_UNITS = 128
_WINDOW, _MARGIN, _BATCH = 112, 8, 32
_NAME_TAGS = ("PER-B", "PER-I", "nr-B", "nr-I")


class ChineseTagger:
    def __init__(self) -> None:
        folder = Path(str(distribution("jieba").locate_file("jieba/lac_small")))
        self._characters, tags = _numbered(folder / "word.dic"), _numbered(folder / "tag.dic")
        # It was trained on simplified Chinese, and would take most traditional characters for names.
        simplified = OpenCC("t2s").convert
        self._characters |= {
            character: self._characters[simple]
            for character in map(chr, range(ord(HAN[0]), ord(HAN[-1]) + 1))
            if (simple := simplified(character)) != character and simple in self._characters
        }
        self._name_tags = [tags[tag] for tag in _NAME_TAGS]
        weights = folder / "model_baseline"
        self._embeddings = _tensor(weights / "word_emb", self._characters["OOV"] + 1, _UNITS)
        self._layers = [_TwoWayGru(weights, 0, _UNITS), _TwoWayGru(weights, 2, 2 * _UNITS)]
        self._emissions = _tensor(weights / "fc_4.w_0", 2 * _UNITS, len(tags))
        self._bias = _tensor(weights / "fc_4.b_0", len(tags))
        crf = np.exp(_tensor(weights / "crfw", len(tags) + 2, len(tags)))
        self._first, self._last, self._transitions = crf[0], crf[1], crf[2:]

    def name_chances(self, text: str, deadline: Deadline) -> Floats:
        """For each character, the probability that it is part of a person's name."""
        chances = np.zeros(len(text), np.float32)
        width = min(len(text), _WINDOW + 2 * _MARGIN)
        windows = _windows(text, width)
        while batch := list(islice(windows, _BATCH)):
            deadline.check()
            tags = self._tag_chances([text[start : start + width] for start, _ in batch])
            for (start, wanted), row in zip(batch, tags[..., self._name_tags].sum(-1).T, strict=True):
                chances[wanted : start + width] = row[wanted - start :]
        return chances

    def _tag_chances(self, texts: list[str]) -> Floats:
        """By position, text and tag, for texts of one length."""
        unknown = self._characters["OOV"]
        states = self._embeddings[np.array([[self._characters.get(c, unknown) for c in t] for t in texts]).T]
        for layer in self._layers:
            states = layer(states)
        scores = states @ self._emissions + self._bias
        odds = np.exp(scores - scores.max(-1, keepdims=True), dtype=np.float64)
        forward = _carried(odds, self._first, self._transitions)
        backward = _carried(odds[::-1], self._last, self._transitions.T)[::-1]
        return _normalised(forward * odds * backward)


class _TwoWayGru:
    """Both directions advance in one array, which halves the steps taken in Python."""

    def __init__(self, weights: Path, first: int, inputs: int) -> None:
        def both(name: str, *shape: int) -> Floats:
            return np.stack([_tensor(weights / name.format(n), *shape) for n in (first, first + 1)])

        self._inputs = both("fc_{}.w_0", inputs, 3 * _UNITS)
        self._bias = both("fc_{}.b_0", 1, 3 * _UNITS) + both("gru_{}.b_0", 1, 3 * _UNITS)
        gates, candidate = np.split(both("gru_{}.w_0", 3 * _UNITS, _UNITS), [2 * _UNITS], axis=1)
        self._gates, self._candidate = gates.reshape(2, _UNITS, 2 * _UNITS), candidate

    def __call__(self, inputs: Floats) -> Floats:
        length, count, size = inputs.shape
        both_ways = np.stack([inputs, inputs[::-1]]).reshape(2, -1, size)
        steps = (both_ways @ self._inputs + self._bias).reshape(2, length, count, -1).swapaxes(0, 1)
        states = [state := np.zeros((2, count, _UNITS), np.float32)]
        for step in steps:
            gates = (1 + np.tanh((step[..., : 2 * _UNITS] + state @ self._gates) / 2)) / 2  # The sigmoid.
            update, reset = gates[..., :_UNITS], gates[..., _UNITS:]
            candidate = np.tanh(step[..., 2 * _UNITS :] + (reset * state) @ self._candidate)
            states.append(state := state + update * (candidate - state))
        forward, backward = np.stack(states[1:], axis=1)
        return np.concatenate([forward, backward[::-1]], axis=-1)


def _windows(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Where each window with Chinese in it starts, and where its margin ends."""
    for wanted in range(0, len(text) if len(text) > width else 1, _WINDOW):
        start = max(0, min(wanted - _MARGIN, len(text) - width))
        if HAN_CHARACTER.search(text, wanted, start + width):
            yield start, wanted


def _carried(odds: Floats, first: Floats, transitions: Floats) -> Floats:
    """One pass of the forward-backward algorithm: each position's tags, given the positions before it."""
    carried = np.empty_like(odds)
    carried[0] = first
    for position in range(1, len(odds)):
        carried[position] = _normalised(carried[position - 1] * odds[position - 1]) @ transitions
    return carried


def _normalised(odds: Floats) -> Floats:
    total: Floats = odds.sum(-1, keepdims=True)
    return odds / total


def _numbered(path: Path) -> dict[str, int]:
    rows = (line.split("\t") for line in path.read_text("utf-8").split("\n") if line)
    return {row[1]: int(row[0]) for row in rows}


def _tensor(path: Path, *shape: int) -> Floats:
    """A file holds a header, and then the numbers."""
    return np.frombuffer(path.read_bytes()[-4 * math.prod(shape) :], "<f4").reshape(shape)
