"""What all tokenizers share. A subclass says how one word is cut."""

import codecs
import copy
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, reduce
from itertools import chain
from operator import iconcat
from pathlib import Path
from types import MappingProxyType
from typing import Any, Generic, Literal, Self, overload

from minibpe.algorithms.bpe import Piece
from minibpe.errors import MinibpeError, one_of
from minibpe.models.tokens import Token, Tokens
from minibpe.models.training import number_special_tokens
from minibpe.pipeline import batches, chat, ports
from minibpe.pipeline.cache import Cache
from minibpe.pipeline.decoders import Flagged
from minibpe.pipeline.stages import Stages
from minibpe.pipeline.steps import Traced

# A token's id, start and end within one word.
Cut = tuple[int, int, int]


class Tokenizer(ABC, Generic[Piece]):
    """Turns text into ids and back. It does not change once made."""

    def __init__(self, vocab: Mapping[Piece, int], stages: Stages) -> None:
        self._vocab: dict[Piece, int] = dict(vocab)
        self._stages: Stages = stages
        self._cut_out_first = frozenset(stages.whole_tokens.values()).difference(stages.normalized)
        self._words: Cache[str, Sequence[int]] = Cache(self._encode_word)
        self._chunks: Cache[str, Sequence[int]] = Cache(self._encode_after_space)

    @abstractmethod
    def _cut(self, word: str) -> list[Cut]: ...

    @abstractmethod
    def _spell(self, special_token: str) -> Piece: ...

    @property
    def stages(self) -> Stages:
        return self._stages

    @property
    def vocab(self) -> Mapping[Piece, int]:
        """The id of each piece. Special and added tokens are listed apart."""
        return MappingProxyType(self._vocab)

    @property
    def special_tokens(self) -> Mapping[str, int]:
        return MappingProxyType(self._stages.special_tokens)

    @property
    def added_tokens(self) -> Mapping[str, int]:
        return MappingProxyType(self._stages.added_tokens)

    @property
    def unknown_id(self) -> int | None:
        """The id that stands for text which the vocabulary cannot spell, if there is one."""
        return None

    @property
    def vocab_size(self) -> int:
        """The highest id plus one: the number of rows that a model's embedding table needs."""
        return self._size

    def piece(self, id: int) -> Piece:
        """The piece that an id stands for."""
        try:
            return self._pieces[id]
        except (KeyError, TypeError):
            raise self._no_such_id(id) from None

    def encode(
        self, text: str, special: str = "text", add_special_tokens: bool = False
    ) -> list[int]:
        """The ids of a text.

        `special` says what to do with text that spells a special token: keep it as "text", "allow"
        it to become that token, or "raise" an error. `add_special_tokens` adds the ids that the
        model expects round a text, such as BERT's [CLS] and [SEP].
        """
        ids: list[int] = self._encode(text, self._finds_special(text, special))
        return [*self._stages.before, *ids, *self._stages.after] if add_special_tokens else ids

    def encode_batch(
        self,
        texts: Iterable[str],
        pad: bool = True,
        max_length: int | None = None,
        *,
        special: str = "text",
        add_special_tokens: bool = False,
        pad_side: str = "right",
    ) -> batches.Batch:
        """Several texts, cut to `max_length` and padded to the longest, with their mask."""
        if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
            raise MinibpeError("encode_batch takes a list of texts. For one text, use encode.")
        rows = (self.encode(text, special) for text in texts)
        framed = batches.truncate(rows, max_length, self._stages if add_special_tokens else None)
        return batches.pad(framed, self._stages, pad_side if pad else None)

    @overload
    def apply_chat_template(
        self,
        messages: chat.Messages,
        add_generation_prompt: bool = False,
        *,
        template: str | None = None,
        tokenize: Literal[True] = True,
    ) -> list[int]: ...
    @overload
    def apply_chat_template(
        self,
        messages: chat.Messages,
        add_generation_prompt: bool = False,
        *,
        template: str | None = None,
        tokenize: Literal[False],
    ) -> str: ...
    def apply_chat_template(
        self,
        messages: chat.Messages,
        add_generation_prompt: bool = False,
        *,
        template: str | None = None,
        tokenize: bool = True,
    ) -> list[int] | str:
        """The ids of a conversation. Nothing in a message ever becomes a special token.

        `template` is "chatml", "inst" or Jinja text, in place of the model's own. `tokenize=False`
        gives the text, to look at: encoding that text would lose the protection.
        """
        parts = chat.render(self._stages, messages, add_generation_prompt, template)
        if not tokenize:
            return "".join(text for text, _ in parts)
        ids: list[int] = []
        for text, id in parts:
            ids += self._encode(text, find_special=False, at_start=not ids) if id is None else [id]
        return ids

    def with_tokens(self, tokens: Iterable[str], special: bool = False) -> Self:
        """A new tokenizer that never cuts these tokens. Every old id keeps its meaning."""
        kind = dict(self._stages.special_tokens if special else self._stages.added_tokens)
        size = self.vocab_size
        for token in number_special_tokens(tokens, name="tokens"):
            if token in self._stages.whole_tokens and token not in kind:
                was = "an ordinary added" if special else "a special"
                raise MinibpeError(f"{token!r} is {was} token already. It cannot be both kinds.")
            # Text can reach a piece's id, so a special token must not share it.
            known = None if special else self._vocab.get(self._spell(token))
            kind.setdefault(token, size if known is None else known)
            size = max(size, kind[token] + 1)
        change: dict[str, Any] = {"special_tokens" if special else "added_tokens": kind}
        return self.with_stages(replace(self._stages, **change))

    def with_stages(self, stages: Stages) -> Self:
        """A new tokenizer with the same vocabulary."""
        return self._copy(self._vocab, stages)

    def tokenize(
        self, text: str, special: str = "text", add_special_tokens: bool = False
    ) -> Tokens:
        """The tokens of `encode`, each with its piece and its place in the text."""
        words: Iterable[tuple[Traced, int | None]] = self._stages.trace(
            text, self._finds_special(text, special)
        )
        cuts: list[Cut] = [*_locate(words, Cache(self._cut))]
        if add_special_tokens:
            before, after = (
                [(id, 0, 0) for id in ids] for ids in (self._stages.before, self._stages.after)
            )
            cuts = before + cuts + after
        return Tokens(Token(id, self._pieces[id], start, end) for id, start, end in cuts)

    def decode(self, ids: Iterable[int]) -> str:
        """The text of some ids, special tokens included. Broken UTF-8 shows as �."""
        return b"".join(self._stages.decoder.chunks(self._flag(ids))).decode(errors="replace")

    def decode_stream(self, ids: Iterable[int]) -> Iterator[str]:
        """One string for each id, "" while a character is incomplete. They join to `decode`."""
        utf8 = codecs.getincrementaldecoder("utf-8")(errors="replace")
        chunks = self._stages.decoder.chunks(self._flag(ids))
        chunk = next(chunks, None)
        while chunk is not None:
            text = utf8.decode(chunk)
            if utf8.getstate()[0]:
                # Only the next id can tell an unfinished character from one that was cut off.
                chunk = next(chunks, None)
                yield text + utf8.decode(b"", final=chunk is None)
            else:
                yield text
                chunk = next(chunks, None)

    def save(self, path: str | os.PathLike[str], format: str = "minibpe") -> None:
        """Write "minibpe", "huggingface" or "tiktoken". A failed save leaves the old file whole."""
        ports.save(self, Path(path), format)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(vocab_size={self.vocab_size})"

    @cached_property
    def _pieces(self) -> dict[int, Piece]:
        special = {id: self._spell(text) for text, id in self._stages.whole_tokens.items()}
        return {id: piece for piece, id in self._vocab.items()} | special

    @cached_property
    def _size(self) -> int:
        return max(chain(self._vocab.values(), self._stages.whole_tokens.values())) + 1

    def __getstate__(self) -> dict[str, Any]:
        """Without what can be worked out again, some of which pickle cannot hold."""
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def _copy(self, vocab: Mapping[Piece, int], stages: Stages) -> Self:
        twin = copy.copy(self)
        Tokenizer.__init__(twin, vocab, stages)
        return twin

    def _encode(self, text: str, find_special: bool, at_start: bool = True) -> list[int]:
        ids: list[int] = []
        for part in self._stages.parts(text, find_special, at_start):
            ids += [part] if isinstance(part, int) else self._encode_normalized(*part)
        return ids

    def _encode_normalized(self, text: str, at_start: bool) -> list[int]:
        first: str
        first, blocks = self._stages.chunks(text)
        ids: list[int] = [*self._encode_chunk(first, at_start)]
        for block in blocks:
            reduce(iconcat, map(self._chunks.__getitem__, block), ids)
        return ids

    def _encode_word(self, word: str) -> Sequence[int]:
        return [id for id, _, _ in self._cut(word)]

    def _encode_chunk(self, chunk: str, at_start: bool = False) -> Sequence[int]:
        words: list[str] = self._stages.split(chunk, at_start)
        if len(words) == 1:
            return self._words[words[0]]
        return [*chain.from_iterable(map(self._words.__getitem__, words))]

    def _encode_after_space(self, chunk: str) -> Sequence[int]:
        return self._encode_chunk(self._stages.restore(chunk))

    def _encode_with(self, text: str, encode_word: Callable[[str], Iterable[int]]) -> list[int]:
        ids: list[int] = []
        for word in self._split(text):
            ids += [word] if isinstance(word, int) else encode_word(word)
        return ids

    def _split(self, text: str) -> Iterator[str | int]:
        """The words of a text, and the ids of its added tokens."""
        for part in self._stages.parts(require_text(text), find_special=False):
            yield from [part] if isinstance(part, int) else self._stages.split(*part)

    def _finds_special(self, text: str, special: str) -> bool:
        require_text(text)
        one_of("special", special, ("text", "allow", "raise"))
        if special == "raise" and (found := self._stages.special.pattern.search(text)):
            raise MinibpeError(
                f"The text spells the special token {found[0]!r} at position {found.start()}. "
                "Pass special='text' to keep it as text, or special='allow' to give it its id."
            )
        return special == "allow"

    def _flag(self, ids: Iterable[int]) -> Iterator[Flagged]:
        if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
            raise MinibpeError(
                f"Expected a list of ids, as encode returns; got {type(ids).__name__}."
            )
        return ((self.piece(id), id in self._cut_out_first) for id in ids)

    def _no_such_id(self, id: object) -> MinibpeError:
        if isinstance(id, Token):
            return MinibpeError("Expected ids, not tokens. Pass tokens.ids.")
        gap = isinstance(id, int) and 0 <= id < self.vocab_size
        cause = "falls in a gap of" if gap else "is not in"
        return MinibpeError(
            f"The id {id!r} {cause} this vocabulary (ids 0 to {self.vocab_size - 1}). "
            "Decode with the tokenizer that made the ids."
        )


AnyTokenizer = Tokenizer[str] | Tokenizer[bytes]


def _locate(
    words: Iterable[tuple[Traced, int | None]], cut: Mapping[str, list[Cut]]
) -> Iterator[Cut]:
    """Each token of each word, placed in the original text."""
    for word, whole in words:
        for id, start, end in cut[word.text] if whole is None else [(whole, 0, len(word.text))]:
            yield id, *word.origin(start, end)


def require_text(text: object) -> str:
    if not isinstance(text, str):
        fix = " Decode it first, as in data.decode('utf-8')." if isinstance(text, bytes) else ""
        raise MinibpeError(f"Expected text as a str; got {type(text).__name__}.{fix}")
    return text
