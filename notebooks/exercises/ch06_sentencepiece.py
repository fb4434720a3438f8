from itertools import pairwise
from random import Random

from minibpe.course.registry import Chapter, References
from minibpe.data.loading import load

from .inputs import filler, growing_merges, letters

chapter = Chapter("06_sentencepiece")
my = References()


@chapter.function(
    case=lambda random, size: (letters(random, 2 * size + 1, "ab  \n"),),
    hints=[
        '`text.replace(" ", "▁")` does most of it.',
        "Put one `▁` in front, whatever the text starts with.",
    ],
    why="With one mark always added, the decoder can always take one off, and nothing is lost.",
    mistakes=[
        (
            "That is the underscore of your keyboard. Copy this one: `▁`.",
            lambda text: "_" + text.replace(" ", "_"),
        ),
        ("The first word needs a `▁` in front too.", lambda text: text.replace(" ", "▁")),
        (
            "`split` drops repeated spaces and line breaks. Replace each space, and nothing else.",
            lambda text: "▁" + "▁".join(text.split()),
        ),
        (
            "Add the mark even if the text starts with a space, or that space is lost in decoding.",
            lambda text: "▁" + text.removeprefix(" ").replace(" ", "▁"),
        ),
    ],
)
def mark_spaces(text: str) -> str:
    return "▁" + text.replace(" ", "▁")


def _text_and_scores(random: Random, size: int) -> tuple[str, dict[str, float]]:
    joined = [left + right for left, right in growing_merges(random, 3 * size)]
    return letters(random, 2 * size + 1), {piece: -float(n) for n, piece in enumerate(joined, 1)}


@chapter.function(
    case=_text_and_scores,
    always=[
        ("abc", {"bc": -1.0, "ab": -2.0}),
        ("aaa", {"aa": -1.0}),
        ("a\n▁▁", {"▁▁": -1.0}),
        ("▁▁", {"▁▁": -1e9}),  # Mistral's own score
    ],
    large=lambda: [("abc", {"bc": -1.0, **dict.fromkeys(filler(60_000), -2.0)})],
    if_slow="Look each pair up in `scores`. Do not go through the whole table.",
    hints=[
        "Start from `list(text)`. In each round, list the positions `i` at which `pieces[i] + "
        "pieces[i + 1]` has a score.",
        "`max` with a `key` gives the first of equal bests, which is the leftmost.",
        "`pieces[i : i + 2] = [pieces[i] + pieces[i + 1]]` merges in place.",
    ],
    why=(
        "A BPE model's scores are its merge order with a minus sign, so this is merging by "
        "rank again."
    ),
    mistakes=[
        (
            "This takes the lowest score. Unlike a rank, a higher score goes first.",
            lambda text, scores: my.merge_by_score(text, {p: -s for p, s in scores.items()}),
        ),
        (
            "This merges from the left. Take the best score, wherever it is.",
            lambda text, scores: my.merge_by_score(text, dict.fromkeys(scores, 0)),
        ),
        (
            "This misses a merge with a very low score, such as Mistral gives to runs of spaces. "
            'If your search for the highest starts from a low number, use `float("-inf")`.',
            lambda text, scores: my.merge_by_score(
                text, {p: s for p, s in scores.items() if s > -1e9}
            ),
        ),
    ],
)
def merge_by_score(text: str, scores: dict[str, float]) -> list[str]:
    pieces = list(text)
    while True:
        joined = {i: a + b for i, (a, b) in enumerate(pairwise(pieces)) if a + b in scores}
        if not joined:
            return pieces
        best = max(joined, key=lambda i: scores[joined[i]])
        pieces[best : best + 2] = [joined[best]]


def _fall_back(pieces: list[str], vocabulary: set[str], form: str) -> list[str]:
    return [s for p in pieces for s in ([p] if p in vocabulary else map(form.format, p.encode()))]


@chapter.function(
    case=lambda random, size: (
        random.choices(["a", "ab", "é", "水", "\n", "🐈"], k=size),
        {"a", "ab", random.choice("é水")},
    ),
    hints=[
        "Looping over `piece.encode()` gives its bytes as integers.",
        '`f"<0x{byte:02X}>"` writes one with two capital hexadecimal digits.',
    ],
    why="All 256 byte pieces are in the vocabulary, so every character can be spelled.",
    mistakes=[
        (
            "The hexadecimal digits must be capitals: `02X`, not `02x`.",
            lambda pieces, known: _fall_back(pieces, known, "<0x{:02x}>"),
        ),
        (
            "A byte always takes two digits: `02X` pads it with a zero.",
            lambda pieces, known: _fall_back(pieces, known, "<0x{:X}>"),
        ),
        (
            "This spells out every piece. Keep those that are in the vocabulary.",
            lambda pieces, known: _fall_back(pieces, set(), "<0x{:02X}>"),
        ),
    ],
)
def fall_back_to_bytes(pieces: list[str], vocabulary: set[str]) -> list[str]:
    result = []
    for piece in pieces:
        if piece in vocabulary:
            result.append(piece)
        else:
            result += [f"<0x{byte:02X}>" for byte in piece.encode()]
    return result


def _twins_fault(texts: list[str]) -> str | None:
    t5 = load("t5-small")
    if len(texts) != 2 or texts[0].split() == texts[1].split():
        return "Give two texts that differ in more than their white space."
    first, second = map(t5.encode, texts)
    if t5.unknown_id in first + second:
        return "One of them has an unknown token. Find two that T5 can read."
    return (
        None
        if first == second
        else "T5 tells these apart. Look for a character that NFKC rewrites."
    )


chapter.value(
    "t5_twins",
    answer='["10²", "102"]',
    fault=_twins_fault,
    hints=["Try `unicodedata.normalize` on some unusual digits.", "What becomes of a raised 2?"],
    why="Normalizing makes them one text, so the model can never tell which you meant.",
)


def _lost_fault(text: str) -> str | None:
    mistral = load("mistral-7b-v0.1")
    same = mistral.decode(mistral.encode(text)) == text
    return (
        "That comes back exactly. Which character does the decoder always rewrite?"
        if same
        else None
    )


chapter.value(
    "mistral_loses",
    answer='"a▁b"',
    fault=_lost_fault,
    stretch=True,
    hints=[
        "Byte fallback can spell any character, so the loss is elsewhere.",
        "What if the text has a `▁` of its own?",
    ],
    why="A typed `▁` and a space become the same mark, and both come back as a space.",
)
