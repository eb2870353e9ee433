"""A model's surfaces as GeoTIFF, and its collars and contours as GeoPackage."""

import struct
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from contourpy import contour_generator

from geonb.boreholes.exports.about import about, system_of
from geonb.boreholes.strata import THINNEST
from geonb.boreholes.views.plan import proofs, round_levels
from geonb.boreholes.views.traverse import logged_holes
from geonb.earth.line import Floats
from geonb.earth.model_files import gis_library, write_bands
from geonb.files.atomic import replacing

if TYPE_CHECKING:
    from geonb.boreholes.model import GeologicalModel

_CONTOURED = {"elevation": "base_contours", "depth": "depth_contours", "thickness": "isopachs"}
_POINT_Z, _LINE, _POLYGON = 1001, 2, 3  # the geometry codes of well-known binary


def write_geotiff(model: "GeologicalModel", path: Path) -> None:
    """Bands of the ground, each unit's base and each one's thickness, with a pixel on each node."""
    plan = model.plan
    bands = {"ground": plan.grid(plan.strata.ground)}
    for quantity, name in (("elevation", "base"), ("thickness", "thickness")):
        for index, unit in enumerate(model.units[:-1]):
            bands[f"{name} of {unit}"] = plan.values(index, quantity)
    bands = {name: np.where(plan.inside, values, np.nan) for name, values in bands.items()}
    write_bands(path, plan.x, plan.y, bands, "m", system_of(model)[0], about(model))


def write_geopackage(model: "GeologicalModel", path: Path) -> None:
    """Layers of collars, contours and the boundary, and a table of the units."""
    raw, system = gis_library("pyogrio.raw", "GeoPackage"), system_of(model)[0]
    collars = logged_holes(model).rename_axis("hole").reset_index()
    points = [struct.pack("<BI3d", 1, _POINT_Z, *at) for at in collars[["x", "y", "z"]].to_numpy()]
    layers: dict[str, tuple[str | None, list[bytes], pd.DataFrame]] = {
        "collars": ("Point Z", points, collars)
    }
    for quantity, name in _CONTOURED.items():
        layers[name] = ("LineString", *_contours(model, quantity))
    if (boundary := model.boreholes.boundary) is not None:
        ring = struct.pack("<BII", 1, _POLYGON, 1) + _vertices(np.vstack([boundary, boundary[0]]))
        layers["boundary"] = "Polygon", [ring], pd.DataFrame({"site": [model.boreholes.name]})
    units = model.volumes.assign(colour=[model.colours[unit] for unit in model.units])
    layers["units"] = None, [], units.assign(code=np.arange(1, len(units) + 1))
    with replacing(path) as scratch, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'crs' was not provided")  # the metadata say so
        for name, (kind, shapes, table) in layers.items():
            raw.write(
                str(scratch), np.array(shapes, object) if kind else None,
                [table[column].to_numpy() for column in table], list(table), layer=name,
                driver="GPKG", geometry_type=kind, crs=system and system.to_wkt(),
                dataset_metadata=about(model),
            )  # fmt: skip


def _contours(model: "GeologicalModel", quantity: str) -> tuple[list[bytes], pd.DataFrame]:
    """Where each unit is present, parted into what lies near the holes that prove it, and not."""
    plan, shapes = model.plan, []
    rows: list[tuple[Any, ...]] = []
    for index, unit in enumerate(model.units[:-1]):
        values = np.where(
            plan.inside & (plan.presence(index) > 0), plan.values(index, quantity), np.nan
        )
        if np.isnan(values).all():
            continue
        distance, reach = plan.remoteness(proofs(model.evidence, index))
        low, high = np.nanmin(values), np.nanmax(values)
        levels, lines = round_levels(low, high, 12), contour_generator(plan.x, plan.y, values)
        for level in levels[(levels > low + THINNEST) & (levels < high - THINNEST)].round(6):
            for line in map(np.asarray, lines.lines(level)):
                middles = (line[1:] + line[:-1]) / 2
                near = distance[plan.node(middles)] <= reach
                starts = np.append(0, np.flatnonzero(np.diff(near)) + 1)
                for start, end in zip(starts, [*starts[1:], near.size], strict=True):
                    shapes.append(struct.pack("<BI", 1, _LINE) + _vertices(line[start : end + 1]))
                    rows.append((unit, level, near[start]))
    kinds = {"unit": object, quantity: float, "near_data": bool}
    return shapes, pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def _vertices(points: Floats) -> bytes:
    return struct.pack("<I", len(points)) + points.astype("<f8").tobytes()
