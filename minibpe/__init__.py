"""Four tokenizers written to be read, and the course that is built on them.

>>> import minibpe
>>> minibpe.load("o200k_base").tokenize("strawberry").pieces
[b'st', b'raw', b'berry']
"""

from minibpe.data.loading import load
from minibpe.display.tokens import draw_tokens as _draw_tokens
from minibpe.errors import MinibpeError
from minibpe.experiments.comparison import compare
from minibpe.formats.detection import save as _save
from minibpe.formats.rank_file import to_encoding as _to_encoding
from minibpe.models.byte_bpe import ByteBPE
from minibpe.models.char_bpe import CharBPE
from minibpe.models.tokenizer import Tokenizer
from minibpe.models.tokens import Token, Tokens
from minibpe.models.unigram import Unigram
from minibpe.models.wordpiece import WordPiece
from minibpe.pipeline import ports as _ports
from minibpe.reader import read_documents as _read_documents
from minibpe.reader import read_text

_ports.read_documents = _read_documents
_ports.save = _save
_ports.to_tiktoken = _to_encoding
_ports.draw = _draw_tokens

__all__ = [
    "ByteBPE",
    "CharBPE",
    "MinibpeError",
    "Token",
    "Tokenizer",
    "Tokens",
    "Unigram",
    "WordPiece",
    "compare",
    "load",
    "read_text",
]
