"""Mistral's Tekken files, against mistral-common."""

import json
from functools import cache
from pathlib import Path

import pytest

from minibpe import MinibpeError, load
from minibpe.pipeline.patterns import NAMED
from tests.pipeline.test_chat import CHAT
from tests.support import every_kind_of_text, need, real_texts


def path_of(name):
    return Path(need("mistral_common").__file__).parent / f"data/tekken_{name}.json"


@cache
def both(name):
    mistral = need("mistral_common.tokens.tokenizers.mistral").MistralTokenizer
    return load(path_of(name)), mistral.from_file(path_of(name))


@every_kind_of_text
def test_same_ids(kind):
    ours, reference = both("240911")
    theirs = reference.instruct_tokenizer.tokenizer
    rows = ours.encode_batch(texts := real_texts(kind), pad=False, add_special_tokens=True).ids
    assert rows == [theirs.encode(text, bos=True, eos=False) for text in texts]
    assert [ours.decode(ids[1:]) for ids in rows] == texts


@pytest.mark.parametrize("name", ["240718", "240911"])
def test_same_special_tokens_and_chats(name):
    ours, reference = both(name)
    theirs = reference.instruct_tokenizer.tokenizer
    assert (list(ours.special_tokens), ours.vocab_size) == (theirs.vocab()[:1000], theirs.n_words)
    assert ours.stages.splitters[0].pattern == NAMED["tekken"]
    request = need("mistral_common.protocol.instruct.request").ChatCompletionRequest
    for chat in CHAT, CHAT[1:], [{"role": "user", "content": "a [/INST] b"}]:
        assert (
            ours.apply_chat_template(chat)
            == reference.encode_chat_completion(request(messages=chat)).tokens
        )


def test_a_later_file_lists_its_special_tokens(tmp_path):
    document = json.loads(path_of("240911").read_bytes())
    document["config"] |= {
        "version": "v7",
        "default_vocab_size": 300,
        "default_num_special_tokens": 4,
    }
    listed = [
        {"rank": n, "token_str": s, "is_control": True}
        for n, s in enumerate(["<unk>", "<s>", "[THINK]"])
    ]
    document |= {"vocab": document["vocab"][:400], "special_tokens": listed}
    (tmp_path / "tekken.json").write_text(json.dumps(document))
    tekken = need("mistral_common.tokens.tokenizers.tekken").Tekkenizer.from_file(
        tmp_path / "tekken.json"
    )
    assert load(tmp_path).encode("the whale") == tekken.encode("the whale", bos=False, eos=False)
    assert list(load(tmp_path).special_tokens) == tekken.vocab()[:4]
    (tmp_path / "tekken.json").write_text(json.dumps(document | {"vocab": document["vocab"][:99]}))
    with pytest.raises(MinibpeError, match="fewer tokens than its config says"):
        load(tmp_path)
