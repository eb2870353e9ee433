"""What a report says of a joint inversion, and of a constrained one."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geonb.agents import accounting as say
from geonb.agents import bibliography as cite
from geonb.agents.ert import accounts as ert
from geonb.agents.joint.constrained import ONE_WAY
from geonb.agents.joint.proposal import GALVANIC
from geonb.agents.mt.accounts import EDITS, PLACE
from geonb.agents.seismic import accounts as seismic
from geonb.display.words import count, length, listing, number
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, share
from geonb.workflow.result import AgentResult

_TITLES = {"mt": "MT", "tem": "TEM", "dc": "DC"}
_METHOD = Column("Method", names=_TITLES)
_TABLES = {
    "comparison": say.COMPARISON,
    "shifts": Sheet(
        "Static shifts",
        {
            "station": "Station",
            "component": "Component",
            "factor": Column("Factor", digits=3),
            "error": share("Standard error"),
            "source": "From",
        },
        "A factor is measured over true apparent resistivity.",
    ),
    "stations": Sheet(
        "Stations and their fit",
        {
            "station": "Station",
            **{f"rms_{key}": Column(f"RMS, {name}", decimals=2) for key, name in _TITLES.items()},
            "fitted": "Fitted",
            "mt_top": Column("MT begins (m)", digits=2),
            "sounding_reach": Column("Sounding ends (m)", digits=2),
            "determined": "Shift determined",
            "depth_of_investigation": Column("Depth of investigation (m)", digits=2),
        },
    ),
    "pairs": Sheet(
        "Stations and their soundings",
        {
            "station": "Station",
            "method": _METHOD,
            "sounding": "Sounding",
            "paired_by": "Paired by",
            "separation": Column("Separation (m)", decimals=0),
        },
        part="data",
    ),
    "edits": EDITS,
}


def soundings(step: AgentResult, settings: Json) -> Account:
    columns = {"method": _METHOD, "sounding": "Sounding", **PLACE, "layout": "Layout"}
    sheet = Sheet("TEM and DC soundings", columns | {"data": "Data", "usable": "Usable"})
    lines = step["readings"]["assumed"].str.split("\n").explode().unique()
    assumed = " ".join(line.partition("; see")[0].rstrip(".") + "." for line in lines if line)
    told = [f"In reading the soundings, what their files left open was settled thus. {assumed}"]
    return Account("TEM and DC data", "data", {"soundings": sheet}, method=told * bool(assumed))


def joint(step: AgentResult, settings: Json) -> Account:
    model, stations = step["model"], step["stations"]
    sets = {_TITLES[str(m)]: rows for m, rows in say.used_rows(step).groupby("method", sort=False)}
    found = stations[stations["determined"]]
    responses = {
        "MT": f"MT by recursion ({cite.WAIT.short})",
        "TEM": f"TEM for the loop's shape and ramp, by empymod ({cite.EMPYMOD.short})",
        "DC": "DC by a Hankel transform, for the electrodes' true spacings",
    }
    shift = f"The shift was determined at {len(found)} of {count(len(stations), 'station')}."
    if len(found):
        shift += (
            f" Its standard error is {say.spread(found['factor_error'], say.per_cent)}. That is "
            "linearised, and holds only for a layered earth and the errors as stated."
        )
        if "DC" in sets:
            shift += " With DC, it includes how far the factor moves if the layers may be rougher."
    limits = {
        "TEM": "Polarisable or magnetic ground, metal near the loop and the receiver's filters are "
        "not modelled, and would bias the shift. So would a wrong loop size, current or unit, "
        "which the misfit need not show.",
        "DC": GALVANIC,
    }
    return Account(
        "Joint inversion",
        tables=_TABLES,
        outcome=say.range_text(
            model.resistivity[model.tops[:, None] < model.depth_of_investigation],
            "resistivity",
            "Ω·m",
        ),
        method=[
            f"At each station, {listing(list(sets))} were fitted by one layered earth, together "
            "with one factor on MT's apparent resistivity. With that factor held, Occam's "
            f"inversion ({cite.OCCAM.short}) then smoothed the layers. {say.weight_text(settings)} "
            f"The responses were computed thus: {'; '.join(responses[name] for name in sets)}. A "
            "determinant's factor was split between xy and yx by their ratio over the shortest "
            "decade of periods."
        ],
        values=[
            *((f"{name} data", _data_text(rows)) for name, rows in sets.items()),
            ("Layers", f"{model.tops.size}, with the last below {length(model.tops[-1])}"),
            ("Smoothing weight", say.spread(stations["smoothing"])),
        ],
        sources=[cite.OCCAM, cite.WAIT, cite.CHRISTIANSEN, *[cite.EMPYMOD] * ("TEM" in sets)],
        fit=[
            *(say.fit_text(rows, f"{name} values") for name, rows in sets.items()),
            f"Every data set was fitted at {stations['fitted'].sum()} of "
            f"{count(len(stations), 'station')}.",
        ],
        measured=[
            ("Static shift", shift),
            (
                "Depth of investigation",
                f"{say.depth_text(stations['depth_of_investigation'])}. It comes from the summed "
                f"sensitivity of each station's data ({cite.CHRISTIANSEN.short}).",
            ),
        ],
        unquantified=[
            say.noise_fact(step, "values"),
            (
                say.GEOMETRY,
                "The earth is taken as flat, isotropic layers, the same below a station and its "
                "sounding. A lateral change between the two passes for a shift.",
            ),
            *((name, text) for name, text in limits.items() if name in sets),
            say.mesh_fact("A thin conductor's conductance is better known than its thickness."),
            say.ONE_MODEL,
            say.NO_INTERVAL,
            (say.PETROPHYSICS, "Resistivity was not converted to rock or fluid."),
        ],
    )


def _data_text(rows: pd.DataFrame) -> str:
    errors = rows.loc[rows["quantity"] != "phase", "error"] * np.log(10)
    told = say.spread(errors, say.per_cent)
    return f"{count(len(rows), 'value')}. Errors of apparent resistivity: {told}"


def seismic_line(step: AgentResult, settings: Json) -> Account:
    tables = {"shots": seismic.load(step, settings).tables["files"]}
    tables["pick_findings"] = replace(say.FINDINGS, title="Findings on the picks")
    how = "The first arrivals were picked on the shots, and" if step.figures else "The picks were"
    return Account("Refraction line", "data", tables, method=[f"{how} checked."])


def constrained(step: AgentResult, settings: Json) -> Account:
    of_picks = AgentResult("success", data=step["refraction"] | {"model": step["velocity_model"]})
    first = seismic.invert(of_picks, {"interface_velocity": True})
    second = ert.invert(step, settings | {"interfaces": step["interface"].to_dict("records")})
    velocities = listing([number(each) for each in step["interface"]["velocity"].unique()])

    def both(part: str) -> list[say.Fact]:
        own = [(f"{name}, refraction", text) for name, text in getattr(first, part)]
        return [*getattr(second, part), *own]

    return replace(
        second,
        title="Structurally constrained inversion",
        outcome=[*second.outcome, *first.outcome],
        caution="The ERT section was allowed to jump at the refraction's interface, so a jump "
        "there is no independent evidence for it.",
        method=[
            *first.method,
            f"The interface is where that section first reaches {velocities} m/s. "
            + step["placement"],
            *second.method,
            ONE_WAY,
        ],
        values=both("values"),
        sources=list(dict.fromkeys([*second.sources, *first.sources])),
        fit=[*second.fit, *first.fit],
        measured=both("measured"),
        unquantified=list(dict.fromkeys([*second.unquantified, *first.unquantified])),
    )
