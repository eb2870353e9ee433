"""How any section becomes a file."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from geonb.earth import model_files
from geonb.earth.georeference import Georeference, georeference, system_name
from geonb.earth.line import Floats, Line
from geonb.earth.quantities import QUANTITIES
from geonb.errors import EmptyExportError, GeonbError

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes

_SURFER_NODES = (100, 1000)  # the fewest and the most along each axis


@dataclass(frozen=True, eq=False)
class Cells:
    """Columns of cells in their order along a line, in m. There may be gaps between columns."""

    left: Floats  # (columns,)
    right: Floats
    offset: Floats  # to the right of the line
    ground: Floats  # (2, columns), elevation at the left and the right side; NaN where unknown
    depths: Floats  # (rows + 1,)
    values: Floats  # (rows, columns)
    investigated: NDArray[np.bool_]
    fields: dict[str, Floats] = field(default_factory=dict)  # other values on the same cells
    quantity: str = "resistivity"  # of `values`


class Exported(ABC):
    """What sections share: their stations, their place on the earth, and `save`."""

    title: str
    stations: tuple[str, ...]
    latitude: Floats
    longitude: Floats
    line: Line
    rms: float
    crs: str | None
    shown: str = "resistivity"  # the quantity in pictures and Surfer grids
    caveat: str = ""  # what every file must say of the model

    @abstractmethod
    def cells(self) -> Cells: ...

    @abstractmethod
    def located(self) -> "xr.Dataset": ...

    @abstractmethod
    def plot(self, ax: "Axes | None" = None) -> "Axes": ...

    @property
    def quantity(self) -> str:
        """The one that was inverted for."""
        return "resistivity"

    @property
    def is_sounding(self) -> bool:
        """Whether the model is a single depth profile."""
        return False

    @property
    def figure_size(self) -> tuple[float, float] | None:
        """In inches, where the usual size does not suit."""
        return None

    @property
    def tie(self) -> Georeference | None:
        """Where the line's axis lies on the earth; None if the stations have no positions."""
        line = self.line
        along = np.where(line.stray, np.nan, line.distance) * line.located
        return georeference(self.latitude, self.longitude, along, line.offset, self.crs)

    def attributes(self, note: str = "") -> dict[str, Any]:
        comment = ". ".join(filter(None, (note, self.line.note)))
        return model_files.file_attributes(self.title, comment, self.rms)

    def save(self, path: Path | str, blank: bool = True) -> None:
        """Write NetCDF (.nc), a table (.csv), VTK (.vtu, .vtk), a Surfer grid (.grd) or a picture.

        Pictures are .png, .svg, .pdf or .eps. With `blank`, padding and cells below the depth of
        investigation are left out, or hold the format's missing value.
        """
        path = Path(path)
        suffix = model_files.format_of(path, ".nc", ".csv", ".grd", *model_files.VTK)
        if suffix in model_files.PICTURES:
            from geonb.earth.section_plot import section_figure

            model_files.write_picture(path, section_figure, self)
        elif suffix in (".nc", ".csv"):
            self._save_dataset(path, blank)
        elif not self.line.located:
            raise GeonbError(
                f"A {suffix} file needs distances, and there are no distinct station positions",
                "Save a .nc or .csv file, or give the positions",
            )
        else:
            cells = self.cells()
            if blank:
                kept = np.where(cells.investigated, cells.values, np.nan)
                cells = replace(cells, values=kept)
            if np.isnan(cells.values).all():
                raise EmptyExportError
            if suffix == ".grd":
                _save_grid(path, cells, self.tie, self.shown, self.caveat)
            else:
                _save_mesh(path, cells, self.tie, self.shown, self.caveat)

    def _save_dataset(self, path: Path, blank: bool) -> None:
        dataset = self.located()
        dataset = dataset.assign_coords(elevation=(dataset["ground"] - dataset["depth"]).T)
        for name in QUANTITIES:
            if blank and name in dataset:
                dataset[name] = dataset[name].where(dataset["investigated"])
        if path.suffix.lower() == ".nc":
            model_files.write_netcdf(path, dataset, self.tie)
            return
        cells = dataset[self.quantity].dims[::-1]
        dataset = dataset.drop_dims(set(dataset.dims) - set(cells))
        table = dataset.to_dataframe(cells).reset_index()
        table = table.assign(model=self.caveat) if self.caveat else table
        model_files.write_table(path, table, self.tie, self.quantity)


def _ground(cells: Cells) -> tuple[Floats, str]:
    """The ground, and what heights then mean. One unknown elevation puts all of it at zero."""
    if np.isfinite(cells.ground).all():
        return cells.ground, "elevation in m"
    return np.zeros(cells.ground.shape), "height above the ground in m (negative below it)"


def _shown(cells: Cells, name: str) -> Floats:
    """NaN where the cell is blanked, or has no value of this quantity."""
    shown = cells.fields.get(name, cells.values)
    return np.where(np.isfinite(cells.values), shown, np.nan)


def _save_mesh(path: Path, cells: Cells, tie: Georeference | None, name: str, caveat: str) -> None:
    sides = np.array([cells.left, cells.right])
    x, y = sides, np.zeros(sides.shape) - cells.offset
    if tie:
        place = tie.locate(sides, cells.offset)
        x, y = place["easting"], place["northing"]
    row, column = np.nonzero(np.isfinite(_shown(cells, name)))
    at = np.array([0, 0, 1, 1]), column[:, None]
    z = _ground(cells)[0][at] - cells.depths[row[:, None] + np.array([0, 1, 1, 0])]
    values: dict[str, NDArray[Any]] = {cells.quantity: cells.values[row, column]}
    if QUANTITIES[cells.quantity].scale == "log":
        values[f"log10_{cells.quantity}"] = np.log10(values[cells.quantity])
    others = {"investigated": cells.investigated} | cells.fields
    values |= {key: other[row, column] for key, other in others.items()}
    model_files.write_vtk(path, np.stack([x[at], y[at], z], axis=-1), values, tie, caveat)


def _save_grid(path: Path, cells: Cells, tie: Georeference | None, name: str, caveat: str) -> None:
    shown = _shown(cells, name)
    row, column = np.nonzero(np.isfinite(shown))
    if not row.size:
        raise EmptyExportError
    (ground, height), widths = _ground(cells), cells.right - cells.left
    x = _nodes(cells.left[column.min()], cells.right[column.max()], widths[column].min() / 2)
    lowest = (ground.min(axis=0)[column] - cells.depths[row + 1]).min()
    y = _nodes(lowest, ground[:, column].max(), np.diff(cells.depths).min() / 2)

    at = np.searchsorted(cells.right[:-1], x)
    share = (x - cells.left[at]) / np.maximum(widths[at], 1e-9)
    depth = ground[0, at] + share * (ground[1, at] - ground[0, at]) - y[:, None]
    inside = (share >= 0) & (depth >= 0) & (depth <= cells.depths[-1])
    values = shown[np.searchsorted(cells.depths[1:-1], depth), at]
    about = {"x": "distance along the line in m", "y": height}
    about["values"] = f"{name} in {QUANTITIES[name].file_unit}".removesuffix(" in 1")
    about |= {"crs": system_name(tie)} | ({"model": caveat} if caveat else {})
    if tie:
        ends = tie.locate(x[[0, -1]])
        for index, end in enumerate(("first", "last")):
            about |= {f"{end}_{name}": f"{value[index]:.10g}" for name, value in ends.items()}
    model_files.write_surfer(path, x, y, np.where(inside, values, np.nan), about)


def _nodes(start: float, end: float, step: float) -> Floats:
    """The middles of equal steps, so that no node lies on the model's rim."""
    count = int(np.clip((end - start) / max(step, 1e-9), *_SURFER_NODES))
    return start + (np.arange(count) + 0.5) * (end - start) / count
