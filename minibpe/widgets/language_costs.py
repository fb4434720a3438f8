"""Pick languages, tokenizers, a price and a context size."""

from minibpe.data.texts import udhr_code, udhr_languages
from minibpe.data.vocabularies import MODELS
from minibpe.display.languages import draw_costs
from minibpe.display.style import Picture, message
from minibpe.experiments.languages import cost
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel, Values

MAX_LANGUAGES = 10
EXAMPLES = {
    "Most spoken": (
        "English; Chinese, Mandarin (Simplified); Hindi; Spanish; Arabic, Standard; Bengali"
    ),
    "Europe": "English; French; Finnish; Polish; Russian; Greek (monotonic)",
    "Asia": "Japanese; Korean; Thai; Vietnamese; Tamil; Burmese",
    "Africa": "Swahili; Yoruba; Amharic; Zulu; Somali",
}


def language_costs(languages: str = "English; Spanish; Russian; Hindi; Burmese") -> Panel:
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
        return draw_costs(costs, english, values.price, values.context)

    form = [
        controls.text("languages", "Languages", lines=2),
        controls.examples({name: {"languages": example} for name, example in EXAMPLES.items()}),
        controls.several("shown", "Tokenizers", [*MODELS, "bytes", "characters"]),
        controls.slider("price", "Price of a million", [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 15, 30, 75]),
        controls.slider("context", "Context", [1024, 4096, 8192, 32_768, 128_000, 1_000_000]),
    ]
    start = {"shown": ["GPT-2", "GPT-4", "GPT-4o"], "price": 2.5, "context": 8192}
    return Panel("Languages", lambda _: form, draw, languages=languages, **start)
