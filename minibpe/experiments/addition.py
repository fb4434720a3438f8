"""Adding numbers that are cut into chunks: where the borders fall, and what a network can learn."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from minibpe.errors import MinibpeError, one_of, whole_number
from minibpe.experiments.network import Ints, Network
from minibpe.models.tokenizer import AnyTokenizer
from minibpe.pipeline.patterns import DIGITS

SCHEMES = tuple(DIGITS)
PROBLEMS = 100_000


def chunk(digits: str, scheme: str, size: int = 3) -> list[str]:
    """
    >>> chunk("12345", "left-to-right"), chunk("12345", "right-to-left")
    (['123', '45'], ['12', '345'])
    """
    size = 1 if one_of("scheme", scheme, SCHEMES) == "single" else size
    first = -(-len(digits) % size) if scheme == "right-to-left" else 0
    return [digits[max(start, 0) : start + size] for start in range(first, len(digits), size)]


def chunk_as(tokenizer: AnyTokenizer, written: str) -> list[str]:
    """The digits of each token, when the number follows a space as it does in a sum."""
    text = " " + written
    spelled = (
        "".join(filter(str.isdigit, text[t.start : t.end])) for t in tokenizer.tokenize(text)
    )
    return [digits for digits in spelled if digits]


@dataclass(frozen=True)
class ColumnSum:
    """The chunks of two numbers and of their sum. A place counts digits from the right, from 0."""

    rows: tuple[list[str], list[str], list[str]]

    def carries(self) -> set[int]:
        """The places that a carry goes into."""
        a, b = (int("".join(row)) for row in self.rows[:2])
        places = range(1, len("".join(self.rows[2])))
        return {place for place in places if a % 10**place + b % 10**place >= 10**place}

    def borders(self, row: int) -> set[int]:
        """The places that have a chunk's border on their right."""
        return set(accumulate(map(len, self.rows[row][:0:-1])))

    def clashes(self) -> set[int]:
        """The places where one row has a border and another is in the middle of a chunk."""
        lengths = [len("".join(row)) for row in self.rows]
        anywhere = set().union(*map(self.borders, range(3)))
        return {
            place
            for place in anywhere
            if any(place < lengths[row] and place not in self.borders(row) for row in range(3))
        }


@dataclass(frozen=True)
class Result:
    accuracy: float
    # Held-out problems, each as (a, b, the network's answer).
    answers: list[tuple[int, int, str]]


def problems(lengths: Sequence[int], seed: int) -> tuple[Ints, Ints]:
    """Pairs to train on, and pairs held out. a + b and b + a are always on the same side."""
    random = np.random.default_rng(seed)
    lowest = 10 ** (random.choice(lengths, (PROBLEMS, 2)) - 1)
    pairs = random.integers(lowest, 10 * lowest)
    _, which = np.unique(pairs.min(axis=1) * 10**6 + pairs.max(axis=1), return_inverse=True)
    held_out = (random.random(which.max() + 1) < 0.1)[which]
    return pairs[~held_out], pairs[held_out]


def learn_to_add(
    scheme: str, lengths: Sequence[int] = (3, 4), layers: int = 2, steps: int = 4000, seed: int = 0
) -> Result:
    """Train on sums of numbers with these many digits, in chunks of two, and score on others."""
    if not lengths or not set(lengths) <= {2, 3, 4}:
        raise MinibpeError(f"lengths must list numbers of digits from 2 to 4; got {lengths!r}.")
    # Every number is padded on the left to the same number of slots, whatever the scheme.
    slots, answer_slots = (len(chunk("0" * (max(lengths) + more), scheme, 2)) for more in (0, 1))
    chunks = [chunk(str(number), scheme, 2) for number in range(2 * 10 ** max(lengths))]
    pieces = ["", *sorted({piece for number in chunks for piece in number})]
    ids = {piece: id for id, piece in enumerate(pieces)}
    table = np.array([[0] * (answer_slots - len(c)) + [ids[piece] for piece in c] for c in chunks])

    def examples(pairs: Ints) -> tuple[Ints, Ints]:
        return table[pairs][:, :, -slots:].reshape(len(pairs), -1), table[pairs.sum(axis=1)]

    train, held_out = problems(lengths, seed)
    hidden = [128] * whole_number("layers", layers, 1)
    network = Network(len(pieces), 2 * slots, answer_slots, hidden, tied=False, seed=seed)
    network.fit(*examples(train), whole_number("steps", steps, 1), batch=256, rate=0.01, decay=0.03)

    inputs, targets = examples(held_out)
    guesses = network.probabilities(inputs).argmax(axis=2)
    written = ["".join(pieces[id] for id in guess) for guess in guesses.tolist()]
    answers = [(a, b, answer) for (a, b), answer in zip(held_out.tolist(), written, strict=True)]
    return Result(float((guesses == targets).all(axis=1).mean()), answers)
