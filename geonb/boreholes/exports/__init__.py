"""A geological model as files for other programs."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from geonb.earth import model_files
from geonb.errors import GeonbError

if TYPE_CHECKING:
    from geonb.boreholes.model import GeologicalModel
    from geonb.boreholes.views.traverse import Route


def save(model: "GeologicalModel", path: Path, line: "Route | None", flat: bool) -> None:
    """See `GeologicalModel.save`."""
    from geonb.boreholes.exports import dxf, gis, grids

    writers = {
        ".nc": grids.write_netcdf,
        ".vtu": grids.write_vtk,
        ".vtk": grids.write_vtk,
        ".csv": grids.write_cells,
        ".tif": gis.write_geotiff,
        ".tiff": gis.write_geotiff,
        ".gpkg": gis.write_geopackage,
        ".html": _write_page,
    }
    suffix = model_files.format_of(path, *writers, ".dxf")
    if suffix == ".dxf":
        dxf.write_section(model, path, line, flat)
    elif suffix in model_files.PICTURES:
        from geonb.boreholes.plots.sections import section_figure

        model_files.write_picture(path, partial(section_figure, line=line), model)
    elif line is not None:
        raise GeonbError(
            f"A {suffix} file holds the whole model, and not a section",
            "Leave out the line, or save a .dxf file or a picture",
        )
    else:
        writers[suffix](model, path)


def _write_page(model: "GeologicalModel", path: Path) -> None:
    from geonb.boreholes.exports.about import about
    from geonb.earth.scene import write_page

    write_page(path, model.plot_3d(), about(model))
