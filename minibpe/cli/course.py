"""The commands for taking the course and for teaching it."""

import re
import secrets
from argparse import Namespace
from pathlib import Path

from minibpe.course.lab import open_lab
from minibpe.course.notebooks import RECORD, chapters, copy_course
from minibpe.display.escaping import for_terminal
from minibpe.display.style import count
from minibpe.errors import MinibpeError, number_between, whole_number
from minibpe.files import require_folder_of, write_atomically

DEFAULT_FOLDER = Path("minibpe-course")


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
    _copy(folder := arguments.folder or DEFAULT_FOLDER)
    open_lab(folder, arguments.for_lab)


def progress(arguments: Namespace) -> None:
    from minibpe.course.grading import marking, reports, runner, submissions

    folder = arguments.folder or (Path() if Path(RECORD).exists() else DEFAULT_FOLDER)
    notebooks, copies = submissions.own_notebooks(folder)
    (marks,) = marking.mark([submissions.Submission(notebooks)], 0, runner.Limits())
    print(reports.feedback(marks, [path.stem for path in chapters()]))
    for copy in copies:
        print(for_terminal(f"\nLeft out {copy}, which is another copy of the course."))


def _make_room(output: Path, feedback: Path, handed_in: Path) -> None:
    """Refuse now what could not be written after the marking, or must not be."""
    from minibpe.course.grading.submissions import notebooks_in

    require_folder_of(output)
    if output.is_file() and output.resolve().is_relative_to(handed_in.resolve()):
        with output.open("rb") as file:
            if not re.match(rb"learner,.*total,possible,problems", file.readline(1 << 16)):
                raise MinibpeError(f"{output} was handed in. Choose another --output.")
    if feedback.exists() and (not feedback.is_dir() or notebooks_in(feedback)):
        raise MinibpeError(f"{feedback} is in the way of the feedback. Choose another --output.")
    feedback.mkdir(exist_ok=True)
    require_folder_of(feedback / "learner.txt")


def grade(arguments: Namespace) -> None:
    from minibpe.course.grading import marking, reports, runner, submissions

    output: Path = arguments.output
    if output.suffix.lower() != ".csv":
        raise MinibpeError(f"--output must name a .csv file, not {output}.")
    feedback = output.with_name(f"{output.stem}-feedback")
    chosen = marking.resolve_chapters(arguments.chapters)
    seconds = number_between("--time-limit", arguments.time_limit, 1)
    limits = runner.Limits(seconds, whole_number("--memory-limit", arguments.memory_limit, 200))
    seed = secrets.randbelow(10**6) + 1 if arguments.seed is None else arguments.seed
    learners, strays = submissions.find_learners(arguments.folder, ignore=feedback)
    _make_room(output, feedback, arguments.folder)

    print(f"Marking {count(len(learners), 'learner')} with --seed {seed}.", flush=True)
    marks = dict(zip(learners, marking.mark(learners.values(), seed, limits, chosen), strict=True))
    chosen = chosen or set().union(*(one.chapters for one in marks.values()))
    names = marking.exercises_of(chosen)

    write_atomically(output, reports.spreadsheet(marks, names).encode())
    for name, one in zip(reports.file_names(marks), marks.values(), strict=True):
        write_atomically(feedback / name, (reports.feedback(one, chosen) + "\n").encode())
    print(f"Chapters counted: {', '.join(sorted(chosen)) or 'none'}\n")
    print(reports.summary(marks, names))
    if strays := [name for name in strays if name != output.name]:
        print(for_terminal(f"\nNot notebooks, so left out: {', '.join(strays)}"))
    print(for_terminal(f"\nWrote {output}, and a file for each learner in {feedback}."))
