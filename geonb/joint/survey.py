"""Every pair of a survey inverted, and the results gathered into a section and tables."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from geonb.compute.local import Progress, map_tasks
from geonb.display.words import length, listing, percent
from geonb.earth.line import Floats, locate_line
from geonb.earth.section import Section
from geonb.files.documents import Json
from geonb.inversion.problem import history_table
from geonb.joint.shifts import COLUMNS, dipole_shifts
from geonb.joint.station import Controls, JointModel, invert_jointly
from geonb.mt.invert1d.grid import nothing_inverted
from geonb.mt.invert1d.soundings import PHASE, RHO, Sounding
from geonb.mt.sites import Site
from geonb.soundings.problem import Anchor
from geonb.soundings.readings import TITLES

MOST_ERROR = 0.15  # of a factor's logarithm; with more, it does not count as found
UNFITTED = "no layered earth was found that fits every data set"
_SECONDS = {"dc": 0.002, "tem": 0.008}  # for each layer of one sounding


@dataclass(frozen=True, eq=False)
class Pair:
    site: Site  # with its edits made
    curve: Sounding
    anchors: list[Anchor]

    @property
    def methods(self) -> list[str]:
        return list(dict.fromkeys(anchor.method for anchor in self.anchors))


@dataclass(frozen=True, eq=False)
class JointInversion:
    """docs/joint-inversion.md describes the columns."""

    model: Section
    fit: pd.DataFrame
    stations: pd.DataFrame
    shifts: pd.DataFrame  # only those that were determined
    history: pd.DataFrame
    failures: dict[str, str]  # why a station has no model


def estimate_seconds(pairs: Sequence[Pair], layers: int) -> float:
    return layers * sum(_SECONDS[anchor.method] for pair in pairs for anchor in pair.anchors)


def invert_pairs(
    pairs: Sequence[Pair],
    depths: Floats,
    controls: Controls,
    *,
    crs: str | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> JointInversion:
    """Raises GeonbError if no station gets a model."""
    task = partial(_invert, depths=depths, controls=controls)
    outcomes = list(
        zip(pairs, map_tasks(task, pairs, executor=executor, progress=progress), strict=True)
    )
    failures = {pair.site.name: why for pair, why in outcomes if isinstance(why, str)}
    if not (done := [(pair, each) for pair, each in outcomes if isinstance(each, JointModel)]):
        raise nothing_inverted(list(failures.items()))
    fits = [_fit(*each) for each in done]
    stations = pd.DataFrame(
        _row(*each, fit, controls) for each, fit in zip(done, fits, strict=True)
    )
    shifts = [
        row | {"source": "+".join(TITLES[method] for method in pair.methods)}
        for pair, model in done
        if not _doubt(pair, model)
        for row in dipole_shifts(pair.site, pair.curve, model.factor, model.factor_error)
    ]
    history = [history_table(model.solution).assign(station=pair.site.name) for pair, model in done]
    fit = pd.concat(fits, ignore_index=True)
    section = _section(done, depths, rms_of(fit), crs)
    stations["distance"] = section.line.distance if section.line.located else np.nan
    return JointInversion(
        section, fit, stations, pd.DataFrame(shifts, columns=COLUMNS),
        pd.concat(history, ignore_index=True), failures,
    )  # fmt: skip


def rms_of(fit: pd.DataFrame) -> float:
    used = fit[fit["used"]]
    return float((((used["observed"] - used["predicted"]) / used["error"]) ** 2).mean() ** 0.5)


def _invert(pair: Pair, depths: Floats, controls: Controls) -> JointModel | str:
    return invert_jointly(pair.curve, pair.anchors, depths, controls)


def _fit(pair: Pair, model: JointModel) -> pd.DataFrame:
    curve = pair.curve
    of_mt = {
        "station": curve.station,
        "method": "mt",
        "sounding": curve.station,
        "component": curve.component,
        "quantity": np.repeat([RHO, PHASE], curve.period.size),
        "period": np.tile(curve.period, 2),
        "time": np.nan,
        "ab2": np.nan,
        "observed": curve.observed.ravel(),
        "predicted": model.predicted.ravel(),
        "error": curve.error.ravel(),
        "used": np.tile(curve.used, 2),
        "reason": np.where(np.tile(curve.used, 2), "", "rejected by the edits"),
    }
    blocks = [pd.DataFrame(of_mt)]
    for anchor, predicted in zip(pair.anchors, model.anchored, strict=True):
        rows = anchor.rows.assign(
            station=curve.station,
            component=anchor.rows["array"],
            quantity=RHO,
            period=np.nan,
            observed=np.log10(anchor.rows["resistivity"]),
            predicted=pd.Series(predicted, anchor.used.index),
            error=anchor.rows["error"] / np.log(10),
            used=anchor.rows["reason"] == "",
        )
        blocks.append(rows[list(of_mt)])
    return pd.concat(blocks, ignore_index=True)


def _doubt(pair: Pair, model: JointModel) -> str:
    """Why the shift does not count as determined; empty if it does."""
    if not model.overlaps:
        return (
            f"{listing([TITLES[method] for method in pair.methods])} reaches "
            f"{length(max(model.reaches))}, and MT begins only at {length(model.mt_top)}"
        )
    if not model.settled:
        return "it was still changing at the iteration limit"
    if not model.fitted:
        return UNFITTED
    if model.factor_error > MOST_ERROR:
        return f"its standard error is {percent(model.factor_error)}"
    return ""


def _row(pair: Pair, model: JointModel, fit: pd.DataFrame, controls: Controls) -> Json:
    names = ["MT", *(f"{TITLES[anchor.method]} {anchor.name}" for anchor in pair.anchors)]
    each = zip(names, model.rms, model.limits, strict=True)
    missed = [f"{name} reaches RMS {rms:.2f}" for name, rms, limit in each if rms > limit]
    return {
        "station": pair.site.name,
        "component": pair.curve.component,
        "soundings": ", ".join(names[1:]),
        "factor": model.factor,
        "factor_error": model.factor_error,
        "determined": not _doubt(pair, model),
        "rms": rms_of(fit),
        **{f"rms_{method}": rms_of(rows) for method, rows in fit.groupby("method", sort=False)},
        "target_rms": controls.target_rms,
        "fitted": model.fitted,
        "iterations": model.solution.iterations,
        "smoothing": model.solution.weight,
        "mt_top": model.mt_top,
        "sounding_reach": max(model.reaches),
        "depth_of_investigation": model.depth_of_investigation,
        "reason": listing(missed),
        "doubt": _doubt(pair, model),
    }


def _section(
    done: list[tuple[Pair, JointModel]], depths: Floats, rms: float, crs: str | None
) -> Section:
    sites, models = [pair.site for pair, _ in done], [model for _, model in done]
    latitude, longitude, elevation = np.array(
        [(site.latitude, site.longitude, site.elevation) for site in sites], dtype=float
    ).T
    return Section(
        title="Stitched joint 1D models" if done[1:] else "Joint 1D model",
        stations=tuple(site.name for site in sites),
        latitude=latitude,
        longitude=longitude,
        line=locate_line(latitude, longitude),
        tops=np.append(0.0, depths),
        resistivity=np.transpose([model.resistivity for model in models]),
        resolution=np.transpose([model.resolution for model in models]),
        depth_of_investigation=np.array([model.depth_of_investigation for model in models]),
        fitted=np.array([model.fitted for model in models]),
        rms=rms,
        elevation=elevation,
        crs=crs,
    )
