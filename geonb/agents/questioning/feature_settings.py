"""Which region a feature test is about, and what it is compared with."""

import os
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from geonb.agents.questioning.equivalent_settings import Stretch
from geonb.earth.grid_section import GridSection
from geonb.earth.questioning.feature_place import Surroundings
from geonb.earth.questioning.region import Region
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.files.tables import csv_text, listed, parse_table
from geonb.files.text import read_text
from geonb.workflow.declaration import Settings, setting

MOST_CORNERS = 1000
_AXES = ("distance", "depth")


def _corners(given: Any) -> list[Json] | None:
    if given is None:
        return None
    if isinstance(given, str) and (numbers := listed(given, "m")) is not given:
        given = [numbers[first : first + 2] for first in range(0, len(numbers), 2)]
    if isinstance(given, str | os.PathLike):
        given = _rows(read_text(Path(given)), Path(given))
    elif isinstance(given, pd.DataFrame):
        given = _rows(csv_text(given), Path("polygon"))
    try:
        pairs = [
            [each[axis] for axis in _AXES] if isinstance(each, dict) else each for each in given
        ]
        corners = [dict(zip(_AXES, map(float, pair), strict=True)) for pair in pairs]
    except (KeyError, TypeError, ValueError):
        raise ValueError("each corner is a distance and a depth") from None
    if not 3 <= len(corners) <= MOST_CORNERS:
        raise ValueError(f"it takes from 3 to {MOST_CORNERS:,} corners")
    if not np.isfinite([list(corner.values()) for corner in corners]).all():
        raise ValueError("its corners must be finite")
    return corners


def _rows(text: str, path: Path) -> list[Json]:
    rows = parse_table(text, path, _AXES, ["note"])[1]
    if gap := next((row for row in rows if None in map(row.number, _AXES)), None):
        raise gap.error("a corner needs a distance and a depth", "Give both, in m")
    return [{axis: row.number(axis) for axis in _AXES} for row in rows]


class FeatureSettings(Settings):
    distance: Stretch = setting(
        None, "Distance", "Where along the line: from and to. A layer needs none.", unit="m"
    )
    depth: Stretch = setting(None, "Depth", "How far below the ground: from and to.", unit="m")
    polygon: Annotated[list[Json] | None, BeforeValidator(_corners)] = setting(
        None, "Polygon", "In place of a box: pairs, or a table, of distance and depth.",
        unit="m",
    )  # fmt: skip
    value: float | None = setting(
        None, "Value", "Compare the region with this, in Ω·m or m/s, not its surroundings.",
        ge=1e-4, le=1e8,
    )  # fmt: skip
    surroundings: Surroundings = setting(
        "auto", "Surroundings", "The ground to compare with: beside the region if there is room, "
        "and else, as for a layer, above and below.",
    )  # fmt: skip

    def region(self, section: GridSection) -> Region:
        if self.polygon and (self.distance or self.depth):
            raise SettingsError(
                "The region is given twice", "Give a polygon, or distance and depth"
            )
        if self.polygon:
            return Region(np.array([[each[axis] for axis in _AXES] for each in self.polygon]))
        if not self.depth:
            raise GeonbError(
                "The region has no depth" if self.distance else "No region was given",
                "Give distance and depth, each from and to in m; for a layer, depth alone; or a "
                "polygon",
            )
        return Region.box(self.distance or section.span, self.depth)
