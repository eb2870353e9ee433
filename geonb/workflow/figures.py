"""A figure is a named plot of stored outputs, so it can be redrawn without computing again."""

import io
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geonb.errors import GeonbError, suggest
from geonb.files.atomic import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf", ".eps", ".jpg", ".tif")
_SCREEN_DPI = 110


@dataclass(eq=False, repr=False)
class ResultFigure:
    """`plot(**inputs, figure=...)` draws it. A catalogue's `stored` table names the plot."""

    plot: Callable[..., Any]
    inputs: dict[str, Any]
    title: str
    caption: str = ""
    rendered: bytes | None = field(default=None, init=False)

    def draw(self) -> "Figure":
        """A new Matplotlib figure, for changes of your own."""
        from matplotlib.figure import Figure

        from geonb.display.style import figure_style

        with figure_style():
            figure = Figure()
            self.plot(**self.inputs, figure=figure)
        return figure

    def save(self, path: Path | str, *, dpi: float = 200) -> Path:
        """Redraw it into a file, in the format that the suffix names."""
        path = Path(path)
        if path.suffix.lower() not in FORMATS:
            raise GeonbError(
                f"A figure cannot be saved as {path.name!r}", suggest(path.suffix, FORMATS)
            )
        with replacing(path) as scratch:
            self._write(scratch, dpi=dpi)
        return path

    def png(self) -> bytes:
        """The figure at screen size."""
        from geonb.display.images import compact_png

        if self.rendered is None:
            buffer = io.BytesIO()
            self._write(buffer, dpi=_SCREEN_DPI, format="png", pil_kwargs={"compress_level": 0})
            self.rendered = compact_png(buffer.getvalue())
        return self.rendered

    def _write(self, target: Path | io.BytesIO, **options: Any) -> None:
        from geonb.display.style import figure_style

        with figure_style():
            self.draw().savefig(target, **options)

    def _repr_png_(self) -> bytes:
        return self.png()

    def __repr__(self) -> str:
        return f"<Figure: {self.title}>"
