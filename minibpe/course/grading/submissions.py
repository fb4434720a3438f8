"""Whose notebook is whose, in a folder of folders or in a learning platform's download."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from minibpe.course.notebooks import RECORD, chapters
from minibpe.errors import MinibpeError

_PLATFORMS = {
    "moodle": r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_.*",
    "blackboard": r"[^_]+_(?P<id>(?:.*_)?(?P<name>[^_]+))_attempt_\d{4}-\d\d-\d\d.*",
    "brightspace": r"(?P<id>\d+)-\d+ - (?P<name>.+?) ?- \w{3} \d+, \d{4} .*",
    # What Canvas's starts with could also be a course and a year, as in cs101_2026_.
    "canvas": r"(?P<name>[^_\d]+)_(?:(?i:late)_)?(?P<id>(?!20\d\d_)\d{3,})_\d{3,}_(?P<rest>.*)",
}
# Some browsers add a suffix to a download.
_SUFFIX = re.compile(r"(?i)\.ipynb(\.json|\.txt)?$")
_COPY = r"(-Copy\d+|-\d$| ?\(\d+\))?"


@dataclass
class Submission:
    notebooks: list[Path]
    problems: list[str] = field(default_factory=list)
    shared_folder: Path | None = None  # whose other files are not this learner's
    # The platform that named the files, and its number for the learner, if that is certain.
    platform: str = ""
    id: str = ""


def _hidden(name: str) -> bool:
    return name.startswith((".", "__MACOSX"))


def _is_folder(path: Path) -> bool:
    return os.path.isdir(path)  # noqa: PTH112 (Path.is_dir raises where it may not look)


def notebooks_in(folder: Path) -> list[Path]:
    """Not Jupyter's checkpoints. A folder that cannot be read is listed, to be reported later."""
    found: list[Path] = []
    for parent, folders, names in os.walk(folder, onerror=lambda e: found.append(Path(e.filename))):
        folders[:] = [name for name in folders if not _hidden(name)]
        found.extend(Path(parent, n) for n in names if _SUFFIX.search(n) and not _hidden(n))
    return sorted(found)


def own_notebooks(folder: Path) -> tuple[list[Path], list[Path]]:
    """One learner's notebooks, and the other copies of the course there, such as an answer key."""
    if not folder.is_dir() or not (notebooks := notebooks_in(folder)):
        raise MinibpeError(f"{folder} holds no notebooks. Give the folder of your course.")
    names = {chapter.name for chapter in chapters()}
    places = {path.parent for path in notebooks if path.name in names}
    given = {place for place in places if os.path.lexists(place / RECORD)}
    copies = given | {place for place in places if {place / n for n in names} <= set(notebooks)}
    own = {folder} & places or given or places - copies or places
    if len(own & copies) > 1:
        listed = ", ".join(map(str, sorted(own & copies)))
        raise MinibpeError(f"{folder} holds several copies of the course. Give one: {listed}.")
    return [path for path in notebooks if path.parent not in copies - own], sorted(copies - own)


def _owner(entry: Path) -> tuple[str, str, str | None]:
    """A name, the platform's number for it, and the piece of work if the owner is only a guess."""
    stem = _SUFFIX.sub("", entry.name)
    for platform in _PLATFORMS.values():
        if found := re.fullmatch(platform, stem, re.DOTALL):
            rest = found.groupdict().get("rest")
            return found["name"], found["id"], rest and re.sub(_COPY + "$", "", rest)
    if not _is_folder(entry):
        full_names = "|".join(path.stem for path in chapters())
        for title in full_names, r"(?<![a-z])ch(?:apter)?[-_ ]?\d\d(?![a-z\d])":
            if found := re.search(rf"(?i)[-_ ]*({title}){_COPY}", stem):
                name = (stem[: found.start()] + stem[found.end() :]).strip("-_ ")
                return name or stem, "", re.findall(r"\d\d", found[1])[0]
    return stem, "", ""


def _platform_of(entry: Path) -> str:
    stem = _SUFFIX.sub("", entry.name)
    return next(
        (name for name, form in _PLATFORMS.items() if re.fullmatch(form, stem, re.DOTALL)), ""
    )


def is_wrapping(entry: Path) -> bool:
    """Whether a download's one entry is a folder round the class's work, and not one learner's."""
    own_work = any((entry / chapter.name).exists() for chapter in chapters())
    return entry.is_dir() and not _platform_of(entry) and not own_work


def find_learners(folder: Path, ignore: Path) -> tuple[dict[str, Submission], list[str]]:
    """Each learner's notebooks, and the names of the loose files that are not notebooks."""
    owned: dict[tuple[str, str], dict[Path, str | None]] = {}
    strays = []
    for entry in sorted(folder.iterdir()):
        if _hidden(entry.name) or os.path.realpath(entry) == os.path.realpath(ignore):
            continue
        name, id, work = _owner(entry)
        if id or _notebooks_of(entry) or _is_folder(entry):
            owned.setdefault((name, id), {})[entry] = work  # one with no notebook gets a row too
        else:
            strays.append(entry.name)
    rows: list[tuple[str, Submission]] = []
    for (name, id), entries in owned.items():
        guessed = [work for work in entries.values() if work is not None]
        # Two files of one chapter, or a file named like a folder, may be two people's.
        if len(guessed) > 1 and ("" in guessed or len(set(guessed)) < len(guessed)):
            for entry in entries:
                others = ", ".join(other.name for other in entries if other != entry)
                doubt = f"kept apart from {others}, which may be the same learner's"
                rows.append((entry.name, Submission(_notebooks_of(entry), [doubt], folder)))
        else:
            namesakes = id and sum(other == name for other, _ in owned) > 1
            notebooks = [path for entry in entries for path in _notebooks_of(entry)]
            files = [path for entry in entries for path in (entry, *entry.glob("[!.]*"))]
            packed = [f"{p.name} was not unpacked" for p in files if p.suffix.lower() == ".zip"]
            platform = _platform_of(next(iter(entries)))
            submission = Submission(notebooks, packed, folder, platform, id)
            rows.append((f"{name} ({id})" if namesakes else name, submission))
    learners: dict[str, Submission] = {}
    for name, submission in rows:
        while name in learners:
            name += " (another)"
        learners[name] = submission
    if not any(submission.notebooks for submission in learners.values()):
        raise MinibpeError(f"{folder} holds no notebooks, neither directly nor in a folder each.")
    return learners, strays


def _notebooks_of(entry: Path) -> list[Path]:
    if _is_folder(entry):
        return notebooks_in(entry)
    return [entry] if _SUFFIX.search(entry.name) else []
