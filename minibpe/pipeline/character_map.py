"""SentencePiece's normalizer: a table of replacements, stored in the model as a trie.

The table is a 32-bit length, a double-array trie of that many bytes, then NUL-ended replacements.
"""

import base64
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import regex

from minibpe.errors import MinibpeError
from minibpe.pipeline.steps import Edit, Normalizer

_DAMAGED = "The tokenizer's character map is damaged. Fetch its file again."


def _offset(unit: int) -> int:
    return (unit >> 10) << ((unit & 512) >> 6)


@dataclass(frozen=True)
class CharacterMap(Normalizer):
    """SentencePiece replaces the longest match. Hugging Face goes `by_grapheme`."""

    table: str  # in base 64
    by_grapheme: bool = False

    def __post_init__(self) -> None:
        _ = self._trie

    @cached_property
    def _trie(self) -> tuple[tuple[int, ...], bytes]:
        try:
            table = base64.b64decode(self.table, validate=True)
            size = int.from_bytes(table[:4], "little")
            return struct.unpack_from(f"<{max(1, size // 4)}I", table, 4), table[4 + size :]
        except (ValueError, struct.error):
            raise MinibpeError(_DAMAGED) from None

    def _follow(self, path: str) -> tuple[str | None] | None:
        """None if no entry starts with `path`. Otherwise its own replacement, if it has one."""
        units, replacements = self._trie
        node = unit = 0
        for byte in path.encode():
            node ^= _offset(units[node]) ^ byte
            if not byte or node >= len(units) or (unit := units[node]) & 0x800000FF != byte:
                return None
        if not unit & 256:
            return (None,)
        try:
            start = units[node ^ _offset(unit)] & 0x7FFFFFFF
            return (replacements[start : replacements.index(0, start)].decode(),)
        except (IndexError, ValueError):
            raise MinibpeError(_DAMAGED) from None

    @cached_property
    def _entries(self) -> Callable[[str], tuple[str | None] | None]:
        return lru_cache(1 << 16)(self._follow)

    def edits(self, text: str) -> Iterator[Edit]:
        return self._by_grapheme(text) if self.by_grapheme else self._by_longest_match(text)

    def _by_longest_match(self, text: str) -> Iterator[Edit]:
        entries, size = self._entries, len(text)
        done = 0
        for start, character in enumerate(text):
            if start >= done and (entry := entries(character)):
                end, replacement = start + 1, None
                while entry:
                    if entry[0] is not None:
                        done, replacement = end, entry[0]
                    end += 1
                    entry = entries(text[start:end]) if end <= size else None
                if replacement is not None:
                    yield start, done, replacement

    def _by_grapheme(self, text: str) -> Iterator[Edit]:
        edits = cache(self._edit_grapheme)
        at = 0
        for grapheme in regex.findall(r"\X", text):
            for start, end, replacement in edits(grapheme):
                yield at + start, at + end, replacement
            at += len(grapheme)

    def _edit_grapheme(self, grapheme: str) -> list[Edit]:
        """If a short grapheme starts with any entry, the shortest one replaces all of it."""
        if len(grapheme.encode()) < 6:
            for end in range(1, len(grapheme) + 1):
                if (entry := self._entries(grapheme[:end])) and entry[0] is not None:
                    return [(0, len(grapheme), entry[0])]
        found = enumerate(map(self._entries, grapheme))
        return [(at, at + 1, entry[0]) for at, entry in found if entry and entry[0] is not None]
