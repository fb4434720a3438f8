"""The files beside a vocabulary: a model's added tokens, their roles, and its chat template.

They are read as `transformers` reads them.
"""

import json
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from minibpe import files
from minibpe.models.tokenizer import AnyTokenizer

Json = dict[str, Any]

SETTINGS, NAMES, ADDED = "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"
MODEL, TEMPLATE = "config.json", "chat_template.jinja"
SIDE_FILES = (SETTINGS, NAMES, ADDED, MODEL, TEMPLATE)
# In the order in which those that the vocabulary lacks get their ids.
ROLES = tuple(f"{role}_token" for role in ("bos", "eos", "unk", "sep", "pad", "cls", "mask"))
# The special tokens that have no role, under their new key and their old.
_EXTRA, _OLD_EXTRA = "extra_special_tokens", "additional_special_tokens"
# The empty strings keep Jinja from trimming the white space beside these tags.
_ONE_OF_TWO = (
    "{%% if tools is not none %%}{{ '' }}%s{{ '' }}{%% else %%}{{ '' }}%s{{ '' }}{%% endif %%}"
)


@dataclass(frozen=True)
class Config:
    settings: Json = field(default_factory=dict)
    # By id, in the form that a `tokenizer.json` has them.
    added: dict[int, Json] = field(default_factory=dict)
    # The tokenizer's class or the model's type, such as "roberta". Empty if no file says.
    family: str = ""

    @property
    def roles(self) -> dict[str, str]:
        return {
            role: _entry(token)["content"] for role in ROLES if (token := self.settings.get(role))
        }

    @property
    def chat_template(self) -> str | None:
        template = self.settings.get("chat_template")
        if isinstance(template, list):  # several, by name
            named = {one["name"]: one["template"] for one in template}
            template = named.get("default")
            if template and (for_tools := named.get("tool_use")):
                template = _ONE_OF_TWO % tuple(t.removesuffix("\n") for t in (for_tools, template))
        return template if isinstance(template, str) else None

    def with_defaults(self, **roles: str) -> "Config":
        return Config(roles | self.settings, self.added, self.family)

    def named(self) -> list[Json]:
        """The special tokens that are named without an id."""
        settings = self.settings
        extra = settings.get(_EXTRA, settings.get(_OLD_EXTRA))
        own = [
            value for key, value in settings.items() if key.endswith("_token") and key not in ROLES
        ]
        listed = extra.values() if isinstance(extra, dict) else extra or ()
        tokens = [*map(settings.get, ROLES), *own, *listed]
        return [_entry(token) for token in tokens if token and isinstance(token, str | dict)]

    def whole_tokens(self, in_file: list[Json]) -> list[Json]:
        """A `tokenizer.json`'s added tokens, and these. Of two for one text, the last holds."""
        added = self.added
        if "added_tokens_decoder" not in self.settings:
            added = added | {token["id"]: token for token in in_file}
        roles, as_in_file = self.roles.values(), set(map(_plain, in_file))
        changed = [added[id] for id in sorted(added) if _plain(added[id]) not in as_in_file]
        tokens = in_file + [t | {"special": True} if t["content"] in roles else t for t in changed]
        known = {token["content"] for token in tokens}
        new = {_plain(token): token for token in self.named() if token["content"] not in known}
        return [*tokens, *new.values()]


def read(folder: Path) -> Config:
    settings = _json(folder / SETTINGS)
    family = settings.get("tokenizer_class") or _json(folder / MODEL).get("model_type") or ""
    family = family.lower().removesuffix("fast").removesuffix("tokenizer")
    if _OLD_EXTRA in settings and not settings.get(_EXTRA):
        settings[_EXTRA] = settings.pop(_OLD_EXTRA)
    if (folder / TEMPLATE).is_file():
        settings["chat_template"] = files.as_text(files.read_bytes(folder / TEMPLATE))
    if "added_tokens_decoder" in settings:  # newer folders have it all in the one file
        listed = settings["added_tokens_decoder"].items()
        return Config(settings, {int(id): token for id, token in listed}, family)
    settings |= _json(folder / NAMES)
    special = {token["content"] for token in Config(settings).named()}
    # `transformers` normalizes those that are special only by the old key of the old file.
    as_typed = {token["content"] for token in Config(settings | {_OLD_EXTRA: ()}).named()}
    added = {
        id: {"content": text, "special": text in special, "normalized": text not in as_typed}
        for text, id in _json(folder / ADDED).items()
    }
    return Config(settings, added, family)


def add_to(tokenizer: AnyTokenizer, config: Config) -> AnyTokenizer:
    """For a file that is not Hugging Face's own. Its ids stand, and new ones are as written."""
    tokens = {True: dict(tokenizer.special_tokens), False: dict(tokenizer.added_tokens)}
    taken = {*tokenizer.vocab.values(), *tokenizer.stages.whole_tokens.values()}
    strips = {"lstrip": [*tokenizer.stages.strip_left], "rstrip": [*tokenizer.stages.strip_right]}
    for id, token in config.added.items():
        if (text := token["content"]) in tokenizer.stages.whole_tokens:
            continue
        if id in taken and tokenizer.piece(id) != text:
            warnings.warn(
                f"The added token {text!r} is left out: its id, {id}, is taken.", stacklevel=1
            )
            continue
        tokens[bool(token.get("special")) and id not in taken][text] = id
        for flag, ids in strips.items():
            ids += [id] * bool(token.get(flag))
    return tokenizer.with_stages(
        special_tokens=tokens[True],
        added_tokens=tokens[False],
        strip_left=tuple(strips["lstrip"]),
        strip_right=tuple(strips["rstrip"]),
        roles={**tokenizer.stages.roles, **config.roles},
        chat_template=config.chat_template,
    )


def _entry(token: str | Json) -> Json:
    """A named token is its text alone, or an object with its flags."""
    return ({"content": token} if isinstance(token, str) else token) | {"special": True}


def _plain(token: Json) -> tuple[object, ...]:
    return token["content"], *(
        bool(token.get(f)) for f in ("lstrip", "rstrip", "normalized", "special")
    )


def _json(path: Path) -> Json:
    try:
        found = json.loads(files.read_bytes(path)) if path.is_file() else {}
    except ValueError:
        found = None
    if not isinstance(found, dict):
        raise ValueError(f"the {path.name} beside it is cut off or damaged")
    return found
