"""`tokenizer_config.json`, in which a model gives its special tokens and its chat template."""

import json
from pathlib import Path
from typing import Any

from minibpe import files
from minibpe.models.tokenizer import AnyTokenizer

NAME, TEMPLATE_NAME = "tokenizer_config.json", "chat_template.jinja"


def read(folder: Path) -> dict[str, Any]:
    config: Any = {}
    if (folder / NAME).is_file():
        try:
            config = json.loads(files.read_bytes(folder / NAME))
        except ValueError:
            config = None
        if not isinstance(config, dict):
            raise ValueError(f"the {NAME} beside it is cut off or damaged")
    if (folder / TEMPLATE_NAME).is_file():
        config["chat_template"] = files.as_text(files.read_bytes(folder / TEMPLATE_NAME))
    return dict(config)


def apply(config: dict[str, Any], tokenizer: AnyTokenizer) -> AnyTokenizer:
    roles = dict(tokenizer.stages.roles)
    for role in "bos_token", "eos_token", "pad_token", "unk_token":
        match config.get(role):
            case str(token) | {"content": str(token)}:
                roles[role] = token
    template = config.get("chat_template")
    if isinstance(template, list):  # several, by name
        named = {t.get("name"): t.get("template") for t in template if isinstance(t, dict)}
        template = named.get("default")
    return tokenizer.with_stages(
        roles=roles, chat_template=template if isinstance(template, str) else None
    )
