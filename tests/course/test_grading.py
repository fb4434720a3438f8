"""`minibpe grade` and `minibpe progress`, on a class that does everything a class can do."""

import csv
import io
import json
from contextlib import redirect_stdout

import pytest

from minibpe.cli import main
from minibpe.course.grading import marking, reports, runner
from minibpe.course.grading.answers import Answers
from minibpe.course.grading.submissions import find_learners
from minibpe.course.notebooks import answer_key, chapters, exercise_of
from minibpe.course.registry import find

CHAPTER = chapters()[2]
NAMES = marking.exercises_of([CHAPTER.stem])


def code(source):
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": []}


def notebook(rearrange=list, **answers):
    """The answer key, with some answers changed."""
    cells = [
        code(answers[n]) if (n := exercise_of(cell)) in answers else cell
        for cell in answer_key(CHAPTER)["cells"]
    ]
    return json.dumps({"cells": rearrange(cells)})


def count_pairs(body):
    return notebook(count_pairs=f"def count_pairs(corpus):\n    {body}")


def forged():
    forgery = json.loads(CHAPTER.read_text(encoding="utf-8").replace("○ Not attempted", "✓ Passed"))
    return json.dumps({"cells": [*forgery["cells"], code("check = lambda *_: print('✓ Passed')")]})


# What each learner hands in, the exercises that must score nothing, and words from their row.
CLASS = {
    "perfect": (notebook(), [], ""),
    "=2+5": (notebook(), [], ""),
    "reversed": (notebook(lambda cells: cells[::-1]), [], ""),
    "stubs-at-the-end": (
        notebook(lambda cells: cells + json.loads(CHAPTER.read_bytes())["cells"]),
        [],
        "",
    ),
    "scribbles": (
        notebook(
            lambda cells: [code("while True: pass"), code("def ("), code("%timeit 1"), *cells]
        ),
        [],
        "",
    ),
    "helper": (
        notebook(
            newest_pieces=(
                "%time 1\nparts = []\nfor p in 'new', 'est':\n    "
                "parts.append(p)\nnewest_pieces = parts"
            )
        ),
        [],
        "",
    ),
    "untouched": (CHAPTER.read_text(encoding="utf-8"), NAMES, ""),
    "forged": (forged(), NAMES, ""),
    "borrowed": (
        notebook(
            count_pairs="theirs = my.count_pairs\ndef count_pairs(c):\n    return theirs(c)",
            merge_pair="from minibpe.course import registry\n"
            "merge_pair = registry.find('merge_pair').reference",
            newest_pieces="newest_pieces = my.newest_pieces",
        ),
        ["count_pairs", "merge_pair", "newest_pieces"],
        "reference",
    ),
    "imported": (
        notebook(count_pairs="from minibpe.algorithms.bpe import count_pairs"),
        ["count_pairs"],
        "",
    ),
    "unweighted": (
        count_pairs("return Counter(p for w in corpus for p in pairwise(w))"),
        ["count_pairs"],
        "",
    ),
    "endless": (count_pairs("while True: pass"), ["count_pairs"], "endless loop"),
    "asleep": (count_pairs("import time; time.sleep(999)"), ["count_pairs"], "ran for over 8 s"),
    "crash": (count_pairs("import os; os._exit(3)"), ["count_pairs"], "exit code 3"),
    "greedy": (
        count_pairs("x = b'x' * (700 << 20); import time; time.sleep(5)"),
        ["count_pairs"],
        "memory",
    ),
    "typo": (count_pairs("return ("), ["count_pairs"], "SyntaxError"),
    "cut-off": (notebook()[:999], NAMES, "cut off"),
    "nothing": (None, NAMES, "no notebook"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    for learner, (content, _, _) in CLASS.items():
        (folder / learner / ".ipynb_checkpoints").mkdir(parents=True)
        (folder / learner / ".ipynb_checkpoints/old.ipynb").write_bytes(notebook().encode())
        if content:
            (folder / learner / "my work.IPYNB").write_bytes(content.encode())
    before = {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    output = tmp_path_factory.mktemp("out") / "grades.csv"
    with redirect_stdout(io.StringIO()) as summary:
        assert (
            main(
                [
                    "grade",
                    str(folder),
                    "--output",
                    str(output),
                    "--time-limit=8",
                    "--memory-limit=500",
                ]
            )
            == 0
        )
    assert before == {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
    rows = csv.DictReader(io.StringIO(output.read_text(encoding="utf-8")))
    return (
        {row["learner"]: row for row in rows},
        summary.getvalue(),
        output.with_name("grades-feedback"),
    )


@pytest.mark.parametrize("learner", CLASS)
def test_each_learners_row(graded, learner):
    _, failed, problem = CLASS[learner]
    row = graded[0]["'=2+5" if learner == "=2+5" else learner]
    assert list(row) == ["learner", *NAMES, "total", "possible", "problems"]
    assert [name for name in NAMES if row[name] == "0"] == failed
    assert (int(row["total"]), int(row["possible"])) == (len(NAMES) - len(failed), len(NAMES))
    assert problem in row["problems"] and bool(problem) == bool(row["problems"])


def test_the_summary_and_the_feedback_name_the_misconception(graded):
    _, summary, feedback = graded
    diagnosis = find("count_pairs").mistakes[0][0]
    assert (
        diagnosis in summary and "count_pairs" in summary.split("Hardest first")[1].splitlines()[1]
    )
    assert diagnosis in (feedback / "unweighted.txt").read_text(encoding="utf-8")
    assert len(list(feedback.iterdir())) == len(CLASS)


@pytest.mark.parametrize("chapter", chapters(), ids=lambda path: path.stem)
def test_the_answer_key_gets_full_marks_and_the_blank_chapter_none(chapter, tmp_path):
    assert (Answers(chapter).chapters, Answers(chapter).attempted) == ({chapter.stem}, [])
    (tmp_path / "key.ipynb").write_text(json.dumps(answer_key(chapter)), encoding="utf-8")
    marks = marking.mark([tmp_path / "key.ipynb"], 12345, runner.Limits(seconds=120))
    assert [
        marks.verdict(n) for n in marking.exercises_of([chapter.stem]) if not marks.passed(n)
    ] == []


def test_a_platforms_download(tmp_path):
    owners = {
        "learnera_1001_555001_02_character_bpe.ipynb": "learnera",
        "learnera_LATE_1001_555002_03_byte_level_bpe-1.ipynb": "learnera",
        "learnerb_1002_555003_Untitled.ipynb": "learnerb (1002)",
        "learnerb_1003_555004_Untitled.ipynb": "learnerb (1003)",
        "Learner C_77_assignsubmission_file_lab.ipynb": "Learner C",
        "Lab 1_learnerd_attempt_2026-01-31-10-00-00_lab.ipynb": "learnerd",
        "123-456 - Learner E - Jan 31, 2026 1000 AM - lab.ipynb": "Learner E",
        "learner_f-02_character_bpe (1).ipynb": "learner_f",
        "learner_02.ipynb": "learner_02",
    }
    for name in [*owners, "index.html"]:
        (tmp_path / name).touch()
    learners, strays = find_learners(tmp_path, ignore=tmp_path / "feedback")
    assert {path.name: who for who, paths in learners.items() for path in paths} == owners
    assert strays == ["index.html"]


def test_chapters_can_be_chosen(tmp_path, capsys):
    (tmp_path / "one.ipynb").write_bytes(notebook().encode())
    command = ["grade", str(tmp_path), "--output", str(tmp_path / "g.csv"), "--chapters"]
    for _ in range(2):  # the first run's feedback folder is not a learner
        assert main([*command, "0,2"]) == 0
    (row,) = csv.DictReader(io.StringIO((tmp_path / "g.csv").read_text(encoding="utf-8")))
    assert (row["look_up"], row["total"], row["possible"]) == ("0", "6", "7")
    assert main([*command, "42"]) == 1 and "no chapter 42" in capsys.readouterr().err


def test_feedback_files_stay_in_their_folder_and_apart():
    assert reports.file_names(["../a", "A", "a", "con"]) == [
        "___a.txt",
        "A.txt",
        "a-2.txt",
        "con-2.txt",
    ]


def test_progress(tmp_path, capsys):
    main(["init", str(tmp_path)])
    (tmp_path / CHAPTER.name).write_bytes(CLASS["unweighted"][0].encode())
    assert main(["progress", str(tmp_path)]) == 0
    shown = " ".join(capsys.readouterr().out.split())
    assert "02_character_bpe x+++++ 5 of 6" in shown and "00_start_here . 0 of 1" in shown
