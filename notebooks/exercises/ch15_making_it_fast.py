from collections import Counter
from itertools import pairwise
from random import Random

from minibpe.course.registry import Chapter, References

from .inputs import letters, many_pairs, many_words, word_counts

chapter = Chapter("15_making_it_fast")
my = References()

Word = tuple[str, ...]
Pair = tuple[str, str]


@chapter.function(
    case=lambda random, size: (random.randint(1, 9) / 10, float(random.randint(2, 5 * size))),
    hints=[
        "Call the old time 1. The new time is `(1 - share) + share / factor`.",
        "The speed-up is the old time divided by the new.",
    ],
    why="The part that you did not touch still takes its time, however fast the rest becomes.",
    mistakes=[
        (
            "This is the new time. The speed-up is 1 divided by that.",
            lambda share, factor: 1 - share + share / factor,
        ),
        (
            "Speed-ups cannot be averaged. Add up the times.",
            lambda share, factor: 1 - share + share * factor,
        ),
    ],
)
def overall_speedup(share: float, factor: float) -> float:
    return 1 / (1 - share + share / factor)


def _before_and_after(random: Random, size: int) -> tuple[Word, Word, int]:
    word = tuple(letters(random, size + 3, "ab", shortest=2))
    return word, my.merge_pair(word, random.choice([*pairwise(word)])), random.randint(1, 4)


@chapter.function(
    case=_before_and_after,
    always=[((" a", "b", "ab"), (" ab", "ab"), 1)],
    accept=lambda result, *given: (
        {k: n for k, n in result.items() if n} == my.count_changes(*given)
    ),
    hints=[
        "Subtract `frequency` for each pair of the old word, and add it for each pair of the new.",
        "`Counter` subtraction with `-` drops negative counts, so use `-=` on single entries.",
    ],
    why="Pairs away from the merge cancel, so only its neighbourhood is left.",
    mistakes=[
        (
            "The pairs that went are missing. They need negative changes.",
            lambda *given: {k: n for k, n in my.count_changes(*given).items() if n > 0},
        ),
        ("This ignores the word's frequency.", lambda old, new, n: my.count_changes(old, new, 1)),
    ],
)
def count_changes(old: Word, new: Word, frequency: int) -> dict[Pair, int]:
    changes: Counter[Pair] = Counter()
    for pair in pairwise(old):
        changes[pair] -= frequency
    for pair in pairwise(new):
        changes[pair] += frequency
    return {pair: change for pair, change in changes.items() if change}


@chapter.function(
    case=lambda random, size: ([tuple(word) for word in word_counts(random, size + 1, "ab")],),
    large=lambda: [(many_pairs(),)],
    if_slow="Go through the words once, and file each pair as you meet it.",
    hints=[
        "`enumerate(words)` gives each word with its number.",
        "`index.setdefault(pair, set()).add(number)` files it.",
    ],
    why="Like the index of a book, it takes one reading to make and saves every later one.",
    mistakes=[
        (
            "Each pair keeps only its last word. Add to its set.",
            lambda words: {pair: {n} for n, word in enumerate(words) for pair in pairwise(word)},
        ),
        (
            "These are the words. Store their positions in the list, since the words will change.",
            lambda words: {
                pair: {words[n] for n in ns} for pair, ns in my.index_pairs(words).items()
            },
        ),
    ],
)
def index_pairs(words: list[Word]) -> dict[Pair, set[int]]:
    index: dict[Pair, set[int]] = {}
    for number, word in enumerate(words):
        for pair in pairwise(word):
            index.setdefault(pair, set()).add(number)
    return index


@chapter.function(
    case=lambda random, size: ([letters(random, 2, "ab") for _ in range(2 * size)],),
    large=lambda: [(many_words(),)],
    if_slow="Keep the chunks that you have seen in a set. A list is searched from its start.",
    hints=["Each distinct chunk misses exactly once.", "So the misses are `len(set(chunks))`."],
    why="The long tail has a bright side: a few chunks make up most of any text.",
    mistakes=[
        ("This is the share of misses.", lambda chunks: len(set(chunks)) / len(chunks)),
        (
            "A chunk's first occurrence is a miss, even if it comes again.",
            lambda chunks: sum(chunks.count(c) > 1 for c in chunks) / len(chunks),
        ),
    ],
)
def hit_rate(chunks: list[str]) -> float:
    return 1 - len(set(chunks)) / len(chunks)
