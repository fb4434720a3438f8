"""Every path through a word, and samples of them."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import accumulate, pairwise

from minibpe.display import style
from minibpe.display.charts import svg
from minibpe.display.pieces import readable
from minibpe.display.style import Picture, count, heading, message, quiet, tag
from minibpe.display.tokens import chips
from minibpe.experiments.word_lattice import Edge, RankedPath, WordLattice, explore
from minibpe.models.unigram import Unigram
from minibpe.pipeline.decoders import SPACE_MARK
from minibpe.widgets import controls
from minibpe.widgets.widget import Values, Widget

MAX_CHARACTERS = 20
TEMPERATURES = (0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8, 12, 20, 50)
_CELL, _LANE, _MARGIN = 74, 42, 24
_MONOSPACE = "Menlo, Consolas, DejaVu Sans Mono, monospace"
_OPEN_ROWS = 8
_DRAWS_SHOWN = 6


def lattice_explorer(
    model: Unigram | Mapping[str, float], word: str, examples: Sequence[str] = ()
) -> Widget:
    """`model` is a trained Unigram, or a mapping of each piece to its log probability."""
    scores, prefix = (model.scores, SPACE_MARK) if isinstance(model, Unigram) else (model, "")

    def draw(values: Values) -> Picture:
        if not (typed := controls.within(values.word.strip(), "word", MAX_CHARACTERS)):
            return message("Type a word.")
        spelled = prefix + typed.replace(" ", prefix or " ")
        return _draw_lattice(explore(spelled, scores, values.temperature, values.seed))

    form = [
        controls.text("word", "Word"),
        controls.slider("temperature", "Temperature", TEMPERATURES),
        controls.again("seed", "Sample again"),
    ]
    if examples:
        form.append(controls.examples({example: {"word": example} for example in examples}))
    return Widget("Lattice", lambda _: form, draw, word=word, temperature=1, seed=0)


def _draw_lattice(lattice: WordLattice) -> Picture:
    best = lattice.paths[0]
    summary = (
        f"{count(len(lattice.edges), 'line')}, and {count(lattice.path_count, 'path')} along them. "
        f"The best path's share of the word's probability is {best.share:.1%}."
    )
    legend = quiet(
        "Each box is a piece, with its probability. ★ marks the best path. "
        "The thicker a line, the larger the share that goes that way."
    )
    draws = "".join(tag("div", chips(pieces), dir="ltr") for pieces in lattice.draws[:_DRAWS_SHOWN])
    below = tag("div", heading("Paths") + _paths(lattice), "margin-right:36px") + tag(
        "div", heading("Some random draws") + draws
    )
    html = (
        style.callout(summary, style.ORANGE)
        + tag("div", _arcs(lattice), "overflow-x:auto")
        + legend
        + tag("div", below, "display:flex;flex-wrap:wrap")
    )
    lines = [
        f"{' '.join(map(readable, path.pieces))}: {path.probability:.3g}"
        for path in lattice.paths[:_OPEN_ROWS]
    ]
    return Picture(html, "\n".join([summary, *lines]))


def _spans(pieces: Sequence[str]) -> list[tuple[int, int]]:
    return list(pairwise(accumulate(map(len, pieces), initial=0)))


def _arcs(lattice: WordLattice) -> str:
    """Characters lie on the base line. Longer pieces arch over it, a lane for each length."""
    lanes = sorted({1, *(edge.end - edge.start for edge in lattice.edges)})
    base = _MARGIN + _LANE * (len(lanes) - 1)
    width, height = 2 * _MARGIN + _CELL * len(lattice.word), base + _MARGIN + 10
    best = _spans(lattice.paths[0].pieces)
    lines, boxes = [], []
    for edge in sorted(lattice.edges, key=lambda edge: (edge[:2] in best, edge[:2])):
        left, right = _MARGIN + _CELL * edge.start, _MARGIN + _CELL * edge.end
        rise = _LANE * lanes.index(edge.end - edge.start)
        chosen = edge[:2] in best
        lines.append(_line(edge, left, right, base, rise, chosen))
        boxes.append(_box(edge, lattice.word, (left + right) // 2, base - rise, chosen))
    nodes = [
        f'<circle cx="{x}" cy="{base}" r="5" fill="{style.GREY}"/>'
        f'<text x="{x}" y="{base + 28}" font-size="11" fill="{style.GREY}">{at}</text>'
        for at, x in enumerate(range(_MARGIN, width, _CELL))
    ]
    description = f"The lattice of {readable(lattice.word)}. The table below lists its paths."
    drawing = tag("g", "".join(lines + nodes + boxes), font_family=_MONOSPACE)
    return svg([drawing], width, height, description)


def _line(edge: Edge, left: int, right: int, base: int, rise: int, chosen: bool) -> str:
    peak = base - rise * 4 // 3  # a cubic curve reaches three quarters of the way to its handles
    lean = (right - left) // 7
    return tag(
        "path",
        "",
        d=f"M{left} {base}C{left + lean} {peak} {right - lean} {peak} {right} {base}",
        fill="none",
        stroke=style.ORANGE if chosen else style.SKY,
        stroke_width=f"{1.2 + 8 * edge.share:.1f}",
        stroke_linecap="round",
        data_is=f"e{edge.start}-{edge.end}",
    )


def _box(edge: Edge, word: str, x: int, y: int, chosen: bool) -> str:
    piece = readable(word[edge.start : edge.end])
    label = "★" + piece if chosen else piece
    half = max(24, 4 * len(label) + 7)
    fill, outline = (style.PALE_ORANGE, style.RED) if chosen else (style.PALE_BLUE, style.BLUE)
    key = f"e{edge.start}-{edge.end}"
    return tag(
        "g",
        f'<rect x="{x - half}" y="{y - 16}" width="{2 * half}" height="32" rx="6" fill="{fill}" '
        f'stroke="{outline}"/>'
        f'<text x="{x}" y="{y - 1}" font-size="13" font-weight="bold" '
        f'fill="#111">{escape(label)}</text>'
        f'<text x="{x}" y="{y + 11}" font-size="9.5" fill="#333">{edge.probability:.2g}</text>',
        data_is=key,
        data_lights=f"{key} through-{key}",
        aria_label=(
            f"{piece}: probability {edge.probability:.3g}, on {edge.share:.1%} of sampled paths"
        ),
    )


def _paths(lattice: WordLattice) -> str:
    header = ["", "pieces", "probability", "share", "", f"drawn in {len(lattice.draws)}"]
    rows = [_path_row(rank, path) for rank, path in enumerate(lattice.paths, start=1)]
    html = style.table(rows[:_OPEN_ROWS], header, "rlrrlr")
    if rest := rows[_OPEN_ROWS:]:
        unlisted = lattice.path_count - len(rows)
        note = quiet(f"and {count(unlisted, 'path')} less likely still") if unlisted else ""
        fold = tag("summary", count(len(rest), "more path"))
        html += tag("details", fold + style.table(rest, header, "rlrrlr") + note)
    return html


def _path_row(rank: int, path: RankedPath) -> str:
    keys = [f"e{start}-{end}" for start, end in _spans(path.pieces)]
    cells = [
        "★" if rank == 1 else quiet(str(rank)),
        tag("span", chips(path.pieces), dir="ltr"),
        f"{path.probability:.3g}",
        f"{path.share:.1%}",
        style.bar(path.share, style.ORANGE if rank == 1 else style.SKY),
        str(path.drawn),
    ]
    return style.row(
        cells,
        "rlrrlr",
        title=f"Path {rank}: {' + '.join(map(readable, path.pieces))}",
        data_is=" ".join(f"through-{key}" for key in keys),
        data_lights=" ".join(keys),
    )
