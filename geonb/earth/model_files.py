"""The file formats of models: NetCDF, located CSV, VTK, Surfer grids and pictures."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray

from geonb._version import __version__
from geonb.earth.georeference import Georeference, system_name
from geonb.earth.line import Floats
from geonb.errors import EmptyExportError, GeonbError, suggest
from geonb.files.atomic import replacing, write_text
from geonb.files.tables import write_csv

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

FORMAT_VERSION = 1
PICTURES, VTK = (".png", ".svg", ".pdf", ".eps"), (".vtk", ".vtu")
_VTK_TYPES = {4: 9, 8: 12}  # by number of corners: quadrilateral, hexahedron
_SURFER_BLANK = 1.70141e38
_FIRST_COLUMNS = (
    "station", "easting", "northing", "elevation", "latitude", "longitude", "distance", "offset",
    "left", "right", "top", "base", "depth", "resistivity",
)  # fmt: skip


def format_of(path: Path, *known: str) -> str:
    """The suffix of `path`, which must be one of `known` or a picture's."""
    if (suffix := path.suffix.lower()) not in (*known, *PICTURES):
        raise GeonbError(
            f"The suffix of {path.name!r} names no format for this model",
            suggest(suffix, [*known, *PICTURES]),
        )
    return suffix


def file_attributes(title: str, comment: str, rms: float) -> dict[str, Any]:
    versions = {"format_version": FORMAT_VERSION, "geonb_version": __version__}
    return {"title": title, "comment": comment, "rms": rms, **versions}


def write_picture(path: Path, draw: Callable[..., Any], model: Any) -> None:
    from matplotlib.figure import Figure

    from geonb.display.export.saving import save_figure
    from geonb.display.style import figure_style

    with figure_style():
        save_figure(draw(model, figure=Figure()), path)


def write_netcdf(path: Path, dataset: "xr.Dataset", tie: Georeference | None) -> None:
    """NetCDF-4, whose eastings and northings have a CF grid mapping."""
    dataset = dataset.copy().assign_attrs(crs=system_name(tie))
    unit = tie.system.axis_info[0].unit_name if tie else "m"
    described = {
        "easting": {"standard_name": "projection_x_coordinate", "units": unit},
        "northing": {"standard_name": "projection_y_coordinate", "units": unit},
        "latitude": {"units": "degrees_north"},
        "longitude": {"units": "degrees_east"},
    } | {name: {"units": "m"} for name in ("elevation", "ground", "left", "right")}
    for name in described.keys() & dataset.variables.keys():
        dataset[name].attrs.update(described[name])
    if tie:
        dataset["crs"] = (), 0, tie.system.to_cf()
        dataset["resistivity"].attrs["grid_mapping"] = "crs"
    with replacing(path) as scratch:
        dataset.to_netcdf(scratch, engine="h5netcdf")


def write_table(path: Path, table: "pd.DataFrame", tie: Georeference | None) -> None:
    """CSV of the rows that hold a resistivity, each naming its coordinate system."""
    first = [name for name in _FIRST_COLUMNS if name in table]
    table = table[[*first, *table.columns.drop(first)]].dropna(subset="resistivity")
    write_csv(table.assign(crs=system_name(tie) if tie else "", version=FORMAT_VERSION), path)


def write_vtk(
    path: Path, corners: Floats, values: Mapping[str, NDArray[Any]], tie: Georeference | None
) -> None:
    """An unstructured grid, as XML (.vtu) or in the legacy format (.vtk).

    `corners` has shape (cells, 4 or 8, 3), in VTK's order. VTK knows no coordinate systems, so
    the name goes into the header, and the code into the field `epsg`.
    """
    count, sides, _ = corners.shape
    if not count:
        raise EmptyExportError
    points, nodes = np.unique(corners.reshape(-1, 3).round(3), axis=0, return_inverse=True)
    nodes, kinds = nodes.reshape(count, sides), np.full(count, _VTK_TYPES[sides])
    code = np.array([(tie and tie.system.to_epsg()) or 0])
    title = f"geonb {__version__}; coordinate system {' '.join(system_name(tie).split())}"
    if path.suffix.lower() == ".vtk":
        lines = [
            "# vtk DataFile Version 4.2", title[:255], "ASCII", "DATASET UNSTRUCTURED_GRID",
            "FIELD FieldData 1", "epsg 1 1 int", _text(code),
            f"POINTS {len(points)} double", _text(points),
            f"CELLS {count} {count * (sides + 1)}", _text(np.insert(nodes, 0, sides, axis=1)),
            f"CELL_TYPES {count}", _text(kinds), f"CELL_DATA {count}",
        ]  # fmt: skip
        for name, column in values.items():
            lines += [f"SCALARS {name} double 1", "LOOKUP_TABLE default", _text(column)]
    else:
        lines = [
            '<?xml version="1.0"?>', f"<!-- {title.replace('--', '- -')} -->",
            '<VTKFile type="UnstructuredGrid" version="0.1" byte_order="LittleEndian">',
            "<UnstructuredGrid><FieldData>", _array("epsg", "Int32", code, 'NumberOfTuples="1"'),
            f'</FieldData><Piece NumberOfPoints="{len(points)}" NumberOfCells="{count}"><Points>',
            _array("points", "Float64", points, 'NumberOfComponents="3"'), "</Points><Cells>",
            _array("connectivity", "Int64", nodes),
            _array("offsets", "Int64", sides * np.arange(1, count + 1)),
            _array("types", "UInt8", kinds), '</Cells><CellData Scalars="resistivity">',
            *(_array(name, "Float64", column) for name, column in values.items()),
            "</CellData></Piece></UnstructuredGrid></VTKFile>",
        ]  # fmt: skip
    write_text(path, "\n".join(lines) + "\n")


def write_surfer(
    path: Path, x: Floats, y: Floats, values: Floats, about: Mapping[str, str]
) -> None:
    """A Surfer text grid (DSAA) of `values` (y, x), at evenly spaced, rising nodes.

    The format has no room for words, so `about` goes into the side file that GDAL and QGIS read.
    """
    ranges = [x[[0, -1]], y[[0, -1]], np.array([np.nanmin(values), np.nanmax(values)])]
    body = _text(np.nan_to_num(values, nan=_SURFER_BLANK), 6)
    write_text(path, f"DSAA\n{x.size} {y.size}\n{_text(np.array(ranges))}\n{body}\n")
    items = "".join(f'  <MDI key="{key}">{escape(text)}</MDI>\n' for key, text in about.items())
    side_file = path.with_name(f"{path.name}.aux.xml")
    write_text(side_file, f"<PAMDataset><Metadata>\n{items}</Metadata></PAMDataset>\n")


def _array(name: str, kind: str, values: NDArray[Any], more: str = "") -> str:
    opening = f'<DataArray Name="{name}" type="{kind}" format="ascii" {more}>'
    return f"{opening}\n{_text(values)}\n</DataArray>"


def _text(values: NDArray[Any], digits: int = 12) -> str:
    rows = values.reshape(len(values), -1)
    pattern = " ".join([f"%.{digits}g"] * rows.shape[1])
    return "\n".join(pattern % tuple(row) for row in rows.tolist())
