"""What a tokenizer needs from the layers that it may not import. `minibpe/__init__` fills it in."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import tiktoken

    from minibpe.models.byte_bpe import ByteBPE
    from minibpe.models.tokenizer import Tokenizer
    from minibpe.models.tokens import Tokens

read_documents: Callable[[Path], Iterable[str]]
save: "Callable[[Tokenizer[str] | Tokenizer[bytes], Path, str], None]"
to_tiktoken: "Callable[[ByteBPE], tiktoken.Encoding]"
draw: "Callable[[Tokens], str]"
