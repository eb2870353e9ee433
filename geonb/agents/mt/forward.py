"""The agent that computes the MT response of a model."""

import os
import random
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd

from geonb.agents.inverting import ModelRows
from geonb.agents.mt.edits import BandSettings
from geonb.agents.mt.loading import LoadSettings, MTLoaderAgent, survey_of
from geonb.agents.pages import paged
from geonb.compute.local import thread_executor
from geonb.display.words import count, number
from geonb.earth.blocks import breaks, layer_blocks, paint, read_blocks
from geonb.earth.blocks_plot import blocks_figure
from geonb.errors import GeonbError, SettingsError
from geonb.files.digests import digest_json
from geonb.files.documents import Json
from geonb.mt.plots.pseudosections import pseudosections
from geonb.mt.plots.soundings import MOST_PANELS, soundings
from geonb.mt.sites import OFF_DIAGONAL, Floats, Sites
from geonb.mt.synthetic import (
    Layout,
    invented_layout,
    layered_soundings,
    section_soundings,
    survey_layout,
    with_noise,
)
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.declaration import Fraction, Numbers, between, setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber

_USUAL_BAND, _PER_DECADE = (1e-3, 1e3), 6  # s
_USUAL_STATIONS = 21


class ForwardSettings(BandSettings, LoadSettings):
    earth_model: ModelRows = setting(
        None,
        "Earth model",
        "A table of resistivity, with thickness, or with top, base, left and right in m. A later "
        "row covers earlier ones, and an empty side is open.",
    )
    resistivities: Annotated[Numbers, between(1e-4, 1e8)] = setting(
        None, "Resistivities", "Layers from the top down, in place of earth_model.", unit="Ω·m"
    )
    thicknesses: Annotated[Numbers, between(1e-3, 6.4e6)] = setting(
        None, "Thicknesses", "Those of all layers but the last.", unit="m"
    )
    distances: Annotated[Numbers, between(-5e6, 5e6)] = setting(
        None, "Distances", "Where the stations lie on the model, if no survey is given.", unit="m"
    )
    periods: Annotated[Numbers, between(1e-7, 1e7)] = setting(
        None, "Periods", "Those to compute; six a decade over the band if unset.", unit="s"
    )
    dim: int | None = setting(
        None, "Dimension", "1 takes the layers below each station alone.", ge=1, le=2
    )
    strike: float | None = setting(
        None, "Strike", "Clockwise from north; across the line if unset.", unit="degrees",
        ge=-360, le=360,
    )  # fmt: skip
    noise: Fraction = setting(
        0.0, "Noise", "Gaussian noise to add, as a fraction of |Z|: 0.03, or 3%.", ge=0, lt=1
    )
    seed: int = setting(0, "Seed", "The same seed gives the same random numbers.", ge=0)


class ForwardModelAgent(DeclaredAgent):
    """The response of a model, at the stations and periods of `sites` or a `path`, if given.

    A `path` to a CSV file, or a DataFrame, is the model itself. Gives `sites`, which any workflow
    takes, their `response` as a table, and the model's `blocks`.
    """

    inputs = ("path", "sites")
    settings = ForwardSettings

    def fingerprints(self, source: Any) -> dict[str, str]:
        if source is None:
            return {}
        if (table := _model_in(source)) is not None:
            return {"model": digest_json(read_blocks(table))}
        return MTLoaderAgent().fingerprints(source)

    def run(self, inputs: dict[str, Any], settings: ForwardSettings) -> AgentResult:
        source = next((inputs[name] for name in self.inputs if inputs.get(name) is not None), None)
        table = _model_in(source)
        blocks = _blocks(table, settings)
        layout = _layout(source if table is None else None, blocks, settings)
        dim = settings.dim or (2 if breaks(blocks)[0].size else 1)
        data: dict[str, Any] = {"blocks": pd.DataFrame(blocks, dtype=float)}
        if dim == 1:
            found, how = layered_soundings(blocks, layout), "the exact response of layers"
        else:
            with thread_executor() as executor:
                found, data["mesh"] = section_soundings(blocks, layout, settings.strike, executor)
            how = "finite elements on {1} × {0} cells".format(*data["mesh"].shape)
        if settings.noise:
            stream = random.Random(settings.seed)
            found = [with_noise(site, settings.noise, stream) for site in found]
        sites = Sites(tuple(found))
        period = np.concatenate([site.period for site in sites])
        band = f"{number(period.min())} to {number(period.max())} s"
        noise = f"{number(100 * settings.noise)}%" if settings.noise else "no"
        return AgentResult(
            "success",
            f"Computed synthetic {dim}D data at {count(len(sites), 'station')}, from {band}, with "
            f"{noise} noise.",
            {"sites": sites, "response": _response(sites, layout.distance)} | data,
            figures=_figures(blocks, sites, layout.distance),
            key_numbers=[
                KeyNumber("Model", f"{dim}D", how),
                KeyNumber("Stations", str(len(sites))),
                KeyNumber("Periods", band),
            ],
        )


def _model_in(source: Any) -> Any:
    """The source, if it is a model and not a survey."""
    one = source[0] if isinstance(source, list) and len(source) == 1 else source
    is_file = isinstance(one, str | os.PathLike) and Path(one).suffix.lower() in (".csv", ".tsv")
    return one if is_file or isinstance(one, pd.DataFrame) else None


def _blocks(table: Any, settings: ForwardSettings) -> list[Json]:
    given = [each is not None for each in (table, settings.earth_model, settings.resistivities)]
    if sum(given) != 1 or (settings.thicknesses and not settings.resistivities):
        raise SettingsError(
            "Forward modelling was given " + ("more than one model" if any(given) else "no model"),
            "Give a table as earth_model, or else resistivities and thicknesses",
        )
    if settings.resistivities:
        return layer_blocks(settings.resistivities, settings.thicknesses or ())
    blocks = settings.earth_model or read_blocks(table)
    sides, tops = breaks(blocks)
    if (bare := np.argwhere(np.isnan(paint(blocks, np.append(-np.inf, sides), tops)))).size:
        raise GeonbError(
            f"The model leaves part of the earth empty, first at a depth of {tops[bare[0, 0]]:g} m",
            "Start the table with a row that has only a resistivity, for the background",
        )
    return blocks


def _layout(survey: Any, blocks: list[Json], settings: ForwardSettings) -> Layout:
    if survey is not None:
        if settings.distances or settings.periods:
            raise SettingsError(
                "The survey has its own stations and periods", "Leave distances and periods out"
            )
        sites = survey_of(survey, settings.positions, settings.crs, settings.line)
        return survey_layout(sites.select(*settings.stations, period_range=settings.band))
    return invented_layout(np.array(settings.distances or _over(blocks)), _periods(settings))


def _periods(settings: ForwardSettings) -> Floats:
    if settings.periods:
        if settings.band:
            raise SettingsError("Both periods and a band were given", "Give one of them")
        return np.unique(settings.periods)
    low, high = settings.band or (None, None)
    low, high = (
        low or min(_USUAL_BAND[0], (high or 1) / 10),
        high or max(_USUAL_BAND[1], 10 * (low or 1)),
    )
    if not 1e-7 <= low <= high <= 1e7:
        raise SettingsError("The periods lie beyond those of MT", "Keep within 1e-7 to 1e7 s")
    return np.geomspace(low, high, round(_PER_DECADE * np.log10(high / low)) + 1)


def _over(blocks: list[Json]) -> Floats:
    """Stations across the blocks, and as far again beyond them as they are wide or deep."""
    sides, tops = breaks(blocks)
    if not sides.size:
        return np.zeros(1)
    margin = max(np.ptp(sides) / 2, tops[-1]) or 1000.0
    return np.linspace(sides[0] - margin, sides[-1] + margin, _USUAL_STATIONS)


def _response(sites: Sites, distance: Floats) -> pd.DataFrame:
    tables = []
    for site, place in zip(sites, distance, strict=True):
        columns = {"station": site.name, "distance": place, "period": site.period}
        for name, at in OFF_DIAGONAL.items():
            columns |= {f"rho_{name}": site.rho[:, *at], f"phase_{name}": site.phase[:, *at]}
        for name, values in zip("xy", () if site.tipper is None else site.tipper.T, strict=False):
            columns |= {f"tipper_{name}_real": values.real, f"tipper_{name}_imaginary": values.imag}
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def _figures(blocks: list[Json], sites: Sites, distance: Floats) -> dict[str, ResultFigure]:
    caption = "Synthetic apparent resistivity and phase, with x to the north."
    curves = {
        key: ResultFigure(soundings, {"sites": sites.select(names)}, title, caption)
        for key, title, names in paged("soundings", "Response", sites.names, MOST_PANELS)
    }
    model = ResultFigure(
        blocks_figure, {"blocks": blocks, "stations": distance}, "Model", "As given."
    )
    if len(sites) < 3:
        return curves | {"model": model}
    sections = ResultFigure(pseudosections, {"sites": sites}, "Pseudosections", caption)
    return {"pseudosections": sections, "model": model} | curves
