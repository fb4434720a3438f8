"""WordPiece: BPE's training loop with another score, and encoding by longest match."""

from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping

from minibpe.algorithms.bpe import MergeRound, Pair, Word, alphabet, break_tie, count_pairs, merge

# Marks a piece that continues a word, so that "s" and "##s" are different tokens.
PREFIX = "##"

Words = Mapping[Word[str], int]


def spell(word: str) -> Word[str]:
    """A word as single characters, all but the first marked as continuing it.

    >>> spell("owl")
    ('o', '##w', '##l')
    """
    return (*word[:1], *(PREFIX + character for character in word[1:]))


def join(left: str, right: str) -> str:
    """
    >>> join("o", "##w"), join("##w", "##l")
    ('ow', '##wl')
    """
    return left + right.removeprefix(PREFIX)


def count_pieces(words: Words) -> Counter[str]:
    """How often each piece occurs, weighted by word frequency."""
    counts: Counter[str] = Counter()
    for word, frequency in words.items():
        for piece in word:
            counts[piece] += frequency
    return counts


def likelihood(words: Words) -> dict[Pair[str], float]:
    """count(ab) / (count(a) * count(b)): high for pieces that are seldom seen apart.

    >>> likelihood({spell("qua"): 1, spell("aha"): 3})["q", "##u"]
    1.0
    """
    pieces = count_pieces(words)
    return {
        (left, right): count / (pieces[left] * pieces[right])
        for (left, right), count in count_pairs(words).items()
    }


SCORES: dict[str, Callable[[Words], Mapping[Pair[str], float]]] = {
    "likelihood": likelihood,
    "frequency": count_pairs,
}


def train(words: Words, score: str = "likelihood") -> Iterator[MergeRound[str]]:
    """Yield one merge after another. Among equal scores, the lowest pair of ids wins.

    >>> next(train({spell("qua"): 1, spell("aha"): 3})).pair
    ('q', '##u')
    """
    ids = {piece: number for number, piece in enumerate(alphabet(words))}
    while scores := SCORES[score](words):
        highest = max(scores.values())
        tied = [pair for pair in scores if scores[pair] == highest]
        pair = break_tie(tied, "smallest", ids)
        yield MergeRound(
            pair, count_pairs(words)[pair], tuple(rival for rival in tied if rival != pair)
        )

        joined = join(*pair)
        ids[joined] = len(ids)
        words = {merge(word, pair, joined): frequency for word, frequency in words.items()}


def encode(word: str, vocabulary: Container[str], prefix: str = PREFIX) -> Word[str] | None:
    """Take the longest piece that fits, again and again. None if at some point nothing fits.

    The merges play no part here: a WordPiece tokenizer is only its vocabulary.

    >>> encode("owls", {"o", "owl", "##w", "##ls", "##s"})
    ('owl', '##s')
    """
    pieces = []
    start = 0
    while start < len(word):
        marker = prefix if start else ""
        end = len(word)
        while marker + word[start:end] not in vocabulary:
            end -= 1
            if end == start:
                return None
        pieces.append(marker + word[start:end])
        start = end
    return tuple(pieces)
