"""A Jupyter server extension that keeps the course's pictures in a saved notebook.

A saved widget points into a kernel that will be gone tomorrow, and JupyterLab then shows an error
in place of the still picture that was saved beside it. So the pointer is not saved.
The picture is replaced by the latest one, which the widget keeps in the output after it.
"""

from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def drop_live_views(notebook: dict[str, Any]) -> None:
    """Only this package's widgets are touched: others may have no still picture to fall back on."""
    for cell in notebook.get("cells", []):
        kept: list[dict[str, Any]] = []
        for output in cell.get("outputs", []):
            if "latest" not in _marks(output):
                kept.append(output)
            elif kept and _marks(kept[-1]).get("still"):
                kept[-1]["data"].update(_marks(output)["latest"])
            if _marks(output).get("still"):
                output["data"].pop(WIDGET_VIEW, None)
        if "outputs" in cell:
            cell["outputs"] = kept


def _marks(output: dict[str, Any]) -> dict[str, Any]:
    return dict(output.get("metadata", {}).get("minibpe", {}))


def before_save(model: dict[str, Any], **_: Any) -> None:
    if model.get("type") == "notebook" and isinstance(model.get("content"), dict):
        drop_live_views(model["content"])


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.contents_manager.register_pre_save_hook(before_save)
