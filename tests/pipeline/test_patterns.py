"""The rules for digits, and the patterns' twins for ASCII."""

from random import Random

import pytest
import regex

from minibpe import ByteBPE
from minibpe.pipeline import patterns
from minibpe.pipeline.splitters import Split


@pytest.mark.parametrize("pattern", ["gpt2", "o200k"])
@pytest.mark.parametrize(
    ("digits", "chunks"),
    [("left-to-right", "123 456 7"), ("right-to-left", "1 234 567"), ("single", "1 2 3 4 5 6 7")],
)
def test_digit_rules(pattern, digits, chunks):
    with pytest.warns(UserWarning, match="ran out"):
        tokenizer = ByteBPE.train("1234567", 300, pattern=pattern, digits=digits)
    assert tokenizer.tokenize("1234567").pieces == chunks.encode().split()


def test_ascii_text_is_cut_as_the_full_pattern_cuts_it():
    pick = Random(0).choices
    bits = [*map(chr, range(128)), *["'s", "'LL", "'Re", " ", "  ", "\r\n", "Ab", "cD", "1234"] * 9]
    texts = ["".join(pick(bits, k=size % 12 + 1)) for size in range(2000)]
    for pattern in patterns.COMPLETE:
        split, full = Split(pattern), regex.compile(pattern)
        assert [*map(split.run, texts)] == [*map(full.findall, texts)], pattern
    assert [*map(Split(r"\s+", "Removed").run, texts)] == [regex.findall(r"\S+", t) for t in texts]
