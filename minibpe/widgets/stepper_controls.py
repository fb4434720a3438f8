"""What the two steppers share: the corpus box, the examples, the probe word and the player."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from minibpe.errors import MinibpeError
from minibpe.experiments.replay import Replay, parse_corpus
from minibpe.widgets import controls
from minibpe.widgets.controls import Control
from minibpe.widgets.widget import Values

MAX_CORPUS = 800
MAX_PROBE = 30
EXAMPLES = {
    "Low and new": ("low×5 lower×2 newest×6 widest×3", "lowest"),
    "Suffixes": ("walk×6 walked×3 walking×4 talk×5 talking×2 jump×4 jumped×3", "jumping"),
    "Tongue twister": (
        "she sells sea shells by the sea shore and the shells she sells are sea shells",
        "seashells",
    ),
    "Rare letters": ("the×20 then×6 there×5 these×4 quiz×1 queen×2", "queer"),
    "Repeats": ("banana×3 bandana×2 zzzzz×1", "ananas"),
}


def stepper_controls(
    replays: Callable[[Values], Iterable[Replay]], options: list[Control]
) -> Callable[[Values], list[Control]]:
    examples = {
        name: {"corpus": corpus, "probe": probe, "merges": 0}
        for name, (corpus, probe) in EXAMPLES.items()
    }

    def form(values: Values) -> list[Control]:
        last = 0
        with suppress(MinibpeError):  # the picture says what is wrong with the corpus
            last = max(len(replay.steps) for replay in replays(values))
        return [
            controls.text("corpus", "Corpus", lines=2),
            controls.examples(examples),
            controls.text("probe", "Probe word"),
            *options,
            controls.player("merges", "Merges", last),
        ]

    return form


def words_of(corpus: str) -> Mapping[str, int]:
    if words := parse_corpus(controls.within(corpus, "corpus", MAX_CORPUS)):
        return words
    raise MinibpeError("Type a few words as the corpus. Write low*5 for five of a word.")


def probe_of(values: Values) -> str:
    return controls.within(values.probe.strip(), "probe word", MAX_PROBE)


def as_text(corpus: str | Mapping[str, int]) -> str:
    return (
        corpus if isinstance(corpus, str) else " ".join(f"{word}×{n}" for word, n in corpus.items())
    )
