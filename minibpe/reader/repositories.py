"""A folder of source code: every file as plain text, apart from those that git would ignore."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from minibpe import files
from minibpe.reader.options import MAX_FILE, Options
from minibpe.reader.sources import plain_text

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

# A folder, and the patterns of the `.gitignore` in it.
Rules = tuple[Path, "GitIgnoreSpec"]


def read_repository(options: Options, exclude: Iterable[str] = ()) -> Iterator[tuple[str, str]]:
    """Each file's path and text. A note says how many were left out, and why."""
    root = Path(options.name).expanduser()
    if not root.is_dir():
        raise options.error("a repository is a folder, and this is not one")
    left_out: dict[str, list[str]] = {}
    for path, reason in _walk(root, _rules_above(root), _parse(root, exclude, options), options):
        name = path.relative_to(root).as_posix()
        if not reason:
            try:
                content = files.read_bytes(path, MAX_FILE)
                yield name, plain_text(content, replace(options, name=str(path)))
            except files.UnreadableError:
                reason = "not readable as text"
        if reason:
            left_out.setdefault(reason, []).append(name)
    for reason, names in left_out.items():
        some = ", ".join(names[:5]) + (", ..." if names[5:] else "")
        options.note(f"left out {len(names):,} file{'s' * (len(names) > 1)}, {reason}: {some}")


def _walk(
    folder: Path, ignores: list[Rules], exclude: Rules, options: Options, reason: str = ""
) -> Iterator[tuple[Path, str]]:
    """Each file, with the reason to leave it out if there is one. No link is followed."""
    ignores = ignores if reason else ignores + _read_rules(folder, folder / ".gitignore")
    try:
        entries = sorted(path for path in folder.iterdir() if path.name != ".git")
    except OSError:
        yield folder, "not readable as text"
        return
    for path in entries:
        is_folder = path.is_dir() and not path.is_symlink()
        why = reason or (
            "ignored by git"
            if _matches(ignores, path, is_folder)
            else "excluded" * _matches([exclude], path, is_folder)
        )
        if is_folder:
            yield from _walk(path, ignores, exclude, options, why)
        else:
            yield path, why or "not a plain file" * (path.is_symlink() or not path.is_file())


def _matches(rules: list[Rules], path: Path, is_folder: bool) -> bool:
    """The nearest file that has anything to say decides."""
    for folder, patterns in reversed(rules):
        name = Path(os.path.relpath(path, folder)).as_posix() + "/" * is_folder
        if (verdict := patterns.check_file(name).include) is not None:
            return verdict
    return False


def _rules_above(root: Path) -> list[Rules]:
    """A folder inside a repository is under the rules of those above it too."""
    above = [root.resolve(), *root.resolve().parents]
    top = next((at for at, folder in enumerate(above) if (folder / ".git").exists()), 0)
    rules = _read_rules(above[top], above[top] / ".git/info/exclude")
    for folder in reversed(above[1 : top + 1]):
        rules += _read_rules(folder, folder / ".gitignore")
    return rules


def _read_rules(folder: Path, file: Path) -> list[Rules]:
    if not file.is_file():
        return []
    lines = files.as_text(files.read_bytes(file), errors="replace").split("\n")
    return [_parse(folder, lines, Options(str(file)))]


def _parse(folder: Path, lines: Iterable[str], options: Options) -> Rules:
    from pathspec import GitIgnoreSpec

    try:
        return folder, GitIgnoreSpec.from_lines(lines)
    except ValueError as error:
        raise options.error(str(error)) from None
