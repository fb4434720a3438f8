"""Which exercises count, and for how many points."""

import math
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from minibpe.course.registry import all_exercises, find, own_exercises
from minibpe.errors import MinibpeError

# What each exercise that counts is worth, in the course's order.
Points = Mapping[str, float]


@dataclass(frozen=True)
class Assignment:
    chapters: Collection[str] = ()  # if there are none, those that were handed in
    named: Collection[str] = ()  # if there are any, these and no others
    core_only: bool = False
    weights: Points = field(default_factory=dict)

    def __post_init__(self) -> None:
        if self.named and (self.chapters or self.core_only):
            raise MinibpeError("--only names all that counts. Leave out --chapters and --core.")
        if not self.candidates():
            raise MinibpeError("No exercise is left to count.")
        if idle := [name for name in self.weights if name not in self.candidates()]:
            raise MinibpeError(
                f"{idle[0]} has a weight, but is not among the exercises that count."
            )

    def candidates(self) -> Points:
        """All that could count, before it is known what was handed in."""
        return self.points({exercise.chapter for exercise in all_exercises().values()})

    def points(self, handed_in: Collection[str]) -> Points:
        chapters = self.chapters or {*handed_in, *(find(name).chapter for name in self.weights)}

        def counts(name: str) -> bool:
            if self.named:
                return name in self.named
            chosen = find(name).chapter in chapters or name in own_exercises()
            return chosen and not (self.core_only and find(name).stretch)

        return {name: self.weights.get(name, 1) for name in all_exercises() if counts(name)}


def parse_names(typed: Iterable[str]) -> list[str]:
    return [find(name).name for word in typed for name in word.split(",") if name]


def parse_weights(typed: Iterable[str]) -> Points:
    """
    >>> parse_weights(["count_pairs=2", "merge_pair=0.5"])
    {'count_pairs': 2, 'merge_pair': 0.5}
    """
    weights: dict[str, float] = {}
    for word in typed:
        name, _, written = word.partition("=")
        try:
            weight = float(written)
        except ValueError:
            weight = math.nan
        if not 0 <= weight < math.inf:
            raise MinibpeError(f"Write a weight as count_pairs=2.5, with 0 or more; got {word!r}.")
        if find(name).name in weights:
            raise MinibpeError(f"{name} has two weights. Give it one.")
        weights[name] = tidy(weight)
    return weights


def tidy(points: float) -> float:
    """As a person writes it: 3, not 3.0; 0.3, not 0.30000000000000004."""
    return int(points) if (points := round(points, 6)) == int(points) else points
