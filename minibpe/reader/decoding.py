"""From a file's bytes to text: a byte order mark, then UTF-8, then Western text, then detection."""

import codecs
import re

from minibpe.reader.options import NotTextError, Options, option

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# In every code page for Latin letters most of a text is ASCII, so only its accents can tell them
# apart. These are the accented letters of each language that the code page is used for.
_ALPHABETS = {
    "cp1252": [
        "àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúüºª", "áâãàçéêíóôõúüºª", "àèéìíòóùú", "àçèéíïòóúü",
        "æøåéóòô", "åäöéšž", "áðéíóúýþæö", "äöõüšž", "éèëïöüáó",
    ],
    "cp1250": ["áčďéěíňóřšťúůýž", "ąćęłńóśźż", "áéíóöőúüű", "áäčďéíĺľňóôŕšťúýž", "čćđšž", "ăâîşţ"],
    "cp1254": ["çğıi̇öşüâîû"],
    "cp1257": ["ąčęėįšųūž", "āčēģīķļņšūž"],
}  # fmt: skip
_OTHERS = [
    "cp1251",
    "koi8_r",
    "cp1253",
    "cp1255",
    "cp1256",
    "cp874",
    "cp932",
    "gb18030",
    "cp949",
    "cp950",
    "euc_jp",
]
# Punctuation, and signs where they belong. Inside a word, ³ or ¿ is another code page's letter.
_NOT_LETTERS = re.compile(
    r"[\xa0\xad‘’‚“”„«»‹›–—…•·´€¥¢°©®™×÷]|(?<![^\W\d])[¿¡£§¶±µ½¼¾]|(?<![^\W\d]{3})[²³](?!\w)"
)
WESTERN = "cp1252"
_SAMPLE = 1 << 20


def decode(content: bytes, options: Options) -> str:
    marked = next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)
    encoding = marked or options.encoding or _unmarked_utf16(content[:_SAMPLE], options)
    try:
        try:
            text = content.decode(encoding or "utf-8")
        except UnicodeDecodeError as error:
            if encoding:
                raise
            text = content.decode(encoding := _guess(content, error.start, options))
            options.note(
                f"not UTF-8, so read as {encoding}. "
                f"If that looks wrong, pass {option('encoding', '...')}"
            )
    except LookupError:
        raise options.error(
            f"{encoding!r} is not a text encoding. Try 'utf-8' or 'cp1252'"
        ) from None
    except UnicodeError as error:
        raise options.error(f"it is cut off, or is not {encoding} ({error})") from None
    if "\0" in text:
        raise options.error("it holds NUL bytes, so it is not text", NotTextError)
    return text.removeprefix("\ufeff")


def _unmarked_utf16(sample: bytes, options: Options) -> str | None:
    """In UTF-16 every other byte of ASCII is zero."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if not even and not odd:
        return None
    encoding = "utf-16-le" if odd > even else "utf-16-be"
    text = sample.decode(encoding, "replace")
    lopsided = max(even, odd) > 4 * min(even, odd) and max(even, odd) > max(1, len(sample) / 5)
    if not lopsided or re.search("[\0-\x08\ufffd]", text[:-1]):
        cause = (
            "it holds NUL bytes, so it is not text. "
            f"If it is UTF-16, pass {option('encoding', encoding)}"
        )
        raise options.error(cause, NotTextError)
    options.note(f"no byte order mark, but read as {encoding}")
    return encoding


def _guess(content: bytes, first_bad: int, options: Options) -> str:
    sample = content[max(0, first_bad - _SAMPLE) : first_bad + _SAMPLE]
    if len(content) > first_bad + _SAMPLE:
        sample = sample.rpartition(b"\n")[0] or sample
    as_utf8 = sample.decode(errors="replace")
    broken = as_utf8.count("\ufffd")
    if len(re.findall("[^\0-\x7f\ufffd]", as_utf8)) >= broken:
        line = content.count(b"\n", 0, first_bad) + 1
        raise options.error(
            f"it is UTF-8 in part, but not on line {line}. It may be cut off, or joined from "
            f"files in two encodings. Mend that line, or pass {option('encoding', 'cp1252')}"
        )
    candidates = _latin(sample) or _detected(sample)
    if len(candidates) == 1:
        return candidates[0]
    some = f"it could be {' or '.join(candidates)}" if candidates else "its encoding is not clear"
    raise options.error(
        f"it is not UTF-8, and {some}. Save it as UTF-8, or name its encoding, as in "
        + option("encoding", (candidates or ["cp1251"])[0])
    )


def _latin(sample: bytes) -> list[str]:
    """The code pages under which the text has the accents of some language."""
    in_runs = sum(map(len, re.findall(rb"[\xc0-\xff][\x80-\xff]{2,}", sample)))
    if in_runs > 0.3 * len(re.findall(rb"[\x80-\xff]", sample)):
        return []  # whole words beyond ASCII: another script
    words = {page: found for page in _ALPHABETS if (found := _accents(sample, page)) is not None}
    fits = {page: _fit(words[page], _ALPHABETS[page]) for page in words}
    if fits.get(WESTERN) == 1:
        return [WESTERN]
    best = [page for page in fits if fits[page] >= max(0.9, *fits.values())]
    # A list of names mixes languages, but each word is well spelled in one of them.
    if WESTERN in words and all(_fit([word], _ALPHABETS[WESTERN]) for word in words[WESTERN]):
        best += [WESTERN] if not best or len(words[WESTERN]) < 8 else []
    # Code pages that give the same text are one candidate.
    return list({sample.decode(page): page for page in sorted(best, key=WESTERN.__eq__)}.values())


def _accents(sample: bytes, page: str) -> list[set[str]] | None:
    """For each distinct word that has any, its characters beyond ASCII."""
    try:
        text = _NOT_LETTERS.sub(" ", sample.decode(page).lower())
    except UnicodeDecodeError:
        return None
    return [
        {c for c in word if not c.isascii()} for word in set(text.split()) if not word.isascii()
    ]


def _fit(words: list[set[str]], alphabets: list[str]) -> float:
    """The share of the words that one language can spell."""
    spelled = max(sum(word <= set(alphabet) for word in words) for alphabet in alphabets)
    return spelled / len(words) if words else 1.0


def _detected(sample: bytes) -> list[str]:
    from charset_normalizer import from_bytes

    matches = list(from_bytes(sample, cp_isolation=_OTHERS, preemptive_behaviour=False))
    if not matches:
        return []
    best = matches[0]
    convincing = best.coherence >= 0.1 or best.multi_byte_usage > 0
    rivals = [
        m for m in matches if m.chaos <= best.chaos + 0.005 and m.coherence > best.coherence - 0.02
    ]
    return [match.encoding for match in rivals] if convincing or len(rivals) > 1 else []
