"""`minibpe.load`: from a name or a path to a tokenizer."""

import os
from collections.abc import Mapping
from pathlib import Path

from minibpe.data import hub
from minibpe.data.vocabularies import NAMES, bundled_name, load_bundled
from minibpe.errors import MinibpeError, one_of, suggestion
from minibpe.formats import detection
from minibpe.models.tokenizer import AnyTokenizer
from minibpe.pipeline.normalizers import FORMS, UnicodeForm


def load(
    source: str | os.PathLike[str],
    pattern: detection.Pattern = ...,
    special_tokens: Mapping[str, int] | None = None,
    *,
    normalize: str | None = None,
) -> AnyTokenizer:
    """A bundled tokenizer, an OpenAI model's, a file, a folder, or `org/model` from the hub.

    A rank file holds no `pattern` and no `special_tokens`, so they are given here. Nor does it
    say if text is to be normalized first: Qwen's needs `normalize="NFC"`.

    >>> load("gpt-4o").encode("Hello world!")
    [13225, 2375, 0]
    """
    if not isinstance(source, str | os.PathLike):
        raise MinibpeError(f"Expected a tokenizer's name or path; got {type(source).__name__}.")
    # Path.exists raises on some odd names. A file wins over a name that only starts like a model's.
    if isinstance(source, str) and (source in (*NAMES, "gpt2") or not os.path.exists(source)):  # noqa: PTH110
        # A mistyped path must not pass for a model, as "gpt-4o-mine.json" would.
        named = not source.endswith((".json", ".model", ".txt", ".tiktoken"))
        if named and (name := bundled_name(source)):
            if pattern is not ... or special_tokens or normalize:
                raise MinibpeError(
                    f"{source} has its own pattern, special tokens and normalizing. Leave them out."
                )
            return load_bundled(name)
        if not (named and hub.is_repository(source)):
            raise MinibpeError(
                f"{source!r} is neither a bundled tokenizer nor a file.{suggestion(source, NAMES)} "
                f"The bundled ones are {', '.join(NAMES)}. An OpenAI model's name works too, "
                "and so does a Hugging Face repository, written as org/model."
            )
        source = hub.tokenizer_folder(source)
    if normalize is None:
        return detection.read(Path(source), pattern, special_tokens)
    form = UnicodeForm(one_of("normalize", normalize, FORMS))
    tokenizer = detection.read(Path(source), pattern, special_tokens)
    if tokenizer.stages.normalizers:
        raise MinibpeError(f"{source} has its own normalizer. Leave out normalize.")
    return tokenizer.with_stages(normalizers=(form,))
