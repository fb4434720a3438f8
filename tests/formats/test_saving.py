import os

import pytest

from minibpe import ByteBPE, MinibpeError
from tests.support import CLASSIC


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(28, "No space left"), MinibpeError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_save_leaves_the_old_file_whole(tmp_path, monkeypatch, fault, raised):
    def fail(_):
        raise fault

    path = tmp_path / "old.json"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        ByteBPE.train(CLASSIC, num_merges=2).save(path)
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"old.json": b"old"}


def test_saving_into_a_missing_folder(tmp_path):
    with pytest.raises(MinibpeError, match="Make the folder"):
        ByteBPE.train(CLASSIC, num_merges=2).save(tmp_path / "absent" / "owl.json")
