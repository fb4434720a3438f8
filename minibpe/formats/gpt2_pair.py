"""GPT-2's two files: `vocab.json` with the ids, and `merges.txt` with a pair on each line."""

import re

from minibpe.formats import validation
from minibpe.formats.printable import from_printable
from minibpe.models.byte_bpe import ByteBPE
from minibpe.pipeline.decoders import ByteDecoder
from minibpe.pipeline.splitters import Split
from minibpe.pipeline.stages import Stages

# RoBERTa pads its vocabulary with three words that no merge makes.
_MOST_FILLERS = 8


def read(vocab: dict[str, int], merges_text: str, pattern: str | None) -> ByteBPE:
    """Neither file lists the special tokens. They are the `<...>` entries that no merge makes."""
    lines = [line for line in merges_text.split("\n") if line and not line.startswith("#version")]
    merges = validation.pairs([line.split(" ") for line in lines])
    made = {left + right for left, right in merges}
    unmade = [piece for piece in vocab if len(piece) > 1 and piece not in made]
    special = {piece: vocab[piece] for piece in unmade if re.fullmatch(r"<.+>|\[.+\]", piece)}
    if "Ġ" not in vocab or any(piece.endswith("</w>") for piece in made):
        raise validation.unsupported("a vocab.json that is not in GPT-2's byte-level form")
    if (left_over := len(unmade) - len(special)) > _MOST_FILLERS:
        raise ValueError(f"no merge makes {left_over:,} of its pieces, so the merges are cut off")
    return ByteBPE(
        {from_printable(piece): id for piece, id in vocab.items() if piece not in special},
        Stages(ByteDecoder(), splitters=Split.named(pattern), special_tokens=special),
        [(from_printable(left), from_printable(right)) for left, right in merges],
    )
