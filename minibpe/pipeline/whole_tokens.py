"""Finding the tokens that are taken out of a text whole, before any algorithm sees it."""

import re
from collections.abc import Collection, Iterator, Mapping

import regex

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
