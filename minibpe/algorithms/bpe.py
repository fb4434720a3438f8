"""Byte pair encoding: count the pairs of neighbours, merge the commonest, repeat.

A piece is a `str` for character BPE and `bytes` for byte-level BPE. Nothing else differs.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Generic, TypeVar

Piece = TypeVar("Piece", str, bytes)
Word = tuple[Piece, ...]
Pair = tuple[Piece, Piece]

# How early two neighbours merge: the lowest number goes first.
Priority = Callable[[Piece, Piece], float]
NEVER = math.inf
# For BPE-dropout: asked before each merge whether to pass over it.
Skip = Callable[[], bool] | None

TIE_BREAKS = ("smallest", "greatest", "first")


@dataclass(frozen=True)
class MergeRound(Generic[Piece]):
    """One round of training: the pair that won, its count, and the pairs that tied with it."""

    pair: Pair[Piece]
    count: int
    rivals: tuple[Pair[Piece], ...]


def count_pairs(words: Mapping[Word[Piece], int]) -> Counter[Pair[Piece]]:
    """How often each pair of neighbours occurs, weighted by word frequency.

    >>> count_pairs({("z", "o", "o", "o"): 3})
    Counter({('o', 'o'): 6, ('z', 'o'): 3})
    """
    counts: Counter[Pair[Piece]] = Counter()
    for word, frequency in words.items():
        for pair in pairwise(word):
            counts[pair] += frequency
    return counts


def merge(word: Word[Piece], pair: Pair[Piece], joined: Piece) -> Word[Piece]:
    """The word with `joined` in place of each occurrence of `pair`, left to right.

    >>> merge(("z", "o", "o", "o"), ("o", "o"), "oo")
    ('z', 'oo', 'o')
    """
    pieces = []
    position = 0
    while position < len(word):
        if word[position : position + 2] == pair:
            pieces.append(joined)
            position += 2
        else:
            pieces.append(word[position])
            position += 1
    return tuple(pieces)


def alphabet(words: Iterable[Sequence[Piece]]) -> list[Piece]:
    """The distinct pieces of a corpus, in order."""
    return sorted(set(chain.from_iterable(words)))


def break_tie(tied: Sequence[Pair[Piece]], rule: str, ids: Mapping[Piece, int]) -> Pair[Piece]:
    """The winner among equally good pairs, which arrive in the order they were first seen."""
    if rule == "smallest":
        return min(tied, key=lambda pair: (ids[pair[0]], ids[pair[1]]))
    if rule == "greatest":
        return max(tied)
    return tied[0]


def train(
    words: Mapping[Word[Piece], int], tie_break: str = "smallest"
) -> Iterator[MergeRound[Piece]]:
    """Yield one merge after another, until every word is a single piece.

    >>> [chosen.pair for chosen in train({tuple("hoot"): 2, tuple("hoop"): 1})]
    [('h', 'o'), ('ho', 'o'), ('hoo', 't'), ('hoo', 'p')]
    """
    ids = {piece: number for number, piece in enumerate(alphabet(words))}
    while counts := count_pairs(words):
        highest = max(counts.values())
        tied = [pair for pair, count in counts.items() if count == highest]
        pair = break_tie(tied, tie_break, ids)
        yield MergeRound(pair, highest, tuple(rival for rival in tied if rival != pair))

        joined = pair[0] + pair[1]
        ids[joined] = len(ids)
        words = {merge(word, pair, joined): frequency for word, frequency in words.items()}


def in_order(merges: Sequence[Pair[Piece]]) -> Priority[Piece]:
    """The priority that replays merges in the order they were learned."""
    ranks = {pair: rank for rank, pair in enumerate(merges)}
    return lambda left, right: ranks.get((left, right), NEVER)


def by_rank(ranks: Mapping[Piece, float]) -> Priority[Piece]:
    """The priority of tiktoken, which keeps no pairs: it ranks the piece that they would make."""
    return lambda left, right: ranks.get(left + right, NEVER)


def encode(word: Word[Piece], priority: Priority[Piece], skip: Skip = None) -> Word[Piece]:
    """Merge the neighbours with the best priority, leftmost first, until none can merge.

    >>> encode(tuple("shoot"), in_order([("o", "o"), ("h", "o"), ("oo", "t")]))
    ('s', 'h', 'oot')
    """
    pieces = list(word)
    while True:
        queue = sorted((priority(*pair), at) for at, pair in enumerate(pairwise(pieces)))
        allowed = (at for rank, at in queue if rank != NEVER and not (skip and skip()))
        best: int | None = next(allowed, None)
        if best is None:
            return tuple(pieces)
        pieces[best] += pieces.pop(best + 1)
