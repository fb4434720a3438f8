"""JSON and JSON Lines. A column is a path of keys, such as `messages.content`."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from minibpe.reader import columns
from minibpe.reader.options import MAX_NESTING, MAX_STRUCTURED, MB, Options

# Numbers stay as they were typed.
_DECODER = json.JSONDecoder(
    parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def read_json(text: str, options: Options) -> list[str]:
    """One value, or several in a row, as JSON Lines has them."""
    cells: defaultdict[str, list[str]] = defaultdict(list)
    try:
        for value in _values(text, options):
            for path, cell in _leaves(value, "", 0):
                cells[path] += [options.line_ends(cell)] if cell.strip() else []
    except json.JSONDecodeError as error:
        raise options.error(
            f"it is cut off or is not JSON (line {error.lineno}: {error.msg})"
        ) from None
    except RecursionError:
        raise options.error(f"it is nested deeper than the limit of {MAX_NESTING} levels") from None
    paths = list(cells)
    if not paths:
        return []
    if options.column is None:
        return cells[paths[columns.only_text(paths, dict(enumerate(cells.values())), options)]]
    wanted = columns.fold(options.column)
    if whole := [path for path in paths if columns.fold(path) == wanted]:
        # Records may spell one key in several ways.
        exact = options.column in whole and len(whole) > 1
        if exact:
            options.note(
                f"read {options.column!r} alone, though it also has {columns.listing(whole)}"
            )
        return [cell for path in ([options.column] if exact else whole) for cell in cells[path]]
    ending = [path for path in paths if columns.fold(path).endswith("." + wanted)]
    if len(ending) > 1:
        raise options.error(
            f"{options.column!r} could be {columns.listing(ending)}. Give the column in full"
        )
    if not ending:
        raise columns.missing(paths, options)
    return cells[ending[0]]


def _values(text: str, options: Options) -> Iterator[object]:
    at = json.decoder.WHITESPACE.match(text).end()  # type: ignore[attr-defined]
    while at < len(text):
        if len(text) - at > MAX_STRUCTURED and not text[
            at : text.find("\n", at, at + MAX_STRUCTURED) + 1
        ].rstrip().endswith(("}", '"')):
            raise options.error(
                f"one JSON value is over the limit of {MAX_STRUCTURED // MB} MB. Use JSON Lines"
            )
        value, at = _DECODER.raw_decode(text, at)
        at = json.decoder.WHITESPACE.match(text, at).end()  # type: ignore[attr-defined]
        yield value


def _leaves(value: object, path: str, depth: int) -> Iterator[tuple[str, str]]:
    if depth > MAX_NESTING:
        raise RecursionError
    items: Iterable[tuple[str, object]]
    if isinstance(value, list):
        items = ((path, item) for item in value)
    elif isinstance(value, dict):
        # pandas writes row numbers as keys.
        items = (
            (path if key.isdigit() else f"{path}.{key}".lstrip("."), v) for key, v in value.items()
        )
    else:
        yield path, "" if value is None else value if isinstance(value, str) else json.dumps(value)
        return
    for inner, item in items:
        yield from _leaves(item, inner, depth + 1)
