"""Unigram, as in Kudo (2018)."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from minibpe.algorithms import unigram
from minibpe.errors import MinibpeError, number_between, whole_number
from minibpe.models import training
from minibpe.models.tokenizer import Cut, Tokenizer
from minibpe.pipeline import patterns
from minibpe.pipeline.decoders import BYTE_PIECES, SPACE_MARK, UNKNOWN, SpaceMarkDecoder
from minibpe.pipeline.normalizers import Prepend
from minibpe.pipeline.splitters import Split
from minibpe.pipeline.stages import Stages

# How far below the rarest piece an unknown character scores, as in SentencePiece.
UNKNOWN_PENALTY = 10.0
# Training cuts longer words, so that the lattices of a text without spaces stay short.
_LONGEST_TRAINING_WORD = 256
_SEEDS_PER_PIECE = 10
# Below this temperature every score would overflow, and the best path is certain anyway.
_COLDEST = 1e-6


class Segmentation(NamedTuple):
    """One way to cut a text. The probability is the product of its pieces' probabilities."""

    pieces: list[str]
    probability: float


class Unigram(Tokenizer[str]):
    """Cuts each word in its most probable way. Pieces spell a space as `▁`.

    With byte fallback a character that has no piece is spelled in bytes, and nothing is lost.

    >>> tokenizer = Unigram.train({"hoot": 9, "hoots": 4, "toots": 3}, vocab_size=263)
    >>> tokenizer.tokenize("hoots é").pieces
    ['▁hoot', 's', '▁', '<0xC3>', '<0xA9>']
    """

    def __init__(
        self,
        vocab: Mapping[str, int],
        stages: Stages,
        scores: Mapping[str, float],
        unknown_id: int | None,
        space: str = " ",
        byte_fallback: bool | None = None,
    ) -> None:
        super().__init__(vocab, stages)
        self._scores = dict(scores)
        self._unknown_id = unknown_id
        # What `▁` matches. Training uses a real space, so that a typed `▁` is not one.
        self._space = space
        self._matches = {piece.replace(SPACE_MARK, space): score for piece, score in scores.items()}
        self._longest = max(map(len, scores))
        self._unknown_score = min(scores.values()) - UNKNOWN_PENALTY
        self._byte_fallback = byte_fallback is not False and all(
            piece in vocab for piece in BYTE_PIECES
        )

    @classmethod
    def train(
        cls,
        corpus: training.Corpus,
        vocab_size: int,
        *,
        byte_fallback: bool = True,
        special_tokens: Iterable[str] = (),
    ) -> "Unigram":
        """Learn pieces. Id 0 is `<unk>`, then come any bytes, the pieces and special tokens."""
        from minibpe.algorithms.unigram_fast import Lattices  # NumPy is slow to import

        special = {UNKNOWN: 0} | training.number_special_tokens(special_tokens)
        stages = Stages(
            SpaceMarkDecoder(unknown=None if byte_fallback else UNKNOWN),
            normalizers=(Prepend(" "),),
            splitters=(Split(patterns.RUNS),),
            special_tokens=special,
        )
        words = _training_words(training.count_words(corpus, stages))
        fallback = BYTE_PIECES if byte_fallback else ()
        alphabet = len(set("".join(words)))
        size = alphabet + training.room_for_pieces(
            vocab_size, alphabet, len(special) + len(fallback)
        )

        with training.progress("Pruning", None, " rounds") as bar:
            seeds = unigram.seed_counts(words, limit=max(_SEEDS_PER_PIECE * size, 10_000))
            for round in unigram.train(seeds, size, Lattices(words, seeds).expected_counts):
                scores = round.scores
                bar.set_postfix_str(f"{len(scores)} pieces left, {size} wanted", refresh=False)
                bar.update()
        if len(scores) < size:
            training.warn_smaller(f"found only {len(scores)} of {size} pieces", stacklevel=3)

        # Six decimals are the same on every machine, and are plenty.
        scores = {piece.replace(" ", SPACE_MARK): float(f"{s:.6f}") for piece, s in scores.items()}
        pieces = [*fallback, *sorted(scores, key=lambda piece: (-scores[piece], piece))]
        vocab = {piece: id for id, piece in enumerate(pieces, start=1)}
        special = training.number_after_unknown(special, UNKNOWN, len(pieces))
        return cls(vocab, replace(stages, special_tokens=special), scores, unknown_id=0)

    @property
    def unknown_id(self) -> int | None:
        return self._unknown_id

    @property
    def space(self) -> str:
        return self._space

    @property
    def byte_fallback(self) -> bool:
        return self._byte_fallback

    @property
    def scores(self) -> Mapping[str, float]:
        """The natural logarithm of each piece's probability. Byte pieces have none."""
        return MappingProxyType(self._scores)

    def nbest(self, text: str, n: int) -> list[Segmentation]:
        """The `n` most probable segmentations, best first, or all of them if there are fewer."""
        whole_number("n", n, 1)
        # The best ways through the whole text combine the best ways through its words.
        best: list[tuple[float, list[int]]] = [(0.0, [])]
        for word in self._split(text):
            ways = [(0.0, [word])] if isinstance(word, int) else self._nbest_in_word(word, n)
            pairs = heapq.nlargest(n, product(best, ways), key=lambda p: p[0][0] + p[1][0])
            best = [(score + more, ids + rest) for (score, ids), (more, rest) in pairs]
        return [Segmentation([*map(self.piece, ids)], math.exp(score)) for score, ids in best]

    def _nbest_in_word(self, word: str, n: int) -> list[tuple[float, list[int]]]:
        paths = unigram.nbest(word, self._lattice(word), n)
        return [(score, [id for id, _, _ in self._place(path)]) for path, score in paths]

    def sample(self, text: str, seed: int = 0, temperature: float = 1.0) -> list[int]:
        """The ids of a random segmentation. At temperature 0 it is the best one."""
        heat = number_between("temperature", temperature, 0)
        random = Random(whole_number("seed", seed, 0))
        if heat < _COLDEST:
            return self.encode(text)

        def draw(word: str) -> list[int]:
            lattice = unigram.with_temperature(self._lattice(word), heat)
            return [id for id, _, _ in self._place(unigram.sample(word, lattice, random))]

        return self._encode_with(text, draw)

    def _spell(self, special_token: str) -> str:
        return special_token

    def _lattice(self, word: str) -> unigram.Lattice:
        return unigram.build_lattice(word, self._matches, self._longest, self._unknown_score)

    def _cut(self, word: str) -> list[Cut]:
        return self._place(unigram.viterbi(word, self._lattice(word))[0])

    def _place(self, path: unigram.Segmentation) -> list[Cut]:
        cuts: list[Cut] = []
        end = 0
        for piece in path:
            start, end = end, end + len(piece)
            if piece in self._matches:
                cuts.append((self._vocab[piece.replace(self._space, SPACE_MARK)], start, end))
            elif self._byte_fallback:
                cuts += [(self._vocab[BYTE_PIECES[byte]], start, end) for byte in piece.encode()]
            elif self._unknown_id is None:
                raise MinibpeError(
                    f"This vocabulary has no piece for {piece!r}, and no unknown token."
                )
            elif cuts and cuts[-1][0] == self._unknown_id:  # neighbouring unknowns fuse
                cuts[-1] = (self._unknown_id, cuts[-1][1], end)
            else:
                cuts.append((self._unknown_id, start, end))
        return cuts


def _training_words(counts: Mapping[str, int]) -> Counter[str]:
    """No piece may hold a typed `▁`, since it would be decoded as a space."""
    words = Counter({" ": 0})
    for word, count in counts.items():
        for part in word.split(SPACE_MARK):
            for start in range(0, len(part), _LONGEST_TRAINING_WORD):
                words[part[start : start + _LONGEST_TRAINING_WORD]] += count
    return words
