"""Watch training one merge at a time."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache

from minibpe.algorithms.bpe import TIE_BREAKS
from minibpe.display.merges import draw_bpe, draw_rivals
from minibpe.display.style import Picture
from minibpe.errors import MinibpeError, one_of
from minibpe.experiments.replay import Replay, parse_corpus
from minibpe.widgets import controls
from minibpe.widgets.controls import Control
from minibpe.widgets.panel import Panel, Values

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


def merge_stepper(
    corpus: str | Mapping[str, int] = EXAMPLES["Low and new"][0],
    probe: str = "lowest",
    merges: int = 0,
    end_of_word: bool = False,
    tie_break: str = "smallest",
) -> Panel:
    """Character BPE on a small corpus, in which `low×5` or `low*5` stands for five of `low`."""
    one_of("tie_break", tie_break, TIE_BREAKS)

    def replay(values: Values) -> Replay:
        return _bpe(values.corpus, values.tie_break, values.end_of_word)

    def draw(values: Values) -> Picture:
        return draw_bpe(replay(values), values.merges, _probe(values), values.tie_break)

    options = [
        controls.choice("tie_break", "Tie rule", TIE_BREAKS),
        controls.switch("end_of_word", "End-of-word marker"),
    ]
    return Panel(
        "Merge stepper",
        _form(lambda values: [replay(values)], options),
        draw,
        corpus=_as_text(corpus),
        probe=probe,
        merges=merges,
        end_of_word=end_of_word,
        tie_break=tie_break,
    )


def score_stepper(
    corpus: str | Mapping[str, int] = EXAMPLES["Rare letters"][0],
    probe: str = "queer",
    merges: int = 0,
) -> Panel:
    """WordPiece under the frequency score and the likelihood score, side by side."""
    return Panel(
        "Merge stepper: two scores",
        _form(lambda values: _wordpiece(values.corpus).values(), []),
        lambda values: draw_rivals(_wordpiece(values.corpus), values.merges, _probe(values)),
        corpus=_as_text(corpus),
        probe=probe,
        merges=merges,
    )


def _form(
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


@lru_cache(maxsize=8)
def _bpe(corpus: str, tie_break: str, end_of_word: bool) -> Replay:
    return Replay.of_bpe(_words(corpus), tie_break, "</w>" if end_of_word else None)


@lru_cache(maxsize=8)
def _wordpiece(corpus: str) -> dict[str, Replay]:
    words = _words(corpus)
    return {
        score.title(): Replay.of_wordpiece(words, score) for score in ("frequency", "likelihood")
    }


def _words(corpus: str) -> Mapping[str, int]:
    if words := parse_corpus(controls.within(corpus, "corpus", MAX_CORPUS)):
        return words
    raise MinibpeError("Type a few words as the corpus. Write low*5 for five of a word.")


def _probe(values: Values) -> str:
    return controls.within(values.probe.strip(), "probe word", MAX_PROBE)


def _as_text(corpus: str | Mapping[str, int]) -> str:
    return (
        corpus if isinstance(corpus, str) else " ".join(f"{word}×{n}" for word, n in corpus.items())
    )
