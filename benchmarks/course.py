"""How long the course makes a learner wait, and how much memory it takes.

python -m benchmarks.course chapters | widgets | grading
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient

from minibpe.course.notebooks import answer_key, chapters
from tests.widgets.panels import PANELS, make, moves


def time_chapters() -> None:
    print("| Chapter | Seconds | Slowest cell | Peak MB |\n|---|---|---|---|")
    for chapter in chapters():
        notebook, peaks, done = nbformat.read(chapter, 4), [0], threading.Event()
        threading.Thread(target=_watch_memory, args=(peaks, done)).start()
        start = time.monotonic()
        NotebookClient(notebook).execute()
        seconds = time.monotonic() - start
        done.set()
        slowest = max(
            _seconds(cell.metadata.execution)
            for cell in notebook.cells
            if "execution" in cell.metadata
        )
        print(
            f"| {chapter.stem} | {seconds:.0f} | {slowest:.0f} | {max(peaks) / 1e6:.0f} |",
            flush=True,
        )


def _watch_memory(peaks: list[int], done: threading.Event) -> None:
    while not done.wait(0.05):
        with suppress(psutil.Error):
            peaks.append(sum(child.memory_info().rss for child in psutil.Process().children()))


def _seconds(times: dict[str, str]) -> float:
    start, end = (datetime.fromisoformat(times[f"iopub.status.{s}"]) for s in ("busy", "idle"))
    return (end - start).total_seconds()


def time_widgets() -> None:
    """Every move of every control. The first time round, tokenizers may still have to load."""
    print(
        "| Widget | Moves | Median ms | Slowest ms | Slowest, first time |\n|---|---|---|---|---|"
    )
    for title in PANELS:
        panel = make(title)
        start = dict(panel.values)
        changes = [move for control in panel.view["controls"] for move in moves(control, start)]
        rounds: list[list[float]] = [[], []]
        for times in rounds:
            for change in changes:
                before = time.perf_counter()
                panel.set(**start | change)
                times.append(1000 * (time.perf_counter() - before))
        first, later = rounds
        print(
            f"| {title} | {len(later)} | {statistics.median(later):.0f} | {max(later):.0f} | "
            f"{max(first):.0f} |"
        )


def time_grading() -> None:
    """Sixty answer keys of the Part I chapter with the most to check."""
    with tempfile.TemporaryDirectory() as folder:
        for number in range(60):
            Path(folder, f"learner{number}.ipynb").write_text(
                json.dumps(answer_key(chapters()[3])), encoding="utf-8"
            )
        start = time.monotonic()
        command = ["grade", folder, "--output", str(Path(folder, "grades.csv"))]
        subprocess.run([sys.executable, "-m", "minibpe", *command], check=True)
        print(f"60 submissions of {chapters()[3].stem}: {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    parts = {"chapters": time_chapters, "widgets": time_widgets, "grading": time_grading}
    for name in sys.argv[1:] or parts:
        parts[name]()
