"""Four tokenizers written to be read, and the course that is built on them.

>>> import minibpe
>>> minibpe.load("o200k_base").tokenize("strawberry").pieces
[b'st', b'raw', b'berry']
"""

from minibpe import display as display  # so that `import minibpe` is enough to reach it
from minibpe.data.loading import load
from minibpe.errors import MinibpeError
from minibpe.experiments.comparison import compare
from minibpe.models.byte_bpe import ByteBPE
from minibpe.models.char_bpe import CharBPE
from minibpe.models.tokenizer import Tokenizer
from minibpe.models.tokens import Token, Tokens
from minibpe.models.unigram import Unigram
from minibpe.models.wordpiece import WordPiece
from minibpe.reader import read_text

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
