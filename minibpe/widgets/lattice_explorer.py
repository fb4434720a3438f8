"""Every path through a word, and samples of them."""

from collections.abc import Mapping, Sequence

from minibpe.display.lattice import draw_lattice
from minibpe.display.style import Picture, message
from minibpe.experiments.word_lattice import survey
from minibpe.models.unigram import Unigram
from minibpe.pipeline.decoders import SPACE_MARK
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel, Values

MAX_CHARACTERS = 20
TEMPERATURES = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 20, 50)


def lattice_explorer(
    model: Unigram | Mapping[str, float], word: str, examples: Sequence[str] = ()
) -> Panel:
    """`model` is a trained Unigram, or a mapping of each piece to its log probability."""
    scores, prefix = (model.scores, SPACE_MARK) if isinstance(model, Unigram) else (model, "")

    def draw(values: Values) -> Picture:
        if not (typed := controls.within(values.word.strip(), "word", MAX_CHARACTERS)):
            return message("Type a word.")
        spelled = prefix + typed.replace(" ", prefix or " ")
        return draw_lattice(survey(spelled, scores, values.temperature, values.seed))

    form = [
        controls.text("word", "Word"),
        controls.slider("temperature", "Temperature", TEMPERATURES),
        controls.again("seed", "Sample again"),
    ]
    if examples:
        form.append(controls.examples({example: {"word": example} for example in examples}))
    return Panel("Lattice", lambda _: form, draw, word=word, temperature=1, seed=0)
