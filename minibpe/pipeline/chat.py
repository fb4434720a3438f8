"""Chat templates: from a list of messages to the one text that a chat model was trained on."""

import json
import sys
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.pipeline.stages import Stages

Messages = Sequence[Mapping[str, Any]]

CHATML_TOKENS = ("<|im_start|>", "<|im_end|>")
TEMPLATES = {
    "chatml": (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    ),
    "inst": (
        "{% set system = messages[0].content + '\\n\\n' if messages[0].role == 'system' else '' %}"
        "{{ bos_token }}{% for m in (messages[1:] if system else messages) %}"
        "{% if m.role != loop.cycle('user', 'assistant') %}"
        "{{ raise_exception('user and assistant must take turns, and the user goes first') }}"
        "{% elif m.role == 'user' %}[INST] {{ system if loop.first }}{{ m.content }} [/INST]"
        "{% else %} {{ m.content }}{{ eos_token }}{% endif %}{% endfor %}"
    ),
}


def render(
    stages: Stages, messages: Messages, add_generation_prompt: bool, template: str | None
) -> list[tuple[str, int | None]]:
    """The conversation in parts: each special token with its id, and the text between with None.

    While the template runs, whatever in a message could become a special token has one character
    swapped for a stand-in. So only the template's own special tokens are found in the result.
    """
    from minibpe.pipeline.template_sandbox import run_template  # Jinja is slow to import

    source = _choose(stages, template)
    _check(messages)
    taken = set(source + json.dumps(messages, ensure_ascii=False, default=str))
    disguise = _Disguise(stages, taken)
    text = run_template(
        source,
        messages=[
            {key: disguise.apply(value, edges=key != "role") for key, value in message.items()}
            for message in messages
        ],
        add_generation_prompt=add_generation_prompt,
        **stages.roles,
    )
    return [(disguise.undo(text[a:b]), id) for a, b, id in stages.special.sections(text)]


def _choose(stages: Stages, template: str | None) -> str:
    has_chatml = all(token in stages.special_tokens for token in CHATML_TOKENS)
    chosen = template or stages.chat_template or ("chatml" if has_chatml else None)
    if chosen is None or (chosen == "chatml" and not has_chatml):
        raise MinibpeError(
            "This tokenizer has no chat template, and lacks ChatML's special tokens. Add them with "
            f"with_tokens({list(CHATML_TOKENS)}, special=True), or pass template='inst'."
        )
    if not isinstance(chosen, str) or (chosen not in TEMPLATES and "{" not in chosen):
        raise MinibpeError(f"Unknown template {chosen!r}. Give 'chatml', 'inst' or Jinja text.")
    return TEMPLATES.get(chosen, chosen)


def _check(messages: Any) -> None:
    example = "[{'role': 'user', 'content': 'Hello'}]"
    if not isinstance(messages, list | tuple) or not messages:
        raise MinibpeError(f"messages must be a list with at least one message, such as {example}.")
    for number, message in enumerate(messages):
        complete = isinstance(message, dict) and {"content", "tool_calls"} & message.keys()
        if not complete or not isinstance(message.get("role"), str):
            raise MinibpeError(f"Message {number} needs a 'role' and a 'content', as in {example}.")


class _Disguise:
    def __init__(self, stages: Stages, taken: set[str]) -> None:
        self._pattern = stages.special.pattern
        tokens = stages.special_tokens
        self._heads = {token[:cut] for token in tokens for cut in range(1, len(token))}
        self._tails = {token[cut:] for token in tokens for cut in range(1, len(token))}
        free = (c for c in map(chr, range(sys.maxunicode, 0, -1)) if c not in taken)
        self._stand_ins = dict(zip(sorted(set("".join(tokens))), free, strict=False))

    def apply(self, value: Any, edges: bool = True) -> Any:
        if isinstance(value, Mapping):
            return {self.apply(key, edges=False): self.apply(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.apply(item) for item in value]
        if not isinstance(value, str):
            return value
        characters = list(value)
        for at in self._risks(value, edges):
            characters[at] = self._stand_ins[value[at]]
        return "".join(characters)

    def _risks(self, text: str, edges: bool) -> Iterator[int]:
        at = 0
        while found := self._pattern.search(text, at):
            yield found.start()
            at = found.start() + 1
        if edges:
            # Half of a special token could meet its other half, even after the template trims.
            start, end = len(text) - len(text.lstrip()), len(text.rstrip())
            yield from (end - len(head) for head in self._heads if text.endswith(head, 0, end))
            yield from (start + len(t) - 1 for t in self._tails if text.startswith(t, start))

    def undo(self, text: str) -> str:
        return text.translate({ord(stand_in): c for c, stand_in in self._stand_ins.items()})
