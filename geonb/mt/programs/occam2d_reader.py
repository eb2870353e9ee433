"""Reading a run of Occam2D 3.0 (deGroot-Hedlin and Constable 1990)."""

import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.earth.grid_section import GridSection
from geonb.errors import GeonbError
from geonb.mt.invert1d.soundings import PHASE, RHO
from geonb.mt.invert2d.profile import IMAGINARY, REAL
from geonb.mt.invert2d.survey import rms_of
from geonb.mt.programs import results
from geonb.mt.programs.fortran_file import FortranFile
from geonb.mt.programs.stations import profile_line, restored
from geonb.mt.sites import Floats

DATA_TYPES = {
    1: ("te", RHO), 2: ("te", PHASE), 3: ("tipper", REAL), 4: ("tipper", IMAGINARY),
    5: ("tm", RHO), 6: ("tm", PHASE),
    9: ("te", "apparent_resistivity"), 10: ("tm", "apparent_resistivity"),
    11: ("xx", REAL), 12: ("xx", IMAGINARY), 13: ("te", REAL), 14: ("te", IMAGINARY),
    15: ("tm", REAL), 16: ("tm", IMAGINARY), 17: ("yy", REAL), 18: ("yy", IMAGINARY),
}  # fmt: skip
CODES_PER_LINE = 1000
_FIXED_CODES = "123456789ABCDEFGHIJKLMNOPQRSTUVWXY"
_SEA = 1 / 3.25  # Ω·m, which the program gives to the code Z


@dataclass(frozen=True)
class _Data:
    stations: pd.DataFrame
    rows: Floats  # site, frequency and type as numbered in the file, datum, error
    period: Floats  # of each row


def read_occam2d(
    files: results.Files, chosen: Path | None, crs: str | None
) -> results.ProgramResults:
    path = _iteration_file(files, chosen)
    if path is None:
        data_path = chosen if chosen in files["data"] else None
        if not (data_path or files["data"]):
            raise GeonbError(
                "The Occam2D run has neither a data file nor an iteration file",
                "Put all its files in one folder",
            )
        data_path = data_path or results.latest(files["data"], "data")
        stations, fit, used = _fit(_read_data(data_path), None, data_path.parent, 1.0)
        return results.ProgramResults("Occam2D", None, fit, stations, (data_path, *used))

    file = FortranFile(path, "!")
    header: dict[str, str] = {}
    figures = {"target misfit": 1.0, "misfit value": np.nan, "iteration": 0.0}
    while not (size := header.get("param count") or header.get("no. parms")):
        label, value = file.labelled("the parameter count")
        header[label] = value
        if label in figures:
            figures[label] = file.figure(value, label)
    logs = file.numbers(file.count(size, "the parameter count"), "the parameters")
    if np.abs(logs).max(initial=0) > 20:
        raise file.wrong(f"a parameter of {np.abs(logs).max():g} is no log10 resistivity")
    iteration, target = int(figures["iteration"]), figures["target misfit"]
    data_path = file.neighbour(header.get("data file", ""), "data file")
    responses = [p for p in files["response"] if results.iteration_of(p) == iteration]
    responses = [p for p in responses if p.stem == path.stem or p == chosen] or responses
    # The program writes the response of iteration 0 before it has computed one.
    response = results.latest(responses, "responses") if responses and iteration else None
    stations, fit, used = _fit(_read_data(data_path), response, path.parent, target)
    edges, depths, rho, read = _read_model(
        file.neighbour(header.get("model file", ""), "model file"), logs, path
    )
    ground, depths, rho = _below_ground(depths, rho)
    datum = -(stations["z"] + np.interp(stations["y"], edges, ground)).median()
    unknown = np.isnan(datum) and ground.any()
    model = GridSection(
        title=f"Occam2D, iteration {iteration}" if iteration else "Occam2D starting model",
        **results.station_fields(stations),
        line=profile_line(stations),
        station_distance=stations["y"].to_numpy(),
        edges=edges,
        depths=depths,
        ground=ground + np.nan_to_num(datum),
        resistivity=rho,
        depth_of_investigation=np.full(edges.size - 1, np.nan),
        rms=rms_of(fit),
        crs=crs,
        note="Elevation is from the top of the mesh" * bool(unknown),
    )
    stated = figures["misfit value"] if iteration else np.nan
    logs_beside = list(files["log"]) if len(files["log"]) == 1 else []
    logged = [row for log in logs_beside for row in _read_log(log)]
    if logged and logged[-1][0] == iteration - 1:  # no later iteration opened with this misfit
        logged.append((iteration, stated))
    history = results.history_table(logged)
    return results.ProgramResults(
        "Occam2D", model, fit, stations, (path, data_path, *used, *read, *logs_beside), iteration,
        stated, target, history,
    )  # fmt: skip


def _below_ground(depths: Floats, rho: Floats) -> tuple[Floats, Floats, Floats]:
    """The ground at each edge, up from the mesh's top, and the columns on depths below it."""
    air = depths[np.isfinite(rho).argmax(axis=0)]
    # Level rows cross those that follow a slope, so the latter are made thinner.
    below = np.interp(np.arange(0, depths.size - 0.9, 0.25), np.arange(depths.size), depths)
    below = below if air.any() else depths
    rows = np.searchsorted(depths[1:-1], air + (below[:-1, None] + below[1:, None]) / 2)
    # An element that the ground cuts counts as earth, so the lower of two columns is the true one.
    ground = -np.maximum(np.append(air[0], air), np.append(air, air[-1]))
    return ground + 0.0, below, np.take_along_axis(rho, rows, axis=0)


def _read_log(path: Path) -> list[tuple[int, float]]:
    """Each iteration opens with the misfit of the one before."""
    file, rows, rms = FortranFile(path), [], np.nan
    while not file.ended:
        text = file.text("")
        if found := re.match(r"STARTING R\.M\.S\. *= *(\S+)", text, re.I):
            rms = file.figure(found[1], "the RMS")
        elif found := re.match(r"\*\* ITERATION +(\d+)", text, re.I):
            rows.append((int(found[1]) - 1, rms))
    return rows


def _iteration_file(files: results.Files, chosen: Path | None) -> Path | None:
    found = files["iteration"]
    if chosen in found:
        return chosen
    if chosen and chosen in files["response"]:
        found = [p for p in found if results.iteration_of(p) == results.iteration_of(chosen)]
        if not found:
            raise GeonbError(
                f"No iteration file has the number of {chosen.name}", "Put it in the same folder"
            )
    return results.latest(found, "iterations") if found else None


def _read_data(path: Path) -> _Data:
    file = FortranFile(path)

    def count(word: str) -> int:
        label, value = file.labelled(f"the number of {word}")
        if word not in label:
            raise file.wrong(f"the number of {word} should stand here, not {label[:30]!r}")
        return file.count(value, label)

    if "occam2mtdata" not in file.labelled("the format")[1].lower():
        raise file.wrong("this is not an Occam2D data file", "Check the name in the iteration file")
    file.text("the title")
    codes = [file.text("the site names") for _ in range(count("sites"))]
    file.labelled("the offsets")
    offsets = file.numbers(len(codes), "the offsets")
    frequency = file.positive(count("frequencies"), "the frequencies")
    size = count("data")
    file.text("the data")
    rows = file.table(size, 5, "data")
    file.indices(rows[:, 0], len(codes), "site")
    period = 1 / frequency[file.indices(rows[:, 1], frequency.size, "frequency")]
    if unknown := set(rows[:, 2].tolist()) - DATA_TYPES.keys():
        raise file.fault(None, f"there is no data type {min(unknown):g}", "Correct those rows")
    return _Data(pd.DataFrame({"code": codes, "y": offsets}), rows, period)


def _fit(
    data: _Data, response: Path | None, folder: Path, target: float
) -> tuple[pd.DataFrame, pd.DataFrame, list[Path]]:
    stations, used = restored(data.stations, folder)
    site, _, kind, observed, error = data.rows.T
    predicted = np.full(site.size, np.nan)
    if response is not None:
        file = FortranFile(response)
        rows = file.table(site.size, 6, "the response")
        same = (rows[:, :3] == data.rows[:, :3]).all(axis=1)
        same &= np.isclose(rows[:, 4], observed, rtol=1e-3, atol=1e-4)
        if not same.all():
            raise file.fault(
                file.rows[int(same.argmin())][0],
                "the response belongs to other data than the data file's",
                "Restore the data file that was inverted",
            )
        predicted, used = rows[:, 5], [*used, response]
    fit = results.fit_table(
        station=stations["station"].to_numpy()[site.astype(int) - 1],
        period=data.period,
        component=[DATA_TYPES[int(each)][0] for each in kind],
        quantity=[DATA_TYPES[int(each)][1] for each in kind],
        observed=observed,
        predicted=predicted,
        error=error,
    )
    return results.with_misfit(stations, fit, target), fit, used


def _read_model(path: Path, logs: Floats, owner: Path) -> tuple[Floats, Floats, Floats, list[Path]]:
    """Edges, depths and the resistivity of each element; NaN in the air."""
    file = FortranFile(path)
    values = [file.labelled("the header")[1] for _ in range(8)]
    binding = file.figure(values[7], "the binding offset")
    layers = file.count(file.labelled("the number of layers")[1], "the number of layers")
    mesh_path = file.neighbour(values[3], "mesh file")
    widths, heights, fixed, free = _read_mesh(mesh_path)

    parameter, used, top, side = np.zeros(free.shape[::2], dtype=int), 0, 0, 0
    for layer in range(layers):
        rows, blocks = file.counts(2, "a layer")
        spans = np.abs(file.numbers(blocks, "a layer's blocks")).astype(int)
        if spans.sum() != widths.size or top + rows > heights.size or not spans.all():
            raise file.wrong(
                f"the layer does not fit the mesh of {widths.size} by {heights.size} elements",
                f"Check that {mesh_path.name} belongs to this model",
            )
        side = side if layer else int(spans[0])
        # Only a block that holds a free triangle has a parameter.
        starts = np.cumsum(spans) - spans
        counted = np.logical_or.reduceat(free[top : top + rows].any(axis=(0, 1)), starts)
        parameter[top : top + rows] = np.repeat(used + np.cumsum(counted) - 1, spans)
        used, top = used + int(counted.sum()), top + rows
    has_shifts = values[5].lower() != "none"  # they follow the blocks among the parameters
    if used > logs.size or (used < logs.size and not has_shifts) or free[top:].any():
        raise file.fault(
            None,
            f"the model has {used} free blocks, but {owner.name} has {logs.size} parameters",
            "Check that the files belong to one run",
        )
    triangles = np.ma.masked_invalid(np.where(free, logs[parameter][:, None], np.log10(fixed)))
    edges = binding - widths[:side].sum() + np.append(0, np.cumsum(widths))
    rho = 10 ** triangles.mean(axis=1).filled(np.nan)
    return edges, np.append(0, np.cumsum(heights)), rho, [path, mesh_path]


def _read_mesh(path: Path) -> tuple[Floats, Floats, Floats, np.ndarray]:
    """Widths, heights, and by (row, triangle, column) the fixed values and what is free."""
    file = FortranFile(path)
    file.at = int(bool(file.rows) and file.rows[0][0] == 1)  # the title, unless it is blank
    _, across, down, fixed, frequencies, _ = file.counts(6, "the mesh's size")
    known = dict(zip(_FIXED_CODES, file.positive(fixed, "fixed resistivities"), strict=False))
    known |= {"0": np.nan, "?": np.nan, "Z": _SEA}
    file.numbers(frequencies, "the frequencies")
    widths = file.positive(across - 1, "the widths")
    heights = file.positive(down - 1, "the heights")
    sites = file.words("the sites")
    file.numbers(max(file.count(sites[0], "the sites") + 1 - len(sites), 0), "the sites")
    codes = []
    for _ in range(4 * heights.size):
        row = file.text("the elements' codes")
        while len(row) % CODES_PER_LINE == 0 and len(row) < widths.size:
            row += file.text("the elements' codes")
        row = row[: widths.size]
        if len(row) < widths.size or not known.keys() >= set(row):
            raise file.wrong(f"the line needs {widths.size} codes, each one of {''.join(known)}")
        codes.append(list(row))
    letters = np.array(codes).reshape(heights.size, 4, widths.size)
    return widths, heights, np.vectorize(known.get, otypes=[float])(letters), letters == "?"
