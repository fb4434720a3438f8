"""BERT's `vocab.txt`: one piece on each line, and the line number is its id."""

from collections.abc import Mapping
from typing import Any

from minibpe.models.wordpiece import UNKNOWN, WordPiece, with_cls_and_sep
from minibpe.pipeline.bert import BertNormalizer, BertSplitter
from minibpe.pipeline.decoders import WordPieceDecoder
from minibpe.pipeline.stages import Stages

SPECIAL_TOKENS = ("[PAD]", UNKNOWN, "[CLS]", "[SEP]", "[MASK]")


def read(text: str, config: Mapping[str, Any]) -> WordPiece:
    """The model is uncased if its `config` says so, or else if no piece has a capital."""
    vocab = {line.rstrip(): id for id, line in enumerate(text.rstrip("\n").split("\n"))}
    special = {token: vocab.pop(token) for token in SPECIAL_TOKENS if token in vocab}
    cased = any(piece != piece.lower() for piece in vocab if not piece.startswith(("[", "<")))
    lowercase = bool(config.get("do_lower_case", not cased))
    strip = config.get("strip_accents")
    normalizer = BertNormalizer(
        space_ideographs=bool(config.get("tokenize_chinese_chars", True)),
        strip_accents=lowercase if strip is None else bool(strip),
        lowercase=lowercase,
    )
    stages = Stages(WordPieceDecoder(), (normalizer,), (BertSplitter(),), special)
    return WordPiece(vocab, with_cls_and_sep(stages), unknown_id=special[UNKNOWN])
