"""Bets that a reply is the odd one out among a probe's recent replies."""

import random
import re
import zlib

import numpy as np

from detectors.change.ranks import Floats

CAPACITY = 32
_BITS = 1024
_READ = 2000
_TOKEN = re.compile(r"\w+|[^\w\s]")
_ROW = np.dtype([("failed", "u1"), ("level", "<u2"), ("sketch", "<u8", _BITS // 64)])
_BETS = np.array(
    [(w, d * w / 2, w / 2, e) for d in (-1, 0, 1) for w, e in [(0.3, 1), (0.8, 1), (2, 0.5), (3, 0.15)]]
)
BET_COUNT = len(_BETS)


class Window:
    def __init__(self, stored: bytes = b"") -> None:
        self._rows = np.frombuffer(stored, _ROW)

    def to_bytes(self) -> bytes:
        return self._rows.tobytes()

    def add(self, failed: bool, level: int, text: str, draw: int) -> tuple[Floats, float]:
        bits = np.zeros(_BITS, bool)
        bits[[zlib.crc32(w.encode(errors="replace")) % _BITS for w in _TOKEN.findall(text[:_READ])]] = True
        rows = np.append(self._rows, np.array([(failed, level, np.packbits(bits).view("<u8"))], _ROW))
        words = np.unpackbits(np.ascontiguousarray(rows["sketch"]).view("u1"), axis=1).astype(np.float32)
        shared = words @ words.T
        size = shared.diagonal()
        novelty = -((shared + 1) / (size + size[:, None] - shared + 1)).sum(1)
        z = np.array([rows["failed"], rows["level"] / 50, novelty])
        z[1:] = (z[1:] - z[1:].mean(1, keepdims=True)) / (z[1:].std(1, keepdims=True) + 0.01)
        f = np.exp(_BETS[:, :3] @ z)
        if len(rows) > CAPACITY:
            rows = np.delete(rows, random.Random(draw).randrange(len(rows)))
        self._rows = rows
        return np.log1p(_BETS[:, 3] * (f[:, -1] / f.mean(1) - 1)), float(z[2, -1] > 1.3)
