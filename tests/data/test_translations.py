import pytest

from minibpe import MinibpeError
from minibpe.data import udhr, udhr_gaps, udhr_languages
from minibpe.data.translations import ALIASES, udhr_code
from minibpe.experiments.languages import survey

NAMES = udhr_languages()


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("Mandarin", "Chinese, Mandarin (Simplified)"),
        ("Cantonese", "Chinese, Yue"),
        ("Persian", "Farsi, Western"),
        ("Irish", "Gaelic, Irish"),
        ("Filipino", "Tagalog"),
        ("Punjabi", "Panjabi, Eastern"),
        ("Ewe", "Éwé"),
        ("traditional chinese", "Chinese, Mandarin (Traditional)"),
        (" BOKMAL ", "Norwegian, Bokmål"),
        ("Western Panjabi", "Panjabi, Western"),
        ("Greenland", "Inuktitut, Greenlandic"),
    ],
)
def test_a_language_is_found_by_what_people_call_it(typed, name):
    assert NAMES[udhr_code(typed)] == name


def test_every_name_and_alias_finds_its_own_translation():
    assert [name for name in NAMES.values() if NAMES[udhr_code(name)] != name] == []
    assert all(udhr_code(alias) == code in NAMES for alias, code in ALIASES.items())


@pytest.mark.parametrize(
    ("typed", "message"),
    [("Klingon", "lists them"), ("", "lists them"), ("Manderin", "mean 'Chinese, Mandarin")],
)
def test_only_a_close_name_is_suggested(typed, message):
    with pytest.raises(MinibpeError, match=message):
        udhr_code(typed)


@pytest.mark.parametrize(
    "language", ["Nyamwezi", "Panjabi, Western", "Limba", "Maay", "Edo", "Umbundu", "Cashinahua"]
)
def test_an_incomplete_translation_is_flagged(language):
    assert udhr_gaps(language)


def test_every_placeholder_is_flagged_and_no_translation_that_the_chapters_rely_on():
    assert all(udhr_gaps(code) for code in NAMES if "&1" in udhr(code))
    whole = "eng spa fra rus fin jpn kor cmn_hans hin tha mya shn amh arb heb vie ell_monotonic"
    assert [code for code in whole.split() if udhr_gaps(code)] == []


def test_the_survey_marks_them():
    table = survey(["characters"]).set_index("language")
    assert table.incomplete["Nyamwezi"] and not table.incomplete["English"]
