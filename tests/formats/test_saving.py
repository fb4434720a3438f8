import os

import pytest

from minibpe import ByteBPE, MinibpeError, load
from minibpe.data import udhr
from minibpe.pipeline.chat import CHATML_TOKENS
from tests.support import CLASSIC, awkward_strings, bytes_may_be_dropped, need


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(28, "No space left"), MinibpeError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch, fault, raised):
    def fail(_):
        raise fault

    path = tmp_path / "old.json"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        ByteBPE.train(CLASSIC, num_merges=2).save(path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"old.json": b"old"}


def test_saving_into_a_missing_folder(tmp_path):
    with pytest.raises(MinibpeError, match="Make the folder"):
        ByteBPE.train(CLASSIC, num_merges=2).save(tmp_path / "absent" / "owl.json")


CHAT = [{"role": "user", "content": "Is a whale a fish?"}, {"role": "assistant", "content": "No."}]


def assert_transformers_agrees(ours, folder):
    ours.save(folder, format="transformers")
    theirs, again = need("transformers").AutoTokenizer.from_pretrained(folder), load(folder)
    texts = ["Call me Ishmael.", "", *awkward_strings()[:200]]
    options = {"special": "allow", "add_special_tokens": True}
    assert theirs(texts)["input_ids"] == ours.encode_batch(texts, pad=False, **options).ids
    padded = ours.encode_batch(texts[:2], **options)
    assert again.encode_batch(texts[:2], **options) == padded
    if theirs.pad_token:
        assert theirs(texts[:2], padding=True)["input_ids"] == padded.ids
    return theirs


def test_a_trained_tokenizer_opens_in_transformers(trained, tmp_path):
    assert assert_transformers_agrees(trained, tmp_path / "new").pad_token == "<|endoftext|>"


@bytes_may_be_dropped
@pytest.mark.parametrize(
    ("make", "tokens"),
    [
        (
            lambda: load("smollm2").extend(udhr("Finnish"), 50),
            ["<|im_start|>", "<|im_end|>", "<|im_end|>"],
        ),
        (
            lambda: load("gpt2").with_tokens(CHATML_TOKENS, True),
            [None, "<|endoftext|>", "<|endoftext|>"],
        ),
        (lambda: load("bert-base-uncased"), [None, None, "[PAD]"]),
    ],
)
def test_the_folder_keeps_the_roles_and_the_chat_template(make, tokens, tmp_path):
    (tmp_path / "added_tokens.json").write_text('{"Ishmael": 99999}')  # another model's
    theirs = assert_transformers_agrees(ours := make(), tmp_path)
    assert [theirs.bos_token, theirs.eos_token, theirs.pad_token] == tokens
    if "<|im_end|>" in ours.special_tokens:
        assert theirs.apply_chat_template(CHAT)["input_ids"] == ours.apply_chat_template(CHAT)


def test_another_models_template_is_not_left_to_pass_for_ours(tmp_path):
    load("smollm2").save(tmp_path, format="transformers")
    with pytest.raises(MinibpeError, match=r"has a chat_template\.jinja"):
        load("bert-base-uncased").save(tmp_path, format="transformers")
    assert load(tmp_path).vocab_size == load("smollm2").vocab_size


def test_an_export_says_what_it_loses(tmp_path):
    with pytest.warns(UserWarning, match="chat template or padding token") as said:
        load("smollm2").save(tmp_path, format="huggingface")
    assert said[0].filename == __file__
