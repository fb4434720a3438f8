"""Finding the answers in a notebook by name, and the code that each one needs."""

import ast
import json
import re
import symtable
import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from minibpe import files
from minibpe.course.registry import all_exercises
from minibpe.errors import MinibpeError

MAX_NOTEBOOK = 64 << 20
# Notebook commands, which are not Python.
_MAGIC = re.compile(r"^([ \t]*)(?:[%!?][^=\s].*|[\w.]+\?{1,2})$", re.MULTILINE)


@dataclass(frozen=True)
class Statement:
    source: str
    binds: frozenset[str]
    changes: frozenset[str]
    reads: frozenset[str]
    unfilled: bool = False
    syntax_error: str = ""


class Answers:
    """The top-level statements of a notebook's code cells. Its outputs are never looked at."""

    def __init__(self, path: Path) -> None:
        self.statements = [s for source in _code_cells(path) for s in _statements(source)]
        named = {name for s in self.statements for name in s.binds if name in all_exercises()}
        votes = Counter(all_exercises()[name].chapter for name in sorted(named))
        # A chapter may import or paste in a function of another. That is not handing it in.
        self.chapters = {c for c, n in votes.items() if n == max(votes.values()) or n > 2}
        self.attempted = [
            name
            for name, exercise in all_exercises().items()
            if exercise.chapter in self.chapters
            and any(name in s.binds and not s.unfilled for s in self.statements)
        ]

    def needed_for(self, name: str) -> list[Statement]:
        """In order, the statements that make or change the name, or anything that those use."""
        names, chosen = {name, "*"}, set[int]()
        while new := {
            at
            for at, s in enumerate(self.statements)
            if at not in chosen and (s.binds | s.changes) & names
        }:
            chosen |= new
            names = names.union(*(self.statements[at].reads for at in new))
        return [self.statements[at] for at in sorted(chosen)]


def _code_cells(path: Path) -> list[str]:
    content = files.read_bytes(path, MAX_NOTEBOOK)
    try:
        cells = json.loads(content)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise MinibpeError("it is cut off, or is not a notebook") from None


def _statements(cell: str) -> list[Statement]:
    failure = ""
    for source in cell, _MAGIC.sub(r"\1pass", cell):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # about the learner's escapes and comparisons
                return [_describe(node) for node in ast.parse(source).body]
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            failure = f"{type(error).__name__}: {error}"
    names = frozenset(a or b for a, b in re.findall(r"^(?:def (\w+)|(\w+) *=)", cell, re.MULTILINE))
    return [Statement(cell, names, frozenset(), frozenset(), syntax_error=failure)]


def _describe(node: ast.stmt) -> Statement:
    source = ast.unparse(node)
    top = symtable.symtable("from __future__ import annotations\n" + source, "cell", "exec")
    binds = {s.get_name() for s in top.get_symbols() if s.is_assigned() or s.is_imported()}
    reads = {s.get_name() for s in top.get_symbols() if s.is_referenced()}
    scopes = top.get_children()
    for scope in scopes:
        reads |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
        scopes += scope.get_children()
    if isinstance(node, ast.ImportFrom) and node.names[0].name == "*":
        return Statement(source, frozenset(), frozenset("*"), frozenset())  # it may bind any name
    unfilled = bool(re.fullmatch(r"def [^\n]*:\n +return \.\.\.|\w+ = \.\.\.", source))
    return Statement(
        source, frozenset(binds - {"annotations"}), _changed(node), frozenset(reads), unfilled
    )


def _changed(statement: ast.stmt) -> frozenset[str]:
    """The names in `name[key] = ...` and `name.method(...)`, outside any function."""
    names = set()
    for node in (
        () if isinstance(statement, ast.FunctionDef | ast.ClassDef) else ast.walk(statement)
    ):
        match node:
            case (
                ast.Expr(ast.Call(ast.Attribute(target)))
                | ast.Subscript(target, ctx=ast.Store())
                | ast.Attribute(target, ctx=ast.Store())
            ):
                with suppress(StopIteration):
                    names.add(next(n.id for n in ast.walk(target) if isinstance(n, ast.Name)))
    return frozenset(names)
