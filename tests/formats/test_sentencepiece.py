"""SentencePiece `.model` files, against the sentencepiece library."""

import io
import random

import pytest
import sentencepiece

from minibpe import MinibpeError, load
from minibpe.data import bundled, moby_dick, udhr
from tests.support import awkward_strings, every_kind_of_text, hub_file, real_texts


def both(content, folder):
    (folder / "no-telling-name").write_bytes(content)
    return load(folder / "no-telling-name"), sentencepiece.SentencePieceProcessor(
        model_proto=content
    )


def train(**options):
    model = io.BytesIO()
    lines = [*moby_dick()[:30_000].splitlines(), *udhr("Japanese").splitlines()[:5]]
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=model,
        vocab_size=700,
        minloglevel=2,
        hard_vocab_limit=False,
        num_threads=1,
        **options,
    )
    return model.getvalue()


def assert_same(ours, reference, texts):
    for text in texts:
        ids = reference.encode(text)
        assert ours.encode(text) == ids, text[:80]
        assert ours.decode(ids) == reference.decode(ids), text[:80]


@every_kind_of_text
@pytest.mark.parametrize("name", ["t5-small", "mistral-7b-v0.1"])
def test_bundled_models(name, kind):
    content = bundled.unpack(f"vocabularies/{name}.model")
    assert_same(
        load(name), sentencepiece.SentencePieceProcessor(model_proto=content), real_texts(kind)
    )


def test_a_unigram_model_that_is_named_bpe(tmp_path):
    content = hub_file("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model").read_bytes()
    assert_same(*both(content, tmp_path), [*awkward_strings(), *real_texts("udhr")[::20]])


def test_ties_fall_as_they_do_in_32_bits_all_along_a_long_text():
    content = bundled.unpack("vocabularies/t5-small.model")
    generator = random.Random(0)
    text = " ".join(generator.choice("-.0=") * generator.randint(1, 12) for _ in range(30_000))
    assert_same(load("t5-small"), sentencepiece.SentencePieceProcessor(model_proto=content), [text])


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"byte_fallback": True, "normalization_rule_name": "identity"},
        {"add_dummy_prefix": False, "normalization_rule_name": "nfkc_cf"},
        {"remove_extra_whitespaces": False},
        {"remove_extra_whitespaces": False, "add_dummy_prefix": False},
        {"split_by_whitespace": False, "control_symbols": ["[CLS]"]},
    ],
    ids=str,
)
def test_the_options_of_training(model_type, options, tmp_path):
    ours, reference = both(train(model_type=model_type, **options), tmp_path)
    assert_same(ours, reference, [*awkward_strings()[:800], moby_dick()[40_000:45_000]])
    for text in awkward_strings()[:200]:
        assert ours.tokenize(text).ids == reference.encode(text)


def test_user_defined_symbols(tmp_path):
    options = {"user_defined_symbols": ["##", "camel"], "normalization_rule_name": "identity"}
    assert_same(*both(train(model_type="bpe", **options), tmp_path), awkward_strings())


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"model_type": "word"}, "model_type=word"),
        ({"treat_whitespace_as_suffix": True}, "treat_whitespace_as_suffix"),
        ({"user_defined_symbols": ["<sep>"]}, "user_defined_symbols"),
    ],
)
def test_what_we_cannot_match_is_refused_by_name(options, named, tmp_path):
    with pytest.raises(MinibpeError, match=named):
        both(train(**options), tmp_path)


def test_offsets_index_the_original_text():
    text = "  ﬁne\u200b  Ｗhale ½ 🐋"
    spans = [(t.piece, text[t.start : t.end]) for t in load("t5-small").tokenize(text)]
    assert spans[0][1].strip() == "ﬁne" and spans[-1] == ("<unk>", "🐋")
    assert [t.end - t.start for t in load("mistral-7b-v0.1").tokenize("a🐋")] == [1] * 5


@pytest.mark.parametrize("name", ["t5-small", "mistral-7b-v0.1"])
def test_streaming_keeps_the_spaces(name):
    tokenizer = load(name)
    assert list(tokenizer.decode_stream(tokenizer.encode("Hello big world"))) == [
        "Hello",
        " big",
        " world",
    ]


def test_what_each_model_puts_round_a_text():
    assert load("mistral-7b-v0.1").encode("Hello", add_special_tokens=True) == [1, 22557]
    assert load("t5-small").encode("Hello", add_special_tokens=True) == [8774, 1]
