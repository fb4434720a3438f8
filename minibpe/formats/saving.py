"""Writing a tokenizer in a format that is given by name."""

from pathlib import Path

from minibpe import files
from minibpe.errors import one_of
from minibpe.formats import huggingface, native, rank_file
from minibpe.models.tokenizer import AnyTokenizer

WRITERS = {"minibpe": native.write, "huggingface": huggingface.write, "tiktoken": rank_file.write}


def save(tokenizer: AnyTokenizer, path: Path, format: str) -> None:
    content = WRITERS[one_of("format", format, WRITERS)](tokenizer)
    files.write_atomically(
        path / "tokenizer.json" if format == "huggingface" and path.is_dir() else path, content
    )
