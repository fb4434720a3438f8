"""Excel's .xlsx files."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from minibpe.errors import MinibpeError
from minibpe.reader import columns, tables
from minibpe.reader.options import MAX_CELLS, MAX_STRUCTURED, MB, NotTextError, Options

_OTHER_ARCHIVES = {
    "word/document.xml": "a Word file",
    "ppt/presentation.xml": "a PowerPoint file",
    "META-INF/container.xml": "an EPUB book",
    "content.xml": "an OpenDocument file",
}


def read_zip(content: bytes, options: Options) -> list[str]:
    try:
        sheets = _sheets(content, options)
    except (MinibpeError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on the errors of every library below it
        raise options.error(f"it is a cut-off or damaged workbook or zip file ({error})") from None
    headers = {title: _header(rows, options.column) for title, rows in sheets.items()}
    if options.column is None:
        largest = max(sheets, key=lambda title: len(sheets[title]), default="")
        wanted = [title for title in sheets if headers[title] == headers[largest]]
    else:
        wanted = [title for title in sheets if headers[title]] or list(sheets)
    if others := [title for title in sheets if title not in wanted]:
        options.note(f"left out the sheets with other columns: {columns.listing(others)}")
        sheets = {title: sheets[title] for title in wanted}
    documents: list[str] = []
    for title, rows in sheets.items():
        here = (
            replace(options, name=f"{options.name}, sheet {title!r}")
            if len(sheets) > 1
            else options
        )
        documents += map(options.line_ends, tables.read_rows(rows, here, ragged=True))
    return documents


def _header(rows: list[tuple[int, tables.Row]], column: str | None) -> set[str]:
    top = [row for _, row in rows[: tables.TOP_ROWS]]
    at = tables.find_header(top, column)
    return set() if at is None else {columns.fold(name) for name in top[at] if name.strip()}


def _sheets(content: bytes, options: Options) -> dict[str, list[tuple[int, tables.Row]]]:
    import openpyxl

    archive = zipfile.ZipFile(io.BytesIO(content))
    if "xl/workbook.xml" not in (names := archive.namelist()):
        if kind := next((kind for name, kind in _OTHER_ARCHIVES.items() if name in names), None):
            raise options.error(f"it is {kind}. Save it as plain text or CSV first", NotTextError)
        raise options.error("it is a zip archive. Unpack it first", NotTextError)
    if sum(entry.file_size for entry in archive.infolist()) > MAX_STRUCTURED:
        raise options.error(
            f"unpacked, it is over the limit of {MAX_STRUCTURED // MB} MB. Save it as CSV"
        )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which we do not read
        results, formulas = (
            openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=only).worksheets
            for only in (True, False)
        )
        sheets = {
            a.title: list(_rows(a, b, options)) for a, b in zip(results, formulas, strict=True)
        }
    return {title: rows for title, rows in sheets.items() if rows}


def _rows(results: Any, formulas: Any, options: Options) -> Iterator[tuple[int, tables.Row]]:
    """A formula gives its saved result. If it has none, it gives its own text."""
    cells = 0
    for sheet in results, formulas:
        sheet.reset_dimensions()  # some programs write a wrong size
    for number, (row, typed) in enumerate(zip(results.rows, formulas.rows, strict=True), start=1):
        if (cells := cells + len(row) + 1) > MAX_CELLS:
            raise options.error(f"a sheet is over the limit of {MAX_CELLS:,} cells")
        texts = [_as_typed(b if a.value is None else a) for a, b in zip(row, typed, strict=True)]
        if any(map(str.strip, texts)):
            yield number, texts


def _as_typed(cell: Any) -> str:
    match cell.value:
        case None:
            return ""
        case bool(flag):
            return str(flag).upper()
        case int(number) if re.fullmatch("0+", cell.number_format):
            return str(number).zfill(len(cell.number_format))
        case float(number):
            return f"{number:.15g}"
        case datetime() as moment if moment.time() == time():
            return moment.date().isoformat()
        case str(text):
            return text.replace("_x000D_", "\r")
    return str(cell.value)
