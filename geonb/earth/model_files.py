"""The file formats of models: NetCDF, located CSV, VTK, Surfer grids, GeoTIFF and pictures."""

import re
import zlib
from base64 import b64encode
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote
from xml.sax.saxutils import escape, quoteattr

import numpy as np
from numpy.typing import NDArray

from geonb._version import __version__
from geonb.display.text import printable
from geonb.earth.georeference import Georeference, system_name
from geonb.earth.line import Floats
from geonb.earth.quantities import QUANTITIES
from geonb.errors import EmptyExportError, GeonbError, suggest
from geonb.files.atomic import replacing, write_text
from geonb.files.tables import write_csv

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr
    from pyproj import CRS

FORMAT_VERSION = 1
PICTURES, VTK = (".png", ".svg", ".pdf", ".eps"), (".vtk", ".vtu")
DXF_METRES = 6  # its code for the unit
_VTK_TYPES = {4: 9, 8: 12}  # by number of corners: quadrilateral, hexahedron
_SURFER_BLANK = 1.70141e38
_FIRST_COLUMNS = (
    "station", "easting", "northing", "elevation", "latitude", "longitude", "distance", "offset",
    "left", "right", "top", "base", "depth",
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
        for name in QUANTITIES.keys() & dataset.variables.keys():
            dataset[name].attrs["grid_mapping"] = "crs"
    with replacing(path) as scratch:
        dataset.to_netcdf(scratch, engine="h5netcdf")


def write_table(
    path: Path, table: "pd.DataFrame", tie: Georeference | None, quantity: str = "resistivity"
) -> None:
    """CSV of the rows that hold the `quantity`, each naming its coordinate system."""
    first = [name for name in (*_FIRST_COLUMNS, quantity) if name in table]
    table = table[[*first, *table.columns.drop(first)]].dropna(subset=quantity)
    write_csv(table.assign(crs=system_name(tie) if tie else "", version=FORMAT_VERSION), path)


def write_vtk(
    path: Path,
    corners: Floats,
    values: Mapping[str, NDArray[Any]],
    tie: Georeference | None,
    caveat: str = "",
) -> None:
    """As `write_mesh`. `corners` has shape (cells, 4 or 8, 3), in VTK's order."""
    if not len(corners):
        raise EmptyExportError
    points, nodes = np.unique(corners.reshape(-1, 3).round(3), axis=0, return_inverse=True)
    system = tie.system if tie else None
    told = "; ".join(filter(None, (system_name(tie), caveat)))
    write_mesh(path, points, nodes.reshape(corners.shape[:2]), values, system, told)


def write_mesh(
    path: Path,
    points: Floats,
    nodes: NDArray[np.intp],
    values: Mapping[str, NDArray[Any]],
    system: "CRS | None",
    system_title: str,
    *,
    fields: Mapping[str, int] | None = None,
    packed: bool = False,
) -> None:
    """An unstructured grid, as XML (.vtu), compressed if `packed`, or in the legacy format (.vtk).

    VTK knows no coordinate systems, so the name goes into the header, and the code into the field
    `epsg`. Viewers colour the cells by the first of `values`.
    """
    count, sides = nodes.shape
    kinds = np.full(count, _VTK_TYPES[sides])
    fields = {"epsg": (system and system.to_epsg()) or 0, **(fields or {})}
    title = f"geonb {__version__}; coordinate system {' '.join(system_title.split())}"
    if path.suffix.lower() == ".vtk":
        lines = [
            "# vtk DataFile Version 4.2", title[:255], "ASCII", "DATASET UNSTRUCTURED_GRID",
            f"FIELD FieldData {len(fields)}",
            *(f"{quote(name, ':,')} 1 1 int\n{code}" for name, code in fields.items()),
            f"POINTS {len(points)} double", _text(points),
            f"CELLS {count} {count * (sides + 1)}", _text(np.insert(nodes, 0, sides, axis=1)),
            f"CELL_TYPES {count}", _text(kinds), f"CELL_DATA {count}",
        ]  # fmt: skip
        for name, column in values.items():
            lines += [f"SCALARS {name} double 1", "LOOKUP_TABLE default", _text(column)]
    else:
        array = partial(_array, packed=packed)
        storage = 'byte_order="LittleEndian"' + ' compressor="vtkZLibDataCompressor"' * packed
        lines = [
            '<?xml version="1.0"?>', f"<!-- {title.replace('--', '- -')} -->",
            f'<VTKFile type="UnstructuredGrid" version="0.1" {storage}>',
            "<UnstructuredGrid><FieldData>",
            *(_array(n, "Int32", np.array([c]), 'NumberOfTuples="1"') for n, c in fields.items()),
            f'</FieldData><Piece NumberOfPoints="{len(points)}" NumberOfCells="{count}"><Points>',
            array("points", "Float64", points, 'NumberOfComponents="3"'), "</Points><Cells>",
            array("connectivity", "Int32", nodes),
            array("offsets", "Int32", sides * np.arange(1, count + 1)),
            array("types", "UInt8", kinds), f'</Cells><CellData Scalars="{next(iter(values))}">',
            *(array(name, "Float64", column) for name, column in values.items()),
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


def write_bands(
    path: Path,
    x: Floats,
    y: Floats,
    bands: Mapping[str, Floats],
    unit: str,
    system: "CRS | None",
    about: Mapping[str, Any],
) -> None:
    """A GeoTIFF of named bands (y, x), with a pixel on each of the evenly spaced, rising nodes."""
    rasterio, dx, dy = gis_library("rasterio", "GeoTIFF"), x[1] - x[0], y[1] - y[0]
    layout = {
        "width": x.size, "height": y.size, "count": len(bands), "dtype": "float32",
        "transform": rasterio.Affine(dx, 0, x[0] - dx / 2, 0, -dy, y[-1] + dy / 2),
        "crs": system and system.to_wkt(), "nodata": np.nan, "compress": "deflate",
    }  # fmt: skip
    with replacing(path) as scratch, rasterio.open(scratch, "w", "GTiff", **layout) as file:
        file.write(np.array(list(bands.values()), "f4")[:, ::-1])
        file.descriptions, file.units = tuple(bands), (unit,) * len(bands)
        file.update_tags(**about)


def dxf_text(text: str) -> str:
    """CAD programs read %%, ^ and \\U+ as codes, so users' text spells those signs out."""
    literal = re.sub(r"%(?=%)|(?<=%)%", "%%%", " ".join(text.split())).replace("^", "^ ")
    return literal.replace("\\", "\\U+005C")


def gis_library(name: str, file_format: str) -> Any:
    try:
        return import_module(name)
    except ImportError as error:
        raise GeonbError(
            f"Writing {file_format} needs {name.split('.')[0]}",
            'Install it with: pip install "geonb[gis]"',
        ) from error


def _array(
    name: str, kind: str, values: NDArray[Any], more: str = "", *, packed: bool = False
) -> str:
    if packed:  # one block, after a header of its own: blocks, size, last size, compressed size
        raw = values.astype(np.dtype(kind.lower()).newbyteorder("<")).tobytes()
        block = zlib.compress(raw, 1)
        header = np.array([1, len(raw), len(raw), len(block)], "<u4").tobytes()
        form, content = "binary", (b64encode(header) + b64encode(block)).decode()
    else:
        form, content = "ascii", _text(values)
    opening = f'<DataArray Name={quoteattr(printable(name))} type="{kind}" format="{form}" {more}>'
    return f"{opening}\n{content}\n</DataArray>"


def _text(values: NDArray[Any], digits: int = 12) -> str:
    rows = values.reshape(len(values), -1)
    pattern = " ".join([f"%.{digits}g"] * rows.shape[1])
    return "\n".join(pattern % tuple(row) for row in rows.tolist())
