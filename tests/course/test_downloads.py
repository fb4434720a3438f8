"""A zip file is unpacked within its limits and its folder, whatever it holds."""

import io
import tempfile
import zipfile

import pytest

from minibpe import MinibpeError
from minibpe.course.grading import downloads
from minibpe.course.grading.submissions import find_learners


def zipped(*entries):
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        for name, content in entries:
            archive.writestr(name, content)
    return saved.getvalue()


@pytest.fixture
def unpack(tmp_path, monkeypatch):
    """Each learner's notebooks' contents. Afterwards nothing may be left anywhere."""
    (scratch := tmp_path / "deep/scratch").mkdir(parents=True)
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def unpack(content):
        (tmp_path / "class.zip").write_bytes(content)
        with downloads.as_folder(tmp_path / "class.zip") as folder:
            learners, _ = find_learners(folder, ignore=tmp_path / "feedback")
            return {who: [p.read_bytes() for p in one.notebooks] for who, one in learners.items()}

    yield unpack
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["class.zip"]


@pytest.mark.parametrize("start", ["", "handed in/", "a/b/", "handed in\\"])
def test_a_zipped_folder_is_read_as_the_folder_is(unpack, start):
    entries = [(f"{start}ab/1.ipynb", "one"), (f"{start}cd/2.ipynb", "two"), ("__MACOSX/._ab", "")]
    assert unpack(zipped(*entries)) == {"ab": [b"one"], "cd": [b"two"]}


def test_one_learners_folder_is_not_taken_for_the_class(unpack):
    assert unpack(zipped(("ab/02_character_bpe.ipynb", "one"))) == {"ab": [b"one"]}
    assert unpack(zipped(("A B_7_assignsubmission_file_/x.ipynb", "one"))) == {"A B": [b"one"]}


def test_a_learners_own_zip_file_is_unpacked_too(unpack):
    inner = zipped(("week/02.ipynb", "one"))
    with pytest.warns(UserWarning, match="cd_1002_5002_work.zip: it is neither"):
        found = unpack(
            zipped(("ab_1001_5001_work.zip", inner), ("cd_1002_5002_work.zip", inner[:-9]))
        )
    assert found == {"ab": [b"one"], "cd": []}


@pytest.mark.parametrize(
    "name", ["../../out.ipynb", "cd/../ab/1.ipynb", "..\\..\\out.ipynb", "{}/out.ipynb"]
)
def test_nothing_is_written_outside_or_over_anothers_work(unpack, name, tmp_path):
    with pytest.warns(UserWarning, match="leads out"):
        found = unpack(
            zipped((name.format(tmp_path), "other"), ("ab/1.ipynb", "one"), ("x.txt", ""))
        )
    assert found == {"ab": [b"one"]}


def test_a_link_leads_nowhere(unpack, tmp_path):
    link = zipfile.ZipInfo("cd")
    link.external_attr = 0o120777 << 16
    with pytest.warns(UserWarning, match="cd/out.ipynb: left out"):
        found = unpack(
            zipped((link, str(tmp_path)), ("cd/out.ipynb", "two"), ("ab/1.ipynb", "one"))
        )
    assert found == {"ab": [b"one"]}


def test_one_bad_file_costs_only_its_owner(unpack, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_FILE", 9)
    content = zipped(("ab/1.ipynb", "one"), ("cd/1.ipynb", "far too long"), ("ef/1.ipynb", "three"))
    with pytest.warns(UserWarning) as said:
        assert unpack(content.replace(b"three", b"thrEE")) == {
            "ab": [b"one"],
            "cd": [b""],
            "ef": [b""],
        }
    assert "over the limit" in str(said[0].message) and "Bad CRC" in str(said[1].message)


@pytest.mark.parametrize("limit", ["MAX_TOTAL", "MAX_ENTRIES"])
def test_a_download_over_a_limit_is_refused(unpack, limit, monkeypatch):
    monkeypatch.setattr(downloads, limit, 1)
    with pytest.raises(MinibpeError, match=r"class\.zip: it is over the limit"):
        unpack(zipped(("ab/1.ipynb", "one"), ("cd/1.ipynb", "two")))


@pytest.mark.parametrize(
    ("content", "message"), [(b"PK\3\4", "nor a whole zip file"), (zipped(), "holds no notebooks")]
)
def test_the_error_names_the_download_and_not_a_temporary_folder(unpack, content, message):
    with pytest.raises(MinibpeError, match=message) as raised:
        unpack(content)
    assert "class.zip" in str(raised.value) and "scratch" not in str(raised.value)
