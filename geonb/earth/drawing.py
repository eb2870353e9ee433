"""An interpretation with its coordinates, as a table and as files for GIS and CAD."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from geonb.earth import model_files
from geonb.earth.course import Course
from geonb.earth.georeference import system_name
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.marks import Mark
from geonb.errors import EmptyExportError, GeonbError, suggest
from geonb.files.atomic import replacing, write_text
from geonb.files.tables import write_csv

STATUS, OWN_GRID = "interpretation", "the survey's own grid"
_FORMATS = (".csv", ".geojson", ".dxf")


@dataclass(frozen=True, eq=False, repr=False)
class Drawing:
    """A section's horizons, faults and proposed holes. docs/site.md describes the columns."""

    points: pd.DataFrame  # as they were drawn
    lines: pd.DataFrame  # with more points, where a horizon bends with the ground
    subject: str  # the run whose section it is

    file_names: ClassVar[tuple[str, ...]] = ("drawing.geojson",)

    @classmethod
    def of(cls, section: GridSection, course: Course, subject: str) -> Self:
        marks = [mark for mark in section.marks if mark.interpreted]
        drawn, draped = [mark.points for mark in marks], [_draped(m, section) for m in marks]
        points, lines = (_table(section, course, marks, each) for each in (drawn, draped))
        return cls(points, lines, subject)

    def save(self, path: Path | str, *, flat: bool = False) -> None:
        """Write a table (.csv), GeoJSON (.geojson) or a CAD drawing (.dxf).

        A DXF stands at its true place, unless it is to be `flat`, by distance and elevation, or the
        points have no easting and northing.
        """
        path, known = Path(path), self.points.notna().all()
        match path.suffix.lower():
            case ".csv":
                write_csv(self.points, path)
            case ".geojson" if known["latitude"]:
                write_text(path, self._geojson())
            case ".geojson":
                cause = "The line has no place on the earth, which GeoJSON needs"
                raise EmptyExportError(cause, "Save .csv or .dxf, or invert it with a position")
            case ".dxf":
                self._write_dxf(path, flat or not known["easting"])
            case suffix:
                cause = f"The suffix of {path.name!r} names no format for an interpretation"
                raise GeonbError(cause, suggest(suffix, _FORMATS))

    def _geojson(self) -> str:
        """RFC 7946: longitude, latitude and height. A proposed hole is a point, at its collar."""
        features = []
        for (kind, label), own in self.lines.groupby(["kind", "label"], sort=False):
            places = own[["longitude", "latitude", "elevation"]].to_numpy().tolist()
            about = {"kind": kind, "label": label, "status": STATUS, "section": self.subject}
            shape = {"type": "LineString", "coordinates": places}
            if kind == "hole":
                shape = {"type": "Point", "coordinates": places[0]}
                about["depth"] = float(own["depth"].max())
            features.append({"type": "Feature", "geometry": shape, "properties": about})
        return json.dumps({"type": "FeatureCollection", "features": features}, ensure_ascii=False)

    def _write_dxf(self, path: Path, flat: bool) -> None:
        drawing = model_files.gis_library("ezdxf", "DXF").new("R2010", units=model_files.DXF_METRES)
        space, axes = drawing.modelspace(), ["distance"] if flat else ["easting", "northing"]
        letter = float(np.ptp(self.lines[["distance", "elevation"]].to_numpy(), axis=0).max()) / 80
        add = space.add_lwpolyline if flat else space.add_polyline3d
        for (kind, label), own in self.lines.groupby(["kind", "label"], sort=False):
            places = own[[*axes, "elevation"]].to_numpy().tolist()
            if (layer := f"Interpretation - {kind}s") not in drawing.layers:
                drawing.layers.add(layer)
            add(places, dxfattribs={"layer": layer})
            style = {"layer": layer, "insert": places[0]}
            space.add_text(model_files.dxf_text(str(label)), height=letter, dxfattribs=style)
        system = "distance along the line" if flat else self.points["crs"].iloc[0]
        for name, text in {"Interpretation of": self.subject, "Axes": system}.items():
            drawing.header.custom_vars.append(name, model_files.dxf_text(text))
        with replacing(path) as scratch:
            drawing.saveas(scratch)

    def replay_numbers(self) -> None:
        """The result's table stands for it."""

    def __repr__(self) -> str:
        return "<Drawing: save it as .csv, .geojson or .dxf>"


def _draped(mark: Mark, section: GridSection) -> Floats:
    along, edges = mark.points[:, 0], section.edges
    if mark.kind != "horizon" or not (np.diff(along) > 0).all() or not np.ptp(section.ground):
        return mark.points
    fine = np.union1d(along, edges[(edges > along[0]) & (edges < along[-1])])
    return np.column_stack([fine, np.interp(fine, *mark.points.T)])


def _table(
    section: GridSection, course: Course, marks: list[Mark], points: list[Floats]
) -> pd.DataFrame:
    sizes, (along, depth), tie = list(map(len, points)), np.vstack(points).T, section.tie
    place = course.places(along, tie)
    system = system_name(tie) if tie else OWN_GRID * bool(np.isfinite(place["easting"]).all())
    table = pd.DataFrame(
        {
            "kind": np.repeat([mark.kind for mark in marks], sizes),
            "label": np.repeat([mark.label for mark in marks], sizes),
            "point": np.concatenate([np.arange(1, size + 1) for size in sizes]),
            "distance": along,
            "depth": depth,
            "elevation": np.interp(along, section.edges, section.ground) - depth,
        }
        | place
    ).round(dict.fromkeys(["distance", "depth", "elevation", "easting", "northing"], 3))
    return table.round(9).assign(crs=system, status=STATUS)
