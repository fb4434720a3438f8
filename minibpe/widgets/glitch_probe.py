"""Examine any of GPT-2's tokens, or walk through the suspects."""

from minibpe.data.loading import load
from minibpe.data.vocabularies import MODELS
from minibpe.display.glitches import draw_probe
from minibpe.display.pieces import is_partial
from minibpe.display.style import Picture, message
from minibpe.experiments.glitches import Table, gpt2_excerpt
from minibpe.experiments.network import Floats
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel, Values

MAX_CHARACTERS = 80
SUSPECTS = 100
EXAMPLES = [" SolidGoldMagikarp", "InstoreAndOnline", " petertodd", "Nitrome", " whale"]


def glitch_probe(text: str = EXAMPLES[0], embeddings: Floats | None = None) -> Panel:
    """With GPT-2's whole table as `embeddings`, every token has neighbours."""
    table = gpt2_excerpt() if embeddings is None else Table.of(embeddings)
    tokenizers = {name: load(MODELS[name]) for name in ("GPT-2", "GPT-4", "GPT-4o")}
    gpt2 = tokenizers["GPT-2"]

    def draw(values: Values) -> Picture:
        if values.suspect:
            id = table.suspects[values.suspect - 1]
            spelled = "" if is_partial(gpt2.piece(id)) else gpt2.decode([id])
            return draw_probe(spelled, [id], table, tokenizers)
        if not controls.within(values.text, "text", MAX_CHARACTERS):
            return message("Type a word, or step through the suspects. A space in front matters.")
        return draw_probe(values.text, gpt2.encode(values.text), table, tokenizers)

    form = [
        controls.text("text", "Text") | {"also": {"suspect": 0}},
        controls.examples({text.strip(): {"text": text, "suspect": 0} for text in EXAMPLES}),
        controls.player("suspect", "Suspects", SUSPECTS),
    ]
    return Panel("Glitch probe", lambda _: form, draw, text=text, suspect=0)
