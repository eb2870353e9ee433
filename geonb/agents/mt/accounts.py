"""What a report says of reading, checking, inverting and modelling MT data."""

import numpy as np

from geonb.agents import accounting as say
from geonb.agents import bibliography as cite
from geonb.agents.accounting import RMS, Fact, spread
from geonb.display.words import count, length, listing, number
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, coded, share
from geonb.workflow.result import AgentResult

PERIODS: dict[str, str | Column] = {
    "period_min": "Shortest period (s)",
    "period_max": "Longest period (s)",
}
PLACE: dict[str, str | Column] = {
    "latitude": Column("Latitude (°)", decimals=5),
    "longitude": Column("Longitude (°)", decimals=5),
    "elevation": "Elevation (m)",
}
PROPOSED, EDITS = say.edits_sheets({"station": "Station", "component": "Component", **PERIODS})
_STATIONS = Sheet(
    "Stations and their fit",
    {
        "station": "Station",
        "distance": Column("Distance (m)", decimals=0),
        "share_kept": share("Data kept"),
        "network_rms": Column("Network's RMS", decimals=2),
        "rms": RMS,
        **{f"rms_{m.lower()}": Column(f"RMS, {m}", decimals=2) for m in ("TE", "TM", "tipper")},
        "fitted": "Fitted",
        "depth_of_investigation": Column("Depth of investigation (m)", digits=2),
        "reason": "Outcome",
        "notes": "Notes",
    },
)
_TABLES = {"comparison": say.COMPARISON, "stations": _STATIONS, "edits": EDITS}
PETROPHYSICS = (
    say.PETROPHYSICS,
    "Resistivity was not converted to rock or fluid. Clay, brine, graphite, sulphides and melt "
    "all conduct.",
)


def load(step: AgentResult, settings: Json) -> Account:
    columns = {"station": "Station", **PLACE, "frequencies": "Frequencies", **PERIODS}
    return Account(
        "Soundings", "data", {"survey": Sheet("Stations", columns | {"tipper": "Tipper"})}
    )


def qc(step: AgentResult, settings: Json) -> Account:
    stations = Sheet(
        "Quality by station",
        {
            "station": "Station",
            "verdict": coded("Verdict"),
            "data": "Data",
            "flagged": "Flagged",
            "rejected": "Rejected",
            "share_kept": share("Kept"),
            "median_error": share("Median error"),
        },
        "A datum is Zxy or Zyx at one period.",
    )
    return Account(
        "Quality control",
        "qc",
        {"qc_table": stations, "findings": say.FINDINGS, "edits": PROPOSED},
        {"station_map": "data", "pseudosections": "data"},
        method=[
            "Each sounding was checked for wrong units, time sign and polarity. Each off-diagonal "
            "impedance was then tested for a large error, a phase outside its quadrant, a jump "
            "from the neighbouring periods, a phase that does not follow the slope of apparent "
            "resistivity, and the near field of a source. Stations were checked for repeats and "
            "for doubtful positions."
        ],
        unquantified=[say.UNSEEN_FAULTS],
    )


def error_facts(step: AgentResult) -> list[Fact]:
    fit = say.used_rows(step)
    told = []
    for quantity, rows in fit.groupby("quantity", sort=False):
        if "rho" in str(quantity) or "resistivity" in str(quantity):
            told.append(f"Apparent resistivity: {spread(rows['error'] * np.log(10), say.per_cent)}")
        elif "phase" in str(quantity):
            told.append(f"Phase: {spread(rows['error'], lambda e: f'{number(e)}°')}")
        else:
            told.append(f"Tipper, {quantity}: {spread(rows['error'])}")
    periods = f"{number(fit['period'].min())} to {number(fit['period'].max())} s"
    stations = count(fit["station"].nunique(), "station")
    return [
        ("Data", f"{len(fit):,} values at {stations}, from {periods}"),
        ("Errors", "\n".join(told)),
    ]


def invert_1d(step: AgentResult, settings: Json) -> Account:
    model, stations = step["model"], step["stations"].dropna(subset="rms")
    response, sources = (
        f"by recursion, for a plane wave over layers ({cite.WAIT.short})",
        [cite.WAIT],
    )
    if settings.get("transmitter"):
        response, sources = (
            f"for a grounded wire over layers ({cite.EMPYMOD.short})",
            [cite.EMPYMOD],
        )
    is_sensed = model.tops[:, None] < model.depth_of_investigation
    names = {"det": "The determinant", "xy": "Zxy", "yx": "Zyx"}
    parts = stations["component"].value_counts().items()
    return Account(
        "1D inversion",
        tables=_TABLES,
        outcome=say.range_text(model.resistivity[is_sensed], "resistivity", "Ω·m"),
        method=[
            *([layers_network_text(step)] if "network" in step else []),
            "Each station's apparent resistivity and phase were inverted alone for a layered "
            f"earth, by Occam's inversion ({cite.OCCAM.short}). It minimises the error-weighted "
            "misfit plus a smoothing weight times the roughness of log resistivity. "
            f"{say.weight_text(settings)} The response was computed {response}."
            + " The models are drawn side by side, and are not a 2D model."
            * (len(stations) > 1),
        ],
        values=[
            *error_facts(step),
            (
                "Impedance",
                listing([f"{names.get(c, c)} at {count(n, 'station')}" for c, n in parts]),
            ),
            ("Layers", f"{model.tops.size}, with the last below {length(model.tops[-1])}"),
            ("Smoothing weight", spread(stations["smoothing"])),
            ("Iterations", spread(stations["iterations"])),
        ],
        sources=[cite.OCCAM, cite.CHRISTIANSEN, *sources],
        fit=[f"{say.fit_text(say.used_rows(step), 'values')} {_stations_fitted(step)}"],
        measured=[
            depth_fact(stations["depth_of_investigation"], ""),
            (
                "Resolution",
                "The number of independent values that a station's data resolve is "
                f"{spread(model.resolution.sum(axis=0), lambda n: number(n, 2))}, among "
                f"{model.tops.size} layers. Smoothing supplies the rest.",
            ),
        ],
        unquantified=[
            say.noise_fact(step, "values"),
            (
                say.GEOMETRY,
                "The earth is taken as flat layers below each station. Near a contact or a 3D "
                "body that gives false layers, even where the model fits. Static shift is not "
                "solved for: a factor f scales resistivities by f and depths by √f.",
            ),
            say.mesh_fact("A thin conductor's conductance is better known than its thickness."),
            say.ONE_MODEL,
            say.NO_INTERVAL,
            PETROPHYSICS,
        ],
    )


def invert_2d(step: AgentResult, settings: Json) -> Account:
    model, is_shifted = step["model"], len(step.get("shifts", ())) > 0
    shifts = Sheet(
        "Static shifts solved for",
        {
            "station": "Station",
            "component": Column("Mode", names={"te": "TE", "tm": "TM"}),
            "factor": "Factor",
            "phase_offset": Column("Phase offset from neighbours (°)", decimals=1),
        },
        "A factor is measured over true apparent resistivity.",
    )
    fine = step.get("fine_rms", np.nan)
    begun = f" The solver started {'from it' if step.get('from_network', True) else 'elsewhere'}."
    verdict = say.verdict_text(step["rms"] <= step["stations"]["target_rms"].max())
    return Account(
        "2D inversion",
        tables=_TABLES | {"shifts": shifts},
        outcome=say.range_text(model.resistivity[model.investigated], "resistivity", "Ω·m"),
        method=[
            *([profile_network_text(step) + begun] if "network" in step else []),
            "The stations were projected onto a line and inverted together for a 2D section of "
            f"resistivity, by Occam's inversion ({cite.OCCAM.short}; {cite.OCCAM_2D.short}). It "
            "minimises the error-weighted misfit plus a smoothing weight times the roughness of "
            f"log resistivity. {say.weight_text(settings)} The response to a plane wave was "
            "computed by finite elements."
            + " Static-shift factors were solved for together with the section "
            f"({cite.STATIC_SHIFT.short})." * is_shifted + say.interfaces_text(settings),
        ],
        values=[
            *error_facts(step),
            ("Strike", f"{number(step['strike'])}° clockwise from north"),
            ("Mesh", say.mesh_text(model)),
            ("Smoothing weight", number(step["smoothing"])),
            ("Iterations", str(step["history"]["iteration"].max())),
        ],
        sources=[cite.OCCAM, cite.OCCAM_2D, cite.CHRISTIANSEN, *[cite.STATIC_SHIFT] * is_shifted],
        fit=[
            f"{say.fit_text(say.used_rows(step), 'values')} {verdict}"
            + f" On cells half the size, the same model has RMS {fine:.2f}." * bool(fine > 0)
        ],
        measured=[
            depth_fact(step["stations"]["depth_of_investigation"], ", at most the line's length")
        ],
        unquantified=[
            say.noise_fact(step, "values"),
            (
                say.GEOMETRY,
                "The earth is taken as isotropic and unchanging along one strike. Bodies off the "
                "line are drawn as if below it. A static shift that neighbouring stations share "
                "cannot be told from a change in the earth.",
            ),
            say.mesh_fact("It spreads a conductor downwards, and draws a resistive rim round it."),
            say.ONE_MODEL,
            say.NO_INTERVAL,
            PETROPHYSICS,
        ],
    )


def layers_network_text(step: AgentResult) -> str:
    return (
        f"The neural network {step['network']}, trained on the responses of synthetic layered "
        "earths, predicted a model at each station within its range. Its response was computed by "
        f"recursion ({cite.WAIT.short}), and misses the data by RMS {step['network_rms']:.2f}."
    )


def profile_network_text(step: AgentResult) -> str:
    return (
        f"The neural network {step['network']}, trained on the responses of synthetic 2D earths, "
        "predicted a section from the apparent resistivities and phases. Its response was computed "
        f"by finite elements, and misses the data by RMS {step['network_rms']:.2f}"
        + ", with static shifts from a spatial filter" * (len(step["shifts"]) > 0)
        + "."
    )


def _stations_fitted(step: AgentResult) -> str:
    met = step["stations"]["fitted"]
    return f"The target misfit was met at {met.sum()} of {count(len(met), 'station')}."


def depth_fact(depths: object, limit: str) -> Fact:
    return (
        "Depth of investigation",
        f"{say.depth_text(depths)}. It comes from the summed sensitivity of each station's data "
        f"({cite.CHRISTIANSEN.short}){limit}. The data sense the ground above it, but need not "
        "resolve it.",
    )


def forward(step: AgentResult, settings: Json) -> Account:
    is_2d = "mesh" in step
    sides = {side: f"{side.capitalize()} (m)" for side in ("left", "right", "top", "base")}
    blocks = Sheet(
        "The model",
        {"resistivity": "Resistivity (Ω·m)", **sides},
        "An empty side is open, and a later row covers earlier ones.",
        "data",
    )
    how = "by finite elements" if is_2d else f"exactly, by recursion ({cite.WAIT.short})"
    noise = settings.get("noise")
    return Account(
        "Forward modelling",
        tables={"blocks": blocks},
        figures={"model": "data"},
        method=[
            f"The model's response to a plane wave was computed {how}. These data are synthetic."
        ],
        values=[("Noise added", f"{say.per_cent(noise)}, with seed {settings['seed']}")]
        if noise
        else [],
        sources=[cite.WAIT] * (not is_2d),
        unquantified=[
            (say.GEOMETRY, "The model was given, and was not tested against field data.")
        ],
    )
