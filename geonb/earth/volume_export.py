"""How a volume becomes a file."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from geonb.earth import model_files
from geonb.earth.georeference import system_name
from geonb.earth.grid_section import SEEN
from geonb.earth.line import Floats
from geonb.earth.volume import Volume
from geonb.errors import GeonbError

SUFFIXES = (".nc", ".csv", *model_files.VTK, ".tif", ".tiff", ".html")
_CORNERS = np.array([[0, 0, 1, 1] * 2, [0, 1, 1, 0] * 2, [1] * 4 + [0] * 4])  # x, y, z as VTK wants
_MOST_PIXELS = 1000  # along a side


def save(model: Volume, path: Path, blank: bool, depths: Sequence[float] | None) -> None:
    """See `Volume.save`."""
    if path.suffix.lower() == ".grd":
        raise GeonbError("A Surfer grid cannot hold a volume", "Save its section() instead")
    suffix = model_files.format_of(path, *SUFFIXES)
    if suffix in model_files.PICTURES:
        from geonb.earth.volume_plot import slices_figure

        model_files.write_picture(path, partial(slices_figure, depths=depths), model)
    elif suffix in (".tif", ".tiff"):
        _write_slices(model, path, blank, depths)
    elif suffix == ".html":
        from geonb.earth.scene import write_page

        write_page(path, model.plot_3d(depths=depths), _about(model))
    elif depths is not None:
        raise GeonbError(
            f"A {suffix} file holds the whole model, and not slices",
            "Leave out depths, or save a .tif file or a picture",
        )
    elif suffix == ".nc":
        model_files.write_netcdf(path, model.to_xarray(), model.tie)
    elif suffix == ".csv":
        table = model.to_frame(blank)
        table = table.assign(model=model.caveat) if model.caveat else table
        model_files.write_table(path, table, model.tie)
    else:
        _write_cells(model, path, blank)


def _about(model: Volume) -> dict[str, str]:
    about = model_files.file_attributes(model.title, model.caveat, model.rms)
    return {name: str(value) for name, value in about.items()} | {"crs": system_name(model.tie)}


def _on_map(model: Volume, x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Eastings and northings, or without a tie the model's own axes, turned to match."""
    if tie := model.tie:
        place = tie.locate(x, model.right * y)
        return place["easting"], place["northing"]
    return (x, y) if model.survey_axes else (y, x)


def _write_cells(model: Volume, path: Path, blank: bool) -> None:
    layer, row, column = cells = np.nonzero(model.kept(blank))
    east, north = _on_map(model, *np.meshgrid(model.x, model.y, indexing="ij"))
    steps = _CORNERS[:2][:: model.right]
    at = row[:, None] + steps[0], column[:, None] + steps[1]
    # The mean of the four columns at a corner, so that neighbouring cells share it.
    datum = np.lib.stride_tricks.sliding_window_view(np.pad(model.datum, 1, "edge"), (2, 2))
    height = datum.mean(axis=(2, 3))[at] - model.z[layer[:, None] + _CORNERS[2]]
    rho = model.resistivity[cells]
    values = {"resistivity": rho, "log10_resistivity": np.log10(rho)}
    if model.coverage is not None:
        values["coverage"] = model.coverage[cells]
    corners = np.stack([east[at], north[at], height], -1)
    model_files.write_vtk(path, corners, values, model.tie, model.caveat)


def _write_slices(model: Volume, path: Path, blank: bool, depths: Sequence[float] | None) -> None:
    """A band for each depth, on the map's grid, which is turned against the model's."""
    from geonb.earth.volume_plot import slice_depths

    if not (tie := model.tie):
        raise GeonbError(
            "A GeoTIFF needs a place on the map, and the stations have no positions",
            "Save a .nc or .csv file, or give the positions",
        )
    x, y = model.core if blank else (slice(0, model.x.size - 1), slice(0, model.y.size - 1))
    edges = model.x[x.start : x.stop + 1], model.y[y.start : y.stop + 1]
    sides = _on_map(model, *np.meshgrid(*edges, indexing="ij"))
    step = max(np.ptp(sides[0]), np.ptp(sides[1])) / min(3 * max(map(len, edges)), _MOST_PIXELS)
    east, north = (np.arange(side.min(), side.max() + step, step) for side in sides)
    along, across = tie.place(*tie.degrees(east, north[:, None]))
    bands = {}
    for depth in slice_depths(model, depths):
        model.depth_slice(depth)  # refuses a depth that the model lacks
        place = along, model.right * across, depth
        values, coverage = model.at(*place), model.coverage_at(*place)
        if blank and coverage is not None:
            values[coverage < SEEN] = np.nan
        bands[f"{model.title}: resistivity {depth:g} m below the ground"] = values
    model_files.write_bands(path, east, north, bands, "ohm m", tie.system, _about(model))
