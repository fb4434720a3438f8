"""Finding the format from the content, in files, folders and names."""

import os
import random
import shutil
import subprocess
import sys

import pytest
import tokenizers
from tiktoken.model import MODEL_TO_ENCODING

from minibpe import ByteBPE, MinibpeError, files, load
from minibpe.data import bundled, moby_dick
from tests.support import ROOT, awkward_strings, every_kind_of_text, hub_file, real_texts

TEXTS = awkward_strings()[:300]


def ids(tokenizer):
    return [tokenizer.encode(text, special="allow") for text in TEXTS]


@pytest.fixture(scope="module")
def gpt2_pair(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gpt2")
    for theirs, ours in ("vocab.json", "encoder.json"), ("merges.txt", "vocab.bpe"):
        shutil.copy(hub_file("openai-community/gpt2", theirs), folder / ours)
    return folder


@every_kind_of_text
def test_gpt2s_two_files(gpt2_pair, kind):
    paths = [str(gpt2_pair / name) for name in ("encoder.json", "vocab.bpe")]
    ours, reference = load(gpt2_pair), tokenizers.ByteLevelBPETokenizer(*paths)
    for text in real_texts(kind):
        assert (found := ours.encode(text)) == reference.encode(text).ids
        assert ours.decode(found) == text


def test_either_of_gpt2s_files_finds_the_other(gpt2_pair, tmp_path):
    assert (
        ids(load(gpt2_pair / "encoder.json"))
        == ids(load(gpt2_pair / "vocab.bpe"))
        == ids(load("gpt2"))
    )
    shutil.copy(gpt2_pair / "encoder.json", tmp_path)
    with pytest.raises(MinibpeError, match=r"needs one merges\.txt"):
        load(tmp_path / "encoder.json")
    lines = (gpt2_pair / "vocab.bpe").read_bytes().splitlines(keepends=True)
    (tmp_path / "merges.txt").write_bytes(b"".join(lines[:9000]))
    with pytest.raises(MinibpeError, match="merges are cut off"):
        load(tmp_path)


def test_a_rank_file_named_like_sentencepiece(tmp_path):
    (tmp_path / "tokenizer.model").write_bytes(bundled.unpack("vocabularies/r50k_base.tiktoken"))
    with pytest.raises(MinibpeError, match="does not hold its pattern"):
        load(tmp_path)
    assert ids(load(tmp_path, "gpt2", {"<|endoftext|>": 50256})) == ids(load("gpt2"))


def test_a_rank_file_must_have_every_byte(tmp_path):
    ranks = bundled.unpack("vocabularies/r50k_base.tiktoken")
    (tmp_path / "ranks").write_bytes(ranks.replace(b"\ncQ== 80\n", b"\n"))
    with pytest.raises(MinibpeError, match="byte 0x71 has no token"):
        load(tmp_path / "ranks", "gpt2")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("model", ["bert-base-uncased", "bert-base-cased"])
def test_a_vocab_txt_however_it_was_saved(model, encoding, tmp_path):
    text = hub_file(f"google-bert/{model}", "vocab.txt").read_bytes().decode()
    (tmp_path / "pieces").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert ids(load(tmp_path / "pieces")) == ids(load(f"google-bert/{model}"))


def test_a_folder_is_read_from_its_tokenizer_json(tmp_path):
    (tmp_path / "spiece.model").write_bytes(bundled.unpack("vocabularies/t5-small.model"))
    assert load(tmp_path).vocab_size == 32_000
    shutil.copy(hub_file("google-t5/t5-small", "tokenizer.json"), tmp_path)
    assert load(tmp_path).vocab_size == 32_100


@pytest.mark.parametrize(
    "model", [*MODEL_TO_ENCODING, "gpt-4o-2024-08-06", "ft:gpt-4o:a", "gpt-oss-20b"]
)
def test_openai_model_names(model, tiktoken):
    name = tiktoken.encoding_name_for_model(model)
    reference = tiktoken.get_encoding("r50k_base" if name == "gpt2" else name)
    text = "Hello   world <|endoftext|><|fim_prefix|><|start|>"
    assert load(model).encode(text, special="allow") == reference.encode(
        text, allowed_special="all"
    )
    assert load(model).vocab_size == reference.n_vocab


def test_without_a_network_the_hub_error_says_what_to_do(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    code = "import minibpe; minibpe.load('google-t5/t5-small')"
    run = subprocess.run([sys.executable, "-c", code], env=offline, capture_output=True)
    assert b"MinibpeError: Cannot fetch" in run.stderr and b"hf download google-t5" in run.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not a tokenizer.json"),
        (b"\x80\x04cos\nsystem\n.", "not a tokenizer.json"),
        (b'{"hidden_size": 768}', "JSON, but not a tokenizer"),
        (b'{"model": ' + b"[" * 100_000, "nested too deeply"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_refused(content, message, tmp_path):
    (tmp_path / "tokenizer.json").write_bytes(content)
    with pytest.raises(MinibpeError, match=message):
        load(tmp_path)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "weights").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(MinibpeError, match="over the limit of 256 MB"):
        load(tmp_path / "weights")


def test_a_pattern_that_backtracks_without_end_times_out(monkeypatch):
    monkeypatch.setattr("minibpe.pipeline.splitters.PATIENCE_SECONDS", 0.05)
    with pytest.raises(MinibpeError, match="timed out"):
        ByteBPE.train("a" * 60 + "b", 300, pattern=r"(a|aa)+$")


def small_files(folder):
    from tests.formats.test_sentencepiece import train

    tokenizer = ByteBPE.train(moby_dick()[:500], 280)
    for format in "huggingface", "tiktoken":
        tokenizer.save(folder / format, format=format)
        yield (folder / format).read_bytes()
    load(ROOT / "tests/saved/v1/unigram.json").save(folder / "unigram", format="huggingface")
    yield (folder / "unigram").read_bytes()
    yield from (path.read_bytes() for path in sorted(ROOT.glob("tests/saved/v1/*.json")))
    yield from (
        train(model_type=kind, normalization_rule_name="identity") for kind in ("bpe", "unigram")
    )
    yield train()
    yield b"[PAD]\n[UNK]\na\n##b\n"


@pytest.mark.filterwarnings("ignore")
def test_a_short_fuzz_run_raises_nothing_but_our_error(tmp_path):
    generator = random.Random(0)
    outcomes = set()
    for content in list(small_files(tmp_path)):
        options = {"pattern": "gpt2"} if content.startswith(b"AA==") else {}
        for _ in range(int(os.environ.get("MINIBPE_FUZZ_ROUNDS", 60))):
            # Settings are at the ends of a file, and most of the middle is vocabulary.
            at = int(generator.betavariate(0.3, 0.3) * len(content))
            new = generator.choice(
                [b"", b"0", b"-1", b"null", b"[]", b'""', generator.randbytes(1)]
            )
            rest = content[at + generator.choice([0, 1, 1, 4, len(content)]) :]
            (tmp_path / "fuzzed").write_bytes(content[:at] + new + rest)
            try:
                tokenizer = load(tmp_path / "fuzzed", **options)
                tokenizer.decode(tokenizer.tokenize("Low é 🐋[SEP]", "allow", True).ids)
                outcomes.add("loaded")
            except MinibpeError:
                outcomes.add("refused")
    assert outcomes == {"loaded", "refused"}
