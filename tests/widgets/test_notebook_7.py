"""A chapter and its widget in Jupyter Notebook 7."""

from minibpe.cli import main
from tests.lab import PATIENCE, TOKEN, chromium, serve
from tests.support import need

NOTEBOOK = ["notebook", "course", "--allow-root", "--JupyterNotebookApp.expose_app_in_browser=True"]
IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


def test_a_chapter_runs_and_its_widget_answers_the_keyboard(tmp_path):
    need("notebook")
    expect = need("playwright.sync_api").expect
    main(["init", str(tmp_path / "course"), "--chapters", "02"])
    with chromium() as browser, serve(tmp_path, program=NOTEBOOK) as address:
        page = browser.new_page(viewport={"width": 1024, "height": 800})
        page.set_default_timeout(PATIENCE)
        page.goto(f"{address}/notebooks/02_character_bpe.ipynb?token={TOKEN}")
        page.wait_for_function(IDLE)
        stub = page.locator(".jp-CodeCell .cm-content", has_text="newest_pieces = ...")
        stub.fill("newest_pieces = ['new', 'est']")
        page.evaluate("window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)")
        expect(page.get_by_text("✓ Passed: newest_pieces")).to_have_count(1)
        expect(page.locator("[data-mime-type='application/vnd.jupyter.error']")).to_have_count(0)

        cells, panel = page.locator(".jp-Cell").count(), page.locator(".mb-panel").first
        expect(panel).to_contain_text("After 2 merges")
        panel.get_by_role("slider").press("ArrowRight")
        expect(panel).to_contain_text("After 3 merges")
        panel.get_by_label("Step forward").press("x")
        assert page.locator(".jp-Cell").count() == cells
