"""Writing a figure in the format that a file's suffix names."""

import io
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from geonb.display.export.postscript import OpaqueRenderer
from geonb.display.export.renderer import VectorRenderer
from geonb.display.fonts import add_fallbacks, quiet_fonts
from geonb.display.style import figure_style
from geonb.files.atomic import write_bytes

# Undated files change only when the figure does. EPS takes no such wish.
_VECTOR_METADATA: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "eps": {}}
_REAL_TEXT: dict[Any, Any] = {
    "pdf.fonttype": 42,
    "ps.fonttype": 42,
    "svg.fonttype": "none",
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],  # an SVG only names its fonts
}


def save_figure(figure: Figure, path: Path, *, dpi: float = 200) -> None:
    """Write a figure that was drawn for this purpose: its layout and resolution are changed."""
    kind, content = path.suffix.lower().removeprefix("."), io.BytesIO()
    with figure_style(), mpl.rc_context(_REAL_TEXT), quiet_fonts():
        add_fallbacks(figure)
        if kind in _VECTOR_METADATA:
            page = _page(figure, kind, dpi)
            page.savefig(content, format=kind, dpi=dpi, metadata=_VECTOR_METADATA[kind])
        else:
            figure.savefig(content, format=kind, dpi=dpi)
    write_bytes(path, content.getvalue())


def _page(figure: Figure, kind: str, dpi: float) -> Figure:
    """An empty figure that holds `figure`, laid out as its PNG is."""
    FigureCanvasAgg(figure)
    figure.set_dpi(dpi)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
    figure.set_layout_engine(None)
    figure.set_dpi(72)  # vector backends count in points
    page = Figure(figsize=tuple(figure.get_size_inches()), frameon=False)
    page.add_artist(_Mended(figure, kind))
    return page


class _Mended(Artist):
    """Draws a figure through our renderer, since `savefig` lets no one choose the renderer."""

    def __init__(self, content: Figure, kind: str) -> None:
        super().__init__()
        self.content, self.kind = content, kind

    def draw(self, renderer: RendererBase) -> None:
        mending = OpaqueRenderer if self.kind == "eps" else VectorRenderer
        page = Bbox(self.content.bbox.get_points())
        self.content.draw(mending(renderer, page, embeds_fonts=self.kind != "svg"))
