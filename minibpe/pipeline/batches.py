"""Giving several texts one length, as a model needs."""

from typing import NamedTuple

from minibpe.errors import one_of, whole_number
from minibpe.pipeline.stages import Stages

_USUAL_PADDING = ("[PAD]", "<pad>", "<|pad|>", "</s>", "<|endoftext|>")


class Batch(NamedTuple):
    """A row for each text. The mask is 1 at a real token and 0 at padding."""

    ids: list[list[int]]
    attention_mask: list[list[int]]


def truncate(
    rows: list[list[int]], max_length: int | None, frame: Stages | None
) -> list[list[int]]:
    """The text is cut, never the special tokens that `frame` puts round it."""
    before, after = (frame.before, frame.after) if frame else ((), ())
    room = None
    if max_length is not None:
        framing = len(before) + len(after)
        room = whole_number("max_length", max_length, max(1, framing)) - framing
    if room is None and not before and not after:
        return rows
    return [[*before, *row[:room], *after] for row in rows]


def padding_id(stages: Stages) -> int:
    """The padding token, else the end-of-text token, else 0. The mask hides whichever it is."""
    named = [stages.roles.get(role, "") for role in ("pad_token", "eos_token")]
    tokens = [named[0], *_USUAL_PADDING[:3], named[1], *_USUAL_PADDING[3:]]
    return next((stages.special_tokens[t] for t in tokens if t in stages.special_tokens), 0)


def pad(rows: list[list[int]], stages: Stages, side: str | None) -> Batch:
    if side is None:
        return Batch(rows, [[1] * len(row) for row in rows])
    width = max(map(len, rows), default=0)
    on_left = one_of("pad_side", side, ("left", "right")) == "left"

    def fill(row: list[int], value: int) -> list[int]:
        padding = [value] * (width - len(row))
        return padding + row if on_left else row + padding

    id = padding_id(stages)
    return Batch([fill(row, id) for row in rows], [fill([1] * len(row), 0) for row in rows])
