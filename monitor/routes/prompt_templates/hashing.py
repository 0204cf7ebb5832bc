"""Keyed hashes of text, which are all that is remembered of it."""

from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

_BYTES = 6
_MASK = 2 ** (8 * _BYTES) - 1


class Hasher:
    def __init__(self, key: bytes) -> None:
        self._key = blake2b(key, person=b"templates").digest()
        self.word = lru_cache(maxsize=50_000)(self.text)

    def text(self, text: str) -> int:
        data = text.encode(errors="surrogatepass")
        return int.from_bytes(blake2b(data, key=self._key, digest_size=_BYTES).digest())

    def pairs(self, words: Sequence[str]) -> set[int]:
        """One hash for each two words in a row."""
        return {(a * (b | 1) >> 24) & _MASK for a, b in pairwise(map(self.word, words))}

    def triples(self, words: Sequence[str]) -> set[int]:
        """One hash for each three words in a row."""
        hashes = list(map(self.word, words))
        runs = zip(hashes, hashes[1:], hashes[2:], strict=False)
        return {((a + 2 * b) * (c | 1) >> 24) & _MASK for a, b, c in runs}
