"""What the trainers share: counting a corpus, checking sizes, showing progress."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from minibpe.algorithms.bpe import Pair, Piece
from minibpe.algorithms.pair_index import MAX_PIECES
from minibpe.errors import MinibpeError, whole_number
from minibpe.pipeline import collector, ports
from minibpe.pipeline.stages import Stages

if TYPE_CHECKING:
    from tqdm import tqdm

Corpus = str | os.PathLike[str] | Iterable[str] | Mapping[str, int]

# Training that ends sooner than this many seconds shows no progress bar.
QUIET_SECONDS = 1.5
_MOST_CHUNKS = 1 << 18


def progress(description: str, total: int | None, unit: str) -> "tqdm[NoReturn]":
    """A text bar. One made of widgets would leave an error behind in a saved notebook."""
    from tqdm import tqdm

    # A notebook paints standard error red.
    stream = sys.stdout if "ipykernel" in sys.modules else sys.stderr
    return tqdm(
        desc=description, total=total, unit=unit, delay=QUIET_SECONDS, leave=False, file=stream
    )


def number_special_tokens(
    tokens: Iterable[str], first_id: int = 0, name: str = "special_tokens"
) -> dict[str, int]:
    if isinstance(tokens, str) or not isinstance(tokens, Iterable):
        raise MinibpeError(f"{name} must be a list of strings, such as [{str(tokens)!r}].")
    numbered: dict[str, int] = {}
    # A set has no order of its own, and ids must be the same in every process.
    for token in sorted(tokens, key=str) if isinstance(tokens, set | frozenset) else tokens:
        if (
            not isinstance(token, str)
            or not token
            or token.encode(errors="replace").decode() != token
        ):
            raise MinibpeError(f"Each of {name} must be non-empty, valid text; got {token!r}.")
        if token in numbered:
            raise MinibpeError(f"The token {token!r} is listed twice. List it once.")
        numbered[token] = first_id + len(numbered)
    return numbered


def number_after_unknown(tokens: Iterable[str], unknown: str, pieces: int) -> dict[str, int]:
    """The unknown token is id 0, the pieces follow, and the other special tokens come last."""
    others = [token for token in tokens if token != unknown]
    return {unknown: 0} | number_special_tokens(others, first_id=1 + pieces)


def count_words(corpus: Corpus, stages: Stages) -> Counter[str]:
    """The words that the tokenizer will see, in the order first seen, without special tokens."""
    words: Counter[str] = Counter()
    chunks: Counter[str] = Counter()

    def count_chunks() -> None:
        for chunk, count in chunks.items():
            for word in stages.split(stages.restore(chunk)):
                words[word] = words.get(word, 0) + count
        chunks.clear()

    with progress("Counting words", None, " characters") as bar, collector.paused():
        for document, weight in _documents(corpus):
            for part in stages.parts(document, find_special=True):
                if isinstance(part, int):
                    continue
                first, blocks = stages.chunks(part[0])
                new = Counter(stages.split(first, at_start=part[1]))
                if not all(map(words.__contains__, new)):
                    count_chunks()  # so that the words stay in the order first seen
                for word, count in new.items():
                    words[word] += count * weight
                for block in blocks:
                    chunks.update(
                        block if weight == 1 else {c: n * weight for c, n in Counter(block).items()}
                    )
                    if len(chunks) > _MOST_CHUNKS:
                        count_chunks()
            bar.update(len(document))
        count_chunks()
    if not words:
        raise MinibpeError(
            "The corpus is empty: it holds no words to learn from. Pass some text, a list of "
            "texts, a pathlib.Path, or a mapping of words to counts."
        )
    return words


def _documents(corpus: Corpus) -> Iterator[tuple[str, int]]:
    weighted: Iterable[tuple[object, object]]
    if isinstance(corpus, os.PathLike):
        corpus = ports.read_documents(Path(corpus))
    if isinstance(corpus, Mapping):
        weighted = corpus.items()
    elif isinstance(corpus, str | bytes) or not isinstance(corpus, Iterable):
        weighted = [(corpus, 1)]
    else:
        weighted = ((document, 1) for document in corpus)
    for document, weight in weighted:
        if not isinstance(document, str):
            raise MinibpeError(
                f"The corpus holds {type(document).__name__} where text was expected. Pass a str, "
                "a list of str, a pathlib.Path, or a mapping of words to counts."
            )
        if weight != 0:
            yield (
                document,
                1 if weight == 1 else whole_number(f"The count of {document!r}", weight, 0),
            )


def room_for_pieces(vocab_size: object, alphabet: int, reserved: int) -> int:
    """How many pieces can be learned, beyond those that every vocabulary must have."""
    size = whole_number("vocab_size", vocab_size, 1)
    if size < alphabet + reserved:
        extra = f" and {reserved} for special, unknown or byte tokens" if reserved else ""
        raise MinibpeError(
            f"vocab_size={size} is too small: the alphabet alone needs {alphabet} ids{extra}. "
            f"Ask for at least {alphabet + reserved}."
        )
    return size - alphabet - reserved


def merges_wanted(vocab_size: object, num_merges: object, alphabet: int, reserved: int) -> int:
    if (vocab_size is None) == (num_merges is None):
        raise MinibpeError("Give either vocab_size or num_merges, to say when training stops.")
    if num_merges is None:
        return room_for_pieces(vocab_size, alphabet, reserved)
    return whole_number("num_merges", num_merges, 0)


def take_merges(
    trainer: Iterable[tuple[Pair[Piece], int]], wanted: int, alphabet: int, min_frequency: int = 1
) -> list[Pair[Piece]]:
    frequent = takewhile(lambda step: step[1] >= min_frequency, trainer)
    merges: list[Pair[Piece]] = []
    with progress("Merging", wanted, " merges") as bar, collector.paused():
        for pair, _ in islice(frequent, min(wanted, MAX_PIECES - alphabet)):
            merges.append(pair)
            bar.update()
    if len(merges) < wanted:
        pairs = "pairs" if min_frequency == 1 else f"pairs seen {min_frequency} times or more"
        warn_smaller(f"ran out of {pairs} after {len(merges)} of {wanted} merges", stacklevel=4)
    return merges


def warn_smaller(what_happened: str, stacklevel: int) -> None:
    warnings.warn(
        f"Training {what_happened}, so the vocabulary is smaller than asked. Use more text.",
        stacklevel=stacklevel,
    )
