"""What every exported file says of itself."""

import json
from typing import TYPE_CHECKING

from geonb._version import __version__
from geonb.earth.grids import coordinate_system
from geonb.earth.model_files import FORMAT_VERSION

if TYPE_CHECKING:
    from pyproj import CRS

    from geonb.boreholes.model import GeologicalModel


def system_of(model: "GeologicalModel") -> tuple["CRS | None", str]:
    """The coordinate system and its name, or None and why there is none."""
    if not model.boreholes.crs:
        return None, "none: x and y are in m on the collars' own grid"
    system = coordinate_system(model.boreholes.crs)
    return system, system.to_string()


def about(model: "GeologicalModel") -> dict[str, str]:
    """Units are numbered from 1, the youngest."""
    described = {
        "title": f"Geological model of {model.boreholes.name}",
        "method": model.title,
        "crs": system_of(model)[1],
        "legend": json.dumps(dict(enumerate(model.units, 1)), ensure_ascii=False),
        "uncertainty": model.uncertainty or "not assessed",
    }
    return described | {"format_version": str(FORMAT_VERSION), "geonb_version": __version__}
