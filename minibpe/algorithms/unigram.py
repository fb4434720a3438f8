"""Unigram: every piece has a probability, and a word is cut in the most probable way.

Training runs opposite to BPE's. It starts with far too many pieces and removes the least useful.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from random import Random

# The natural logarithm of each piece's probability. Logs add where probabilities would underflow.
Scores = Mapping[str, float]
# For each position in a word, the (start, score) of every piece that ends there.
Lattice = list[list[tuple[int, float]]]
Path = tuple[str, ...]

LONGEST_PIECE = 16
KEEP = 0.75  # the share of the pieces that survive one pruning
RARE = 0.5  # a piece expected less often than this in the whole corpus is dropped


def build_lattice(
    word: str, scores: Scores, longest: int = LONGEST_PIECE, unknown: float | None = None
) -> Lattice:
    """Every place where a piece fits. A character with no piece gets the score `unknown`.

    >>> build_lattice("ox", {"o": -2.0, "x": -3.0, "ox": -4.0})
    [[], [(0, -2.0)], [(0, -4.0), (1, -3.0)]]
    """
    lattice: Lattice = [[]]
    for end in range(1, len(word) + 1):
        starts = range(max(0, end - longest), end)
        edges = [(start, scores[word[start:end]]) for start in starts if word[start:end] in scores]
        if unknown is not None and word[end - 1] not in scores:
            edges.append((end - 1, unknown))
        lattice.append(edges)
    return lattice


def walk_back(word: str, start_of: Callable[[int], int]) -> Path:
    """Read a path from its end, asking each time where the piece that ends here starts."""
    pieces = []
    end = len(word)
    while end:
        start = start_of(end)
        pieces.append(word[start:end])
        end = start
    return tuple(reversed(pieces))


def viterbi(word: str, lattice: Lattice) -> tuple[Path, float]:
    """The best path and its score. The best path to a position extends an earlier best path.

    >>> viterbi("ox", build_lattice("ox", {"o": -2.0, "x": -3.0, "ox": -4.0}))
    (('ox',), -4.0)
    """
    best = [0.0] + [-math.inf] * len(word)
    came_from = [0] * len(lattice)
    for end, edges in enumerate(lattice):
        for start, score in edges:
            if best[start] + score > best[end]:
                best[end], came_from[end] = best[start] + score, start
    return walk_back(word, came_from.__getitem__), best[-1]


def nbest(word: str, lattice: Lattice, n: int) -> list[tuple[Path, float]]:
    """The `n` best paths, best first: Viterbi, remembering `n` ways to reach each position."""
    # A way is (its score, where its last piece starts, which of the ways to there it extends).
    ways = [[(0.0, 0, 0)]]
    for edges in lattice[1:]:
        extended = (
            (way[0] + score, start, rank)
            for start, score in edges
            for rank, way in enumerate(ways[start])
        )
        ways.append(heapq.nlargest(n, extended, key=lambda way: way[0]))

    def path(rank: int) -> Path:
        def start_of(end: int) -> int:
            nonlocal rank
            _, start, rank = ways[end][rank]
            return start

        return walk_back(word, start_of)

    return [(path(rank), way[0]) for rank, way in enumerate(ways[-1])]


def log_sum(logs: Iterable[float]) -> float:
    """log(exp(a) + exp(b) + ...), with the largest taken out first so that nothing underflows."""
    logs = list(logs)
    largest = max(logs, default=-math.inf)
    if largest == -math.inf:
        return largest
    return largest + math.log(math.fsum(math.exp(log - largest) for log in logs))


def forward(lattice: Lattice) -> list[float]:
    """For each position, the log of the summed probability of all paths that reach it."""
    totals = [0.0]
    for edges in lattice[1:]:
        totals.append(log_sum(totals[start] + score for start, score in edges))
    return totals


def edge_shares(lattice: Lattice) -> Iterator[tuple[int, int, float]]:
    """Forward-backward: each edge's (start, end), and the chance that the path uses it."""
    before = forward(lattice)
    after = [-math.inf] * (len(lattice) - 1) + [0.0]
    for end in reversed(range(len(lattice))):
        for start, score in lattice[end]:
            after[start] = log_sum([after[start], score + after[end]])
            yield start, end, math.exp(before[start] + score + after[end] - before[-1])


def with_temperature(lattice: Lattice, temperature: float) -> Lattice:
    """Below 1 the best path gains on the others; above 1 all paths grow more alike."""
    return [[(start, score / temperature) for start, score in edges] for edges in lattice]


def sample(word: str, lattice: Lattice, random: Random) -> Path:
    """One path, drawn in proportion to its probability."""
    before = forward(lattice)

    def start_of(end: int) -> int:
        weights = [math.exp(before[start] + score - before[end]) for start, score in lattice[end]]
        return random.choices(lattice[end], weights)[0][0]

    return walk_back(word, start_of)


def seed_counts(words: Mapping[str, int], limit: int) -> dict[str, float]:
    """Every character, and up to `limit` repeated substrings, weighted by count times length."""
    counts: Counter[str] = Counter()
    for word, frequency in words.items():
        for start in range(len(word)):
            for end in range(start + 1, min(len(word), start + LONGEST_PIECE) + 1):
                counts[word[start:end]] += frequency
    weights = {
        piece: float(n * len(piece)) for piece, n in counts.items() if n > 1 or len(piece) == 1
    }
    return keep_best(weights, weights, limit + sum(len(piece) == 1 for piece in counts))


def expected_counts(words: Mapping[str, int], scores: Scores) -> dict[str, float]:
    """The E-step: how often each piece is used, sharing every word out among its paths."""
    counts: defaultdict[str, float] = defaultdict(float)
    for word, frequency in words.items():
        for start, end, share in edge_shares(build_lattice(word, scores)):
            counts[word[start:end]] += frequency * share
    return {piece: counts[piece] for piece in scores}


def to_scores(counts: Mapping[str, float]) -> dict[str, float]:
    """The M-step: a piece's probability is its share of all the counts."""
    # The floor keeps alive a character that longer pieces have put out of work.
    floored = {piece: max(count, RARE) for piece, count in counts.items()}
    total = math.fsum(floored.values())
    return {piece: math.log(count / total) for piece, count in floored.items()}


def loss_without(piece: str, count: float, scores: Scores) -> float:
    """How much log-likelihood is lost if every use of a piece takes the next best path."""
    lattice = build_lattice(piece, scores)
    lattice[-1] = [(start, score) for start, score in lattice[-1] if start > 0]
    return count * (scores[piece] - viterbi(piece, lattice)[1])


def keep_best(
    counts: Mapping[str, float], worth: Mapping[str, float], size: int
) -> dict[str, float]:
    """The `size` pieces worth most. Characters come first: without one, words have no path."""
    # Rounding stops the last bits of a float, which vary between machines, from settling ties.
    ranked = sorted(counts, key=lambda piece: (len(piece) > 1, -round(worth[piece], 6), piece))
    return {piece: counts[piece] for piece in ranked[:size]}


@dataclass(frozen=True)
class PruningRound:
    """The model after one round of training, and the pieces that the round removed."""

    scores: dict[str, float]
    removed: frozenset[str]


def train(
    seeds: Mapping[str, float], size: int, expect: Callable[[Scores], dict[str, float]]
) -> Iterator[PruningRound]:
    """Fit the probabilities, prune, and repeat until `size` pieces are left.

    `expect` is the E-step: `expected_counts` with its corpus filled in.

    >>> words = {"hoot": 9, "hoots": 4, "toots": 3}
    >>> *_, last = train(seed_counts(words, 100), 5, lambda scores: expected_counts(words, scores))
    >>> sorted(last.scores)
    ['h', 'hoot', 'o', 's', 't']
    """
    counts = dict(seeds)
    while True:
        before = frozenset(counts)
        for _ in range(2):
            counts = expect(to_scores(counts))
            in_use = sum(count >= RARE or len(piece) == 1 for piece, count in counts.items())
            counts = keep_best(counts, counts, max(size, in_use))
        scores = to_scores(counts)
        finished = len(counts) <= size
        if not finished:
            losses = {piece: loss_without(piece, counts[piece], scores) for piece in counts}
            counts = keep_best(counts, losses, max(size, int(KEEP * len(counts))))
        yield PruningRound(to_scores(counts), before.difference(counts))
        if finished:
            return
