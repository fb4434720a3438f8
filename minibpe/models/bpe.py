"""What character BPE and byte-level BPE share."""

import warnings
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from random import Random
from types import MappingProxyType
from typing import Self, TypeVar

from minibpe.algorithms import bpe, bpe_fast
from minibpe.algorithms.bpe import Pair, Piece, Word
from minibpe.errors import number_between, whole_number
from minibpe.models import training
from minibpe.models.tokenizer import Tokenizer
from minibpe.pipeline.stages import Stages

Kept = TypeVar("Kept")


class BPE(Tokenizer[Piece]):
    """Pairs merge in the order of `merges`. Without them, by the rank of the piece that they make.

    A piece's rank is its id, unless `ranks` are given.
    With `whole_words`, a word that is itself a token is taken as it is, before any merging.
    """

    def __init__(
        self,
        vocab: Mapping[Piece, int],
        stages: Stages,
        merges: Sequence[Pair[Piece]] | None = None,
        whole_words: bool = False,
        ranks: Mapping[Piece, float] | None = None,
    ) -> None:
        Tokenizer.__init__(self, vocab, stages)  # mypy loses track of `Piece` through super()
        self._merges: tuple[Pair[Piece], ...] | None = None if merges is None else tuple(merges)
        self._whole_words = whole_words
        self._ranks: dict[Piece, float] | None = None if ranks is None else dict(ranks)

    @abstractmethod
    def _symbols(self, word: str) -> Word[Piece]:
        """The pieces that merging starts from."""

    @abstractmethod
    def _ids(self, pieces: Word[Piece]) -> Sequence[int]: ...

    @property
    def merges(self) -> list[Pair[Piece]]:
        """The (left, right) pieces of each merge, in the order learned."""
        return list(self._recovered_merges if self._merges is None else self._merges)

    @property
    def stores_merges(self) -> bool:
        """False for a rank file, which lists pieces only; its `merges` are worked out from them."""
        return self._merges is not None

    @property
    def ranks(self) -> Mapping[Piece, float] | None:
        return None if self._ranks is None else MappingProxyType(self._ranks)

    @property
    def whole_words(self) -> bool:
        return self._whole_words

    def sample(self, text: str, seed: int = 0, dropout: float = 0.1) -> list[int]:
        """BPE-dropout: encode, but pass over each possible merge with probability `dropout`."""
        chance = number_between("dropout", dropout, 0, 1)
        random = Random(whole_number("seed", seed, 0)).random
        skip = (lambda: random() < chance) if chance else None
        return self._encode_with(text, lambda word: self._ids(self._segment(word, skip)))

    def extend(self, corpus: training.Corpus, num_merges: int, *, min_frequency: int = 1) -> Self:
        """A new tokenizer that has gone on training. New pieces get ids after all others."""
        wanted = whole_number("num_merges", num_merges, 0)
        whole_number("min_frequency", min_frequency, 1)
        words: Counter[Word[Piece]] = Counter()
        for word, count in training.count_words(corpus, self._stages).items():
            # A character that has no piece takes no part in any merge.
            for known, pieces in groupby(self._segment(word), self._vocab.__contains__):
                if known:
                    words[tuple(pieces)] += count
        merges: list[Pair[Piece]] = training.take_merges(
            bpe_fast.train(words), wanted, len(self._vocab), min_frequency
        )

        joined = dict.fromkeys(left + right for left, right in merges)
        new = [piece for piece in joined if piece not in self._vocab]
        ids = {piece: id for id, piece in enumerate(new, start=self.vocab_size)}
        twin = self._copy(self._vocab | ids, self._stages)
        if self._merges is not None:
            twin._merges = self._merges + tuple(merges)
        if self._ranks is not None:
            last = max(self._ranks.values())
            twin._ranks = self._ranks | {piece: last + n for n, piece in enumerate(new, start=1)}
        return twin

    def _segment(self, word: str, skip: Callable[[], bool] | None = None) -> Word[Piece]:
        if not (symbols := self._symbols(word)):
            return ()
        if self._whole_words and not skip and (whole := self._spell(word)) in self._vocab:
            return (whole,)
        return bpe_fast.encode(symbols, self._priority, skip)

    def _encode_word(self, word: str) -> Sequence[int]:
        return self._ids(self._segment(word))

    def _drop(self, kept: list[Kept], everything: list[Kept]) -> list[Kept]:
        if len(kept) < len(everything):
            warnings.warn(
                "This vocabulary has no token for some bytes or characters, and no unknown token. "
                "As in the model's own library, that part is left out.",
                stacklevel=1,
            )
        return kept

    @cached_property
    def _priority(self) -> bpe.Priority[Piece]:
        if self._merges is None:
            return bpe.by_rank(self._vocab if self._ranks is None else self._ranks)
        return bpe.in_order(self._merges)

    @cached_property
    def _recovered_merges(self) -> list[Pair[Piece]]:
        return merges_of(self._vocab if self._ranks is None else self._ranks)


def merges_of(ranks: Mapping[Piece, float]) -> list[Pair[Piece]]:
    """The merges that act as these ranks do. A piece's merge is what is left if it may not form."""
    others = dict(ranks)
    priority = bpe.by_rank(others)
    merges: list[Pair[Piece]] = []
    for piece in sorted(ranks, key=ranks.__getitem__):
        rank = others.pop(piece)
        parts = bpe_fast.encode(tuple(piece[at : at + 1] for at in range(len(piece))), priority)
        if len(parts) == 2:
            merges.append((parts[0], parts[1]))
        others[piece] = rank
    return merges
