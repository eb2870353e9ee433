"""ModEM's list format, which holds data and responses alike."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.earth.findings import Finding
from geonb.earth.georeference import georeference
from geonb.errors import FormatError
from geonb.mt.programs.fortran_file import FortranFile
from geonb.mt.sites import COLUMNS, FIELD_UNIT, MISSING, MU_0, Site

COMPONENTS = dict(zip(("ZXX", "ZXY", "ZYX", "ZYY", "TX", "TY"), COLUMNS, strict=True))
PLACE = ["latitude", "longitude", "x", "y", "z"]
_NO_ERROR = 1e10  # ModEM writes a huge error beside a response
_OHMS = {"[mv/km]/[nt]": FIELD_UNIT, "[v/m]/[t]": MU_0, "[v/m]/[a/m]": 1.0, "ohm": 1.0, "[]": 1.0}
_TYPES = ("full_impedance", "off_diagonal_impedance", "full_vertical_components")
_ROTATED = re.compile(r"rotated +([+-]?\d+\.?\d*)_deg")  # as MTpy and geonb write it
_LAST_DECIMAL = 1e-3  # degrees, to which most files round positions


def is_residual(path: Path) -> bool:
    """Residuals have the layout of data, so only their suffix tells them apart."""
    return path.suffix.lower() == ".res"


def is_response(path: Path) -> bool:
    rows = [text.split() for _, text in FortranFile(path).rows if text[0] not in "#>"]
    errors = pd.to_numeric(pd.Series([row[10] for row in rows if len(row) > 10]), "coerce")
    return bool(len(errors) and (errors >= _NO_ERROR).all())


def read_list(path: Path, findings: list[Finding]) -> pd.DataFrame:
    """Impedances in Ω, and tippers, with the time factor exp(+iωt). A missing error is zero."""
    file, rows = FortranFile(path), []
    stated = _ROTATED.search(file.peek())
    file.rows = [(line, text) for line, text in file.rows if text[0] not in "#+"]
    while not file.ended:
        kind, sign, units = (_header(file).lower().replace(" ", "") for _ in range(3))
        if kind in _TYPES and not (sign.startswith("exp(") and units in _OHMS):
            raise file.wrong(
                f"the time factor {sign[:20]!r} or the unit {units[:20]!r} is unknown",
                "Write exp(+i\\omega t) or exp(-i\\omega t), and [mV/km]/[nT], [V/m]/[T] or Ohm",
            )
        angle = file.figure("".join(_header(file).split()[:1]), "the orientation")
        angle = angle or (float(stated[1]) if stated else 0.0)
        _header(file)
        periods, stations = ([*_header(file).split(), "", ""])[:2]
        counts, line = [file.count(n, "a count") for n in (periods, stations)], file.line
        if kind not in _TYPES:
            message = f"Data of the type {kind[:40]} are not read."
            file.note("warning", "unread_data", message, "Only impedances and tippers are read.")
        block = []
        while not file.ended and not file.peek().startswith(">"):
            words = file.text("the data").split()
            if kind in _TYPES:
                turn = file.figure(words[11], "the azimuth of Hx") if words[11:] else 0.0
                row = _row(file, words, _OHMS[units], -1j if "-" in sign else 1j)
                block.append((*row, angle + turn))
        found = [len({row[column] for row in block}) for column in (0, 1)]
        if kind in _TYPES and (found[0] < counts[0] or found[1] < counts[1]):
            message = (
                f"Line {line} announces {counts[0]} periods and {counts[1]} stations, but "
                f"{found[0]} and {found[1]} follow."
            )
            file.note("warning", "fewer_data", message, "Check that the file is not cut short.")
        rows += block
    findings += file.findings
    return pd.DataFrame(
        rows, columns=["period", "code", *PLACE, "component", "value", "error", "rotation"]
    )


def _header(file: FortranFile) -> str:
    if not (text := file.text("a block's header")).startswith(">"):
        raise file.wrong("a block needs six lines that start with >")
    return text[1:]


def _row(file: FortranFile, words: list[str], scale: float, turn: complex) -> tuple[object, ...]:
    if len(words) < 11 or words[7].upper() not in COMPONENTS:
        raise file.wrong(
            "the row is not period, code, latitude, longitude, x, y, z, component, real part, "
            "imaginary part and error",
            "Check for a blank in the code, or for a row cut short",
        )
    period, *place, real, imaginary, error = (
        file.figure(word, "the row") for word in (words[0], *words[2:7], *words[8:11])
    )
    if period <= 0 or error < 0:
        raise file.wrong(f"the period is {period:g} and the error {error:g}")
    value, error = scale * (real + turn * imaginary), scale * error * (error < _NO_ERROR)
    return period, words[1], *place, COMPONENTS[words[7].upper()], value, error


def station_places(rows: pd.DataFrame) -> pd.DataFrame:
    """Each code with its place. x and y restore the digits that latitude and longitude lack."""
    places = rows.drop_duplicates("code")[["code", *PLACE]].reset_index(drop=True)
    latitude, longitude, x, y, _ = places[PLACE].to_numpy(float).T
    degrees = np.array([latitude, longitude])
    # Synthetic data hold zeros there, and some versions of the program write x and y again.
    if not degrees.any() or (np.abs(latitude) > 90).any() or np.allclose(degrees, [x, y]):
        return places.assign(latitude=np.nan, longitude=np.nan)
    rounded = (degrees == degrees.round(3)).all()
    if rounded and (tie := georeference(latitude, longitude, x, y, None)):
        place = tie.locate(x, y)
        exact = np.array([place["latitude"], place["longitude"]])
        if np.abs(exact - degrees).max() < _LAST_DECIMAL and np.ptp(degrees, axis=1).any():
            return places.assign(latitude=exact[0], longitude=exact[1])
    return places


def read_modem_sites(path: Path) -> tuple[list[Site], list[Finding]]:
    """The soundings of a data or response file, each under its code."""
    findings: list[Finding] = []
    rows = read_list(path, findings)
    if rows.empty or is_residual(path):
        cause = "the file holds no impedances or tippers" if rows.empty else "it holds residuals"
        raise FormatError(path, None, cause, "Give a file of ModEM's data or responses")
    if len(twice := rows[rows.duplicated(["code", "period", "component"])]):
        cause = f"{twice['code'].iloc[0]} has two values at {twice['period'].iloc[0]:g} s"
        raise FormatError(path, None, cause, "Give each station a code of its own")
    places = station_places(rows).set_index("code")
    places["elevation"] = -places["z"] if places["z"].any() else np.nan
    if places["z"].any():
        message = "Elevations are taken as -Z, which is right if the model's z is from sea level."
        remedy = "If it is not, give the elevations in a table of positions."
        findings.append(Finding("info", "elevation_from_z", path.name, message, remedy))
    groups = rows.groupby("code", sort=False)
    return [_site(str(code), own, places.loc[str(code)], path) for code, own in groups], findings


def _site(
    code: str, rows: pd.DataFrame, place: "pd.Series[float] | pd.DataFrame", path: Path
) -> Site:
    period, index = np.unique(rows["period"], return_inverse=True)
    at = index, pd.Index(COLUMNS).get_indexer(pd.Index(rows["component"]))
    value, error = np.full((period.size, 6), MISSING), np.full((period.size, 6), np.nan)
    value[at], error[at] = rows["value"], rows["error"].where(rows["error"] > 0)
    is_tipper = rows["component"].isin(COLUMNS[4:])
    frames = [
        np.full(period.size, own.iloc[0]) if len(own := rows.loc[which, "rotation"]) else None
        for which in (~is_tipper, is_tipper)
    ]
    position = np.array(place[["latitude", "longitude", "elevation"]], float).tolist()
    latitude, longitude, elevation = (None if np.isnan(each) else each for each in position)
    return Site(
        code, latitude, longitude, elevation, 1 / period,
        value[:, :4].reshape(-1, 2, 2), error[:, :4].reshape(-1, 2, 2),
        value[:, 4:] if is_tipper.any() else None, error[:, 4:] if is_tipper.any() else None,
        frames[0], frames[1], path.name,
    )  # fmt: skip
