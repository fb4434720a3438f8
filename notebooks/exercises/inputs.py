"""Generated inputs that several chapters' checks use."""

from itertools import pairwise
from random import Random

SIGNS = "ab é水🐈"


def letters(random: Random, longest: int, alphabet: str = "abc", shortest: int = 1) -> str:
    return "".join(random.choices(alphabet, k=random.randint(shortest, max(shortest, longest))))


def broken_text(random: Random, size: int) -> list[bytes]:
    """Valid UTF-8, cut anywhere, even inside a character."""
    data = letters(random, size + 1, SIGNS).encode()
    cuts = sorted({0, len(data), *random.choices(range(len(data)), k=size + 1)})
    return [data[start:end] for start, end in pairwise(cuts)]


def word_counts(random: Random, size: int, alphabet: str = "abc") -> dict[str, int]:
    return {
        letters(random, size + 2, alphabet): random.randint(1, 5)
        for _ in range(random.randint(1, size))
    }


def growing_merges(random: Random, count: int, alphabet: str = "abc") -> list[tuple[str, str]]:
    """Merges that training could have given: each joins pieces that exist by then."""
    pieces = list(alphabet)
    merges = []
    for _ in range(count):
        left, right = random.choices(pieces, k=2)
        if left + right not in pieces and len(left + right) <= 4:
            merges.append((left, right))
            pieces.append(left + right)
    return merges


def some_ids(random: Random, longest: int, vocab_size: int = 9, shortest: int = 1) -> list[int]:
    return random.choices(range(vocab_size), k=random.randint(shortest, max(shortest, longest)))


def vector(random: Random, length: int) -> list[float]:
    return [float(random.choice([-3, -2, -1, 1, 2, 3, 4])) for _ in range(length)]
