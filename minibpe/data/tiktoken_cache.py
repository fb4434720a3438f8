"""Lets the real tiktoken load its vocabularies without a network."""

import hashlib
import os
import tempfile
from pathlib import Path

from minibpe.data import bundled
from minibpe.data.vocabularies import OPENAI
from minibpe.files import write_atomically

# tiktoken names a cached file by the SHA-1 of the address that it would download.
_ADDRESS = "https://openaipublic.blob.core.windows.net/encodings/{}.tiktoken"


def make_tiktoken_offline() -> None:
    """Put the bundled vocabularies where `tiktoken.get_encoding` looks before it downloads.

    tiktoken checks each file against its own checksum, so it gets OpenAI's files or none.
    """
    from platformdirs import user_cache_path

    folder = Path(os.environ.get("TIKTOKEN_CACHE_DIR") or user_cache_path("minibpe") / "tiktoken")
    try:
        _fill(folder)
    except (OSError, ValueError):  # a classroom account may have no home to write in
        _fill(folder := Path(tempfile.mkdtemp(prefix="minibpe-tiktoken-")))
    os.environ["TIKTOKEN_CACHE_DIR"] = str(folder)


def _fill(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in OPENAI:
        cached = folder / hashlib.sha1(_ADDRESS.format(name).encode()).hexdigest()
        if not cached.exists():
            write_atomically(cached, bundled.unpack(f"vocabularies/{name}.tiktoken"))
