"""Fetching a model's files from the Hugging Face hub, or from its cache on this machine."""

import re
from pathlib import Path

from minibpe.errors import MinibpeError
from minibpe.formats import model_config

_BEST = ["tokenizer.json", *model_config.SIDE_FILES]
_OTHERS = ["*.model", "*.tiktoken", "vocab.json", "merges.txt", "vocab.txt"]


def is_repository(name: str) -> bool:
    return bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name, re.ASCII))


def fetch(repository: str, patterns: list[str]) -> Path:
    """The folder that holds the repository's files of these names."""
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, allow_patterns=patterns))
    except Exception as error:  # the client has errors of many kinds, some from other packages
        reason = (str(error).strip().splitlines() or [""])[0]
        raise MinibpeError(f"{type(error).__name__}: {reason}") from None


def tokenizer_folder(repository: str) -> Path:
    try:
        folder = fetch(repository, _BEST)
        return folder if (folder / _BEST[0]).exists() else fetch(repository, _OTHERS)
    except MinibpeError as error:
        # As patterns, because a file that is asked for by name must be there.
        wanted = " ".join(f'--include "{pattern}"' for pattern in _BEST + _OTHERS)
        raise MinibpeError(
            f"Cannot fetch {repository} from the Hugging Face hub, and it is not in the cache "
            f"({error}). Check the name and the network. A gated model needs `hf auth login`. "
            f"To work offline, run this beforehand: hf download {repository} {wanted}"
        ) from None
