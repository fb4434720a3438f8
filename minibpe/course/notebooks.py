"""The chapters as files: the answer key, and giving a learner a copy."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from minibpe.course.registry import find
from minibpe.data import bundled
from minibpe.errors import MinibpeError
from minibpe.files import write_atomically

Notebook = dict[str, Any]
# The checksum of each chapter as it was handed to the learner.
RECORD = ".minibpe-chapters.json"


def chapters() -> list[Path]:
    return sorted(bundled.folder("notebooks").glob("[0-9][0-9]_*.ipynb"))


def exercise_of(cell: dict[str, Any]) -> str | None:
    """The exercise that a cell is the stub of."""
    name: str | None = cell["metadata"].get("minibpe", {}).get("exercise")
    return name


def answer_key(chapter: Path) -> Notebook:
    """The chapter with each solution in place of its stub, and without the stubs' outputs."""
    notebook: Notebook = json.loads(chapter.read_bytes())
    for cell in notebook["cells"]:
        if name := exercise_of(cell):
            cell["source"] = find(name).source.splitlines(keepends=True)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return notebook


class Copied(NamedTuple):
    written: list[Path]
    kept: list[Path]
    outdated: list[Path]  # kept, though this course has a newer version


def copy_course(folder: Path, solutions: bool = False) -> Copied:
    """Write the chapters that `folder` lacks, and renew those that were never changed."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MinibpeError(f"Cannot make the folder {folder}: {error.strerror}.") from None
    return _write_answer_key(folder) if solutions else _write_chapters(folder)


def _write_answer_key(folder: Path) -> Copied:
    keys = {
        folder / chapter.name: json.dumps(
            answer_key(chapter), ensure_ascii=False, indent=1
        ).encode()
        for chapter in chapters()
    }
    if any(os.path.lexists(path) and _found(path) != _checksum(key) for path, key in keys.items()):
        raise MinibpeError(
            f"{folder} already has chapters. Give the answer key a folder of its own."
        )
    for target, key in keys.items():
        write_atomically(target, key)
    return Copied(list(keys), [], [])


def _write_chapters(folder: Path) -> Copied:
    given = _given(folder)
    copied = Copied([], [], [])
    for chapter in chapters():
        target, content = folder / chapter.name, chapter.read_bytes()
        checksum, found = _checksum(content), _found(target)
        superseded = checksum not in (found, given.get(chapter.name, checksum))
        if not os.path.lexists(target) or (superseded and found == given[chapter.name]):
            write_atomically(target, content)
            found = checksum
            copied.written.append(target)
        else:
            copied.kept.append(target)
            copied.outdated.extend([target] * superseded)
        # At once, and also for a chapter that an interrupted run wrote and did not record.
        if found == checksum != given.get(chapter.name):
            given[chapter.name] = checksum
            write_atomically(folder / RECORD, json.dumps(given, indent=1).encode())
    return copied


def _found(path: Path) -> str | None:
    return _checksum(path.read_bytes()) if path.is_file() and os.access(path, os.R_OK) else None


def _given(folder: Path) -> dict[str, str]:
    try:
        return dict(json.loads((folder / RECORD).read_bytes()))
    except (OSError, ValueError, TypeError):  # with no record, everything counts as the learner's
        return {}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
