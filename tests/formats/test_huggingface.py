"""`tokenizer.json` files, against Hugging Face's tokenizers."""

import json
from functools import cache

import pytest
from tokenizers import (
    AddedToken,
    Regex,
    Tokenizer,
    decoders,
    models,
    normalizers,
    processors,
    trainers,
)
from tokenizers import pre_tokenizers as pre

from minibpe import MinibpeError, load
from minibpe.data import bundled, moby_dick
from tests.support import (
    awkward_strings,
    bytes_may_be_dropped,
    every_kind_of_text,
    hub_file,
    real_texts,
)

pytestmark = bytes_may_be_dropped
HUB = ["openai-community/gpt2", "google-t5/t5-small", "FacebookAI/xlm-roberta-base"]


@cache
def both(name):
    if name == "smollm2":
        return load(name), Tokenizer.from_str(bundled.unpack("vocabularies/smollm2.json").decode())
    reference = Tokenizer.from_file(str(hub_file(name, "tokenizer.json")))
    return load(name), reference


def assert_same(ours, reference, texts, decode=True):
    for text in texts:
        ids = reference.encode(text).ids
        assert ours.encode(text, special="allow", add_special_tokens=True) == ids, text[:80]
        if decode:
            assert ours.decode(ids) == reference.decode(ids, skip_special_tokens=False), text[:80]


@every_kind_of_text
@pytest.mark.parametrize("name", [*HUB, "smollm2"])
def test_published_models(name, kind):
    assert_same(*both(name), real_texts(kind))


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "google-bert/bert-base-cased"])
def test_more_published_models(name):
    texts = [*awkward_strings(), "a  <mask> b [MASK]"]
    assert_same(*both(name), texts)


@pytest.mark.parametrize("name", [*HUB, "smollm2"])
def test_offsets(name):
    ours, reference = both(name)
    for text in [moby_dick()[:3000], "naïve 鲸🐋 Ｗhale  1234\n", *real_texts("udhr")[::100]]:
        spans = [(t.start, t.end) for t in ours.tokenize(text)]
        assert spans == reference.encode(text, add_special_tokens=False).offsets


def trained(model, trainer, **parts):
    tokenizer = Tokenizer(model)
    for name, part in parts.items():
        setattr(tokenizer, name, part)
    tokenizer.train_from_iterator([moby_dick()[:8000], *awkward_strings()[:40]], trainer)
    return tokenizer


def bpe(special=("<unk>",), alphabet=(), suffix="", model=None, **parts):
    options = {"end_of_word_suffix": suffix} if suffix else {}
    trainer = trainers.BpeTrainer(
        vocab_size=500,
        special_tokens=list(special),
        initial_alphabet=list(alphabet),
        show_progress=False,
        **options,
    )
    return trained(
        models.BPE(**{"unk_token": "<unk>"} if model is None else model), trainer, **parts
    )


def check(reference, folder):
    """Loaded, saved in our own format, and exported again, it gives the same ids each time."""
    reference.save(str(folder / "theirs"))
    ours, texts = load(folder / "theirs"), awkward_strings()[:500]
    assert_same(ours, reference, texts)
    ours.save(folder / "native")
    ours.save(folder / "exported", format="huggingface")
    native, exported = load(folder / "native"), Tokenizer.from_file(str(folder / "exported"))
    assert_same(native, exported, texts)
    for text in texts:
        assert (
            native.tokenize(text, "allow", add_special_tokens=True).ids
            == reference.encode(text).ids
        )


NORMALIZERS = {
    **{form: getattr(normalizers, form)() for form in ["NFC", "NFD", "NFKC", "NFKD"]},
    **{name: getattr(normalizers, name)() for name in ["Lowercase", "StripAccents", "Strip"]},
    "Replace": normalizers.Replace(Regex(r"\s+$|^a"), "_"),
    "Bert": normalizers.BertNormalizer(lowercase=False, strip_accents=True),
}
PRE_TOKENIZERS = {
    **{
        name: getattr(pre, name)()
        for name in ["Whitespace", "WhitespaceSplit", "Punctuation", "Digits"]
    },
    **{
        f"{behavior}-{invert}": pre.Split(Regex(r"[ \n]|\p{N}"), behavior, invert)
        for behavior in [
            "removed",
            "isolated",
            "merged_with_previous",
            "merged_with_next",
            "contiguous",
        ]
        for invert in [False, True]
    },
    **{
        f"Metaspace-{scheme}-{split}": pre.Metaspace(prepend_scheme=scheme, split=split)
        for scheme in ["always", "first", "never"]
        for split in [False, True]
    },
    "word-characters": pre.Split(Regex(r"\w+|[^\w\x{20}]+"), "isolated"),
    "repeat-not-possessive": pre.Split(Regex(r"\p{N}{1,3}+|\s+$|\p{L}{2}?"), "isolated"),
}


@pytest.mark.parametrize("name", NORMALIZERS)
def test_normalizers(name, tmp_path):
    check(bpe(normalizer=NORMALIZERS[name], pre_tokenizer=pre.Split(" ", "isolated")), tmp_path)


@pytest.mark.parametrize("name", PRE_TOKENIZERS)
def test_pre_tokenizers(name, tmp_path):
    check(bpe(pre_tokenizer=PRE_TOKENIZERS[name]), tmp_path)


def test_a_file_like_llama_2s(tmp_path):
    tokenizer = bpe(
        special=["<unk>", "<s>", *(f"<0x{n:02X}>" for n in range(256))],
        model={"unk_token": "<unk>", "byte_fallback": True, "fuse_unk": True},
        pre_tokenizer=pre.Metaspace(),
        decoder=decoders.Sequence(
            [
                decoders.Replace("▁", " "),
                decoders.ByteFallback(),
                decoders.Fuse(),
                decoders.Strip(" ", 1),
            ]
        ),
        post_processor=processors.TemplateProcessing(single="<s> $A", special_tokens=[("<s>", 1)]),
    )
    tokenizer.pre_tokenizer = None
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    document = json.loads(tokenizer.to_str())
    document["added_tokens"] = document["added_tokens"][:2]
    check(Tokenizer.from_str(json.dumps(document)), tmp_path)


def test_bpe_with_a_suffix(tmp_path):
    check(
        bpe(suffix="</w>", pre_tokenizer=pre.Whitespace(), decoder=decoders.BPEDecoder()), tmp_path
    )


def test_bpe_with_no_unknown_token_warns_of_what_it_drops(tmp_path):
    check(bpe(model={}, pre_tokenizer=pre.Whitespace()), tmp_path)
    with pytest.warns(UserWarning, match="left out"):
        load(tmp_path / "theirs").encode("𓅓")


@pytest.mark.parametrize("prefix", [False, True])
def test_added_tokens(prefix, tmp_path):
    tokenizer = bpe(
        alphabet=pre.ByteLevel.alphabet(),
        model={"ignore_merges": True},
        normalizer=normalizers.Lowercase(),
        pre_tokenizer=pre.ByteLevel(add_prefix_space=prefix),
        decoder=decoders.ByteLevel(),
    )
    tokenizer.add_tokens(
        [AddedToken("camelcase"), "  ", "the", AddedToken("##", normalized=False, rstrip=True)]
    )
    tokenizer.add_special_tokens([AddedToken("[CLS]", lstrip=True, normalized=False)])
    check(tokenizer, tmp_path)


def test_unigram_and_wordpiece(tmp_path):
    options = {"vocab_size": 400, "special_tokens": ["<lost>"], "show_progress": False}
    unigram = trainers.UnigramTrainer(unk_token="<lost>", **options)
    check(
        trained(
            models.Unigram(), unigram, pre_tokenizer=pre.Metaspace(), decoder=decoders.Metaspace()
        ),
        tmp_path,
    )
    wordpiece = models.WordPiece(unk_token="<lost>"), trainers.WordPieceTrainer(**options)
    check(
        trained(*wordpiece, pre_tokenizer=pre.Whitespace(), decoder=decoders.WordPiece()), tmp_path
    )


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda d: d.update(normalizer={"type": "Nmt"}), "the normalizer Nmt"),
        (
            lambda d: d.update(pre_tokenizer={"type": "UnicodeScripts"}),
            "pre-tokenizer UnicodeScripts",
        ),
        (lambda d: d.update(decoder={"type": "CTC"}), "the decoder CTC"),
        (lambda d: d.update(post_processor={"type": "New"}), "the post-processor New"),
        (lambda d: d["model"].update(type="WordLevel"), "the model WordLevel"),
        (lambda d: d["model"].update(dropout=0.1), "BPE with dropout"),
        (lambda d: d["added_tokens"][0].update(single_word=True), "single_word"),
        (lambda d: d["pre_tokenizer"].update(pattern={"Regex": "[a[bc]]"}), "read differently"),
        (lambda d: d["pre_tokenizer"].update(pattern={"Regex": r"\h"}), "read differently"),
    ],
)
def test_what_we_cannot_match_is_refused_by_name(change, named, tmp_path):
    document = json.loads(bpe(pre_tokenizer=pre.Split(" ", "isolated")).to_str())
    change(document)
    (tmp_path / "tokenizer.json").write_text(json.dumps(document), encoding="utf-8")
    with pytest.raises(MinibpeError, match=named):
        load(tmp_path)
