"""A learner's file, sent from the browser and read by the one reader."""

import base64
import warnings
from html import escape
from typing import Any

from minibpe.display import style
from minibpe.display.escaping import one_line
from minibpe.display.style import Picture, count, message, tag
from minibpe.errors import MinibpeError
from minibpe.reader import Options, check_upload_size, read_upload
from minibpe.reader.options import MAX_UPLOAD, MB
from minibpe.widgets import controls
from minibpe.widgets.panel import Panel, Values

START: dict[str, Any] = {"file": None, "column": "", "encoding": ""}


class Upload:
    """Reads the file in a panel's values, once for each file, column and encoding."""

    def __init__(self) -> None:
        self.documents: list[str] = []
        self.summary = Picture("", "")
        self._last: object = None

    def controls(self, values: Values) -> list[controls.Control]:
        """The column and the encoding are asked for only once there is a file."""
        options = [controls.text("column", "Column"), controls.text("encoding", "Encoding")]
        return [controls.upload("file", "Your file", MAX_UPLOAD), *(options if values.file else [])]

    def read(self, values: Values) -> list[str]:
        column, encoding = (
            controls.within(t, "name", 200).strip() or None
            for t in (values.column, values.encoding)
        )
        if (asked := (values.file, column, encoding)) != self._last:
            self.documents, self._last = [], None
            options = Options(one_line(values.file["name"]), column, encoding)
            check_upload_size(values.file["size"], options)  # a larger file comes with no content
            with warnings.catch_warnings(record=True) as notes:
                warnings.simplefilter("always")
                self.documents = read_upload(base64.b64decode(values.file["content"]), options)
            if not any(self.documents):
                raise MinibpeError(f"{options.name} holds no text.")
            size = (
                f"{count(len(self.documents), 'document')}, "
                f"{count(sum(map(len, self.documents)), 'character')}"
            )
            self.summary = message(
                "\n".join([f"{options.name}: {size}.", *(str(n.message) for n in notes)])
            )
            self._last = asked
        return self.documents


class FilePicker(Panel):
    """`documents` holds what was read from the file chosen last, or nothing."""

    def __init__(self) -> None:
        self._upload = Upload()
        super().__init__("Your file", self._upload.controls, self._preview, **START)

    @property
    def documents(self) -> list[str]:
        return self._upload.documents

    def _preview(self, values: Values) -> Picture:
        if not values.file:
            return message(
                f"Choose a text, CSV, JSON or Excel file of up to {MAX_UPLOAD // MB} MB."
            )
        starts = [one_line(document[:150]) for document in self._upload.read(values)[:5]]
        shown = (
            tag("div", style.literal(escape(start), "white-space:pre-wrap"), dir="auto")
            for start in starts
        )
        summary = self._upload.summary
        return Picture(summary.html + "".join(shown), "\n".join([summary.text, *starts]))
