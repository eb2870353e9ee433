"""Which TEM or DC sounding belongs to which MT station."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geonb.display.words import length
from geonb.earth.georeference import north_east
from geonb.earth.line import Floats
from geonb.errors import SettingsError, suggest
from geonb.mt.placing import name_key
from geonb.mt.sites import Site
from geonb.soundings.readings import TITLES

_COLUMNS = ["station", "method", "sounding", "paired_by", "separation"]


@dataclass(frozen=True, eq=False)
class Pairing:
    table: pd.DataFrame  # a row for each pair; the separation is in m, NaN if unknown
    lone_stations: list[str]
    lone_soundings: list[str]  # each with why it has no station


def pair_up(
    sites: Sequence[Site], soundings: pd.DataFrame, given: Sequence[tuple[str, str]], limit: float
) -> Pairing:
    """A station takes the soundings `given` for it, or else its namesakes, or else the nearest.

    That is settled for TEM and DC apart. No sounding over `limit` m away is taken unless it is
    given. One station and one sounding belong together, unless their positions deny it.
    """
    _check(given, [site.name for site in sites], list(soundings["sounding"]))
    rows, lone = [], []
    for method, own in soundings.groupby("method", sort=False):
        names, apart = list(own["sounding"]), _separations(sites, own)
        found = _pairs([site.name for site in sites], names, apart, given, limit)
        rows += [(sites[i].name, method, names[j], how, apart[i, j]) for i, j, how in found]
        for j in sorted(set(range(len(names))) - {j for _, j, _ in found}):
            why = _why_alone(names[j], sites, apart[:, j], limit)
            lone.append(f"{TITLES[str(method)]} {names[j]} ({why})")
    order = {site.name: index for index, site in enumerate(sites)}
    table = pd.DataFrame(sorted(rows, key=lambda row: order[row[0]]), columns=_COLUMNS)
    return Pairing(table, [name for name in order if name not in set(table["station"])], lone)


def _check(given: Sequence[tuple[str, str]], stations: list[str], names: list[str]) -> None:
    for station, sounding in given:
        for name, known, kind in ((station, stations, "MT station"), (sounding, names, "sounding")):
            if name not in known:
                raise SettingsError(f"pairs names no {kind} {name!r}", suggest(name, known))


def _separations(sites: Sequence[Site], soundings: pd.DataFrame) -> Floats:
    """In m, with shape (stations, soundings)."""
    degrees = [(site.latitude, site.longitude) for site in sites]
    every = np.vstack(
        [np.array(degrees, float), soundings[["latitude", "longitude"]].to_numpy(float)]
    )
    points, known = np.full(len(every), complex(np.nan)), np.isfinite(every).all(axis=1)
    if known.any():
        points[known] = north_east(every[known, 0], every[known, 1], tuple(every[known][0]))
    return np.asarray(np.abs(points[: len(sites), None] - points[len(sites) :]))


def _pairs(
    stations: list[str],
    names: list[str],
    apart: Floats,
    given: Sequence[tuple[str, str]],
    limit: float,
) -> list[tuple[int, int, str]]:
    found = [(stations.index(s), names.index(n), "you") for s, n in given if n in names]
    for spelled in (str, name_key):
        ours, theirs = [*map(spelled, stations)], [*map(spelled, names)]
        placed, taken = {i for i, _, _ in found}, {j for _, j, _ in found}
        for i, key in enumerate(ours):
            if i not in placed and ours.count(key) == theirs.count(key) == 1:
                j = theirs.index(key)
                found += [(i, j, "name")] * (j not in taken and not apart[i, j] > limit)
    placed = {i for i, _, _ in found}
    for i, row in enumerate(np.where(np.isnan(apart), np.inf, apart)):
        if i not in placed and row.min() <= limit:
            found.append((i, int(row.argmin()), "position"))
    if not found and apart.shape == (1, 1) and np.isnan(apart).all():
        return [(0, 0, "being the only ones")]
    return found


def _why_alone(name: str, sites: Sequence[Site], apart: Floats, limit: float) -> str:
    if np.isnan(apart).all():
        return "no station has its name, and positions are lacking"
    for site, metres in zip(sites, apart, strict=True):
        if name_key(site.name) == name_key(name) and metres > limit:
            return f"it lies {length(metres)} from its namesake"
    nearest = int(np.nanargmin(apart))
    taken = ", which has another" * bool(apart[nearest] <= limit)
    return f"it lies {length(apart[nearest])} from {sites[nearest].name}{taken}"
