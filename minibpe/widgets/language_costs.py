"""Pick languages, tokenizers, a price and a context size."""

from collections.abc import Mapping
from html import escape

from minibpe.data.translations import ALIASES, udhr_code, udhr_gaps, udhr_languages
from minibpe.data.vocabularies import MODELS
from minibpe.display import style
from minibpe.display.style import Picture, message, quiet, tag
from minibpe.errors import MinibpeError
from minibpe.experiments.languages import Cost, cost
from minibpe.widgets import controls
from minibpe.widgets.widget import Values, Widget

MAX_LANGUAGES = 10
EXAMPLES = {
    "Most spoken": ["eng", "cmn_hans", "hin", "spa", "arb", "ben"],
    "Europe": ["eng", "fra", "fin", "pol", "rus", "ell_monotonic"],
    "Asia": ["jpn", "kor", "tha", "vie", "tam", "mya"],
    "Africa": ["swh", "yor", "amh", "zul", "som"],
}
PRICES = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 30, 75]
COPIES = 1000
_HEADER = [
    "language",
    "tokenizer",
    "tokens",
    "",
    "premium",
    f"{COPIES:,} copies cost",
    "in the context",
]


def language_costs(languages: str = "English; Spanish; Russian; Hindi; Burmese") -> Widget:
    """`languages` are names or codes, with semicolons between them."""
    names = udhr_languages()
    aliases = {name: [a for a in ALIASES if names[ALIASES[a]] == name] for name in names.values()}
    form = [
        controls.search("languages", "Languages", sorted(aliases.items()), MAX_LANGUAGES),
        controls.examples(
            {title: {"languages": [*map(names.get, codes)]} for title, codes in EXAMPLES.items()}
        ),
        controls.several("shown", "Tokenizers", [*MODELS, "bytes", "characters"]),
        controls.slider("price", "$ for a million tokens", PRICES),
        controls.slider(
            "context", "Context, in tokens", [1024, 4096, 8192, 32_768, 128_000, 10**6]
        ),
    ]
    start = {"shown": ["GPT-2", "GPT-4", "GPT-4o"], "price": 2.5, "context": 8192}
    return Widget("Languages", lambda _: form, _draw, languages=_listed(languages), **start)


def _listed(languages: str | list[str]) -> list[str]:
    typed = languages.split(";") if isinstance(languages, str) else languages
    return [name.strip() for name in typed if name.strip()]


def _draw(values: Values) -> Picture:
    typed = _listed(values.languages)
    if not 1 <= len(typed) <= MAX_LANGUAGES or not values.shown:
        return message(f"Name 1 to {MAX_LANGUAGES} languages, and tick at least one tokenizer.")
    codes, parts = [], []
    for name in typed:
        try:
            codes.append(udhr_code(controls.within(name, "name", 100)))
        except MinibpeError as error:  # one bad name leaves the other rows
            parts.append(message(str(error)))
    models = {name: MODELS.get(name, name) for name in values.shown}
    if costs := {code: {name: cost(code, models[name]) for name in models} for code in codes}:
        english = {name: cost("eng", model).tokens for name, model in models.items()}
        parts.append(_table(costs, english, values))
    names = udhr_languages()
    parts += [
        message(f"⚠ {names[code]}: {gaps}, so its tokens cannot be compared with English's.")
        for code in costs
        if (gaps := udhr_gaps(code))
    ]
    return Picture("".join(part.html for part in parts), "\n".join(part.text for part in parts))


def _table(
    costs: Mapping[str, Mapping[str, Cost]], english: Mapping[str, int], values: Values
) -> Picture:
    """`costs` has each translation's cost under each tokenizer."""
    most = max(found.tokens for row in costs.values() for found in row.values())
    names, rows, lines = udhr_languages(), [], []
    for code, row in costs.items():
        for at, (name, found) in enumerate(row.items()):
            colour = style.tint(style.GREY, 0.4)
            if found.loses_text:
                figures = ["⚠ loses text", f"{found.unknown / found.tokens:.0%} unknown", ""]
                told = ", ".join(figures[:2])
            elif udhr_gaps(code):
                figures = [told := "⚠ incomplete", "", ""]
            else:
                colour = style.PALETTE[at % len(style.PALETTE)]
                money = COPIES * found.tokens * values.price / 1e6
                fits = _how_often_it_fits(values.context // found.tokens)
                figures = [f"{found.tokens / english[name]:.2f}×", f"${money:,.2f}", fits]
                told = f"premium {figures[0]}, {_HEADER[5]} {figures[1]}, {fits}"
            lines.append(f"{names[code]}, {name}: {found.tokens:,} tokens, {told}")
            first = "" if at else tag("b", escape(names[code]))
            bar = style.bar(found.tokens / most, colour, 120)
            cells = [first, name, f"{found.tokens:,}", bar, tag("b", figures[0])]
            cells += [style.literal(text, "font-family:inherit") for text in figures[1:]]
            keys = {"data_is": f"t{at}", "data_lights": f"t{at}"}
            rows.append(style.row(cells, "llrlrrr", title=lines[-1], **keys))
    note = quiet(
        "Each row is the Declaration's 30 articles. The premium is relative to English under the "
        f"same tokenizer. The context holds {values.context:,} tokens."
    )
    return Picture(style.table(rows, _HEADER, "llrlrrr") + note, "\n".join(lines))


def _how_often_it_fits(copies: int) -> str:
    return {0: "does not fit", 1: "fits once"}.get(copies, f"fits {copies:,} times")
