"""What a report says of a quasi-3D inversion."""

from geonb.agents import accounting as say
from geonb.agents import bibliography as cite
from geonb.agents.mt.accounts import EDITS, PETROPHYSICS, depth_fact, error_facts
from geonb.display.words import count, length, listing, number
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, share
from geonb.workflow.result import AgentResult

_STATIONS = Sheet(
    "Stations of the quasi-3D inversion",
    {
        "station": "Station",
        "share_kept": share("Data kept"),
        "dimension": "Phase tensor",
        "period_3d": Column("3D from (s)", digits=2),
        "network_rms": Column("Network's RMS", decimals=2),
        "rms": say.RMS,
        "shift_factor": Column("Static shift", digits=2),
        "depth_of_investigation": Column("Depth of investigation (m)", digits=2),
        "reason": "Outcome",
    },
)


def invert_3d(step: AgentResult, settings: Json) -> Account:
    layers, stations, history = step["model"].layers, step["stations"], step["history"]
    is_refined, network = step["smoothing"] > 0, step.get("network")
    method = [
        f"The neural network {network} gave a layered earth for each station within its range. "
        * bool(network)
        + f"The response of each station's layers was computed by recursion ({cite.WAIT.short})."
    ]
    if is_refined:
        start = "Starting from the network's models, all" if network else "All"
        method.append(
            f"{start} stations were inverted together by spatially constrained inversion "
            f"({cite.VIEZZOLI.short}), with Occam's method ({cite.OCCAM.short}). It minimises the "
            "error-weighted misfit plus a smoothing weight times the roughness of log resistivity, "
            "both downwards and between neighbours in a Delaunay triangulation. "
            + say.weight_text(settings)
            + " A static-shift factor was solved for at each station that had none given."
            * ("shift_factor" in stations)
        )
    method.append(
        ("" if is_refined else "The network's models were neither refined nor tied together. ")
        + "Log resistivity was interpolated linearly between the stations. The volume is quasi-3D: "
        "no 3D response was computed. Stations were called 3D by the skew of their phase tensors "
        f"({cite.CALDWELL.short})."
    )
    values = [
        *error_facts(step),
        ("Layers", f"{layers.tops.size}, with the last below {length(layers.tops[-1])}"),
    ]
    if network:
        values.append(("Network", network))
    if is_refined:
        values.append(("Smoothing weight", number(step["smoothing"])))
        values.append(("Iterations", str(history["iteration"].max())))
    fit = say.fit_text(say.used_rows(step), "values", "The quasi-3D model")
    fit += f" {say.verdict_text(step['rms'] <= stations['target_rms'].max())}"
    if is_refined and network:
        fit += f" The network's own models have RMS {step['network_rms']:.2f}."
    three_d = list(stations.loc[stations["dimension"] == "3D", "station"])
    return Account(
        "Quasi-3D inversion",
        tables={"comparison": say.COMPARISON, "stations": _STATIONS, "edits": EDITS},
        outcome=say.range_text(layers.resistivity[layers.investigated], "resistivity", "Ω·m"),
        method=method,
        values=values,
        sources=[
            cite.WAIT, cite.CALDWELL, cite.CHRISTIANSEN, *[cite.VIEZZOLI, cite.OCCAM] * is_refined
        ],
        fit=[fit],
        measured=[
            depth_fact(stations["depth_of_investigation"], ", at most the survey's width"),
            (
                "Dimensionality",
                f"The phase tensor says 3D at {len(three_d) or 'none'} of "
                f"{count(len(stations), 'station')}{f': {listing(three_d, 12)}' * bool(three_d)}.",
            ),
        ],
        unquantified=[
            say.noise_fact(step, "values"),
            (
                say.GEOMETRY,
                "The earth is taken as flat layers below each station. Near a contact or a compact "
                "body that gives false layers, even where the model fits and the phase tensor does "
                "not say 3D. Nothing between the stations was measured. A static shift that "
                "neighbours share cannot be told from a change in the earth.",
            ),
            say.mesh_fact("A body below a single station is weakened by its neighbours."),
            say.ONE_MODEL,
            say.NO_INTERVAL,
            PETROPHYSICS,
        ],
    )  # fmt: skip
