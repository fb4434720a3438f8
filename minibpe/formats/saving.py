"""Writing a tokenizer in a format that is given by name, and saying what that format loses."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from minibpe import files
from minibpe.errors import MinibpeError, one_of
from minibpe.formats import huggingface, model_config, native, rank_file
from minibpe.models.tokenizer import AnyTokenizer
from minibpe.pipeline import chat
from minibpe.pipeline.batches import padding_id

FORMATS = ("minibpe", "huggingface", "transformers", "tiktoken")
FOLDER_FILES = ("tokenizer.json", model_config.SETTINGS, model_config.TEMPLATE)


def save(tokenizer: AnyTokenizer, path: Path, format: str) -> None:
    stages = tokenizer.stages
    other_padding = padding_id(stages) != padding_id(replace(stages, roles={}))
    lost = {"chat template": stages.chat_template, "padding token": other_padding}
    match one_of("format", format, FORMATS):
        case "minibpe":
            files.write_atomically(path, native.write(tokenizer))
        case "transformers":
            _save_folder(tokenizer, path)
        case "huggingface":
            target = path / "tokenizer.json" if path.is_dir() else path
            files.write_atomically(target, huggingface.write(tokenizer))
            _warn_of(lost, "A tokenizer.json")
        case "tiktoken":
            files.write_atomically(path, rank_file.write(tokenizer))
            _warn_of(lost | {"ids round a text": stages.before + stages.after}, "A rank file")


def _warn_of(lost: Mapping[str, object], file: str) -> None:
    if names := [name for name in lost if lost[name]]:
        warnings.warn(
            f"{file} has no place for this tokenizer's {' or '.join(names)}. "
            "format='transformers' keeps everything.",
            stacklevel=4,
        )


def _save_folder(tokenizer: AnyTokenizer, folder: Path) -> None:
    template = chat.own_template(tokenizer.stages)
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",  # which takes `tokenizer.json` as it is
        **_roles(tokenizer),
        "added_tokens_decoder": {},  # so that an older model's side files there are not read
        "clean_up_tokenization_spaces": False,
    }
    contents = [huggingface.write(tokenizer), (json.dumps(settings, indent=1) + "\n").encode()]
    if template:
        contents.append(template.encode())
    elif (folder / model_config.TEMPLATE).exists():
        raise MinibpeError(
            f"{folder} has a {model_config.TEMPLATE}, which would pass for this tokenizer's. "
            "Remove it, or save to another folder."
        )
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise MinibpeError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    for name, content in zip(FOLDER_FILES, contents, strict=False):
        files.write_atomically(folder / name, content)


def _roles(tokenizer: AnyTokenizer) -> dict[str, str]:
    """Those that were given, and those that the tokenizer acts on without having named them."""
    stages = tokenizer.stages
    names = {id: text for text, id in stages.special_tokens.items()}
    first, last = (ids[0] if len(ids) == 1 else None for ids in (stages.before, stages.after))
    framed = (
        ("cls_token", "sep_token")
        if names.get(first or -1) == "[CLS]"
        else ("bos_token", "eos_token")
    )
    ids = {
        "eos_token": stages.special_tokens.get("<|endoftext|>"),
        "unk_token": tokenizer.unknown_id,
        "pad_token": padding_id(stages),
        **{role: id for role, id in zip(framed, (first, last), strict=True) if id is not None},
    }
    return {role: names[id] for role, id in ids.items() if id in names} | dict(stages.roles)
