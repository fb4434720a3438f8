"""Everything in a tokenizer but its vocabulary."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import dropwhile

from minibpe.pipeline.decoders import Decoder
from minibpe.pipeline.normalizers import RepairSurrogates
from minibpe.pipeline.steps import Step, Traced, run_steps, trace_steps
from minibpe.pipeline.whole_tokens import Finder

_SPACE_AFTER_WORD = re.compile(r" (?<=\S )")
_WHITE_SPACE = " " + "".join(c for c in map(chr, range(0x3001)) if c.isspace() and c != " ")
# Normalized text never holds a lone surrogate.
_HELD_SPACE = "\ud800"
_BLOCK = 1 << 20

# Normalized text, and whether the whole text starts with it.
Part = tuple[str, bool]


@dataclass(frozen=True)
class Stages:
    decoder: Decoder
    normalizers: tuple[Step, ...] = ()
    splitters: tuple[Step, ...] = ()
    special_tokens: Mapping[str, int] = field(default_factory=dict)
    # Like special tokens these are never cut, but any text may spell them.
    added_tokens: Mapping[str, int] = field(default_factory=dict)
    # The ids that `add_special_tokens=True` puts round a text.
    before: tuple[int, ...] = ()
    after: tuple[int, ...] = ()
    # Special or added tokens that swallow white space, and those looked for after normalizing.
    strip_left: tuple[int, ...] = ()
    strip_right: tuple[int, ...] = ()
    normalized: tuple[int, ...] = ()
    # Hugging Face normalizes those tokens too before it looks for them. SentencePiece does not.
    normalize_tokens: bool = True
    # Which token is "bos_token", "eos_token" or "pad_token".
    roles: Mapping[str, str] = field(default_factory=dict)
    chat_template: str | None = None

    @cached_property
    def whole_tokens(self) -> Mapping[str, int]:
        """The tokens that are never cut: the added and the special ones."""
        return {**self.added_tokens, **self.special_tokens}

    @cached_property
    def special(self) -> Finder:
        return Finder(self.special_tokens, self.strip_left, self.strip_right)

    def parts(self, text: str, find_special: bool, at_start: bool = True) -> Iterator[int | Part]:
        """The id of each special or added token, and the normalized text between them."""
        early, late = self._finders[find_special]
        for start, end, id in early.sections(text):
            if id is not None:
                yield id
                continue
            normal = self.normalize(text[start:end])
            for first, last, id in late.sections(normal):
                yield (normal[first:last], at_start and start + first == 0) if id is None else id

    def trace(self, text: str, find_special: bool) -> Iterator[tuple[Traced, int | None]]:
        """The words that `parts` and `split` give, with their offsets and any id."""
        early, late = self._finders[find_special]
        original = Traced.original(text)
        for start, end, id in early.sections(text):
            if id is not None:
                yield original.part(start, end), id
                continue
            for normal in trace_steps(self._normalizers, original.part(start, end)):
                for first, last, id in late.sections(normal.text):
                    splitters = self._splitters[start + first == 0] if id is None else ()
                    yield from ((w, id) for w in trace_steps(splitters, normal.part(first, last)))

    def normalize(self, text: str) -> str:
        return "".join(run_steps(self._normalizers, text))

    def split(self, normalized: str, at_start: bool = False) -> list[str]:
        splitters = self._splitters[at_start]
        if len(splitters) == 1 and normalized:
            return splitters[0].run(normalized)
        return run_steps(splitters, normalized)

    def chunks(self, normalized: str) -> tuple[str, Iterable[list[str]]]:
        """Cut at the spaces that follow words, where the splitters would cut anyway.

        Chunks repeat, so the splitters need to see each only once. Returns the first chunk, and
        the others in a short form that `restore` undoes, a block at a time to bound the memory.
        """
        first = _SPACE_AFTER_WORD.search(normalized) if self.cuts_at_spaces else None
        if first is None:
            return normalized, ()
        return normalized[: first.start()], (
            _cut_at_spaces(block[1:]) for block in blocks(normalized, _BLOCK, first.start())
        )

    @staticmethod
    def restore(chunk: str) -> str:
        return " " + chunk.replace(_HELD_SPACE, " ")

    @cached_property
    def cuts_at_spaces(self) -> bool:
        decisive = next(dropwhile(lambda step: step.ignores_spaces, self.splitters), None)
        return decisive is not None and decisive.safe_to_cut_at_spaces

    @cached_property
    def _normalizers(self) -> list[Step]:
        return [RepairSurrogates(), *self.normalizers]

    @cached_property
    def _splitters(self) -> dict[bool, tuple[Step, ...]]:
        return {True: self.splitters, False: tuple(s.after_the_start() for s in self.splitters)}

    @cached_property
    def _finders(self) -> dict[bool, tuple[Finder, Finder]]:
        spell = self.normalize if self.normalize_tokens else str

        def before_and_after_normalizing(tokens: Mapping[str, int]) -> tuple[Finder, Finder]:
            normalized, strips = set(self.normalized), (self.strip_left, self.strip_right)
            early = {text: id for text, id in tokens.items() if id not in normalized}
            late = {spell(text): id for text, id in tokens.items() if id in normalized}
            return Finder(early, *strips), Finder(late, *strips)

        return {
            True: before_and_after_normalizing(self.whole_tokens),
            False: before_and_after_normalizing(self.added_tokens),
        }


def blocks(text: str, size: int, start: int = 0) -> Iterator[str]:
    """Stretches of about `size` characters, each cut off before a space that follows a word."""
    while cut := _SPACE_AFTER_WORD.search(text, start + size):
        yield text[start : (start := cut.start())]
    yield text[start:]


def _cut_at_spaces(block: str) -> list[str]:
    """`str.split` is far quicker than a pattern. The spaces that it must not cut at are hidden."""
    if block.startswith(" "):
        block = _HELD_SPACE + block[1:]
    for before in _WHITE_SPACE + _HELD_SPACE:
        if before in block:
            block = block.replace(before + " ", before + _HELD_SPACE)
    return block.split(" ")
