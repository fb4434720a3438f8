"""The real libraries load what we write, and give our ids."""

import pytest
import tokenizers
from tiktoken.load import load_tiktoken_bpe

from minibpe import ByteBPE, MinibpeError, WordPiece, load
from minibpe.data import moby_dick, udhr
from tests.support import CLASSIC, awkward_strings, bytes_may_be_dropped

TEXTS = [*awkward_strings()[:1500], moby_dick()[50_000:70_000], udhr("Hindi"), "1234567 9" * 3]
TIKTOKENS_CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
SPLITS = [
    *(
        {"pattern": pattern}
        for pattern in ["gpt2", "cl100k", "llama3", None, r"\w+", TIKTOKENS_CL100K]
    ),
    *({"digits": digits} for digits in ["right-to-left", "single"]),
]


def assert_huggingface_agrees(ours, folder):
    ours.save(folder, format="huggingface")
    theirs, again = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json")), load(folder)
    for text in TEXTS:
        ids = ours.encode(text, special="allow", add_special_tokens=True)
        assert theirs.encode(text).ids == ids, text[:80]
        assert again.encode(text, special="allow", add_special_tokens=True) == ids, text[:80]
    plain = "Call me Ishmael"
    assert theirs.decode(ours.encode(plain)) == ours.decode(ours.encode(plain))


def test_every_algorithm_in_huggingface(trained, tmp_path):
    assert_huggingface_agrees(trained, tmp_path)


def test_added_tokens_and_further_training_in_huggingface(trained, tmp_path):
    grown = trained.with_tokens(["camelCase"]).with_tokens(["[CLS]"], special=True)
    grown = grown.extend(udhr("English"), 30) if hasattr(grown, "extend") else grown
    assert_huggingface_agrees(grown, tmp_path)


@bytes_may_be_dropped
@pytest.mark.parametrize("name", ["cl100k_base", "bert-base-uncased", "smollm2"])
@pytest.mark.filterwarnings("ignore:A tokenizer.json has no place")
def test_bundled_tokenizers_in_huggingface(name, tmp_path):
    assert_huggingface_agrees(load(name), tmp_path)


@pytest.mark.parametrize("split", SPLITS, ids=str)
def test_byte_level_bpe_in_both(split, tmp_path, monkeypatch):
    corpus = [moby_dick()[:20_000], "1234567 " * 50]
    ours = ByteBPE.train(corpus, 700, special_tokens=["<|endoftext|>"], **split)
    assert_huggingface_agrees(ours, tmp_path)
    encoding = ours.to_tiktoken()
    for text in TEXTS:
        assert encoding.encode(text, allowed_special="all") == ours.encode(text, special="allow")

    with pytest.warns(UserWarning, match="holds no special tokens"):
        ours.save(tmp_path / "ranks", format="tiktoken")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    assert load_tiktoken_bpe(str(tmp_path / "ranks")) == dict(ours.vocab)


def test_an_extended_production_vocabulary_in_tiktoken():
    ours = load("r50k_base").extend(udhr("Hindi"), 200)
    encoding = ours.to_tiktoken()
    assert all(encoding.encode_ordinary(text) == ours.encode(text) for text in TEXTS)


@pytest.mark.parametrize(
    ("make", "format", "message"),
    [
        (lambda: WordPiece.train(CLASSIC, 15), "tiktoken", "only byte-level BPE"),
        (lambda: load("smollm2"), "tiktoken", "lacks some bytes"),
        (lambda: load("gpt2").with_tokens(["owlish"]), "tiktoken", "not special"),
        (lambda: load("t5-small"), "huggingface", "breaking ties"),
        (lambda: load("mistral-7b-v0.1"), "huggingface", "breaking ties"),
        (lambda: ByteBPE.train(CLASSIC, 258, pattern="(?s).."), "huggingface", "this pattern"),
        (lambda: load("gpt2").with_tokens(["hello"], special=True), "huggingface", "'hello' both"),
    ],
)
def test_a_format_says_what_it_cannot_hold(make, format, message, tmp_path):
    with pytest.raises(MinibpeError, match=message):
        make().save(tmp_path / "out", format=format)
    assert not list(tmp_path.iterdir())
