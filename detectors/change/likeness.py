"""How a reply stands out among the recent replies to the same probe."""

import hashlib
import string
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from detectors.change.ranks import LEVELS_PER_E_FOLD, Floats, length_level

CAPACITY = 24
UNLIKE = 5  # The row of `Window.add`'s traits that says how unlike the others a reply reads.

_SKETCH_BITS = 11
_HEAD, _TAIL = 600, 200  # Bytes read of a long reply: past its opening, even honest replies share little.
_OPENINGS = np.array([1, 2, 4, 8, 12, 16, 24, 32])  # Lengths, in bytes, of the prefixes that are compared.
_ROW = np.dtype(
    [
        ("numbers", "<u2", 4),  # The fault, then the levels of the length, of spaces and of capitals.
        ("opening", "u1", len(_OPENINGS)),
        ("sketch", "<u8", 2**_SKETCH_BITS // 64),
    ]
)
_UNKNOWN = 0xFFFF  # In place of the fault, for a reply that other checks scored.
_UNITS = np.array([1, *[LEVELS_PER_E_FOLD] * 3])[:, None]
_CAPITALS = string.ascii_uppercase.encode()
_SCRAMBLE = np.uint32(2654435761)  # Knuth's multiplicative hash.
# Added to each trait's spread, so that a trifle does not count as an outlier among near-identical replies.
_SPREAD_FLOORS = np.array([0.3, 0.3, 0.1, 0.3, 0.2, 0.01, 0.01, 0.01, 0.05])[:, None]


def _clip(text: str) -> bytes:
    raw = (text if len(text) <= _HEAD + _TAIL else text[:_HEAD] + text[-_TAIL:]).encode(errors="replace")
    return raw if len(raw) <= _HEAD + _TAIL else raw[:_HEAD] + raw[-_TAIL:]


def _style(raw: bytes) -> tuple[int, int]:
    """How dense the spaces and the capitals are. Chat and apology have more of both than answers do."""
    spaces = max((len(raw.split()) + 1) / (len(raw) + 5), 1 / 12)  # Some languages have none.
    capitals = (len(raw) - len(raw.translate(None, _CAPITALS)) + 1) / (len(raw) + 10)
    return length_level(1e4 * spaces), length_level(1e4 * capitals)


def _fingerprint(raw: bytes) -> tuple[NDArray[np.uint8], NDArray[np.uint64]]:
    """One hash byte for each opening, and a bit set of the hashed runs of four bytes, in any language."""
    raw = b"\0\0\0" + raw + b"\0"
    runs = np.ndarray(len(raw) - 3, "<u4", raw, strides=1) * _SCRAMBLE
    runs = (runs ^ (runs >> 15)) * _SCRAMBLE
    bits = np.zeros(2**_SKETCH_BITS, bool)
    bits[runs >> (32 - _SKETCH_BITS)] = True
    opening = runs[: _OPENINGS[-1]].cumsum().take(_OPENINGS - 1, mode="clip") % 251
    return opening.astype(np.uint8), np.packbits(bits).view("<u8")


class Window:
    """Fingerprints of a probe's recent replies."""

    def __init__(self, stored: bytes = b"") -> None:
        self._rows = np.frombuffer(stored, _ROW).copy()
        sketches, openings = self._rows["sketch"], self._rows["opening"]
        # For each pair of replies: the bits that their sketches share, and the openings that they share.
        self._shared = np.zeros((2, CAPACITY, CAPACITY), np.float32)
        size = len(self._rows)
        self._shared[0, :size, :size] = np.bitwise_count(sketches[:, None] & sketches).sum(axis=2)
        self._shared[1, :size, :size] = (openings[:, None] == openings).sum(axis=2)

    def to_bytes(self) -> bytes:
        return self._rows.tobytes()

    def add(self, fault: int, level: int, text: str, turn: int) -> tuple[Floats, int]:
        """Return each reply's standardised traits, a column each, and which column is the new reply's."""
        slot = self._make_room(turn)
        raw = _clip(text)
        opening, sketch = _fingerprint(raw)
        rows, size = self._rows, len(self._rows)
        rows[slot] = (fault, level, *_style(raw)), opening, sketch
        runs, openings = self._shared[:, :size, :size]
        runs[slot] = runs[:, slot] = np.bitwise_count(rows["sketch"] & sketch).sum(axis=1)
        openings[slot] = openings[:, slot] = (rows["opening"] == opening).sum(axis=1)
        return self._traits(), slot

    def restate_failures(self, faults: Sequence[int]) -> None:
        """Of all its replies, in order. Once it is full, it no longer knows which it holds."""
        self._rows["numbers"][:, 0] = faults if len(faults) == len(self._rows) else _UNKNOWN

    def _make_room(self, turn: int) -> int:
        """Once full, overwrite a reply drawn by lot. Dropping the oldest would void the guarantee."""
        if len(self._rows) < CAPACITY:
            self._rows = np.frombuffer(bytearray(self._rows.tobytes() + bytes(_ROW.itemsize)), _ROW)
            return len(self._rows) - 1
        return int.from_bytes(hashlib.blake2s(turn.to_bytes(8), digest_size=4).digest()) % CAPACITY

    def _traits(self) -> Floats:
        """Every line treats all the replies alike, whatever their order: the guarantee rests on that."""
        size = len(self._rows)
        runs, openings = self._shared[:, :size, :size].astype(float)
        own, mean = runs.diagonal(), np.full(size, 1 / size)
        fault, log_length, spaces, capitals = self._rows["numbers"].T / _UNITS
        ordered = np.sort(log_length)
        traits = np.array(
            [
                fault * (fault.max() < _UNKNOWN),
                log_length,
                spaces,
                capitals,
                abs(log_length - (ordered[size // 2] + ordered[(size - 1) // 2]) / 2),  # Of odd length.
                -(runs / (own + own[:, None] - runs)) @ mean,  # Unlike the others.
                -(runs @ mean) / own,  # Says what they do not.
                -runs @ (mean / own),  # Omits what they say.
                openings @ (mean / -len(_OPENINGS)),  # Opens differently.
            ]
        )
        traits -= (traits @ mean)[:, None]
        standardised: Floats = traits / (np.sqrt(traits * traits @ mean)[:, None] + _SPREAD_FLOORS)
        return standardised
