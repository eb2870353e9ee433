"""Reading a 3D run of ModEM (Kelbert et al. 2014), in its list and WS formats."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.earth.findings import Finding
from geonb.earth.volume import Volume
from geonb.errors import GeonbError
from geonb.mt.invert2d.profile import IMAGINARY, REAL
from geonb.mt.invert2d.survey import rms_of
from geonb.mt.programs import results
from geonb.mt.programs.fortran_file import FortranFile
from geonb.mt.programs.inputs import SAME_PERIOD
from geonb.mt.programs.modem_list import PLACE, is_residual, is_response, read_list, station_places
from geonb.mt.programs.stations import restored
from geonb.mt.sites import Floats

AIR = 1e9  # Ω·m, from which a cell is not earth


def read_modem(
    files: results.Files, chosen: Path | None, crs: str | None
) -> results.ProgramResults:
    findings: list[Finding] = []
    model_path, data_path, response_path = _iteration_files(files, chosen)
    data, response = (read_list(p, findings) if p else None for p in (data_path, response_path))
    rows = _paired(data, response, response_path, findings)
    folder = next(paths[0] for paths in files.values() if paths).parent
    stations, table = restored(station_places(rows), folder)
    fit = _fit(rows, dict(zip(stations["code"], stations["station"], strict=True)))
    target, control = _target(files)
    stations = results.with_misfit(stations, fit, target)

    logs = [chosen] if chosen and chosen in files["log"] else _if_alone(files["log"])
    history = results.history_table([row for log in logs for row in _read_log(log)])
    named = model_path or response_path
    iteration = results.iteration_of(named) if named else None
    logged = history.loc[history["iteration"] == iteration, "rms"].tolist()
    residuals = [p for p in files["data"] if named and p.stem == named.stem and is_residual(p)]
    stated = logged or [_residual_rms(path) for path in residuals] or [np.nan]
    model, masks = None, _if_alone(files["covariance"])
    if model_path:
        x, y, z, rho, azimuth = _read_model(model_path)
        if masks:
            rho[_read_masks(masks[0], rho.shape) == 0] = np.nan
        model = Volume(
            title=f"ModEM, iteration {iteration}" if iteration is not None else "ModEM model",
            **results.station_fields(stations),
            station_x=stations["x"].to_numpy(float),
            station_y=stations["y"].to_numpy(float),
            x=x, y=y, z=z, azimuth=azimuth, resistivity=rho, rms=rms_of(fit), crs=crs,
        )  # fmt: skip
    if not (model or len(fit) or len(history)):
        raise GeonbError(f"{folder} holds no ModEM model, data or log", "Give the run's folder")
    used = (model_path, data_path, response_path, *residuals, *masks, *logs, *control, *table)
    return results.ProgramResults(
        "ModEM", model, fit, stations, tuple(filter(None, used)), iteration, stated[0], target,
        history, tuple(findings),
    )  # fmt: skip


def _iteration_files(files: results.Files, chosen: Path | None) -> tuple[Path | None, ...]:
    """The model, the data and the response. The files of one iteration share their stem."""
    solved = {path.stem for path in files["data"] if is_residual(path)}
    lists = [path for path in files["data"] if not is_residual(path)]
    responses = [path for path in lists if path.stem in solved or is_response(path)]
    inputs = [path for path in lists if path not in responses]
    models = [path for path in files["model"] if path.suffix.lower() != ".prm"]
    if chosen and chosen not in inputs and chosen in (*files["model"], *files["data"]):
        models, responses = (
            [p for p in each if p.stem == chosen.stem] for each in (models, responses)
        )
    model = results.latest(models, "models") if models else None
    if model and (
        any(results.iteration_of(path) is not None for path in responses) or len(models) > 1
    ):
        responses = [path for path in responses if path.stem == model.stem]
    if chosen not in inputs and len(inputs) > 1:
        raise GeonbError(
            f"There are several files of ModEM data: {', '.join(path.name for path in inputs)}",
            "Name the one that was inverted, or move the others away",
        )
    data = chosen if chosen in inputs else next(iter(inputs), None)
    return model, data, results.latest(responses, "responses") if responses else None


def _if_alone(paths: Sequence[Path]) -> list[Path]:
    """Nothing in such a file tells which of several belongs to the model."""
    return list(paths) if len(paths) == 1 else []


def _residual_rms(path: Path) -> float:
    """Residuals come with the errors that were really used."""
    rows = read_list(path, []).query("error > 0")
    return float(np.sqrt(((rows["value"].abs() / rows["error"]) ** 2).mean() / 2))


def _paired(
    data: pd.DataFrame | None,
    response: pd.DataFrame | None,
    path: Path | None,
    findings: list[Finding],
) -> pd.DataFrame:
    """The rows of the data, with `predicted`. The files round periods differently."""
    if data is None:
        if response is None:
            return pd.DataFrame(columns=["code", *PLACE])
        return response.assign(predicted=response["value"], error=0.0)
    if response is None or path is None:
        return data.assign(predicted=complex(np.nan, np.nan))
    left, right = (
        table.assign(at=np.log(table["period"])).sort_values("at", kind="stable")
        for table in (data, response.rename(columns={"value": "predicted"}))
    )
    keys = ["code", "component"]
    right = right[["at", *keys]].assign(row=right.index)
    near: Any = SAME_PERIOD
    rows = pd.merge_asof(left, right, on="at", by=keys, direction="nearest", tolerance=near)
    if missing := int(rows["row"].isna().sum()):
        message = f"{missing:,} of {len(rows):,} data have no response, and are not in the RMS."
        remedy = "Check that the response belongs to this data file."
        findings.append(results.caution("no_response", path, message, remedy))
    values = np.append(response["value"].to_numpy(complex), complex(np.nan, np.nan))
    return rows.assign(predicted=values[rows["row"].fillna(-1).to_numpy(int)])


def _fit(rows: pd.DataFrame, names: dict[str, str]) -> pd.DataFrame:
    if rows.empty:
        return results.fit_table()
    twice = rows.loc[rows.index.repeat(2)]
    return results.fit_table(
        station=twice["code"].map(names).to_numpy(),
        **{name: twice[name].to_numpy() for name in ("period", "component", "error")},
        quantity=[REAL, IMAGINARY] * len(rows),
        observed=np.array(rows["value"], complex).view(float),
        predicted=np.array(rows["predicted"], complex).view(float),
    )


def _read_model(path: Path) -> tuple[Floats, Floats, Floats, Floats, float]:
    """The edges, the resistivity by (z, x, y), and the azimuth of x."""
    file = FortranFile(path)
    file.at = int(file.rows[0][0] == 1)  # the title, unless it is blank
    words = file.words("the model's size")
    nx, ny, nz = (file.count(word, "the model's size") for word in words[:3])
    sizes = [file.positive(count, "the cells' sizes") for count in (nx, ny, nz)]
    values = file.numbers(nx * ny * nz, "the resistivities")
    base = {"LOGE": np.e, "LOG10": 10.0}.get(words[-1].upper())
    if (np.abs(values) > 100).any() if base else (values <= 0).any():
        raise file.fault(None, "the resistivities do not suit the stated scale", "Check line 2")
    # Each row of the file runs from north to south.
    rho = (base**values if base else values).reshape(nz, ny, nx).transpose(0, 2, 1)[:, ::-1]
    origin = [-sizes[0].sum() / 2, -sizes[1].sum() / 2, 0.0]
    if not file.ended:
        if len(file.peek().split()) > 3:
            file.text("")
            raise file.wrong(f"there are more than {nx} × {ny} × {nz} resistivities")
        origin = file.numbers(3, "the origin").tolist()
    azimuth = 0.0 if file.ended else float(file.numbers(1, "the rotation")[0])
    x, y, z = (o + np.append(0, np.cumsum(s)) for o, s in zip(origin, sizes, strict=True))
    return x, y, z, np.where(rho < AIR, rho, np.nan), azimuth


def _read_masks(path: Path, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """A covariance file's mask of each cell, by (z, x, y): 0 is air and 9 is sea."""
    file = FortranFile(path)
    file.at = sum(line <= 16 for line, _ in file.rows[:16])  # the header's fixed length
    nx, ny, nz = file.counts(3, "the model's size")
    if (nz, nx, ny) != shape:
        raise file.wrong(
            f"it is for {nx} × {ny} × {nz} cells, unlike the model", "Remove it from the folder"
        )
    for size in (nz, nz, 1, 1):
        file.numbers(size, "the smoothing")
    file.table(file.counts(1, "the number of exceptions")[0], 3, "exceptions")
    masks = np.ones(shape)  # the rows of each block run from north to south
    while not file.ended:
        first, last = file.counts(2, "a range of layers")
        masks[first - 1 : last] = file.numbers(nx * ny, "the masks").reshape(nx, ny)[::-1]
    return masks


def _read_log(path: Path) -> list[tuple[int, float]]:
    file, rows, iteration = FortranFile(path), [], 0
    while not file.ended:
        text = file.text("")
        if found := re.match(r"Completed \w+ iteration +(\d+)", text):
            iteration = int(found[1])
        elif found := re.match(r"(START|with):.*rms= *(\S+)", text):
            rows.append((iteration * (found[1] == "with"), file.figure(found[2], "the RMS")))
    return rows


def _target(files: results.Files) -> tuple[float, list[Path]]:
    for path in files["control"]:
        file = FortranFile(path)
        while not file.ended:
            label, _, value = file.text("").partition(":")
            if label.lower().startswith("exit search when rms"):
                return file.figure("".join(value.split()[:1]), "the target"), [path]
    return 1.0, []
