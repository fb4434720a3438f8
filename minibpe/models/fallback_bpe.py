"""BPE on characters as SentencePiece and Hugging Face files describe it, as in Mistral."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from minibpe.algorithms.bpe import Pair, Word
from minibpe.models.bpe import BPE
from minibpe.models.tokenizer import Cut
from minibpe.pipeline.decoders import BYTE_PIECES
from minibpe.pipeline.stages import Stages


@dataclass(frozen=True)
class Fallback:
    """What becomes of a character with no piece: bytes, the unknown token, or nothing."""

    to_bytes: bool = False
    unknown_id: int | None = None
    fuse: bool = False  # whether neighbouring unknowns are one token


class FallbackBPE(BPE[str]):
    """Merges characters, and afterwards spells out the ones that have no piece."""

    def __init__(
        self,
        vocab: Mapping[str, int],
        stages: Stages,
        fallback: Fallback,
        merges: Sequence[Pair[str]] | None = None,
        ranks: Mapping[str, float] | None = None,
        whole_words: bool = False,
        suffix: str = "",
    ) -> None:
        super().__init__(vocab, stages, merges, whole_words, ranks)
        self._fallback = fallback
        self._suffix = suffix

    @property
    def unknown_id(self) -> int | None:
        return self._fallback.unknown_id

    @property
    def fallback(self) -> Fallback:
        return self._fallback

    @property
    def suffix(self) -> str:
        """The marker on the last character of each word."""
        return self._suffix

    def _spell(self, special_token: str) -> str:
        return special_token

    def _symbols(self, word: str) -> Word[str]:
        return tuple(symbol for _, symbol in self._placed_symbols(word))

    def _placed_symbols(self, word: str) -> list[tuple[int, str]]:
        placed = list(enumerate([*word[:-1], word[-1] + self._suffix]))
        if self._fallback.unknown_id is None:
            return self._drop([(at, s) for at, s in placed if self._spell_out(s)], placed)
        return placed

    def _spell_out(self, piece: str) -> list[int]:
        """The id of a piece, or the ids of its bytes. Empty if it is unknown."""
        if piece in self._vocab:
            return [self._vocab[piece]]
        names = [BYTE_PIECES[byte] for byte in piece.encode()]
        spellable = self._fallback.to_bytes and all(name in self._vocab for name in names)
        return [self._vocab[name] for name in names] if spellable else []

    def _ids(self, pieces: Word[str]) -> Sequence[int]:
        try:
            return [*map(self._vocab.__getitem__, pieces)]
        except KeyError:
            return [id for id, _, _ in self._place(pieces)]

    def _cut(self, word: str) -> list[Cut]:
        places = [at for at, _ in self._placed_symbols(word)]
        return [
            (id, places[start], places[min(end, len(places)) - 1] + 1)
            for id, start, end in self._place(self._segment(word))
        ]

    def _place(self, pieces: Word[str]) -> list[Cut]:
        unknown_id = self._fallback.unknown_id
        cuts: list[Cut] = []
        end = 0
        for piece in pieces:
            start, end = end, end + len(piece)
            if ids := self._spell_out(piece):
                cuts += [(id, start, end) for id in ids]
            elif unknown_id is not None:
                if self._fallback.fuse and cuts and cuts[-1][0] == unknown_id:
                    start = cuts.pop()[1]
                cuts.append((unknown_id, start, end))
        return cuts
