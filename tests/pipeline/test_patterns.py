"""The rules for digits."""

import pytest

from minibpe import ByteBPE


@pytest.mark.parametrize("pattern", ["gpt2", "o200k"])
@pytest.mark.parametrize(
    ("digits", "chunks"),
    [("left-to-right", "123 456 7"), ("right-to-left", "1 234 567"), ("single", "1 2 3 4 5 6 7")],
)
def test_digit_rules(pattern, digits, chunks):
    with pytest.warns(UserWarning, match="ran out"):
        tokenizer = ByteBPE.train("1234567", 300, pattern=pattern, digits=digits)
    assert tokenizer.tokenize("1234567").pieces == chunks.encode().split()
