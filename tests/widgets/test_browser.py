"""The widgets in real JupyterLab, started with `minibpe lab`."""

import urllib.error

import nbformat
import pytest

from minibpe.course.notebooks import chapters
from tests.lab import Tab, chromium, fetch, serve
from tests.support import need
from tests.widgets.panels import AWKWARD, PANELS, SETUP, TEXT_BOXES

SEARCH = """
from minibpe.display.style import message
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel
from minibpe.widgets.widget import Widget

names = [("Ewenki", ""), ("Éwé", ""), ("Farsi, Western", "Persian pes"), ("Føroyskt", ["fao"])]
form = [controls.search("names", "Names", names, 3)]
Panel(Widget("Search", lambda _: form, lambda values: message(repr(values.names)), names=[]))
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with chromium() as browser, serve(home) as address:
        yield browser, address, home / "minibpe-course"


@pytest.fixture(scope="module")
def tab(lab):
    browser, address, folder = lab
    sources = [SETUP, *PANELS.values(), "FilePicker()", SEARCH]
    cells = [nbformat.v4.new_code_cell(code) for code in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), folder / "all.ipynb")
    tab = Tab(browser, address, "all.ipynb")
    tab.run_all()
    yield tab
    assert tab.errors == []


@pytest.fixture(scope="module")
def expect():
    return need("playwright.sync_api").expect


def settled(panel, expect):
    expect(panel).to_have_attribute("aria-busy", "false")
    return panel.locator(".mb-picture").inner_html()


def test_the_server_wants_a_token(lab):
    with pytest.raises(urllib.error.HTTPError, match="403"):
        fetch(f"{lab[1]}/api/contents")


def test_lab_opens_on_the_first_chapter_and_it_keeps_its_pictures_overnight(lab, expect):
    browser, address, folder = lab
    today = Tab(browser, address)
    expect(today.page.locator("h1").first).to_contain_text("00 · Start here")
    expect(today.page.get_by_text("A still picture")).to_have_count(1)
    today.run_all()
    today.panel("Playground")
    today.command("docmanager:save")
    today.close()
    assert (folder / chapters()[0].name).read_bytes() != chapters()[0].read_bytes()

    tomorrow = Tab(browser, address, chapters()[0].name)
    expect(tomorrow.page.get_by_text("A still picture")).to_have_count(1)
    expect(tomorrow.page.locator(".jp-OutputArea code", has_text="41236")).to_have_count(1)
    expect(tomorrow.page.get_by_text("model not found")).to_have_count(0)
    tomorrow.close()


def test_the_playground_links_tokens_across_rows(tab, expect):
    panel = tab.panel("Playground")
    panel.get_by_label("Text", exact=True).fill("strawberry")
    expect(panel).to_contain_text("10 characters")
    panel.locator("code", has_text="16876").hover()  # BERT's one token for the whole word
    expect(panel.locator(".mb-lit", has_text="19772")).to_have_count(1)  # GPT-4o's `berry`


@pytest.mark.parametrize("title", ["Playground", "Your file"])
def test_a_file_can_be_uploaded(tab, expect, title):
    panel = tab.panel(title)

    def upload(content):
        file = {"name": "<b>.csv", "mimeType": "text/csv", "buffer": content}
        panel.locator("input[type=file]").set_input_files(file)

    upload(bytes(6 << 20))
    expect(panel).to_contain_text("up to 5 MB. Use read_text")
    upload("subject;body\r\nHi;Où est le café ?\r\n".encode("cp1252"))
    expect(panel).to_contain_text("which column")
    panel.get_by_label("Column").fill("Body")
    expect(panel).to_contain_text("<b>.csv: 1 document, 16 characters")
    expect(panel).to_contain_text("read as cp1252")
    if title == "Playground":
        panel.get_by_role("button", name="Numbers").click()
        expect(panel.get_by_label("Column")).to_be_hidden()


def test_names_are_searched_for_from_the_keyboard(tab, expect):
    panel = tab.panel("Search")
    box, picture = panel.get_by_role("combobox", name="Names"), panel.locator(".mb-picture")
    for typed, found in {
        "EWE": ["Éwé", "Ewenki"],
        "west far": ["Farsi, Western"],
        "pers": ["Farsi, Western"],
        "foro": ["Føroyskt"],
        "fao": ["Føroyskt"],
        "enki": ["No match. Add “enki”"],
    }.items():
        box.fill(typed)
        expect(panel.get_by_role("option")).to_have_text(found)

    def press(*keys):
        for key in keys:
            tab.page.keyboard.press(key)

    box.fill("")
    press("Enter", *"ew", "ArrowDown", "Enter", *"ewe", "Enter", *"ewe", "Enter", *"<b>", "Enter")
    expect(picture).to_have_text("['Éwé', '<b>']")
    press(*"ewen", "Enter", *"pes", "Enter")
    expect(panel).to_contain_text("3 is the most")
    expect(picture).to_have_text("['Éwé', '<b>', 'Ewenki']")
    press("Shift+Tab", "Enter")
    expect(picture).to_have_text("['Éwé', '<b>']")
    expect(panel).not_to_contain_text("is the most")
    press("Enter")
    expect(picture).to_have_text("['Éwé', '<b>', 'Farsi, Western']")
    panel.get_by_label("Remove Éwé").click()
    box.click()
    panel.get_by_role("option", name="Føroyskt").click()
    expect(picture).to_have_text("['<b>', 'Farsi, Western', 'Føroyskt']")


def test_the_stepper_steps_and_plays(tab, expect):
    panel = tab.panel("Merge stepper")
    panel.get_by_label("Step forward").press("Enter")
    expect(panel).to_contain_text("After 1 merge:")
    panel.get_by_role("slider").press("End")
    expect(panel).to_contain_text("Every word is one piece")
    panel.get_by_label("Step back").click()
    expect(panel).to_contain_text("After 11 merges")
    panel.get_by_label("Play").click()
    expect(panel).to_contain_text("After 12 merges")
    expect(panel.get_by_label("Play")).to_be_visible()


@pytest.mark.parametrize("title", PANELS)
def test_works_from_the_keyboard(tab, expect, title):
    panel = tab.panel(title)
    pictures = {settled(panel, expect)}
    for control in panel.locator("input[type=range], select").all():
        for key in "Home", "End", "ArrowUp":
            control.press(key)
            pictures.add(settled(panel, expect))
    for control in panel.locator(".mb-examples button").all():
        control.press("Enter")
        pictures.add(settled(panel, expect))
    assert len(pictures) > 2
    assert not [picture for picture in pictures if "The widget failed" in picture]
    panel.locator(".mb-picture").press("ArrowRight")
    expect(panel.locator(".mb-status")).not_to_be_empty()


@pytest.mark.parametrize("title", TEXT_BOXES)
def test_typed_text_stays_text(tab, expect, title):
    panel = tab.panel(title)
    cells = tab.page.locator(".jp-Cell").count()
    boxes = panel.get_by_role("textbox").all()
    assert len(boxes) == len(TEXT_BOXES[title])
    for box in boxes:
        before = box.input_value()
        box.fill(AWKWARD)
        box.press_sequentially("ba")  # JupyterLab's keys for adding cells
        assert "The widget failed" not in settled(panel, expect)
        expect(box).to_have_value(AWKWARD + "ba")
        expect(panel.locator("script, mjx-container")).to_have_count(0)
        box.fill("1" * 50_000)
        expect(panel).to_contain_text("takes up to")
        box.fill(before)
    assert tab.page.locator(".jp-Cell").count() == cells


def test_the_panels_follow_the_dark_theme(tab):
    tab.theme("Dark")
    for title in PANELS:
        ink = tab.panel(title).evaluate("node => getComputedStyle(node).color")
        assert ink.startswith(("rgb(255, 255, 255", "rgba(255, 255, 255"))
