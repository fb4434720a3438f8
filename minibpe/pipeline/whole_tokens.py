"""Special and added tokens, which are taken out of a text whole before any model sees it."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

import regex

from minibpe.errors import MinibpeError

# A start and an end, and the id of the token there, or None for ordinary text.
Section = tuple[int, int, int | None]

_SPACE_BEFORE, _SPACE_AFTER = regex.compile(r"(?r)\s*"), regex.compile(r"\s*")


class Finder:
    """The tokens in `strip_left` and `strip_right` swallow the white space on that side."""

    def __init__(
        self, ids: Mapping[str, int], strip_left: Collection[int], strip_right: Collection[int]
    ) -> None:
        self._ids, self._strip_left, self._strip_right = ids, strip_left, strip_right
        # Longest first, because one token can be the start of another.
        longest_first = sorted(filter(None, ids), key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def sections(self, text: str) -> Iterator[Section]:
        done = 0
        while self._ids and (found := self.pattern.search(text, done)):
            (start, end), id = found.span(), self._ids[found[0]]
            if id in self._strip_left and (space := _SPACE_BEFORE.match(text, done, start)):
                start = space.start()
            if id in self._strip_right and (space := _SPACE_AFTER.match(text, end)):
                end = space.end()
            if done < start:
                yield done, start, None
            yield start, end, id
            done = end
        if done < len(text):
            yield done, len(text), None


def number_tokens(
    tokens: Iterable[str], first_id: int = 0, name: str = "special_tokens"
) -> dict[str, int]:
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise MinibpeError(f"{name} must be a list of strings, such as [{str(tokens)!r}].")
    numbered: dict[str, int] = {}
    # A set has no order of its own, and ids must be the same in every process.
    for token in sorted(tokens, key=str) if isinstance(tokens, set | frozenset) else tokens:
        if (
            not isinstance(token, str)
            or not token
            or token.encode(errors="replace").decode() != token
        ):
            raise MinibpeError(f"Each of {name} must be non-empty, valid text; got {token!r}.")
        if token in numbered:
            raise MinibpeError(f"The token {token!r} is listed twice. List it once.")
        numbered[token] = first_id + len(numbered)
    return numbered


def number_after_unknown(tokens: Iterable[str], unknown: str, pieces: int) -> dict[str, int]:
    """The unknown token is id 0, the pieces follow, and the other special tokens come last."""
    others = [token for token in tokens if token != unknown]
    return {unknown: 0} | number_tokens(others, first_id=1 + pieces)
