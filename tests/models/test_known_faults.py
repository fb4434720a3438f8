"""Inputs of the kinds that have broken other tokenizers and other courses."""

import math
import os
import subprocess
import sys

import pytest

from minibpe import ByteBPE, CharBPE, MinibpeError, load
from minibpe.algorithms import bpe, unigram, wordpiece


@pytest.mark.parametrize("pattern", ["gpt2", "cl100k"])
def test_training_stops_when_pairs_run_out(pattern):
    with pytest.warns(UserWarning, match="ran out of pairs"):
        tokenizer = ByteBPE.train("red hen", vocab_size=300, pattern=pattern)
    assert tokenizer.vocab_size == 261
    assert tokenizer.tokenize("red hen").pieces == [b"red", b" hen"]


def test_overlapping_pairs_all_count():
    assert bpe.count_pairs({tuple("zzzzz"): 1, tuple("ok"): 3}) == {("z", "z"): 4, ("o", "k"): 3}
    assert ByteBPE.train("zzzzz\nok\nok\nok", num_merges=1).merges == [(b"z", b"z")]


@pytest.mark.parametrize("corpus", ["up\nhi", "hi\nup"])
def test_the_default_tie_break_ignores_order(corpus):
    assert ByteBPE.train(corpus, num_merges=1).merges == [(b"h", b"i")]


def test_wordpiece_is_the_same_under_every_hash_seed():
    program = (
        "import minibpe\n"
        "print(minibpe.WordPiece.train('walk talk walks talks walked talked', 22).vocab)"
    )
    command = [sys.executable, "-W", "ignore", "-c", program]
    runs = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": str(n)})
        for n in range(20)
    }
    assert len(runs) == 1


def test_no_piece_of_a_special_token_is_learned():
    marked = ByteBPE.train(
        "moon<|doc|>moon<|doc|>mood<|doc|>", num_merges=4, special_tokens=["<|doc|>"]
    )
    assert marked.merges == ByteBPE.train(["moon", "moon", "mood"], num_merges=4).merges


@pytest.mark.parametrize("special", [["<tab>", "<tab><tab>"], ["<tab><tab>", "<tab>"]])
def test_the_longest_special_token_wins(special):
    tokenizer = ByteBPE.train("xy", num_merges=0, special_tokens=special)
    tokens = tokenizer.tokenize("x<tab><tab><tab>y", special="allow")
    assert tokens.pieces == [b"x", b"<tab><tab>", b"<tab>", b"y"]


def test_special_tokens_decode():
    ids = load("cl100k_base").encode("Done.<|endoftext|>Next", special="allow")
    assert ids == [17911, 13, 100257, 5971]
    assert load("cl100k_base").decode(ids) == "Done.<|endoftext|>Next"


def test_special_tokens_survive_saving(tmp_path):
    ByteBPE.train("tea tea", num_merges=2, special_tokens=["<turn>"]).save(tmp_path / "tea.json")
    loaded = load(tmp_path / "tea.json")
    tokens = loaded.tokenize("tea<turn>tea", special="allow")
    assert tokens.pieces == [b"tea", b"<turn>", b"tea"]
    assert loaded.decode(tokens.ids) == "tea<turn>tea"


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("r50k_base", "one\r\ntwo\r\n", [505, 201, 198, 11545, 201, 198]),
        ("r50k_base", "one\ntwo\n", [505, 198, 11545, 198]),
        ("cl100k_base", "one\r\ntwo\r\n", [606, 319, 20375, 319]),
        ("cl100k_base", "one\ntwo\n", [606, 198, 20375, 198]),
        (
            "r50k_base",
            "   two  owls\n\n hoot ",
            [220, 220, 734, 220, 12334, 7278, 628, 289, 1025, 220],
        ),
        (
            "cl100k_base",
            "   two  owls\n\n hoot ",
            [256, 1403, 220, 15941, 4835, 271, 305, 1944, 220],
        ),
        ("r50k_base", "Welcome, unbelievable gardeners!", [14618, 11, 24479, 11376, 364, 0]),
        ("cl100k_base", "Welcome, unbelievable gardeners!", [14262, 11, 52229, 13863, 388, 0]),
        ("o200k_base", "किताब पुरानी", [1016, 4971, 15063, 37475, 16783]),
        (
            "cl100k_base",
            "किताब पुरानी",
            [65804, 43411, 97, 32511, 105, 84736, 73753, 45279, 32511, 101, 44747],
        ),
    ],
)
def test_published_ids(name, text, ids):
    assert load(name).encode(text) == ids
    assert load(name).decode(ids) == text


def test_streaming_waits_for_whole_characters():
    ids = load("cl100k_base").encode("鱈と🦉")
    assert ids == [165, 109, 230, 19732, 9468, 99, 231]
    assert list(load("cl100k_base").decode_stream(ids)) == ["", "", "鱈", "と", "", "", "🦉"]


def test_an_id_in_a_gap_is_named():
    with pytest.raises(MinibpeError, match="100270 falls in a gap"):
        load("cl100k_base").decode([100270])


def test_an_unseen_character_does_not_vanish():
    assert CharBPE.train("at at cat", num_merges=1).tokenize("vat").pieces == ["<unk>", "at"]


def test_the_default_pattern_keeps_vowel_signs_with_their_letters():
    assert ByteBPE.train("x", num_merges=0).stages.split("किताब पुरानी") == ["किताब", " पुरानी"]


def test_a_worked_wordpiece_score():
    words = {("ca", "##t"): 6, ("ca", "##ts"): 3, ("b", "##a", "##t"): 2}
    assert wordpiece.likelihood(words) == {
        ("ca", "##t"): 1 / 12,
        ("ca", "##ts"): 1 / 9,
        ("b", "##a"): 1 / 2,
        ("##a", "##t"): 1 / 8,
    }


def test_a_worked_unigram_probability():
    lattice = unigram.build_lattice(
        "sea", unigram.to_scores({"s": 9, "e": 14, "a": 6, "se": 8, "ea": 3})
    )
    paths = {" ".join(path): math.exp(score) for path, score in unigram.nbest("sea", lattice, 9)}
    assert paths == pytest.approx({"s e a": 189 / 16000, "se a": 3 / 100, "s ea": 27 / 1600})
    assert unigram.viterbi("sea", lattice)[0] == ("se", "a")
