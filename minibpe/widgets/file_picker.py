"""Choose a file of your own, and see how it is read."""

from html import escape

from minibpe.display import style
from minibpe.display.escaping import one_line
from minibpe.display.style import Picture, message, tag
from minibpe.reader.options import MAX_UPLOAD, MB
from minibpe.widgets import controls
from minibpe.widgets.upload import START, Upload
from minibpe.widgets.widget import Values, Widget


class FilePicker(Widget):
    """`documents` holds what was read from the file chosen last, or nothing."""

    def __init__(self) -> None:
        self._upload = Upload()
        super().__init__("Your file", self._controls, self._preview, **START)

    @property
    def documents(self) -> list[str]:
        return self._upload.documents if self.values["file"] else []

    @property
    def name(self) -> str | None:
        """That of the file in the box, even if it was refused."""
        return one_line(file["name"]) if (file := self.values["file"]) else None

    def _controls(self, values: Values) -> list[controls.Control]:
        remove = controls.examples({"Remove the file": START}, "Start again")
        return [*self._upload.controls(values), *([remove] if values.file else [])]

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
