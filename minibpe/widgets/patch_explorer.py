"""Move a threshold, and watch bytes group into patches."""

from minibpe.display.patches import draw_patches
from minibpe.display.style import Picture, message
from minibpe.experiments.patches import ByteModel, moby_dick_model
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel, Values

MAX_CHARACTERS = 120
EXAMPLES = {
    "Melville": "Queequeg was sitting in the bows of the whale boat.",
    "Typos": "Queeqeug was sittnig in teh bows of the whael boat.",
    "Numbers": "In 1851 the ship took 2,400 barrels.",
    "Russian": "Кит плывёт в море.",
}


def patch_explorer(text: str = EXAMPLES["Melville"], model: ByteModel | None = None) -> Panel:
    """By default the byte model is one that has read Moby-Dick."""
    reader = model or moby_dick_model()

    def draw(values: Values) -> Picture:
        if not (data := controls.within(values.text, "text", MAX_CHARACTERS).encode()):
            return message("Type some text, or pick an example.")
        return draw_patches(data, reader.entropies(data), values.threshold)

    form = [
        controls.text("text", "Text", lines=2),
        controls.examples({name: {"text": example} for name, example in EXAMPLES.items()}),
        controls.slider("threshold", "Threshold in bits", [quarter / 4 for quarter in range(25)]),
    ]
    return Panel("Patches", lambda _: form, draw, text=text, threshold=3.75)
