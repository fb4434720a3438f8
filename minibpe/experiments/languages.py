"""What the same text costs in different languages."""

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from minibpe.data.loading import load
from minibpe.data.translations import udhr, udhr_gaps, udhr_languages
from minibpe.data.vocabularies import NAMES
from minibpe.models.training import progress

if TYPE_CHECKING:
    from pandas import DataFrame

# With more unknown tokens than this, a low count says that text was lost, not that it is cheap.
MOST_UNKNOWN = 0.01


class Cost(NamedTuple):
    tokens: int
    unknown: int

    @property
    def loses_text(self) -> bool:
        return self.unknown > MOST_UNKNOWN * self.tokens


@cache
def cost(language: str, tokenizer: str) -> Cost:
    """Of the whole Declaration. The tokenizer may also be "bytes" or "characters"."""
    text = udhr(language)
    if tokenizer in ("bytes", "characters"):
        return Cost(len(text.encode() if tokenizer == "bytes" else text), 0)
    loaded = load(tokenizer)
    ids = loaded.encode(text)
    return Cost(len(ids), 0 if loaded.unknown_id is None else ids.count(loaded.unknown_id))


def survey(tokenizers: Iterable[str] = NAMES) -> "DataFrame":
    """A row for every translation under every tokenizer. The premium is relative to English.

    It means nothing where the tokenizer `loses_text`, or the translation is `incomplete`.
    """
    from pandas import DataFrame

    names, languages = list(tokenizers), udhr_languages()
    rows = []
    with progress("Encoding", len(names) * len(languages), " texts") as bar:
        for name in names:
            english = cost("eng", name).tokens
            for code, language in languages.items():
                found = cost(code, name)
                flags = found.loses_text, bool(udhr_gaps(code))
                rows.append((language, name, found.tokens, found.tokens / english, *flags))
                bar.update()
    return DataFrame(
        rows, columns=["language", "tokenizer", "tokens", "premium", "loses_text", "incomplete"]
    )
