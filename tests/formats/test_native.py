import json

import pytest

from minibpe import ByteBPE, MinibpeError, load
from minibpe.formats import native
from tests.support import CLASSIC, ROOT, awkward_strings, bytes_may_be_dropped

SAVED = ROOT / "tests" / "saved"


def assert_same(loaded, original):
    assert type(loaded) is type(original)
    for text in awkward_strings()[:300]:
        tokens = original.tokenize(text, special="allow", add_special_tokens=True)
        assert loaded.tokenize(text, special="allow", add_special_tokens=True) == tokens
        assert loaded.decode(tokens.ids) == original.decode(tokens.ids)


def test_a_trained_tokenizer_comes_back(trained, tmp_path):
    trained.save(tmp_path / "première.json")
    assert_same(load(str(tmp_path / "première.json")), trained)
    assert (
        json.loads((tmp_path / "première.json").read_bytes().decode())["version"] == native.VERSION
    )


@bytes_may_be_dropped
@pytest.mark.parametrize(
    "name", ["p50k_base", "bert-base-uncased", "t5-small", "mistral-7b-v0.1", "smollm2"]
)
def test_a_bundled_tokenizer_comes_back(name, tmp_path):
    load(name).save(tmp_path / "saved")
    assert_same(load(tmp_path / "saved"), load(name))


@pytest.mark.parametrize("version", range(1, native.VERSION + 1))
def test_files_of_every_format_version_still_open(version):
    folder = SAVED / f"v{version}"
    expected = json.loads((folder / "expected.json").read_bytes())
    for name, (ids, decoded) in expected["results"].items():
        tokenizer = load(folder / name)
        assert tokenizer.encode(expected["text"], special="allow", add_special_tokens=True) == ids
        assert tokenizer.decode(ids) == decoded


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda d: d.update(version=99), "version 99.*Update minibpe"),
        (lambda d: d.pop("model"), "'model' is missing"),
        (lambda d: d.update(splitters=[{"type": "exec"}]), "'exec' is not a stage"),
        (lambda d: d["splitters"][0].update(pattern=3), "'pattern': 3"),
        (lambda d: d["splitters"][0].update(pattern="("), "not a valid regular expression"),
        (lambda d: d.update(decoder={"type": "space-mark"}), "does not suit"),
        (lambda d: d.update(special_tokens={"<s>": 97}), "id 97 belongs to two"),
        (lambda d: d.update(before=[9999]), "9999 is used but has no token"),
        (lambda d: d["model"]["vocab"].update(q="7"), "'7' is not a valid id"),
        (lambda d: d["model"]["merges"].append(["q", "q"]), "needs a piece"),
        (lambda d: d["model"]["merges"].append("qq"), "not a pair"),
    ],
)
def test_an_inconsistent_file_is_refused(tmp_path, damage, message):
    document = json.loads(native.write(ByteBPE.train(CLASSIC, num_merges=2)))
    damage(document)
    (tmp_path / "bad.json").write_text(json.dumps(document), encoding="utf-8")
    with pytest.raises(MinibpeError, match=f"bad.json: .*{message}"):
        load(tmp_path / "bad.json")


def test_a_cut_off_file_is_refused(trained, tmp_path):
    content = native.write(trained)
    for length in range(0, len(content) - 2, len(content) // 20):
        (tmp_path / "cut.json").write_bytes(content[:length])
        with pytest.raises(MinibpeError, match=r"cut\.json"):
            load(tmp_path / "cut.json")
