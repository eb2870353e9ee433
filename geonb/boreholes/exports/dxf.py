"""A cross-section as a CAD drawing."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import to_rgb

from geonb.boreholes.exports.about import about
from geonb.boreholes.views.cut import Cut, cut
from geonb.boreholes.views.plan import round_levels
from geonb.boreholes.views.traverse import Route, traverse
from geonb.earth.line import Floats
from geonb.earth.model_files import DXF_METRES, dxf_text, gis_library
from geonb.files.atomic import replacing

if TYPE_CHECKING:
    from geonb.boreholes.model import GeologicalModel


def write_section(model: "GeologicalModel", path: Path, line: Route | None, flat: bool) -> None:
    """At true scale, with a layer for each unit: on a sheet if `flat`, else at its place in 3D."""
    ezdxf = gis_library("ezdxf", "DXF")
    section = cut(model, traverse(model, line), None)
    drawing = ezdxf.new("R2010", units=DXF_METRES)
    sheet = _Sheet(drawing.modelspace(), section, flat)
    layers = {}
    for number, unit in enumerate(model.units, 1):
        layers[unit] = f"{number:02} {re.sub(r'[^A-Za-z0-9 _-]+', '_', unit)[:60]}".strip()
        drawing.layers.add(layers[unit]).rgb = _rgb(model.colours[unit])
    for name in ("Ground", "Holes", "Water", "Faults", "Deepest holes", "Boundary", "Notes"):
        drawing.layers.add(name)

    for unit, rings in zip(model.units, section.units, strict=True):
        if rings and flat:
            hatch = sheet.space.add_hatch(color=256, dxfattribs={"layer": layers[unit]})  # by layer
            for ring in rings:
                hatch.paths.add_polyline_path(ring[:-1].tolist())
        for ring in rings:
            sheet.line(ring, layers[unit])
    sheet.line(np.column_stack([section.distance, section.strata.ground]), "Ground")
    if section.proven is not None:
        sheet.line(np.column_stack([section.distance, section.proven]), "Deepest holes")
    bottom = model.frame.extent[4]
    for at in np.flatnonzero(np.diff(section.inside)):
        distance = section.distance[at : at + 2].mean()
        sheet.line(
            np.array([[distance, bottom], [distance, section.strata.ground[at]]]), "Boundary"
        )
    for trace in (trace for traces in section.faults.values() for trace in traces):
        sheet.line(trace, "Faults")
    for hole in section.holes:
        for unit, piece in zip(hole.units, hole.pieces, strict=True):
            sheet.line(piece, "Holes", lineweight=100).rgb = _rgb(model.colours[unit])
        sheet.text(hole.label, hole.trace[0] + (0, sheet.letter), "Holes", rotation=90)
        for level in hole.water:
            sheet.line(
                level + sheet.letter / 4 * np.array([[0, 0], [1, 2], [-1, 2], [0, 0]]), "Water"
            )
    _scales(sheet, bottom)
    for row, note in enumerate(_notes(model, section, flat)):
        sheet.text(note, np.array([0, bottom - (5 + 1.8 * row) * sheet.letter]), "Notes")
    with replacing(path) as scratch:
        drawing.saveas(scratch)


class _Sheet:
    """Draws what is given by distance and elevation."""

    def __init__(self, space: Any, section: Cut, flat: bool) -> None:
        self.space, self.section, self.flat = space, section, flat
        self.letter = float(np.ptp(section.distance)) / 200

    def placed(self, points: Floats) -> Any:
        if not self.flat:
            points = np.column_stack([self.section.line.at(points[:, 0]), points[:, 1]])
        return points.tolist()

    def line(self, points: Floats, layer: str, **style: Any) -> Any:
        add = self.space.add_lwpolyline if self.flat else self.space.add_polyline3d
        return add(self.placed(points), dxfattribs={"layer": layer, **style})

    def text(self, text: str, at: Floats, layer: str, rotation: float = 0) -> None:
        style = {"layer": layer, "insert": self.placed(at[None])[0]}
        self.space.add_text(dxf_text(text), height=self.letter, rotation=rotation, dxfattribs=style)


def _scales(sheet: _Sheet, bottom: float) -> None:
    (start, end), top, letter = (
        sheet.section.line.span,
        sheet.section.strata.ground.max(),
        sheet.letter,
    )
    sheet.line(np.array([[start, top], [start, bottom], [end, bottom]]), "Notes")
    for level in round_levels(bottom, top, int(np.clip((top - bottom) / letter / 3, 1, 10))):
        if bottom <= level <= top:
            sheet.line(np.array([[start - letter, level], [start, level]]), "Notes")
            sheet.text(f"{level:g}", np.array([start - 6 * letter, level]), "Notes")
    for distance in round_levels(start, end, 10):
        if start <= distance <= end:
            sheet.line(np.array([[distance, bottom - letter], [distance, bottom]]), "Notes")
            sheet.text(f"{distance:g}", np.array([distance, bottom - 2.5 * letter]), "Notes")


def _notes(model: "GeologicalModel", section: Cut, flat: bool) -> Iterator[str]:
    yield f"axes: {'distance along the line' if flat else 'easting, northing'} and elevation, in m"
    yield from (f"{key}: {text}" for key, text in about(model).items() if key != "legend")
    for distance, (x, y) in zip(section.line.bends, section.line.points, strict=True):
        yield f"distance {distance:.2f}: x {x:.2f}, y {y:.2f}"
    yield from (f"unit {number}: {unit}" for number, unit in enumerate(model.units, 1))


def _rgb(colour: str) -> tuple[int, ...]:
    return tuple(round(255 * part) for part in to_rgb(colour))
