"""Two numbers as a column sum, under each way of cutting digits."""

import re

from minibpe.data.loading import load
from minibpe.data.vocabularies import MODELS
from minibpe.display.style import Picture, message
from minibpe.display.sums import draw_sums
from minibpe.experiments.addition import SCHEMES, ColumnSum, chunk, chunk_as
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel, Values

MAX_DIGITS = 15
EXAMPLES = {
    "Same length": ("123456", "654321"),
    "One digit longer": ("1234567", "654321"),
    "The sum grows": ("987654", "456789"),
    "A long carry": ("9999999", "1"),
}


def column_sum(first: int | str = 8372915, second: int | str = 64758) -> Panel:
    def draw(values: Values) -> Picture:
        typed = [re.sub(r"[, _]", "", text) for text in (values.first, values.second)]
        if not all(re.fullmatch("[0-9]+", controls.within(t, "number", MAX_DIGITS)) for t in typed):
            return message("Type two whole numbers, with the digits 0 to 9.")
        numbers = [*map(int, typed), sum(map(int, typed))]

        def cut(name: str, number: int) -> list[str]:
            if name in SCHEMES:
                return chunk(str(number), name, int(values.size))
            return chunk_as(load(MODELS[name]), f"{number:,}" if values.commas else str(number))

        rows = {
            name: [cut(name, number) for number in numbers] for name in [*SCHEMES, *values.shown]
        }
        return draw_sums({name: ColumnSum((a, b, total)) for name, (a, b, total) in rows.items()})

    form = [
        controls.text("first", "First number"),
        controls.text("second", "Second number"),
        controls.choice("size", "Digits in a chunk", ["2", "3", "4"]),
        controls.examples({name: {"first": a, "second": b} for name, (a, b) in EXAMPLES.items()}),
        controls.several("shown", "Real tokenizers", list(MODELS)),
        controls.switch("commas", "Write commas for them"),
    ]
    start = {"size": "3", "shown": ["GPT-2", "GPT-4o", "Mistral"], "commas": False}
    return Panel("Column sum", lambda _: form, draw, first=str(first), second=str(second), **start)
