"""Byte-level BPE, as in GPT-2 and its successors."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from minibpe.algorithms import bpe_fast
from minibpe.algorithms.bpe import TIE_BREAKS, Word
from minibpe.errors import one_of, whole_number
from minibpe.models import training
from minibpe.models.bpe import BPE
from minibpe.models.tokenizer import Cut
from minibpe.pipeline import ports
from minibpe.pipeline.decoders import ByteDecoder
from minibpe.pipeline.splitters import Split
from minibpe.pipeline.stages import Stages, blocks

if TYPE_CHECKING:
    import tiktoken

    from minibpe.algorithms.bpe_batch import BatchEncoder

# On fewer characters than this, setting NumPy up takes longer than it saves.
NUMPY_FROM = 300_000
_NUMPY_BLOCK = 1 << 18
BYTES = tuple(bytes([value]) for value in range(256))


def single_bytes(word: str) -> Word[bytes]:
    return tuple(map(BYTES.__getitem__, word.encode()))


class ByteBPE(BPE[bytes]):
    """BPE on the UTF-8 bytes of a text. It has no unknown token, and loses nothing.

    >>> tokenizer = ByteBPE.train("hoot hoot hoop", num_merges=3)
    >>> tokenizer.tokenize("shoot hoops").pieces
    [b's', b'hoo', b't', b' hoo', b'p', b's']
    """

    @classmethod
    def train(
        cls,
        corpus: training.Corpus,
        vocab_size: int | None = None,
        *,
        num_merges: int | None = None,
        pattern: str | None = "o200k",
        special_tokens: Iterable[str] = (),
        tie_break: str = "smallest",
        min_frequency: int = 1,
        digits: str | None = None,
    ) -> "ByteBPE":
        """Learn merges. Ids 0 to 255 are the bytes, then come the merges, then special tokens.

        `digits` replaces the pattern's rule for numbers: threes "left-to-right" or "right-to-left",
        or "single" digits.
        """
        one_of("tie_break", tie_break, TIE_BREAKS)
        whole_number("min_frequency", min_frequency, 1)
        special = training.number_special_tokens(special_tokens)
        wanted = training.merges_wanted(vocab_size, num_merges, len(BYTES), len(special))
        stages = Stages(
            ByteDecoder(), splitters=Split.named(pattern, digits), special_tokens=special
        )

        # In Latin-1 each byte is one character, so a `str` serves as the word's tuple of bytes.
        counts = training.count_words(corpus, stages)
        words: Any = {word.encode().decode("latin-1"): count for word, count in counts.items()}
        learned = training.take_merges(
            bpe_fast.train(words, tie_break), wanted, len(BYTES), min_frequency
        )
        merges = [(left.encode("latin-1"), right.encode("latin-1")) for left, right in learned]

        pieces = [*BYTES, *(left + right for left, right in merges)]
        special = training.number_special_tokens(special, first_id=len(pieces))
        vocab = {piece: id for id, piece in enumerate(pieces)}
        return cls(vocab, replace(stages, special_tokens=special), merges)

    def to_tiktoken(self) -> "tiktoken.Encoding":
        """A real `tiktoken.Encoding` that gives the same ids."""
        return ports.to_tiktoken(self)

    @cached_property
    def missing_bytes(self) -> bytes:
        """The bytes that have no token. SmolLM2's vocabulary, for one, lacks a few."""
        return b"".join(byte for byte in BYTES if byte not in self._vocab)

    def _symbols(self, word: str) -> Word[bytes]:
        symbols = single_bytes(word)
        if missing := self.missing_bytes:
            return tuple(self._drop([s for s in symbols if s not in missing], list(symbols)))
        return symbols

    def _encode_normalized(self, text: str, at_start: bool) -> list[int]:
        if len(text) < NUMPY_FROM or not self._batch_encoder or self._lacks_bytes_of(text):
            return super()._encode_normalized(text, at_start)
        parts = blocks(text, _NUMPY_BLOCK)
        return self._batch_encoder.encode(parts, self._stages.split, self._encode_word)

    def _lacks_bytes_of(self, text: str) -> bool:
        return bool(self.missing_bytes) and any(map(text.encode().__contains__, self.missing_bytes))

    @cached_property
    def _batch_encoder(self) -> "BatchEncoder | None":
        from minibpe.algorithms.bpe_batch import BatchEncoder  # NumPy is slow to import

        stages, merges = self._stages, self._merges
        keeps_all = all(isinstance(s, Split) and s.behavior == "Isolated" for s in stages.splitters)
        one_merge_each = merges is None or len({a + b for a, b in merges}) == len(merges)
        usable = stages.cuts_at_spaces and keeps_all and one_merge_each
        return BatchEncoder(self._vocab, merges, self._whole_words) if usable else None

    def _ids(self, pieces: Word[bytes]) -> Sequence[int]:
        return [*map(self._vocab.__getitem__, pieces)]

    def _spell(self, special_token: str) -> bytes:
        return special_token.encode()

    def _cut(self, word: str) -> list[Cut]:
        character_at = [
            at
            for at, character in enumerate(word)
            for byte in character.encode()
            if byte not in self.missing_bytes
        ]
        cuts = []
        end = 0
        for piece in self._segment(word):
            start, end = end, end + len(piece)
            cuts.append((self._vocab[piece], character_at[start], character_at[end - 1] + 1))
        return cuts
