"""The bundled views, by name. A view's module is imported when the view is first used."""

from pkgutil import resolve_name

from mupeg_bench.views.view import View
from mupeg_eval.errors import InputError

VIEWS = {
    "silhouette": "mupeg_bench.views.silhouette:SILHOUETTE",
    "flow": "mupeg_bench.views.flow:FLOW",
    "flow-crop": "mupeg_bench.views.flow:FLOW_CROP",
    "crop": "mupeg_bench.views.pictures:CROP",
    "frames": "mupeg_bench.views.pictures:FRAMES",
    "pose": "mupeg_bench.views.pose:POSE",
}


def find_view(name: str) -> View:
    """The view that is registered as `name`."""
    if name not in VIEWS:
        raise InputError(f"There is no view {name!r}. Choose from {', '.join(VIEWS)}.")
    view: View = resolve_name(VIEWS[name])
    return view
