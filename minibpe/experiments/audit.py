"""Looking through a vocabulary for the tokens that a model may never have learned."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from minibpe.models.tokenizer import AnyTokenizer
from minibpe.pipeline.decoders import BYTE_PIECE


@dataclass(frozen=True, repr=False)
class Audit:
    """Ids of three kinds. Special tokens and single bytes are never listed."""

    partial: list[int]  # part of a character, so not text on their own
    unreachable: list[int]  # their own text is encoded as other tokens
    unused: list[int]  # the corpus never gives them

    def __repr__(self) -> str:
        return ", ".join(f"{len(ids):,} {kind}" for kind, ids in vars(self).items())


def audit(tokenizer: AnyTokenizer, corpus: str | Iterable[str] | None = None) -> Audit:
    """With no corpus, no token counts as unused."""
    vocab: Mapping[Any, int] = tokenizer.vocab
    ids = {piece: id for piece, id in vocab.items() if not _is_byte(piece)}
    partial = {
        id
        for p, id in ids.items()
        if isinstance(p, bytes) and p.decode(errors="ignore").encode() != p
    }
    unreachable = [id for id in ids.values() if id not in partial and not _reachable(tokenizer, id)]
    unused = set() if corpus is None else set(ids.values())
    for document in [corpus] if isinstance(corpus, str) else () if corpus is None else corpus:
        unused.difference_update(tokenizer.encode(document))
    return Audit(sorted(partial), sorted(unreachable), sorted(unused))


def _is_byte(piece: str | bytes) -> bool:
    return len(piece) == 1 if isinstance(piece, bytes) else bool(BYTE_PIECE.fullmatch(piece))


def _reachable(tokenizer: AnyTokenizer, id: int) -> bool:
    """A piece may need a neighbour to appear, as `##s` does. A few are tried, so this can miss."""
    piece = tokenizer.piece(id)
    if isinstance(piece, bytes):
        text, neighbours = piece.decode(), ["", "\n"]
    else:
        text = (
            piece.removeprefix(getattr(tokenizer, "prefix", ""))
            .removesuffix("</w>")
            .replace("▁", " ")
            or piece
        )
        neighbours = ["", *"qx0.\næжא"]
    return any(
        id in tokenizer.encode(attempt)
        for other in neighbours
        for attempt in (other + text, text + other, other + text + other, other + text.lstrip(" "))
    )
