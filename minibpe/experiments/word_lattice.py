"""All that a Unigram model makes of one word."""

import math
from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from minibpe.algorithms import unigram
from minibpe.errors import MinibpeError

MAX_LISTED = 64
DRAWS = 200


class Edge(NamedTuple):
    start: int
    end: int
    probability: float
    share: float  # the chance that a sampled path uses it


class RankedPath(NamedTuple):
    pieces: tuple[str, ...]
    probability: float
    share: float
    drawn: int


@dataclass(frozen=True)
class WordLattice:
    word: str
    edges: list[Edge]
    paths: list[RankedPath]  # the best ones, best first
    path_count: int
    draws: list[tuple[str, ...]]


def explore(word: str, scores: unigram.Scores, temperature: float, seed: int) -> WordLattice:
    lattice = unigram.build_lattice(word, scores)
    ways = [1]
    for edges in lattice[1:]:
        ways.append(sum(ways[start] for start, _ in edges))
    if not ways[-1]:
        stuck = word[max(at for at, paths in enumerate(ways) if paths)]
        raise MinibpeError(f"No path crosses this word: the model has no piece for {stuck!r}.")

    heated = unigram.with_temperature(lattice, temperature)
    total = unigram.forward(heated)[-1]
    random = Random(seed)
    draws = [unigram.sample(word, heated, random) for _ in range(DRAWS)]
    drawn = Counter(draws)
    # Rounding gives paths that tie the same order on every machine.
    best = sorted(unigram.nbest(word, lattice, MAX_LISTED), key=lambda path: -round(path[1], 9))
    return WordLattice(
        word,
        [
            Edge(start, end, math.exp(scores[word[start:end]]), share)
            for start, end, share in unigram.edge_shares(heated)
        ],
        [
            RankedPath(
                pieces, math.exp(score), math.exp(score / temperature - total), drawn[pieces]
            )
            for pieces, score in best
        ],
        ways[-1],
        draws,
    )
