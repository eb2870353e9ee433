"""A renderer that stands between a figure and a vector backend, and mends what passes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.path import Path
from matplotlib.transforms import Bbox, IdentityTransform, Transform

from geonb.display.export.cells import STRIP, Cells, Floats, tucked_in
from geonb.display.fonts import can_embed

Tint = Callable[[Floats], Floats]  # from one RGBA colour to another
_ASKED_OF_BACKEND = (
    "close_group", "flipy", "get_canvas_width_height", "get_image_magnification",
    "get_text_width_height_descent", "new_gc", "open_group", "option_image_nocomposite",
    "option_scale_image", "points_to_pixels",
)  # fmt: skip
_AS_IS = IdentityTransform()


@dataclass(frozen=True, eq=False)
class Veil:
    """A translucent area."""

    pen: GraphicsContextBase
    outline: Path
    covers: int  # how many marks come before it, less the other cells of its own mesh


@dataclass(frozen=True, eq=False)
class Mark:
    """Something on the page. `paint(tint, within)` draws it, or at least what is within a box."""

    box: Bbox
    paint: Callable[[Tint, Bbox], None]
    colour: Floats | None = None  # of an area; lines, markers and text have none
    solid: bool = False  # whether that colour fills the box, and hides what is beneath
    veil: Veil | None = None


def over(top: Floats, bottom: Floats) -> Floats:
    """The opaque colour that `top` shows on `bottom`. Both are RGBA, or arrays of it."""
    mixed = top * top[..., 3:] + bottom * (1 - top[..., 3:])
    mixed[..., 3] = 1
    return mixed


class VectorRenderer(RendererBase):
    """Passes drawing on to `backend`, ignoring requests to rasterise, and sealing meshes."""

    def __init__(self, backend: Any, page: Bbox, *, embeds_fonts: bool) -> None:
        super().__init__()
        self.backend, self.page, self.embeds_fonts = backend, page, embeds_fonts
        self.marks: list[Mark] = []
        for name in _ASKED_OF_BACKEND:
            setattr(self, name, getattr(backend, name))

    def add(self, mark: Mark) -> None:
        mark.paint(lambda colour: colour, mark.box)
        self.marks.append(mark)

    def beneath(self, box: Bbox, count: int) -> list[int]:
        """Which of the first `count` marks can be seen in `box`, from the bottom up."""
        found = []
        for index in reversed(range(count)):
            mark = self.marks[index]
            if mark.box.fully_overlaps(box):
                found.append(index)
                if mark.solid and _holds(mark.box, box):
                    break
        return found[::-1]

    def plain_ground(self, box: Bbox, count: int) -> Floats | None:
        """The colour beneath `box`, if there is only one."""
        seen = [self.marks[index] for index in self.beneath(box, count)]
        plain = len(seen) == 1 and seen[0].solid and _holds(seen[0].box, box)
        return seen[0].colour if plain else None

    def draw_path(self, gc: Any, path: Path, transform: Any, rgbFace: Any = None) -> None:
        pen, face, transform = self._pen(gc), _face(gc, rgbFace), transform.frozen()
        if face is not None and face[3] == 1 and _is_bar_tip(pen, path):
            path, transform = tucked_in(transform.transform(path.vertices)), _AS_IS
        if face is not None and face[3] < 1:
            self._add_veil(pen, transform.transform_path(path), face, len(self.marks))
            face = None
        if face is None and not _strokes(pen) and not pen.get_hatch():
            return

        def paint(tint: Tint, _: Bbox) -> None:
            self.backend.draw_path(self._tinted(pen, tint), path, transform, _rgba(face, tint))

        corners = transform.transform(path.vertices)
        solid = face is not None and _is_rectangle(corners) and pen.get_clip_path()[0] is None
        reach = pen.get_linewidth() if _strokes(pen) and not solid else 0
        self.add(Mark(_box(pen, corners, reach), paint, face, solid and not pen.get_hatch()))

    def draw_markers(
        self, gc: Any, marker_path: Path, marker_trans: Transform, path: Path, trans: Transform,
        rgbFace: Any = None,
    ) -> None:  # fmt: skip
        pen, face = self._pen(gc), _face(gc, rgbFace)
        if face is not None and len(path) == 1:
            # Matplotlib also sends a lone filled shape, such as a band, as a marker.
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
            return
        shape = (marker_path, marker_trans.frozen(), path, trans.frozen())

        def paint(tint: Tint, _: Bbox) -> None:
            self.backend.draw_markers(self._tinted(pen, tint), *shape, _rgba(face, tint))

        reach = np.abs(marker_trans.transform(marker_path.vertices)).max(initial=0)
        self.add(Mark(_box(pen, trans.transform(path.vertices), reach + gc.get_linewidth()), paint))

    def draw_path_collection(
        self, gc: Any, master_transform: Transform, paths: Sequence[Path], all_transforms: Any,
        offsets: Any, offset_trans: Transform, facecolors: Any, edgecolors: Any, linewidths: Any,
        linestyles: Any, antialiaseds: Any, *others: Any, **named: Any,
    ) -> None:  # fmt: skip
        scattered = len(all_transforms) or offset_trans.transform(offsets).any()
        outlined = len(edgecolors) and np.any(linewidths) and np.asarray(edgecolors)[:, 3].any()
        if scattered or outlined or np.any(antialiaseds) or gc.get_hatch() or not len(facecolors):
            super().draw_path_collection(
                gc, master_transform, paths, all_transforms, offsets, offset_trans, facecolors,
                edgecolors, linewidths, linestyles, antialiaseds, *others, **named,
            )  # fmt: skip
        elif cells := Cells.of(paths, master_transform, facecolors, self.page):
            self._add_cells(self._pen(gc), cells)

    def draw_text(
        self, gc: Any, x: float, y: float, s: str, prop: Any, angle: float, ismath: Any = False,
        mtext: Any = None,
    ) -> None:  # fmt: skip
        if self.embeds_fonts and not can_embed(prop):
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)  # as outlines
            return
        pen = self._pen(gc)

        def paint(tint: Tint, _: Bbox) -> None:
            self.backend.draw_text(self._tinted(pen, tint), x, y, s, prop, angle, ismath, mtext)

        length = self.get_text_width_height_descent(s, prop, ismath)[0]
        start = np.array([x, self.page.height - y if self.flipy() else y])
        end = start + length * np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
        self.add(Mark(_box(pen, np.array([start, end]), prop.get_size_in_points()), paint))

    def draw_image(self, gc: Any, x: float, y: float, im: Any, transform: Any = None) -> None:
        """A photograph or `imshow` has only pixels, and stays an image."""
        pen = self._pen(gc)

        def paint(tint: Tint, _: Bbox) -> None:
            pixels = np.rint(255 * tint(im / 255)).astype(np.uint8)
            self.backend.draw_image(pen, x, y, pixels, transform)

        self.add(Mark(_box(pen, self.page.get_points()), paint))

    def draw_gouraud_triangles(
        self, gc: Any, triangles_array: Any, colors_array: Any, transform: Transform
    ) -> None:
        pen = self._pen(gc)

        def paint(tint: Tint, _: Bbox) -> None:
            self.backend.draw_gouraud_triangles(pen, triangles_array, tint(colors_array), transform)

        self.add(Mark(_box(pen, transform.transform(triangles_array.reshape(-1, 2))), paint))

    def _add_veil(
        self, pen: GraphicsContextBase, outline: Path, colour: Floats, covers: int
    ) -> None:
        pen = self._line(pen, colour, 0)

        def paint(tint: Tint, _: Bbox) -> None:
            self._fill(pen, outline, tint(colour))

        box = _box(pen, np.asarray(outline.vertices))
        self.add(Mark(box, paint, colour, veil=Veil(pen, outline, covers)))

    def _add_cells(self, pen: GraphicsContextBase, cells: Cells) -> None:
        box, count = _box(pen, cells.box.get_points()), len(self.marks)
        if (cells.colours[:, 3] < 1).any():
            # Strips would show through translucent cells, so their colours are mixed beforehand.
            ground = self.plain_ground(box, count)
            if ground is None:
                for colour, path in cells.fills(box):
                    self._add_veil(pen, path, colour, count)
                return
            cells = replace(cells, colours=over(cells.colours, ground))

        def paint(tint: Tint, within: Bbox) -> None:
            for colour, path in cells.strips(within):
                self.backend.draw_path(self._line(pen, tint(colour), STRIP), path, _AS_IS)
            for colour, path in cells.fills(within):
                self._fill(pen, path, tint(colour))

        self.add(Mark(box, paint, cells.colours.mean(axis=0)))

    def _fill(self, pen: GraphicsContextBase, path: Path, colour: Floats) -> None:
        self.backend.draw_path(self._line(pen, colour, 0), path, _AS_IS, tuple(colour))

    def _pen(self, gc: GraphicsContextBase) -> GraphicsContextBase:
        """A copy, since artists reuse theirs, with its opacity in its colour alone."""
        pen = self.new_gc()
        pen.copy_properties(gc)
        pen.set_alpha(None)  # type: ignore[arg-type]
        pen.set_foreground(gc.get_rgb(), isRGBA=True)
        return pen

    def _tinted(self, pen: GraphicsContextBase, tint: Tint) -> GraphicsContextBase:
        tinted = self._pen(pen)
        if pen.get_rgb()[3] > 0:
            tinted.set_foreground(_rgba(pen.get_rgb(), tint), isRGBA=True)
        if pen.get_hatch():
            tinted.set_hatch_color(_rgba(pen.get_hatch_color(), tint))
        return tinted

    def _line(self, pen: GraphicsContextBase, colour: Floats, width: float) -> GraphicsContextBase:
        """A plain pen that keeps only the clipping of `pen`."""
        line = self._pen(pen)
        line.set_foreground(tuple(colour), isRGBA=True)
        line.set_linewidth(width)
        line.set_dashes(0, None)
        line.set_capstyle("butt")
        line.set_joinstyle("round")
        line.set_hatch(None)
        return line


def _face(gc: GraphicsContextBase, face: Any) -> Floats | None:
    if face is None:
        return None
    alpha = gc.get_alpha() if gc.get_forced_alpha() or len(face) == 3 else face[3]
    return np.array([*face[:3], alpha], dtype=float) if alpha > 0 else None


def _rgba(colour: Any, tint: Tint) -> Any:
    return None if colour is None else tuple(tint(np.array(colour, dtype=float)).tolist())


def _strokes(pen: GraphicsContextBase) -> bool:
    return pen.get_linewidth() > 0 and pen.get_rgb()[3] > 0


def _box(pen: GraphicsContextBase, points: Floats, reach: float = 0) -> Bbox:
    """What `points`, widened by `reach`, cover of the pen's clipping rectangle."""
    points = np.asarray(points)[np.isfinite(points).all(axis=1)]
    if not len(points):
        return Bbox([[0, 0], [0, 0]])
    corners = np.array([points.min(axis=0) - reach, points.max(axis=0) + reach])
    clip = pen.get_clip_rectangle()
    return Bbox(corners if clip is None else np.clip(corners, clip.min, clip.max))


def _holds(outer: Bbox, inner: Bbox) -> bool:
    low, high = outer.padded(0.01).get_points()
    return bool((low <= inner.min).all() and (high >= inner.max).all())


def _is_bar_tip(pen: GraphicsContextBase, path: Path) -> bool:
    """Matplotlib draws it as an open triangle that is neither smoothed nor outlined."""
    return len(path) == 3 and path.codes is None and not (pen.get_antialiased() or _strokes(pen))


def _is_rectangle(corners: Floats) -> bool:
    if len(corners) != 5:
        return False
    steps = np.abs(corners[:4] - corners[[1, 2, 3, 0]])
    return bool((steps.min(axis=1) < 1e-6).all())
