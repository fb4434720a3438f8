"""Exercises by name, loaded from a folder. A name never changes: saved notebooks depend on it."""

import importlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from minibpe.course.exercise import Exercise, FunctionExercise, ValueExercise
from minibpe.data import bundled
from minibpe.errors import MinibpeError, suggestion

Solution = TypeVar("Solution", bound=Callable[..., Any])


class Chapter:
    """Declares the exercises of one chapter, in the order that the notebook asks them."""

    def __init__(self, notebook: str) -> None:
        self._notebook = notebook
        self.exercises: list[Exercise] = []

    def function(self, **details: Any) -> Callable[[Solution], Solution]:
        """A decorator for a solution. See `FunctionExercise` for the details."""

        def declare(function: Solution) -> Solution:
            details.update(name=function.__name__, chapter=self._notebook, function=function)
            self.exercises.append(FunctionExercise(**details))
            return function

        return declare

    def value(self, name: str, **details: Any) -> None:
        self.exercises.append(ValueExercise(name=name, chapter=self._notebook, **details))


class References:
    """What `my` means inside a solution: the other solutions."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # tools probe a module's objects for special methods
            raise AttributeError(name)
        return find(name).reference


@cache
def load_exercises(folder: Path) -> dict[str, Exercise]:
    """Run each Python file of a folder, and collect what its `chapter` declares."""
    # The folder becomes a package of its own, so that its files can import one another.
    package = ModuleType(f"minibpe_exercises_{abs(hash(folder))}")
    package.__path__ = [str(folder)]
    sys.modules[package.__name__] = package
    exercises: dict[str, Exercise] = {}
    for path in sorted(folder.glob("[!_.]*.py")):
        module = importlib.import_module(f"{package.__name__}.{path.stem}")
        for exercise in getattr(module, "chapter", Chapter("")).exercises:
            if exercises.setdefault(exercise.name, exercise) is not exercise:
                raise MinibpeError(f"Two exercises in {folder} are named {exercise.name}.")
    return exercises


@cache
def all_exercises() -> dict[str, Exercise]:
    return load_exercises(bundled.folder("notebooks") / "exercises")


def find(name: object) -> Exercise:
    exercises = all_exercises()
    if not isinstance(name, str):
        raise MinibpeError('Give the name of the exercise in quotes, as in hint("look_up").')
    if name not in exercises:
        raise MinibpeError(f"No exercise is named {name!r}.{suggestion(name, exercises)}")
    return exercises[name]
