"""Marks as a spreadsheet, a summary for the instructor, and feedback for a learner."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping

import regex

from minibpe.course.grading.marking import Marks, exercises_of
from minibpe.course.registry import find
from minibpe.course.verdict import Outcome
from minibpe.display.escaping import for_terminal, one_line, to_csv, to_table

_SIGNS: dict[Outcome, str] = {"passed": "+", "wrong": "x", "not attempted": "."}
_HARDEST = 8


def spreadsheet(learners: Mapping[str, Marks], names: list[str]) -> str:
    rows: list[list[object]] = [["learner", *names, "total", "possible", "problems"]]
    for learner, marks in learners.items():
        points = [int(marks.passed(name)) for name in names]
        rows.append([learner, *points, sum(points), len(names), "; ".join(marks.problems)])
    return to_csv(rows)


def summary(learners: Mapping[str, Marks], names: list[str]) -> str:
    verdicts = {name: [marks.verdict(name) for marks in learners.values()] for name in names}
    tallies = {name: Counter(verdict.outcome for verdict in verdicts[name]) for name in names}
    rows = [
        [
            name + " (stretch)" * find(name).stretch,
            *(str(tallies[name][outcome]) for outcome in _SIGNS),
        ]
        for name in sorted(names, key=lambda name: tallies[name]["passed"])
    ]
    parts = [to_table([["Hardest first", *_SIGNS], *rows])]
    mistakes = Counter(
        (v.name, v.diagnosis) for name in names for v in verdicts[name] if v.diagnosis
    )
    if mistakes:
        lines = [
            f"{n:>4}  {name}: {one_line(why)}" for (name, why), n in mistakes.most_common(_HARDEST)
        ]
        parts.append("\n".join(["Commonest mistakes", *lines]))
    if troubled := [
        one_line(f"  {who}: {'; '.join(m.problems)}") for who, m in learners.items() if m.problems
    ]:
        parts.append("\n".join(["Problems", *troubled]))
    return "\n\n".join(parts)


def by_chapter(marks: Marks, chapters: Collection[str]) -> str:
    rows = []
    for chapter in sorted(chapters):
        names = exercises_of([chapter])
        signs = "".join(_SIGNS[marks.verdict(name).outcome] for name in names)
        rows.append([chapter, signs, f"{sum(map(marks.passed, names))} of {len(names)}"])
    names = exercises_of(chapters)
    rows.append(["Passed", "", f"{sum(map(marks.passed, names))} of {len(names)}"])
    return to_table(rows, left=2) + "\n(+ passed, x wrong, . not attempted)"


def feedback(marks: Marks, chapters: Collection[str]) -> str:
    names = exercises_of(chapters)
    wrong = [repr(marks.verdict(name)) for name in names if marks.verdict(name).outcome == "wrong"]
    left = [name for name in names if marks.verdict(name).outcome == "not attempted"]
    parts = [
        by_chapter(marks, chapters),
        *(f"Problem: {problem}" for problem in marks.problems),
        *wrong,
    ]
    begun = {find(name).chapter for name in marks.verdicts}
    if skipped := [name for name in left if find(name).chapter in begun]:
        parts.append(f"No answer was found, or it still gives `...`: {', '.join(skipped)}.")
    parts += [f"Next to try: {left[0]}, in {find(left[0]).chapter}."] if left else []
    return for_terminal("\n\n".join(parts))


def file_names(learners: Iterable[str]) -> list[str]:
    """A safe file name for each learner, distinct even where capitals do not count."""
    taken: dict[str, str] = {}
    for learner in learners:
        stem = name = (
            regex.sub(r"[^\w -]", "_", unicodedata.normalize("NFC", learner)).strip()[:60] or "_"
        )
        number = 1
        while name.casefold() in taken or regex.fullmatch(r"(?i)con|prn|aux|nul|(com|lpt)\d", name):
            name = f"{stem}-{(number := number + 1)}"
        taken[name.casefold()] = name + ".txt"
    return list(taken.values())
