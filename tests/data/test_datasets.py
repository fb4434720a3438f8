import hashlib
import json
import lzma

from minibpe.data import moby_dick, udhr, udhr_languages
from tests.support import ROOT

DATASETS = ROOT / "datasets"
MANIFEST = json.loads((DATASETS / "manifest.json").read_bytes())


def test_the_manifest_credits_every_file():
    present = {
        path.relative_to(DATASETS).as_posix() for path in DATASETS.rglob("*") if path.is_file()
    }
    licences = {entry["licence_file"] for entry in MANIFEST.values() if "licence_file" in entry}
    assert present == {*MANIFEST, *licences, "manifest.json", "README.md"}
    for entry in MANIFEST.values():
        assert all(entry[key] for key in ("contents", "source", "version", "licence", "credit"))


def test_checksums():
    for name, entry in MANIFEST.items():
        content = lzma.decompress((DATASETS / name).read_bytes())
        assert hashlib.sha256(content).hexdigest() == entry["sha256"], name


def test_the_folder_stays_small():
    assert sum(path.stat().st_size for path in DATASETS.rglob("*")) < 12_000_000


def test_no_held_out_paragraph_is_in_the_training_text():
    train, held_out, whole = (
        set(moby_dick(part).splitlines()) for part in ("train", "held_out", "all")
    )
    assert train | held_out == whole
    assert not [paragraph for paragraph in train & held_out if len(paragraph) > 40]


def test_translations_are_aligned_by_article():
    assert len(udhr_languages()) == 521
    assert (
        udhr("fra", 3)
        == "Tout individu a droit à la vie, à la liberté et à la sûreté de sa personne."
    )
