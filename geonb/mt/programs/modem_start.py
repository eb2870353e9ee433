"""A quasi-3D model on ModEM's grid, as the start of a true 3D inversion."""

from dataclasses import dataclass

import numpy as np

from geonb.earth.georeference import georeference
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.programs.modem_mesh import Grid
from geonb.mt.quasi3d.columns import Columns, layers_of
from geonb.mt.quasi3d.neighbours import Triangulation
from geonb.mt.sites import Floats


@dataclass(frozen=True, eq=False)
class PlacedGrid:
    """A grid, with the stations that tie it to the earth."""

    grid: Grid
    azimuth: float  # of x, in degrees clockwise from north
    latitude: Floats  # (stations,)
    longitude: Floats
    x: Floats  # m
    y: Floats

    def filled(self, rows: list[Json]) -> Floats:
        """ln resistivity by (z, x, y), from the rows of `read_columns`.

        A cell takes the value at its middle, by its depth below the grid's own ground.
        """
        latitude, longitude, tops, values = layers_of(rows)
        if not (tie := georeference(self.latitude, self.longitude, self.x, self.y, None)):
            raise GeonbError("A quasi-3D start needs the stations' positions", "Give positions")
        mesh = Triangulation(np.column_stack(tie.place(latitude, longitude)))
        if mesh.is_line:
            raise GeonbError(
                "The columns of start_volume enclose no area", "Give layers as start_model"
            )
        columns, grid = Columns(mesh, tops, values), self.grid
        if not columns.support(np.column_stack([self.x, self.y])).any():
            raise GeonbError(
                "The quasi-3D model lies far from all of these stations",
                "Give that of this survey, or leave start_volume out",
            )
        x, y, z = ((edges[:-1] + edges[1:]) / 2 for edges in (grid.x, grid.y, grid.z))
        places = np.stack(np.meshgrid(x, y, indexing="ij"), axis=-1).reshape(-1, 2)
        depth = z - grid.z[grid.air].reshape(-1, 1)
        return columns.everywhere(places, depth).T.reshape(z.size, x.size, y.size)
