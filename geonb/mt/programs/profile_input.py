"""A profile as the 2D programs take it: numbered data, and columns centred on the stations."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.earth.blocks import paint
from geonb.earth.mesh import Mesh
from geonb.mt.invert2d.profile import Profile
from geonb.mt.programs.inputs import Controls, shared_periods
from geonb.mt.programs.stations import station_table
from geonb.mt.sites import Floats

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class ProfileInput:
    """x runs along strike and z down. y runs across strike, from the first station."""

    profile: Profile
    mesh: Mesh
    middles: Floats  # a y within each column: that of its station, if it has one
    start: Floats  # (layers, columns), Ω·m
    stations: pd.DataFrame
    shifted: Collection[str]  # the stations whose static shifts are unknowns
    controls: Controls

    def numbered(self, types: Mapping[int, tuple[str, str]]) -> tuple[Floats, pd.DataFrame]:
        """The frequencies, falling, and the data with site, frequency and type as numbers."""
        rows = self.profile.used
        period, index = shared_periods(rows["period"].to_numpy())
        number = {kind: code for code, kind in types.items()}
        rows = rows.assign(
            site=pd.Index(self.stations["station"]).get_indexer(pd.Index(rows["station"])) + 1,
            frequency=index + 1,
            type=[number[kind] for kind in zip(rows["component"], rows["quantity"], strict=True)],
        )
        return 1 / period, rows.sort_values(["site", "frequency", "type"])


def profile_input(
    profile: Profile, mesh: Mesh, controls: Controls, shifted: Collection[str] = ()
) -> ProfileInput:
    """`mesh` has its edges at the stations, but TM's electric field jumps at a parameter's side.

    So each edge becomes the middle of a column, across which the ground is straight.
    """
    edges = np.concatenate([mesh.edges[:1], mesh.distance[1:-1], mesh.edges[-1:]])
    middles, origin = mesh.edges[1:-1], profile.position.min()
    start = paint(controls.start_model or [], profile.frame.along_line(middles), mesh.depth)
    start[np.isnan(start)] = controls.start_resistivity
    centred = Mesh(edges - origin, mesh.depths, _ground(mesh, edges, profile.position))
    line, y = profile.line, profile.position - origin
    turn = np.radians(profile.frame.obliquity)
    x = line.distance * np.sin(turn) - line.offset * np.cos(turn)
    z = -np.interp(y, centred.edges, centred.ground)
    stations = station_table(profile.sites, x - x.mean(), y, z)
    stations = stations.sort_values("y", kind="stable", ignore_index=True)
    return ProfileInput(profile, centred, middles - origin, start, stations, shifted, controls)


def _ground(mesh: Mesh, edges: Floats, position: Floats) -> Floats:
    """The ground at the new edges, with each station's column lifted back to its own height."""
    ground, column = np.interp(edges, mesh.edges, mesh.ground), np.searchsorted(edges, position) - 1
    lift = mesh.ground[column + 1] - np.interp(mesh.edges[column + 1], edges, ground)
    ends = np.concatenate([column, column + 1])
    shared = np.maximum(np.bincount(ends, minlength=edges.size), 1)
    return np.asarray(ground + np.bincount(ends, np.tile(lift, 2), edges.size) / shared)


def mean_by_label(resistivity: Floats, labels: Indices) -> Floats:
    """The mean log10 resistivity of the cells with each label from 0 up. Label -1 is air."""
    earth = labels >= 0
    total = np.bincount(labels[earth], np.log10(resistivity[earth]))
    return np.asarray(total / np.bincount(labels[earth]))


def sides(labels: Indices) -> tuple[Indices, Indices]:
    """Where a grid's labels change: (n, 2 ends, row and column of a node), and the two labels.

    All that lies outside the grid has the label -1.
    """
    padded = np.pad(labels, 1, constant_values=-1)
    ends, pairs = [], []
    for before, after, step in (
        (padded[:-1, 1:-1], padded[1:, 1:-1], (0, 1)),
        (padded[1:-1, :-1], padded[1:-1, 1:], (1, 0)),
    ):
        first = np.argwhere(changes := before != after)
        ends.append(np.stack([first, first + step], axis=1))
        pairs.append(np.column_stack([before[changes], after[changes]]))
    return np.concatenate(ends), np.concatenate(pairs)
