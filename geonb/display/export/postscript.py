"""Transparency for PostScript, which has none, worked out as opaque colours."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from matplotlib.transforms import Bbox, IdentityTransform

from geonb.display.export.cells import Floats
from geonb.display.export.renderer import Mark, Tint, VectorRenderer, Veil, over
from geonb.errors import GeonbError

_PAPER = np.ones(4)
# Each veil repeats all that is beneath it, so a deep pile would make the file grow exponentially.
_MOST_REPEATS = 1000


class OpaqueRenderer(VectorRenderer):
    """Draws a translucent area by drawing again, tinted and clipped to it, what it covers.

    Lines, markers and text hide little, so each takes one colour, mixed with its background.
    """

    _repeats_left = 0

    def add(self, mark: Mark) -> None:
        self.marks.append(mark)
        self._repeats_left = _MOST_REPEATS
        self._paint(len(self.marks) - 1, lambda colour: colour, mark.box)

    def _paint(self, index: int, tint: Tint, within: Bbox) -> None:
        mark = self.marks[index]
        box = Bbox.intersection(mark.box, within) or within
        if mark.veil is None:
            mark.paint(lambda colour: tint(self._opaque(colour, index)), box)
            return
        self._repeats_left -= 1
        if self._repeats_left < 0:
            raise GeonbError(
                "This figure has too many overlapping translucent areas for EPS",
                "Save it as PDF or SVG",
            )
        veil = np.asarray(mark.colour)
        if (ground := self.plain_ground(box, mark.veil.covers)) is not None:
            mark.paint(lambda colour: tint(over(colour, ground)), box)
            return
        with self._clipped(mark.veil):
            for lower in self.beneath(box, mark.veil.covers):
                self._paint(lower, lambda colour: tint(over(veil, colour)), box)

    def _opaque(self, colour: Floats, index: int) -> Floats:
        """`colour` on the areas beneath the middle of a mark."""
        if (colour[..., 3] == 1).all():
            return colour
        ground, middle = _PAPER, self.marks[index].box.get_points().mean(axis=0)
        for lower in self.beneath(Bbox([middle, middle]), index):
            if (area := self.marks[lower].colour) is not None:
                ground = over(area, ground)
        return over(colour, ground)

    @contextmanager
    def _clipped(self, veil: Veil) -> Iterator[None]:
        # A graphics context holds one clipping path, and these nest, so they are written directly.
        backend = self.backend._renderer
        shape = backend._convert_path(veil.outline, IdentityTransform(), simplify=False)
        backend._pswriter.write(f"gsave\n{backend._get_clip_cmd(veil.pen)}{shape}\nclip newpath\n")
        yield
        backend._pswriter.write("grestore\n")
        # The backend skips settings that it believes to be in force.
        for setting in ("color", "linewidth", "linejoin", "linecap", "linedash"):
            setattr(backend, setting, None)
