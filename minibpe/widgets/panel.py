"""A widget in a notebook. This is the only file of the folder that knows Jupyter."""

import base64
import re
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from minibpe.display import style
from minibpe.display.style import Picture
from minibpe.widgets import file_picker
from minibpe.widgets.widget import Widget

_HERE = Path(__file__).parent
_SVG = re.compile(r'<svg [^>]*aria-label="([^"]*)".*?</svg>', re.DOTALL)
_LINKS = re.compile(r'( data-(is|lights)="[^"]*")')


class Panel(anywidget.AnyWidget):
    """Carries changes from `panel.js` to a widget, and the widget's view back."""

    _esm = (_HERE / "panel.js").read_text(encoding="utf-8")
    _css = (_HERE / "panel.css").read_text(encoding="utf-8")

    # One trait, so that the browser never sees a picture with another moment's controls.
    view = traitlets.Dict().tag(sync=True)

    def __init__(self, widget: Widget) -> None:
        self._widget, self._request = widget, ""
        super().__init__(view=widget.view)
        self.on_msg(self._on_request)

    @property
    def values(self) -> dict[str, Any]:
        return self._widget.values

    @property
    def picture(self) -> Picture:
        return self._widget.picture

    def set(self, **changes: Any) -> Picture:
        """Change some values, as the controls do, and return the new picture."""
        self._widget.set(**changes)
        self.view = self._widget.view | {"request": self._request}
        return self.picture

    def _on_request(self, _widget: object, content: dict[str, Any], _buffers: object) -> None:
        self._request = content["request"]
        self.set(**content["changes"])

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """The live view, and a still picture for readers without a kernel and for nbval."""
        live, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        note = style.quiet("A still picture. Run this cell to use the controls.")
        still = style.heading(f"{self._widget.title} {note}") + _still(self.picture.html)
        bundle = {**live, "text/html": style.tag("div", still), "text/plain": self.picture.text}
        return bundle, {**metadata, "minibpe": {"still": True}}


class FilePicker(Panel):
    """`documents` holds what was read from the file chosen last, or nothing."""

    def __init__(self) -> None:
        self._picker = file_picker.FilePicker()
        super().__init__(self._picker)

    @property
    def documents(self) -> list[str]:
        return self._picker.documents

    @property
    def name(self) -> str | None:
        """That of the file in the box, even if it was refused."""
        return self._picker.name

    @property
    def column(self) -> str | None:
        """The column that was typed, if any."""
        return self.values["column"].strip() or None


def _still(html: str) -> str:
    """JupyterLab strips inline SVG from a notebook that it does not trust, but keeps images."""

    def as_image(svg: re.Match[str]) -> str:
        data = base64.b64encode(svg[0].encode()).decode()
        return f'<img alt="{svg[1]}" src="data:image/svg+xml;base64,{data}">'

    return _SVG.sub(as_image, _LINKS.sub("", html))
