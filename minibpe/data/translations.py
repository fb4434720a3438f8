"""The Universal Declaration of Human Rights: finding a translation, and telling if it is whole."""

import difflib
import unicodedata
from functools import cache

import regex

from minibpe.data import bundled
from minibpe.errors import MinibpeError

# What people call a language, where the collection calls it something else or has many of it.
ALIASES = {
    "Mandarin": "cmn_hans", "Chinese": "cmn_hans", "Cantonese": "yue", "Shanghainese": "wuu",
    "Hokkien": "nan", "Taiwanese": "nan", "Persian": "pes_1", "Farsi": "pes_1", "Irish": "gle",
    "Filipino": "tgl", "Punjabi": "pan", "Bangla": "ben", "Myanmar": "mya", "Sinhalese": "sin",
    "Cambodian": "khm", "Laotian": "lao", "Dhivehi": "div", "Kyrgyz": "kir", "Uighur": "uig_arab",
    "Belarusian": "bel", "Slovene": "slv", "Ossetian": "oss", "Luxembourgish": "ltz",
    "Flemish": "nld", "Castilian": "spa", "Moldovan": "ron_2006", "Tigrinya": "tir",
    "Kinyarwanda": "kin", "Kirundi": "run", "Luganda": "lug", "Bambara": "bam", "Kiswahili": "swh",
    "Chichewa": "nya_chechewa", "Sesotho": "sot", "Setswana": "tsn", "Sundanese": "sun",
    "Balinese": "ban", "Saraiki": "skr", "Fula": "fuv", "Azeri": "azj_latn",
}  # fmt: skip
# An article with less than this share of the letters that the others lead us to expect is cut.
SHORTEST_ARTICLE = 0.3
# So is a whole translation in Latin or Cyrillic letters that has less than this share of English's.
SHORTEST_WHOLE = 0.6


def udhr_languages() -> dict[str, str]:
    """The name of each translation, by its code."""
    return {code: translation["name"] for code, translation in bundled.dataset("udhr").items()}


def udhr(language: str, article: int | None = None) -> str:
    """The Declaration's 30 articles, or one of them, in a language given by its name or code.

    >>> udhr("English", article=3)
    'Everyone has the right to life, liberty and the security of person.'
    """
    articles = _articles(language)
    if article is None:
        return "\n".join(articles)
    if not isinstance(article, int) or not 1 <= article <= len(articles):
        raise MinibpeError(f"The articles are numbered 1 to {len(articles)}; got {article!r}.")
    return articles[article - 1]


def udhr_code(language: str) -> str:
    """The code of a translation, given that, its name, an alias, or words that only its name has.

    >>> udhr_code("Mandarin"), udhr_code("ewe"), udhr_code("brazil")
    ('cmn_hans', 'ewe', 'por_BR')
    """
    if language in bundled.dataset("udhr"):
        return language
    typed, names, aliases = _words(str(language)), *_names_and_aliases()
    known = aliases | names
    if typed in known:
        return known[typed]
    # From the closest kind of match to the loosest.
    found = (
        [name for name in names if name.startswith(typed)]
        or [name for name in names if {*typed.split()} <= {*name.split()}]
        or [name for name in names if all(f" {word}" in f" {name}" for word in typed.split())]
    )
    if len(found) == 1:
        return names[found[0]]
    close = found if typed and found else difflib.get_close_matches(typed, known, 1, cutoff=0.8)
    shown = [repr(udhr_languages()[known[name]]) for name in close[:4]]
    hint = f"Did you mean {' or '.join(shown)}?" if shown else "udhr_languages() lists them."
    raise MinibpeError(f"No translation is named {language!r}. {hint}")


@cache
def udhr_gaps(language: str) -> str:
    """Why a translation may not say all that the English says. Empty if nothing shows that.

    It goes by placeholders and by length, so it can miss a gap, or doubt a terse translator.

    >>> udhr_gaps("Panjabi, Western"), udhr_gaps("Japanese")
    ('articles 28, 29 look missing or cut short', '')
    """
    articles = _articles(language)
    ours, english = ([_letters(text) for text in one] for one in (articles, _articles("eng")))
    ratios = [a / b for a, b in zip(ours, english, strict=True)]
    usual = sorted(ratios)[len(ratios) // 2]
    cut = [
        str(number)
        for number, (text, ratio) in enumerate(zip(articles, ratios, strict=True), start=1)
        if ratio < SHORTEST_ARTICLE * usual or {"&1", "@"} & set(text.splitlines())
    ]
    if cut:
        which = f"articles {', '.join(cut)} look" if cut[1:] else f"article {cut[0]} looks"
        return f"{which} missing or cut short"
    alphabetic = regex.search(r"[\p{Latin}\p{Cyrillic}]{3}", articles[0])
    return "it looks abridged" if alphabetic and sum(ours) < SHORTEST_WHOLE * sum(english) else ""


def _articles(language: str) -> list[str]:
    articles: list[str] = bundled.dataset("udhr")[udhr_code(language)]["articles"]
    return articles


def _letters(text: str) -> int:
    return len(regex.sub(r"[^\p{L}\p{M}]+", "", text))


def _words(name: str) -> str:
    """Without case, accents or punctuation."""
    bare = regex.sub(r"\p{M}", "", unicodedata.normalize("NFKD", name.casefold()))
    return " ".join(regex.findall(r"[\p{Ll}\p{Lo}\p{N}]+", bare))


@cache
def _names_and_aliases() -> tuple[dict[str, str], dict[str, str]]:
    names = {_words(name): code for code, name in udhr_languages().items()}
    return names, {_words(alias): code for alias, code in ALIASES.items()}
