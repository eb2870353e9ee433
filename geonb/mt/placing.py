"""Giving stations their positions from a table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from geonb.display import words
from geonb.earth.findings import Finding, Severity
from geonb.earth.grids import in_degrees
from geonb.earth.positions import Place
from geonb.mt.formats.field_file import finite
from geonb.mt.sites import Site

_Pairing = dict[int, tuple[Place, str]]  # by the station's index: its place, and how it was found
_CHECK = "Check the map and the table of positions. If wrong, use the stations' names."


def place_stations(
    sites: Sequence[Site], places: Sequence[Place], table: str, crs: str | None
) -> tuple[list[Site], list[Finding]]:
    """The stations with the positions of the `table` that holds `places`.

    A station takes the row of its name, or of its file's. One that is `pegged` may lie between
    two rows. If no name matches and there are as many rows as stations, they are paired by the
    numbers in their names if those are the same, and else in order.
    """
    findings = []

    def note(severity: Severity, code: str, message: str, remedy: str) -> None:
        findings.append(Finding(severity, code, table, message, remedy))

    if len(lines := {site.file for site in sites if site.pegged}) > 1:
        numbers = Counter(name_key(site.stated_name or site.name) for site in sites if site.pegged)
        if max(numbers.values()) > 1 or len(numbers) > len(lines):
            message = f"The pegs of {table} serve {words.listing(sorted(lines))} alike."
            note("warning", "shared_pegs", message, "If they are other lines, read one at a time.")
    places, doubts = in_degrees(places, crs)
    findings += [Finding("warning", code, table, *told) for code, told in doubts.items()]
    if any(place.latitude is None for place in places):
        message = f"The eastings and northings in {table} have no coordinate system."
        note("warning", "no_crs", message, 'Give it as crs, such as EPSG:32649 or "UTM 49N".')
        if not any(place.latitude is not None for place in places):
            return list(sites), findings
    rows_given, places = len(places), [place for place in places if place.latitude is not None]
    pairing = _between_pegs(sites, places) | _by_name(sites, places)
    if not pairing and (pairing := _by_number(sites, places)):
        message = (
            f"No station's name is in {table}, so its rows are paired with the stations by their "
            f"numbers: {sites[0].name} is {pairing[0][0].station}, and so on."
        )
        note("warning", "paired_by_number", message, _CHECK)
    elif not pairing and len(sites) == len(places) == rows_given > 1:
        pairing = {n: (place, f"row {place.station}, in order") for n, place in enumerate(places)}
        ends = [f"{sites[n].name} is {places[n].station}" for n in (0, -1)]
        message = (
            f"No station's name is in {table}, so its {len(places)} rows are paired with the "
            f"stations in order: {ends[0]}, and so on until {ends[1]}."
        )
        note("warning", "paired_in_order", message, _CHECK)
    elif pairing:
        message = f"Positions come from {table} for {words.count(len(pairing), 'station')}."
        note("info", "position_source", message, "Nothing, if the map looks right.")
    if lacking := [site.name for n, site in enumerate(sites) if n not in pairing]:
        rows = words.listing([place.station for place in places], 3)
        message = f"There is no row for {words.listing(lacking)} in {table}. Its rows are {rows}."
        note("warning", "not_in_table", message, "Use the stations' names in the table.")
    return [
        _at(s, *pairing[n], table) if n in pairing else s for n, s in enumerate(sites)
    ], findings


def _at(site: Site, place: Place, how: str, table: str) -> Site:
    return replace(
        site,
        latitude=place.latitude,
        longitude=((place.longitude or 0.0) + 180) % 360 - 180,
        elevation=site.elevation if place.elevation is None else place.elevation,
        placed_by=f"{table}, {how}",
    )


def name_key(name: str) -> str:
    """One spelling for 150 and 150.0, and for S-07 and s7."""
    if re.fullmatch(r"[+-]?\d{1,9}(\.\d*)?", name):
        return repr(float(name))
    parts = re.findall(r"\d+|[^\W\d_]+", name.casefold())
    return " ".join(part.lstrip("0") or "0" for part in parts) or name


def _by_name(sites: Sequence[Site], places: Sequence[Place]) -> _Pairing:
    """Exact names first, and then other spellings of the rows that are left."""
    in_file = Counter(site.file for site in sites)
    namesakes = Counter(site.stated_name or site.name for site in sites)

    def names(site: Site) -> list[str]:
        own = [site.name, site.stated_name]
        of_file = [site.file, Path(site.file).stem] if in_file[site.file] == 1 else []
        # A name that was copied from file to file says less than the file's own.
        return of_file + own if namesakes[site.stated_name or site.name] > 1 else own + of_file

    exact = {place.station: place for place in places}
    alike: dict[str, list[Place]] = {}
    claimed = {name for site in sites for name in names(site)}
    for place in places:
        if place.station not in claimed:
            alike.setdefault(name_key(place.station), []).append(place)
    pairing = {}
    for index, site in enumerate(sites):
        for name in names(site):
            if len(rows := [exact[name]] if name in exact else alike.get(name_key(name), [])) == 1:
                pairing[index] = rows[0], f"row {rows[0].station}"
                break
    return pairing


def _by_number(sites: Sequence[Site], places: Sequence[Place]) -> _Pairing:
    """Such as S7 with 7 or with MT07, if that pairs every station and every row."""

    def last(name: str) -> str:
        return "".join(re.findall(r"\d+", name_key(name).removesuffix(".0"))[-1:])

    rows, numbers = {last(p.station): p for p in places}, [last(site.name) for site in sites]
    if "" in rows or len(rows) != len(places) or sorted(rows) != sorted(numbers):
        return {}
    return {i: (rows[n], f"row {rows[n].station}, by number") for i, n in enumerate(numbers)}


def _between_pegs(sites: Sequence[Site], places: Sequence[Place]) -> _Pairing:
    numbered = {at: place for place in places if (at := finite(place.station)) is not None}
    spans = list(pairwise(sorted(numbered)))
    pairing = {}
    for index, site in enumerate(sites):
        if not site.pegged or (at := finite(site.stated_name or site.name)) is None:
            continue
        if span := next(((low, high) for low, high in spans if low < at < high), None):
            first, last = numbered[span[0]], numbered[span[1]]
            place = _along(first, last, (at - span[0]) / (span[1] - span[0]))
            pairing[index] = place, f"between rows {first.station} and {last.station}"
    return pairing


def _along(first: Place, last: Place, share: float) -> Place:
    from pyproj import Geod

    earth = Geod(ellps="WGS84")
    azimuth, _, length = earth.inv(first.longitude, first.latitude, last.longitude, last.latitude)
    longitude, latitude, _ = earth.fwd(first.longitude, first.latitude, azimuth, share * length)
    elevation = None
    if first.elevation is not None and last.elevation is not None:
        elevation = first.elevation + share * (last.elevation - first.elevation)
    return Place("", float(latitude), float(longitude), elevation=elevation)
