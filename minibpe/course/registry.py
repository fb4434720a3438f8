"""Exercises by name, loaded from a folder. A name never changes: saved notebooks depend on it."""

import copy
import importlib
import sys
import traceback
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from minibpe.course.exercise import (
    Arguments,
    ExampleExercise,
    Exercise,
    FunctionExercise,
    ValueExercise,
)
from minibpe.data import bundled
from minibpe.errors import MinibpeError, suggestion

Solution = TypeVar("Solution", bound=Callable[..., Any])

# What an instructor's folder is called, beside the notebooks as the course's own is.
FOLDER = "exercises"
own_folder: Path | None = None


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

    def examples(
        self, name: str, examples: Sequence[tuple[Arguments, Any]], **details: Any
    ) -> None:
        """A function that is tried only on these (arguments, result), so that no solution shows."""

        def known(*arguments: Any) -> Any:
            for given, result in examples:
                if given == arguments:
                    return copy.deepcopy(result)
            raise MinibpeError(f"{name} has no public solution. Make your answer pass its check.")

        calls = [given for given, _ in examples]
        if not calls or not all(isinstance(call, tuple) for call in calls):
            raise MinibpeError(f"Write each example of {name} as ((first, second), result)")
        details = {"why": "", "case": None, "always": calls, "function": known} | details
        self.exercises.append(ExampleExercise(name=name, chapter=self._notebook, **details))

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
        try:
            module = importlib.import_module(f"{package.__name__}.{path.stem}")
        except Exception as error:  # an instructor's file can fail in any way
            lines = [
                at
                for frame, at in traceback.walk_tb(error.__traceback__)
                if frame.f_code.co_filename == str(path)
            ]
            where = f"{path}, line {lines[-1]}" if lines else path
            raise MinibpeError(f"Cannot load {where}: {type(error).__name__}: {error}") from None
        for exercise in getattr(module, "chapter", Chapter("")).exercises:
            if exercises.setdefault(exercise.name, exercise) is not exercise:
                raise MinibpeError(f"Two exercises in {folder} are named {exercise.name}.")
    return exercises


@cache
def course_exercises() -> dict[str, Exercise]:
    return load_exercises(bundled.folder("notebooks") / FOLDER)


def use_exercises(folder: Path | None) -> dict[str, Exercise]:
    """Add a folder's exercises to the course's from now on, in place of any other folder's."""
    global own_folder
    found = folder.resolve() if folder and folder.is_dir() else None
    own = load_exercises(found) if found else {}
    own_folder = found
    return own


def all_exercises() -> dict[str, Exercise]:
    """An instructor's exercise takes the place of the course's of the same name."""
    return course_exercises() | load_exercises(own_folder) if own_folder else course_exercises()


def find(name: object) -> Exercise:
    exercises = all_exercises()
    if not isinstance(name, str):
        raise MinibpeError('Give the name of the exercise in quotes, as in hint("look_up").')
    if name not in exercises:
        otherwise = f" An instructor's own go in a folder named {FOLDER}, beside the notebook."
        raise MinibpeError(
            f"No exercise is named {name!r}.{suggestion(name, exercises) or otherwise}"
        )
    return exercises[name]
