"""The commands for taking the course and for teaching it."""

import os
import secrets
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from minibpe.course.lab import open_lab
from minibpe.course.notebooks import chapters, copy_course
from minibpe.display.escaping import for_terminal
from minibpe.display.style import count
from minibpe.errors import MinibpeError, number_between, whole_number
from minibpe.files import require_folder_of, write_atomically


def _copy(folder: Path, solutions: bool = False) -> None:
    copied = copy_course(folder, solutions)
    lines = [f"Wrote {count(len(copied.written), 'chapter')} to {folder}."] * bool(copied.written)
    lines += [f"Kept your {count(len(copied.kept), 'chapter')} in {folder}."] * bool(copied.kept)
    if copied.outdated:
        lines.append(
            f"There are newer versions of {', '.join(path.stem for path in copied.outdated)}. "
            "To get one, rename your copy and run this again."
        )
    print(for_terminal("\n".join(lines)))


def init(arguments: Namespace) -> None:
    _copy(arguments.folder, arguments.solutions)


def lab(arguments: Namespace) -> None:
    _copy(arguments.folder)
    open_lab(arguments.folder, arguments.for_lab)


def progress(arguments: Namespace) -> None:
    from minibpe.course.grading import marking, reports, runner, submissions

    if not (notebooks := submissions.notebooks_in(arguments.folder)):
        raise MinibpeError(
            f"{arguments.folder} holds no notebooks. Give the folder of your course."
        )
    marks = marking.mark(notebooks, 0, runner.Limits())
    print(reports.feedback(marks, [path.stem for path in chapters()]))


def grade(arguments: Namespace) -> None:
    from minibpe.course.grading import marking, reports, runner, submissions

    output: Path = arguments.output
    if output.suffix.lower() != ".csv":
        raise MinibpeError(f"--output must name a .csv file, not {output}.")
    require_folder_of(output)
    feedback = output.with_name(f"{output.stem}-feedback")
    chosen = marking.resolve_chapters(arguments.chapters)
    seconds = number_between("--time-limit", arguments.time_limit, 1)
    limits = runner.Limits(seconds, whole_number("--memory-limit", arguments.memory_limit, 200))
    seed = secrets.randbelow(10**6) + 1 if arguments.seed is None else arguments.seed
    learners, strays = submissions.find_learners(arguments.folder, ignore=feedback)

    print(f"Marking {count(len(learners), 'learner')} with --seed {seed}.", flush=True)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    with ThreadPoolExecutor(min(cores or 1, 8)) as pool:
        results = pool.map(
            lambda paths: marking.mark(paths, seed, limits, chosen), learners.values()
        )
        marks = dict(zip(learners, results, strict=True))
    chosen = chosen or set().union(*(one.chapters for one in marks.values()))
    names = marking.exercises_of(chosen)

    write_atomically(output, reports.spreadsheet(marks, names).encode())
    feedback.mkdir(exist_ok=True)
    for name, one in zip(reports.file_names(marks), marks.values(), strict=True):
        write_atomically(feedback / name, (reports.feedback(one, chosen) + "\n").encode())
    print(f"Chapters counted: {', '.join(sorted(chosen)) or 'none'}\n")
    print(reports.summary(marks, names))
    if strays := [name for name in strays if name != output.name]:
        print(for_terminal(f"\nNot notebooks, so left out: {', '.join(strays)}"))
    print(for_terminal(f"\nWrote {output}, and a file for each learner in {feedback}."))
