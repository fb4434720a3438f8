"""`split_text`."""

from itertools import accumulate, pairwise

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from minibpe import MinibpeError, load
from minibpe.data import moby_dick, udhr
from tests.support import FRAGMENTS, bytes_may_be_dropped

texts = st.lists(st.sampled_from([*FRAGMENTS, ". ", " whale", "\n\n"]), max_size=80).map("".join)


@bytes_may_be_dropped
@pytest.mark.parametrize("name", ["gpt2", "bert-base-uncased", "t5-small", "mistral-7b-v0.1"])
@given(texts, st.integers(24, 60))
def test_passages_fit_join_back_and_keep_characters_whole(name, text, limit):
    passages = load(name).split_text(text, limit)
    assert "".join(passages) == text and all(passages)
    assert all(len(load(name).encode(passage)) <= limit for passage in passages)
    assert {*accumulate(map(len, passages))} <= {c.end() for c in regex.finditer(r"\X", text)}


@pytest.mark.parametrize("language", ["English", "Japanese", "Hindi", "Thai"])
def test_passages_fit_by_tiktokens_count_and_are_not_wastefully_short(language, tiktoken):
    count = tiktoken.get_encoding("o200k_base").encode
    sizes = [len(count(passage)) for passage in load("gpt-4o").split_text(udhr(language), 100)]
    assert max(sizes) <= 100 and sum(sizes) / len(sizes) > 60


def test_a_paragraph_is_preferred_to_a_sentence_and_a_sentence_to_a_word():
    split = load("gpt2").split_text
    assert (
        split("One two three four.\n\nFive. Six seven eight.", 10)[0] == "One two three four.\n\n"
    )
    assert (
        split("One two three four five. Six seven eight nine.", 9)[0] == "One two three four five. "
    )
    assert split("one two three four Queequeg", 6)[0] == "one two three four "
    assert (
        load("gpt-4o").split_text("今日は晴れです。明日は雨が降るでしょう。", 9)[0]
        == "今日は晴れです。"
    )


@pytest.mark.parametrize("overlap", [5, 20, 49])
def test_an_overlap_repeats_the_end_of_the_passage_before_and_skips_nothing(overlap):
    gpt2, text = load("gpt2"), moby_dick()[:4000]
    passages, at, spans = gpt2.split_text(text, 50, overlap), -1, []
    for passage in passages:
        spans.append((at := text.index(passage, at + 1), at + len(passage)))
    shared = [len(gpt2.encode(text[start:end])) for (_, end), (start, _) in pairwise(spans)]
    assert (spans[0][0], spans[-1][1]) == (0, len(text))
    assert all(a[0] < b[0] <= a[1] < b[1] for a, b in pairwise(spans))
    assert max(shared) <= overlap and sum(shared) / len(shared) > overlap / 2
    assert max(map(len, map(gpt2.encode, passages))) <= 50


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("a 👩‍🔬", 3), "at position 2 takes 7 tokens"),
        (("a", 0), "max_tokens must be"),
        (("a", 5, 5), "less than max_tokens"),
        ((b"a", 5), "Decode it first"),
    ],
)
def test_what_cannot_be_done_is_named(arguments, message):
    with pytest.raises(MinibpeError, match=message):
        load("gpt2").split_text(*arguments)
