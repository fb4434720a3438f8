"""`my`, hints and solutions."""

import pytest

from minibpe import MinibpeError
from minibpe.course.registry import find
from minibpe.course.session import Session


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
