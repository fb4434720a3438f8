from random import Random

from minibpe.course.registry import Chapter

chapter = Chapter("00_start_here")


def _ids_and_table(random: Random, size: int) -> tuple[list[int], dict[int, str]]:
    pieces = random.sample(
        ["the", " owl", "s", " hoot", "ed", " at", "!", " night", "ly"], size + 1
    )
    table = dict(zip(random.sample(range(100), len(pieces)), pieces, strict=True))
    return random.choices(list(table), k=size + 1), table


@chapter.function(
    case=_ids_and_table,
    hints=[
        "`table[some_id]` is the piece for one id. Do that for each id, in order.",
        '`"".join(pieces)` glues strings together with nothing between them.',
    ],
    why="Decoding is a look-up and a join. The spaces are already inside the pieces.",
    mistakes=[
        (
            "This puts spaces between the pieces. "
            "A piece that needs a space already starts with one.",
            lambda ids, table: " ".join(table[i] for i in ids),
        ),
        (
            "These are the right pieces. Now join them into one string.",
            lambda ids, table: [table[i] for i in ids],
        ),
        (
            "This goes through the table. Go through `ids`: they give the order, and may repeat.",
            lambda ids, table: "".join(piece for i, piece in table.items() if i in ids),
        ),
    ],
)
def look_up(ids: list[int], table: dict[int, str]) -> str:
    return "".join(table[token_id] for token_id in ids)
