"""Vocabulary size against parameters, length and compute."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from minibpe.display import style
from minibpe.display.charts import Chart
from minibpe.display.style import Picture, quiet, tag
from minibpe.errors import one_of
from minibpe.experiments.sizes import CORPORA, PRESETS, Curve, Shape, curve_of
from minibpe.widgets import controls
from minibpe.widgets.widget import Values, Widget

_STEPS = {
    "vocab_size": ("Vocabulary", [2**power for power in range(8, 20)]),
    "width": ("Width", [64, 128, 256, 512, 1024, 2048, 16384]),
    "layers": ("Layers", [1, 2, 4, 8, 24, 64, 128]),
}
DOCUMENT = 10_000  # bytes
_SIZES = [2**power for power in range(8, 20)]


def trade_off(preset: str = "GPT-2 small") -> Widget:
    """The layers are built as in the preset chosen last. The curves come from training."""
    curves = {corpus: curve_of(corpus) for corpus in CORPORA}
    presets = {
        name: {"preset": name, **{key: getattr(shape, key) for key in [*_STEPS, "tied"]}}
        for name, shape in PRESETS.items()
    }

    def draw(values: Values) -> Picture:
        chosen = {key: getattr(values, key) for key in [*_STEPS, "tied"]}
        return _draw_trade_off(replace(PRESETS[values.preset], **chosen), curves[values.corpus])

    form = [
        controls.examples(presets, "Models"),
        *(
            controls.slider(key, label, sorted({*steps, *(p[key] for p in presets.values())}))
            for key, (label, steps) in _STEPS.items()
        ),
        controls.switch("tied", "Tied tables"),
        controls.choice("corpus", "Corpus", CORPORA),
    ]
    start = presets[one_of("preset", preset, PRESETS)]
    return Widget("Vocabulary trade-off", lambda _: form, draw, corpus=CORPORA[0], **start)


def short(number: float) -> str:
    """
    >>> short(38_597_376), short(1_050_673_152), short(768)
    ('38.6M', '1.05B', '768')
    """
    unit, suffix = next(
        ((u, s) for u, s in [(1e9, "B"), (1e6, "M"), (1e3, "k")] if number >= u), (1, "")
    )
    return f"{number / unit:.{3 if number / unit < 999.5 else 4}g}{suffix}"


def _percent(share: float) -> str:
    return f"{share:.{0 if share >= 0.1 else 1}%}"


def _draw_trade_off(shape: Shape, curve: Curve) -> Picture:
    size, share = shape.vocab_size, shape.tables / shape.total
    basis = (
        "measured"
        if size in curve.measured
        else "interpolated"
        if size < max(curve.measured)
        else "extrapolated"
    )

    def operations(n: int) -> float:
        return curve.operations_per_byte(shape, n, DOCUMENT)

    cheapest = min(_SIZES, key=operations)
    summary = (
        f"Embedding table: {size:,} × {shape.width:,} = {short(shape.embedding)}, which is "
        f"{_percent(shape.embedding / shape.total)} of {short(shape.total)} parameters."
    ) + ("" if shape.tied else f" With the untied output table, {_percent(share)}.")
    facts = {
        "Memory of the tables, at 2 bytes each": f"{2 * shape.tables / 1e6:,.0f} MB",
        f"Tokens in {DOCUMENT:,} bytes ({basis})": f"{DOCUMENT / curve.at(size):,.0f}",
        "Operations for each byte": short(operations(size)),
        "Cheapest size to run": f"{cheapest:,}",
    }
    tiles = (
        f"{tag('b', value, 'font-size:1.3em')}<br>{quiet(name)}" for name, value in facts.items()
    )
    bar = style.bar(share, style.ORANGE, 600) + style.bar(
        1 - share, style.tint(style.GREY, 0.4), 600
    )
    charts = [
        _chart("held-out bytes per token", curve.at, size, curve),
        _chart("operations for each byte", operations, size, curve),
    ]
    legend = (
        "● measured by training   ○ extrapolated, so only a guess   ◯ the large ring is your model"
    )
    html = (
        style.callout(f"{summary}<br>{bar}", style.ORANGE)
        + tag("div", style.columns(tiles, 170), "margin:10px 0")
        + style.columns(charts, 380)
        + quiet(legend.replace("   ", " &emsp; "))
    )
    return Picture(
        html, "\n".join([summary, *(f"{name}: {value}" for name, value in facts.items())])
    )


def _chart(title: str, value: Callable[[int], float], chosen: int, curve: Curve) -> str:
    highest = max(map(value, _SIZES))
    unit = 10 ** math.floor(math.log10(highest / 2))
    step = next(unit * n for n in (1, 2, 5) if highest / (unit * n) <= 5)
    ticks = {step * n: short(step * n) for n in range(math.ceil(highest / step) + 1)}
    chart = Chart((7.6, 19.4), (0, max(ticks)))
    chart.axes(
        "vocabulary size (log scale)", title, {math.log2(n): f"{n:,}" for n in _SIZES[::3]}, ticks
    )

    def points(sizes: Sequence[int]) -> list[tuple[float, float]]:
        return [(math.log2(n), value(n)) for n in sizes]

    chart.line(points(list(curve.measured)), style.BLUE)
    chart.line(
        points([n for n in _SIZES if n >= max(curve.measured)]), style.SKY, stroke_dasharray="3 5"
    )
    for n in _SIZES:
        measured = n in curve.measured
        told = (
            f"{n:,} tokens: {short(value(n))} {title}, {'measured' if measured else 'extrapolated'}"
        )
        colour = style.BLUE if measured else style.SKY
        chart.dot(
            math.log2(n),
            value(n),
            colour,
            measured,
            data_is=f"v{n}",
            data_lights=f"v{n}",
            aria_label=told,
        )
    chart.dot(math.log2(chosen), value(chosen), style.ORANGE, False, r=9, pointer_events="none")
    return chart.html(f"{title}, against vocabulary size")
