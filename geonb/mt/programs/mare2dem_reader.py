"""Reading the MT part of a run of MARE2DEM (Key 2016)."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.earth.findings import Finding
from geonb.earth.polygon_section import PolygonSection, enclosing_polygons
from geonb.errors import GeonbError
from geonb.mt.invert1d.soundings import PHASE, RHO
from geonb.mt.invert2d.profile import IMAGINARY, REAL
from geonb.mt.invert2d.survey import rms_of
from geonb.mt.programs import results
from geonb.mt.programs.fortran_file import FortranFile
from geonb.mt.programs.stations import profile_line, restored
from geonb.mt.sites import Floats

DATA_TYPES = {
    123: ("te", RHO), 104: ("te", PHASE), 125: ("tm", RHO), 106: ("tm", PHASE),
    103: ("te", "apparent_resistivity"), 105: ("tm", "apparent_resistivity"),
    113: ("te", REAL), 114: ("te", IMAGINARY), 115: ("tm", REAL), 116: ("tm", IMAGINARY),
    133: ("tipper", REAL), 134: ("tipper", IMAGINARY),
    135: ("tipper", "amplitude"), 136: ("tipper", PHASE),
}  # fmt: skip
AIR = 1e8  # Ω·m, from which a region is not earth
_ONLY_MT = "CSEM, determinant and field data are not read"
_COMMENT = r"!|%(?!\))"  # but for "Tolerance (%)"
_RECEIVER_NUMBERS = {"2.0": 6, "2.1": 7, "2.2": 8}  # before the name, by version


def read_mare2dem(
    files: results.Files, chosen: Path | None, crs: str | None
) -> results.ProgramResults:
    models = list(files["resistivity"])
    if chosen and chosen in (*models, *files["response"]):
        models = [path for path in models if path.stem == chosen.stem]
    path = results.latest(models, "models") if models else None
    findings: list[Finding] = []
    header: dict[str, str] = {}
    figures = {"target misfit": 1.0, "model misfit": np.nan}
    if path:
        file = FortranFile(path, _COMMENT)
        while "number of regions" not in header:
            label, value = file.labelled("the number of regions")
            header[label] = value
            if label in figures and value:
                figures[label] = file.figure(value, label)
        responses = [each for each in files["response"] if each.stem == path.stem]
        source = responses[0] if responses else file.neighbour(header.get("data file", ""), "data")
    elif chosen and chosen in (*files["response"], *files["data"]):
        source = chosen
    elif files["response"] or files["data"]:
        source = results.latest(files["response"] or files["data"], "data")
    else:
        raise GeonbError(
            "The MARE2DEM run has neither a resistivity file nor data",
            "Put all its files in one folder",
        )
    stations, fit, used = _read_data(source, findings)
    stations = results.with_misfit(stations, fit, figures["target misfit"])
    model, iteration = None, results.iteration_of(path or source)
    if path:
        rho = _resistivities(file, header, findings)
        poly = file.neighbour(header.get("model file", ""), "model file")
        corners, starts, regions = _read_poly(poly, rho.size)
        model = PolygonSection(
            title=f"MARE2DEM, iteration {iteration}" if iteration else "MARE2DEM model",
            **results.station_fields(stations),
            line=profile_line(stations),
            station_elevation=-stations["z"].to_numpy(float),
            corners=corners, starts=starts, resistivity=np.where(rho < AIR, rho, np.nan)[regions],
            rms=rms_of(fit), crs=crs,
        )  # fmt: skip
        used += [path, poly]
    stated = np.nan if any(f.code == "unread_data" for f in findings) else figures["model misfit"]
    logs = [log for log in files["log"] if log.stem == Path((path or source).stem).stem]
    history = results.history_table([row for log in logs for row in _read_log(log)])
    return results.ProgramResults(
        "MARE2DEM", model, fit, stations, (source, *used, *logs), iteration, stated,
        figures["target misfit"], history, tuple(findings),
    )  # fmt: skip


def _read_log(path: Path) -> list[tuple[int, float]]:
    file, rows, iteration = FortranFile(path), [], 0
    while not file.ended:
        text = file.text("")
        if found := re.match(r"\*\* Iteration +(\d+)", text):
            iteration = int(found[1])
        elif found := re.match(r"Model Misfit: *(\S+)", text):
            rows.append((iteration, file.figure(found[1], "the RMS")))
    return rows


def _read_data(
    path: Path, findings: list[Finding]
) -> tuple[pd.DataFrame, pd.DataFrame, list[Path]]:
    """A data file, or a response file, which repeats the data beside the response."""
    file = FortranFile(path, _COMMENT)
    kind, _, version = file.labelled("the format")[1].lower().partition("_")
    if version not in _RECEIVER_NUMBERS and version != "2.3":
        raise file.wrong(f"the format {kind}_{version} is unknown", "Use EMData_2.0 to EMData_2.3")
    numbers, receivers = _RECEIVER_NUMBERS.get(version, 8), []
    frequency, rows = np.empty(0), None
    while rows is None:
        label, _, value = file.text("the data").partition(":")
        label = label.lower().replace(" ", "")
        if label == "#mtfrequencies":
            frequency = file.positive(file.count(value, "the frequencies"), "the frequencies")
        elif label == "#mtreceivers":
            for index in range(1, file.count(value, "the receivers") + 1):
                name, words = file.peek().replace("−", "-"), file.words("the receivers")
                if len(words) < numbers:
                    raise file.wrong(f"a receiver has {len(words)} values, and needs {numbers}")
                place = [file.figure(word, "a receiver") for word in words[:3]]
                for word in words[:numbers]:  # as words, a name like 18-01 would be two numbers
                    name = name.partition(word)[2]
                receivers.append((name.strip(" \t,") or str(index), *place))
        elif label in ("#data", "ndata"):
            rows = file.table(file.count(value, "the data"), 7 if kind == "emresp" else 6, "data")
    is_mt = np.isin(rows[:, 0], list(DATA_TYPES))
    if not is_mt.any():
        raise file.fault(None, "there are no TE, TM or tipper data", _ONLY_MT)
    if not is_mt.all():
        message = (
            f"{(~is_mt).sum():,} of {is_mt.size:,} data are of other types, such as "
            f"{rows[~is_mt][0, 0]:g}, and are not in the RMS."
        )
        findings.append(results.caution("unread_data", path, message, f"{_ONLY_MT}."))
    period = (
        1 / frequency[file.indices(np.where(is_mt, rows[:, 1], 1), frequency.size, "frequency")]
    )
    receiver = file.indices(np.where(is_mt, rows[:, 3], 1), len(receivers), "MT receiver")
    stations, used = restored(pd.DataFrame(receivers, columns=["code", "x", "y", "z"]), path.parent)
    rows = rows[is_mt]
    fit = results.fit_table(
        station=stations["station"].to_numpy()[receiver[is_mt]],
        period=period[is_mt],
        component=[DATA_TYPES[int(each)][0] for each in rows[:, 0]],
        quantity=[DATA_TYPES[int(each)][1] for each in rows[:, 0]],
        observed=rows[:, 4],
        predicted=rows[:, 6] if kind == "emresp" else np.nan,
        error=rows[:, 5],
    )
    return stations, fit, used


def _resistivities(file: FortranFile, header: dict[str, str], findings: list[Finding]) -> Floats:
    anisotropy = header.get("anisotropy", "isotropic").lower()
    if anisotropy != "isotropic":
        message = f"The model is {anisotropy[:30]}; only each region's first value is shown."
        findings.append(results.caution("anisotropic", file.path, message, "See the file."))
    size = file.count(header["number of regions"], "the number of regions")
    rho = file.table(size, 2, "regions")[:, 1]
    if (rho <= 0).any():
        line = file.rows[file.at - size + int(rho.argmin())][0]
        raise file.fault(line, f"a resistivity is {rho.min():g}", "Correct the row")
    return rho


def _read_poly(path: Path, regions: int) -> tuple[Floats, np.ndarray, np.ndarray]:
    """The polygons of a file in Triangle's format, and the region that each one is."""
    file = FortranFile(path, "#")
    nodes = file.table(file.counts(1, "the number of nodes")[0], 3, "nodes")
    ends = file.table(file.counts(1, "the number of segments")[0], 3, "segments")[:, 1:]
    shift = 1 - (nodes[0, 0] if len(nodes) else 1)  # Triangle counts from 0 or from 1
    segments = np.column_stack([file.indices(end + shift, len(nodes), "node") for end in ends.T])
    file.table(file.counts(1, "the number of holes")[0], 3, "holes")
    seeds = file.table(file.counts(1, "the number of regions")[0], 4, "regions")
    if len(seeds) != regions:
        raise file.wrong(
            f"it has {len(seeds)} regions, but the resistivity file has {regions}",
            "Check that the files belong to one run",
        )
    region = file.indices(seeds[:, 3], regions, "region")
    corners, starts, seed = enclosing_polygons(
        nodes[:, 1:] * [1, -1], segments, seeds[:, 1:3] * [1, -1]
    )
    if lost := sorted(set(range(regions)) - set(seed.tolist())):
        raise file.fault(
            None, f"region {lost[0] + 1} has no closed outline of its own", "Check its segments"
        )
    return corners, starts, region[seed]
