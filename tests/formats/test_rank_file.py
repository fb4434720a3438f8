"""The four OpenAI vocabularies, against tiktoken."""

import os
import random
import subprocess
import sys
import unicodedata

import pytest

import minibpe
from minibpe.data import bundled
from minibpe.data.vocabularies import OPENAI
from minibpe.formats import rank_file
from minibpe.pipeline.patterns import NAMED
from tests.support import awkward_strings, every_kind_of_text, real_texts


@pytest.fixture(params=OPENAI)
def pair(request, tiktoken):
    return minibpe.load(request.param), tiktoken.get_encoding(request.param)


@every_kind_of_text
def test_same_ids(pair, kind):
    ours, reference = pair
    for text in real_texts(kind):
        ids = ours.encode(text)
        assert ids == reference.encode_ordinary(text), text[:80]
        assert ours.decode(ids) == text


def test_same_ids_with_special_tokens_and_surrogates(pair):
    ours, reference = pair
    assert ours.vocab_size == reference.n_vocab
    for text in [*awkward_strings(), "a\ud800b", "\udc00\ud83d", "\ud83d\udc08 x"]:
        expected = reference.encode(text, allowed_special="all")
        assert ours.encode(text, special="allow") == expected
        assert ours.tokenize(text, special="allow").ids == expected


def test_same_text_from_arbitrary_ids(pair):
    ours, reference = pair
    generator = random.Random(0)
    for _ in range(500):
        ids = generator.choices(range(400), k=6)
        assert ours.decode(ids) == "".join(ours.decode_stream(ids)) == reference.decode(ids)


def test_same_ids_for_a_very_long_word(pair):
    ours, reference = pair
    word = "".join(random.Random(0).choices("etaoinshr", k=20_000))
    assert ours.encode(word) == reference.encode(word)


def test_a_whole_word_is_looked_up_before_merging(tiktoken):
    import base64

    ranks = {bytes([n]): n for n in range(256)} | {b"bc": 256, b"abcd": 257}
    content = b"".join(b"%s %d\n" % (base64.b64encode(piece), n) for piece, n in ranks.items())
    reference = tiktoken.Encoding(
        "made-up", pat_str=r"\S+|\s", mergeable_ranks=ranks, special_tokens={}
    )
    ours = rank_file.read(content, r"\S+|\s", {})
    assert (
        ours.encode("abcd abcde") == reference.encode("abcd abcde") == [257, 32, 97, 256, 100, 101]
    )


def test_merges_are_recovered_from_a_rank_file():
    merges = minibpe.load("gpt2").merges
    assert len(merges) == 50_000
    assert merges[:3] == [(b" ", b"t"), (b" ", b"a"), (b"h", b"e")]


@pytest.mark.parametrize("usable_cache", [True, False])
def test_the_real_tiktoken_works_without_a_network(tmp_path, usable_cache):
    program = (
        "import socket, tiktoken, requests, minibpe.data\n"
        "socket.socket = socket.getaddrinfo = None\n"
        "minibpe.data.make_tiktoken_offline()\n"
        "print(tiktoken.get_encoding('o200k_base').encode('Hello world!'))"
    )
    if not usable_cache:
        (tmp_path / "cache").touch()
    environment = os.environ | {
        "TIKTOKEN_CACHE_DIR": str(tmp_path / "cache"),
        "TMPDIR": str(tmp_path),
    }
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.strip() == "[13225, 2375, 0]"


def test_a_damaged_file_in_tiktokens_cache_is_repaired(tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    minibpe.data.make_tiktoken_offline()
    whole = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path, content in whole.items():
        path.write_bytes(content[::-1])
    minibpe.data.make_tiktoken_offline()
    assert len(whole) == 4 and all(path.read_bytes() == whole[path] for path in whole)


def test_a_rank_file_that_needs_normalizing(tmp_path, tiktoken):
    (tmp_path / "ranks").write_bytes(bundled.unpack("vocabularies/cl100k_base.tiktoken"))
    ours = minibpe.load(tmp_path / "ranks", "qwen", normalize="NFC")
    ranks, pattern = dict(ours.vocab), NAMED["qwen"]
    reference = tiktoken.Encoding(
        "made-up", pat_str=pattern, mergeable_ranks=ranks, special_tokens={}
    )
    for text in ["cafe\u0301 1234", *awkward_strings()]:
        assert ours.encode(text) == reference.encode(unicodedata.normalize("NFC", text))
    assert ours.tokenize("cafe\u0301 12").pieces[-3:] == [b" ", b"1", b"2"]
    with pytest.raises(minibpe.MinibpeError, match="Did you mean 'NFC'"):
        minibpe.load(tmp_path / "ranks", "qwen", normalize="NFCC")
