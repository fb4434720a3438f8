"""A learner's file, sent from the browser and read by the one reader."""

import base64
import warnings
from typing import Any

from minibpe.display.escaping import one_line
from minibpe.display.style import Picture, count, message
from minibpe.errors import MinibpeError
from minibpe.reader import Options, check_upload_size, read_upload
from minibpe.reader.options import MAX_UPLOAD
from minibpe.widgets import controls
from minibpe.widgets.widget import Values

START: dict[str, Any] = {"file": None, "column": "", "encoding": ""}


class Upload:
    """Reads the file in a widget's values, once for each file, column and encoding."""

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
