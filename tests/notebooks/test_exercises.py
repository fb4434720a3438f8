"""Every exercise: the solution passes, the stub is not attempted, mistakes are diagnosed."""

import json

import pytest

from minibpe import MinibpeError
from minibpe.course.exercise import FunctionExercise, ValueExercise
from minibpe.course.notebooks import chapters, exercise_of
from minibpe.course.registry import all_exercises, find
from minibpe.course.session import Session
from tests.notebooks.wrong_values import WRONG_VALUES
from tests.support import ROOT

EXERCISES = all_exercises()
STUBS = {
    name: "".join(cell["source"])
    for chapter in chapters()
    for cell in json.loads(chapter.read_bytes())["cells"]
    if (name := exercise_of(cell))
}
FUNCTIONS = [name for name, found in EXERCISES.items() if isinstance(found, FunctionExercise)]


def test_no_exercise_is_ever_renamed():
    released = (ROOT / "tests/saved/exercises.txt").read_text(encoding="utf-8").split()
    assert sorted(EXERCISES) == sorted(released)


def test_the_notebooks_ask_every_exercise_in_order():
    assert list(STUBS) == list(EXERCISES)


@pytest.mark.parametrize("name", EXERCISES)
def test_the_solution_passes_and_the_stub_is_not_attempted(name):
    exercise = find(name)
    assert exercise.hints and exercise.why
    for seed in range(3):
        assert exercise.judge(exercise.reference, seed).outcome == "passed"
    namespace = {}
    exec("from __future__ import annotations\n" + STUBS[name], namespace)
    assert exercise.judge(namespace[name]).outcome == "not attempted"


@pytest.mark.parametrize("name", FUNCTIONS)
def test_each_known_mistake_gets_its_own_diagnosis(name):
    exercise = find(name)
    assert exercise.mistakes
    for diagnosis, mistake in exercise.mistakes:
        verdict = exercise.judge(mistake)
        assert (verdict.outcome, verdict.diagnosis) == ("wrong", diagnosis)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_returning_one_fixed_result_fails(name):
    exercise = find(name)
    fixed = exercise.reference(*exercise.cases(0)[0])
    assert exercise.judge(lambda *_: fixed).outcome == "wrong"


@pytest.mark.parametrize("name", [n for n, e in EXERCISES.items() if isinstance(e, ValueExercise)])
def test_wrong_values_are_diagnosed(name):
    for value, diagnosis in [*WRONG_VALUES[name], (None, "The answer should be")]:
        verdict = find(name).judge(value)
        assert verdict.outcome == "wrong", value
        assert diagnosis in verdict.diagnosis


def test_a_mistake_is_recognised_by_what_it_does_not_how_it_is_written():
    def apply_merges(word, merges):
        known = sorted({*word, *(a + b for a, b in merges)}, key=len, reverse=True)
        first = next((piece for piece in known if word.startswith(piece)), None)
        return (first, *apply_merges(word[len(first) :], merges)) if word else ()

    verdict = find("apply_merges").judge(apply_merges)
    assert verdict.diagnosis == "This takes the longest match; BPE replays merges in order."
    assert dict(verdict.evidence) == {
        "Input": "apply_merges('abc', [('b', 'c'), ('a', 'b')])",
        "Came out": "('ab', 'c')",
        "Should be": "('a', 'bc')",
    }


def test_another_tie_break_is_accepted():
    def learn_merges(corpus, how_many):
        if not how_many or not (counts := find("count_pairs").reference(corpus)):
            return []
        best = max(counts, key=lambda pair: (counts[pair], pair))
        merged = {find("merge_pair").reference(word, best): n for word, n in corpus.items()}
        return [best, *learn_merges(merged, how_many - 1)]

    assert find("learn_merges").judge(learn_merges).outcome == "passed"


def endless(*_):
    while True:
        try:
            print("again")
        except Exception:
            continue


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (endless, "still running"),
        (lambda ids, table: 1 / 0, "ZeroDivisionError"),
        (lambda ids, table: exit(), "SystemExit"),
        (lambda ids: "", "TypeError"),
        (lambda ids, table: None, "returned nothing"),
        (lambda ids, table: ids.clear(), "changed its input"),
        ("owls", "should be a function"),
    ],
)
def test_a_broken_answer_is_a_verdict_not_a_traceback(answer, expected):
    verdict = Session().check("look_up", answer)
    assert verdict.outcome == "wrong"
    assert expected in repr(verdict)


def test_what_an_answer_returns_stays_text():
    html = Session().check("look_up", lambda ids, table: "<script>")._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html


def test_my_is_the_learners_function_only_while_it_passes():
    session = Session()

    def look_up(ids, table):
        return "".join(map(table.get, ids))

    assert session.my.look_up is find("look_up").reference
    session.check("look_up", look_up)
    assert session.my.look_up is look_up
    session.check("look_up", lambda ids, table: "")
    assert session.my.look_up is find("look_up").reference


def test_the_reference_is_no_answer():
    session = Session()
    assert session.check("look_up", session.my.look_up).outcome == "not attempted"
    assert session.check("look_up", lambda *a: session.my.look_up(*a)).outcome == "wrong"


def test_hints_come_one_at_a_time_and_then_the_solution():
    session = Session()
    first, second = find("look_up").hints
    session.check("look_up", ...)
    assert first in (shown := session.hint().text) and second not in shown
    assert second in session.hint().text
    assert session.solution().text.startswith("def look_up(")
    with pytest.raises(MinibpeError, match="Did you mean 'look_up'"):
        session.hint("lookup")
