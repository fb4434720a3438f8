"""What `tokenize` returns."""

from typing import NamedTuple, SupportsIndex, overload


class Token(NamedTuple):
    """`text[start:end]` is the part of the original text that the token stands for."""

    id: int
    piece: str | bytes
    start: int
    end: int


class Tokens(tuple[Token, ...]):
    """A sequence of tokens that draws itself in a notebook."""

    @property
    def ids(self) -> list[int]:
        return [token.id for token in self]

    @property
    def pieces(self) -> list[str | bytes]:
        return [token.piece for token in self]

    @overload
    def __getitem__(self, index: SupportsIndex) -> Token: ...
    @overload
    def __getitem__(self, index: slice) -> "Tokens": ...
    def __getitem__(self, index: SupportsIndex | slice) -> "Token | Tokens":
        if isinstance(index, slice):
            return Tokens(super().__getitem__(index))
        return super().__getitem__(index)

    def __repr__(self) -> str:
        shown = ", ".join(f"{token.piece!r}: {token.id}" for token in self[:50])
        more = f", and {len(self) - 50:,} more" if len(self) > 50 else ""
        return f"Tokens({shown}{more})"

    def _repr_html_(self) -> str:
        from minibpe.display.tokens import draw_tokens  # upward: only a notebook asks

        return draw_tokens(self)
