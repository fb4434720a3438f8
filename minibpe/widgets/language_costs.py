"""Pick languages, tokenizers, a price and a context size."""

from collections.abc import Mapping
from html import escape

from minibpe.data.texts import udhr_code, udhr_languages
from minibpe.data.vocabularies import MODELS
from minibpe.display import style
from minibpe.display.style import Picture, message, quiet, tag
from minibpe.experiments.languages import Cost, cost
from minibpe.widgets import controls
from minibpe.widgets.widget import Values, Widget

MAX_LANGUAGES = 10
EXAMPLES = {
    "Most spoken": (
        "English; Chinese, Mandarin (Simplified); Hindi; Spanish; Arabic, Standard; Bengali"
    ),
    "Europe": "English; French; Finnish; Polish; Russian; Greek (monotonic)",
    "Asia": "Japanese; Korean; Thai; Vietnamese; Tamil; Burmese",
    "Africa": "Swahili; Yoruba; Amharic; Zulu; Somali",
}
COPIES = 1000


def language_costs(languages: str = "English; Spanish; Russian; Hindi; Burmese") -> Widget:
    """`languages` are names or codes, with semicolons between them."""
    names = udhr_languages()

    def draw(values: Values) -> Picture:
        typed = [name.strip() for name in controls.within(values.languages, "list", 400).split(";")]
        codes = list(dict.fromkeys(map(udhr_code, filter(None, typed))))
        if not 1 <= len(codes) <= MAX_LANGUAGES or not values.shown:
            return message(f"Name 1 to {MAX_LANGUAGES} languages, and tick at least one tokenizer.")
        models = {name: MODELS.get(name, name) for name in values.shown}
        costs = {
            names[code]: {n: cost(code, model) for n, model in models.items()} for code in codes
        }
        english = {name: cost("eng", model) for name, model in models.items()}
        return _draw_costs(costs, english, values.price, values.context)

    form = [
        controls.text("languages", "Languages", lines=2),
        controls.examples({name: {"languages": example} for name, example in EXAMPLES.items()}),
        controls.several("shown", "Tokenizers", [*MODELS, "bytes", "characters"]),
        controls.slider("price", "Price of a million", [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 30, 75]),
        controls.slider("context", "Context", [1024, 4096, 8192, 32_768, 128_000, 1_000_000]),
    ]
    start = {"shown": ["GPT-2", "GPT-4", "GPT-4o"], "price": 2.5, "context": 8192}
    return Widget("Languages", lambda _: form, draw, languages=languages, **start)


def _draw_costs(
    costs: Mapping[str, Mapping[str, Cost]], english: Mapping[str, Cost], price: float, context: int
) -> Picture:
    """`costs` has each language's cost under each tokenizer."""
    most = max(found.tokens for row in costs.values() for found in row.values())
    header = [
        "language",
        "tokenizer",
        "tokens",
        "",
        "premium",
        f"{COPIES:,} copies cost",
        "copies that fit",
    ]
    rows, lines = [], []
    for language, row in costs.items():
        for at, (name, found) in enumerate(row.items()):
            if found.loses_text:
                figures = ["⚠ loses text", f"{found.unknown / found.tokens:.0%} unknown", ""]
                colour = style.tint(style.GREY, 0.4)
            else:
                premium, money = (
                    found.tokens / english[name].tokens,
                    COPIES * found.tokens * price / 1e6,
                )
                figures = [f"{premium:.2f}×", f"{money:,.2f}", f"{context / found.tokens:,.1f}"]
                colour = style.PALETTE[at % len(style.PALETTE)]
            told = (
                figures[:2]
                if found.loses_text
                else map(" ".join, zip(header[4:], figures, strict=True))
            )
            line = f"{language}, {name}: {found.tokens:,} tokens, {', '.join(told)}"
            first = "" if at else tag("b", escape(language))
            bar = style.bar(found.tokens / most, colour, 230)
            cells = [first, name, f"{found.tokens:,}", bar, tag("b", figures[0]), *figures[1:]]
            rows.append(
                style.row(cells, "llrlrrr", title=line, data_is=f"t{at}", data_lights=f"t{at}")
            )
            lines.append(line)
    note = quiet(
        "Every row is the same 30 articles. The premium is relative to English under the same "
        f"tokenizer. Copies that fit are for a context of {context:,} tokens."
    )
    return Picture(style.table(rows, header, "llrlrrr") + note, "\n".join(lines))
