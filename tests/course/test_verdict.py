"""The verdict of a chapter's proof."""

import pytest

from minibpe.course.verdict import compare_ids


@pytest.mark.parametrize(
    ("yours", "lines"),
    [
        ([97, 32], ["identical"]),
        ([97], ["DIFFERENT from position 1", "yours:  nothing more", "theirs: ␣ (32)"]),
        ([97, 32, 10], ["DIFFERENT from position 2", "yours:  ↵ (10)", "theirs: nothing more"]),
    ],
)
def test_the_first_difference_is_shown(yours, lines):
    assert list(map(str.strip, compare_ids(yours, [97, 32], chr).splitlines())) == lines
