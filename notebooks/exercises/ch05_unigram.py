import math
from collections import Counter
from random import Random

from minibpe.algorithms import wordpiece
from minibpe.course.registry import Chapter, References

from .inputs import letters, word_counts

chapter = Chapter("05_unigram")
my = References()

Model = dict[str, float]
Path = tuple[str, ...]

TOO_MANY_PATHS = (
    "This is right on short words, but a long one has too many paths to try them all. "
    "Keep one result for each position, and build it from those of earlier positions."
)
_SEASHORE = dict.fromkeys("seahor", 0.05) | {"sea": 0.1, "shore": 0.04, "seashore": 0.01}


def _long_words() -> list[tuple[str, Model]]:
    """The first stops an answer that lists every set of cuts while they still fit in memory."""
    runs = {"a": 0.3, "aa": 0.5, "aaa": 0.2}
    return [("a" * 18, runs), ("a" * 45, runs), ("seashore" * 10, _SEASHORE)]


def _model(random: Random, size: int) -> Model:
    pieces = sorted({"a", "b", *(letters(random, 3, "ab", shortest=2) for _ in range(size + 1))})
    weights = [random.randint(1, 9) for _ in pieces]
    return {
        piece: round(weight / sum(weights), 2)
        for piece, weight in zip(pieces, weights, strict=True)
    }


def _word_and_model(random: Random, size: int) -> tuple[str, Model]:
    return letters(random, size + 2, "ab"), _model(random, size)


def _path_and_model(random: Random, size: int) -> tuple[Path, Model]:
    model = _model(random, size)
    return tuple(random.choices(list(model), k=random.randint(1, size + 1))), model


@chapter.function(
    case=_path_and_model,
    hints=[
        "Look each piece up in `model`.",
        "Multiply the results. `math.prod` does it in one call.",
    ],
    why="The pieces are drawn independently, and the chances of independent events multiply.",
    mistakes=[
        (
            "This adds the probabilities. All the pieces must be drawn, so multiply.",
            lambda path, model: sum(model[piece] for piece in path),
        ),
        (
            "A piece that comes twice is drawn twice, so it counts twice.",
            lambda path, model: math.prod(model[piece] for piece in set(path)),
        ),
    ],
)
def path_probability(path: Path, model: Model) -> float:
    return math.prod(model[piece] for piece in path)


@chapter.function(
    case=_word_and_model,
    always=[("seashore", _SEASHORE)],
    large=lambda: [("a" * 8 + "b" * 8, {"a": 0.4, "b": 0.4, "ab": 0.2})],
    if_slow="Go on only from a piece that is in the model, rather than try every set of cuts.",
    accept=lambda paths, word, model: (
        isinstance(paths, list) and sorted(paths) == sorted(my.all_paths(word, model))
    ),
    hints=[
        "Choose the first piece in every possible way. What is left is a shorter word: recurse.",
        "The empty word has one path, the empty one. So return `[()]` for it, not `[]`.",
    ],
    why="Every path is some first piece followed by a path through the rest.",
    mistakes=[
        (
            "This finds no path at all. Check two things: the empty word must give `[()]`, "
            "and `end` must go up to `len(word)` itself.",
            lambda word, model: [],
        ),
        (
            "This never takes all that is left as one piece. "
            "Let `end` go up to `len(word)` itself.",
            lambda word, model: [path for path in my.all_paths(word, model) if len(path[-1]) == 1],
        ),
    ],
)
def all_paths(word: str, model: Model) -> list[Path]:
    if not word:
        return [()]
    paths = []
    for end in range(1, len(word) + 1):
        if word[:end] in model:
            for rest in all_paths(word[end:], model):
                paths.append((word[:end], *rest))
    return paths


def _is_a_best_path(path: Path, word: str, model: Model) -> bool:
    best = path_probability(best_path(word, model), model)
    return (
        isinstance(path, tuple)
        and "".join(path) == word
        and math.isclose(path_probability(path, model), best)
    )


@chapter.function(
    case=_word_and_model,
    always=[
        ("seashore", _SEASHORE),
        ("ab", {"a": 0.5, "b": 0.4, "ab": 0.1}),
        ("aba", {"a": 0.1, "b": 0.1, "ab": 0.2, "ba": 0.6}),
    ],
    accept=_is_a_best_path,
    hints=[
        "Let `best[i]` be (probability, path) for `word[:i]`. Start with `best = [(1.0, ())]`.",
        "For each `end`, try every `start` before it for which `word[start:end]` is in the model.",
        "That candidate has probability `best[start][0] * model[piece]`. Append the `max` of them.",
    ],
    why=(
        "The best path to a position ends in some piece, and before that piece it is a best "
        "path too."
    ),
    mistakes=[
        (
            "This takes the longest match. A long first piece can leave a poor rest.",
            lambda word, model: wordpiece.encode(word, model, prefix=""),
        ),
        ("The pieces are in reverse order.", lambda word, model: my.best_path(word, model)[::-1]),
        (
            "This adds probabilities, which rewards many pieces. Multiply them.",
            lambda word, model: my.best_path(
                word, {piece: math.exp(p) for piece, p in model.items()}
            ),
        ),
    ],
    large=_long_words,
    if_slow=TOO_MANY_PATHS,
    must_be_quick=True,
)
def best_path(word: str, model: Model) -> Path:
    best: list[tuple[float, Path]] = [(1.0, ())]
    for end in range(1, len(word) + 1):
        candidates = []
        for start in range(end):
            piece = word[start:end]
            if piece in model:
                probability, path = best[start]
                candidates.append((probability * model[piece], (*path, piece)))
        best.append(max(candidates))
    return best[-1][1]


def _unnormalized_counts(words: dict[str, int], model: Model) -> Model:
    paths = {
        path: n * path_probability(path, model)
        for word, n in words.items()
        for path in all_paths(word, model)
    }
    return {
        piece: sum(weight * path.count(piece) for path, weight in paths.items())
        for piece in sum(paths, ())
    }


def _same_but_for_zeros(counts: Model, words: dict[str, int], model: Model) -> bool:
    expected = expected_counts(words, model)
    return all(
        math.isclose(counts.get(piece, 0), expected.get(piece, 0)) for piece in {*counts, *expected}
    )


@chapter.function(
    case=lambda random, size: (word_counts(random, min(size, 4), "ab"), _model(random, size)),
    always=[({"seashore": 1}, _SEASHORE)],
    accept=_same_but_for_zeros,
    hints=[
        "For each word, list `my.all_paths` and add up their probabilities. Call that `total`.",
        "A path's share is its probability divided by `total`.",
        "Each piece of the path gets `frequency * share` added to its count.",
    ],
    why=(
        "Nobody told us how the words are cut, so each path gets a say in proportion to its "
        "probability."
    ),
    mistakes=[
        (
            "The shares of one word's paths must add up to 1. "
            "Divide by the word's total probability.",
            lambda words, model: _unnormalized_counts(words, model),
        ),
        (
            "This ignores how often each word occurs.",
            lambda words, model: my.expected_counts(dict.fromkeys(words, 1), model),
        ),
        (
            "This counts only the best path. Every path gets a share.",
            lambda words, model: Counter(
                p for w, n in words.items() for p in best_path(w, model) * n
            ),
        ),
    ],
)
def expected_counts(words: dict[str, int], model: Model) -> dict[str, float]:
    counts: dict[str, float] = {}
    for word, frequency in words.items():
        paths = my.all_paths(word, model)
        total = sum(my.path_probability(path, model) for path in paths)
        for path in paths:
            share = my.path_probability(path, model) / total
            for piece in path:
                counts[piece] = counts.get(piece, 0) + frequency * share
    return counts


@chapter.function(
    case=_word_and_model,
    always=[("seashore", _SEASHORE)],
    stretch=True,
    hints=[
        "Start from `best_path`, and forget the paths.",
        "Where it takes the `max`, take the `sum`.",
    ],
    why=(
        "The paths to a position can be grouped by their last piece, and each group's sum is known."
    ),
    mistakes=[
        (
            "This is the probability of the best path alone. Add up all paths.",
            lambda word, model: path_probability(best_path(word, model), model),
        ),
    ],
    large=_long_words,
    if_slow=TOO_MANY_PATHS,
    must_be_quick=True,
)
def word_probability(word: str, model: Model) -> float:
    total = [1.0]
    for end in range(1, len(word) + 1):
        total.append(sum(total[start] * model.get(word[start:end], 0) for start in range(end)))
    return total[-1]
