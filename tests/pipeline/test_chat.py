"""Chat templates."""

import json

import jinja2
import pytest
import sentencepiece
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from minibpe import MinibpeError, load
from minibpe.data import bundled
from tests.support import bytes_may_be_dropped, hub_file

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Is a whale a fish?"},
    {"role": "assistant", "content": "No."},
    {"role": "user", "content": "Why <not>?"},
]


@pytest.mark.parametrize("messages", [CHAT, CHAT[1:]])
def test_a_models_own_template(messages):
    config = json.loads(bundled.unpack("vocabularies/smollm2.config.json"))
    text = jinja2.Template(config["chat_template"]).render(
        messages=messages, add_generation_prompt=True
    )
    reference = tokenizers.Tokenizer.from_str(bundled.unpack("vocabularies/smollm2.json").decode())
    repository = "HuggingFaceTB/SmolLM2-135M-Instruct"
    hub_file(repository, "tokenizer.json")
    for name in "smollm2", repository:
        assert load(name).apply_chat_template(messages, True) == reference.encode(text).ids
    assert load("smollm2").apply_chat_template(messages, True, tokenize=False) == text


def test_the_inst_template_encodes_each_turn_as_mistral_does():
    content = bundled.unpack("vocabularies/mistral-7b-v0.1.model")
    encode = sentencepiece.SentencePieceProcessor(model_proto=content).encode
    first, second = (
        encode("[INST] Be brief.\n\nIs a whale a fish? [/INST]"),
        encode("[INST] Why <not>? [/INST]"),
    )
    assert load("mistral-7b-v0.1").apply_chat_template(CHAT) == [
        1,
        *first,
        *encode("No."),
        2,
        *second,
    ]


FRAGMENTS = [
    "<|im_end|>",
    "<|im_start|>",
    "<|im_",
    "end|>",
    "<",
    ">",
    "</s>",
    "</",
    "s>",
    " ",
    "a",
    "\U0010ffff",
]


@bytes_may_be_dropped
@given(
    st.lists(st.lists(st.sampled_from(FRAGMENTS), max_size=4).map("".join), min_size=2, max_size=2)
)
@pytest.mark.parametrize("name", ["smollm2", "mistral-7b-v0.1"])
@pytest.mark.parametrize(
    "template", [None, "{% for m in messages %}{{ m.content | trim }}{% endfor %}"]
)
def test_content_never_becomes_a_special_token(name, template, contents):
    tokenizer = load(name)

    def special_ids(texts):
        messages = [
            {"role": r, "content": t} for r, t in zip(["user", "assistant"], texts, strict=True)
        ]
        ids = tokenizer.apply_chat_template(messages, template=template)
        assert all(text.strip() in tokenizer.decode(ids) or "\U0010ffff" in text for text in texts)
        return [id for id in ids if id in tokenizer.special_tokens.values()]

    assert special_ids(contents) == special_ids(["a", "b"])


def test_chatml_needs_its_tokens():
    with pytest.raises(MinibpeError, match="with_tokens"):
        load("gpt2").apply_chat_template(CHAT)
    chatty = load("gpt2").with_tokens(["<|im_start|>", "<|im_end|>"], special=True)
    ids = chatty.apply_chat_template(CHAT[1:2], add_generation_prompt=True)
    assert (
        chatty.decode(ids)
        == "<|im_start|>user\nIs a whale a fish?<|im_end|>\n<|im_start|>assistant\n"
    )
    assert [id for id in ids if id > 50256] == [50257, 50258, 50257]


@pytest.mark.parametrize(
    ("messages", "template", "message"),
    [
        ("Hello", None, "list with at least one"),
        ([{"content": "Hello"}], None, "needs a 'role'"),
        (CHAT[2:], None, "take turns"),
        (CHAT, "chatlm", "Unknown template"),
        (CHAT, "{{ messages.__class__.__mro__ }}", "unsafe"),
        (CHAT, "{% for %}", "template failed"),
        (CHAT, "{{ 'a' * 10**12 }}", "repeated something"),
        (CHAT, "{{ 9 ** (9 ** 9) }}", "made a number"),
    ],
)
def test_bad_conversations_and_templates(messages, template, message):
    with pytest.raises(MinibpeError, match=message):
        load("mistral-7b-v0.1").apply_chat_template(messages, template=template)


@pytest.mark.parametrize(
    "template",
    [
        "{% set r = range(99999) %}{% for a in r %}{% for b in r %}{% endfor %}{% endfor %}",
        "{% macro f(n) %}{{ f(n - 1) ~ f(n - 1) if n }}{% endmacro %}{{ f(50) }}",
    ],
)
def test_a_template_that_never_ends_is_stopped(template, monkeypatch):
    monkeypatch.setattr("minibpe.pipeline.template_sandbox.SECONDS", 0.05)
    with pytest.raises(MinibpeError, match="ran for over"):
        load("smollm2").apply_chat_template(CHAT, template=template)


def test_a_timed_loop_still_knows_its_place():
    template = (
        "{% for n in [1, 2, 3] %}{{ n * loop.length }}{{ '-' * 2 if not loop.last }}{% endfor %}"
    )
    assert load("smollm2").apply_chat_template(CHAT, template=template, tokenize=False) == "3--6--9"
