"""What a report says of equivalent models."""

from geonb.agents import accounting as say
from geonb.agents.bibliography import MACKAY, OLIVER
from geonb.agents.line_outcome import chi2_text
from geonb.display.words import number, percent
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, share
from geonb.workflow.result import AgentResult

_DEPTHS = Sheet(
    "Depth to the interface",
    {
        "distance": "Distance (m)",
        "section": Column("In the section (m)", digits=3),
        "median": Column("Median (m)", digits=3),
        "low": Column("90% interval, from (m)", digits=3),
        "high": Column("90% interval, to (m)", digits=3),
        "found": share("Models that reach it"),
    },
    "A blank lies below the depth of investigation.",
    most_rows=60,
)
_SMOOTH_PRIOR = (
    "The models vary at random about smooth ground. They know nothing of sharp boundaries or thin "
    "layers, so the intervals are too narrow beside a strong contrast. An interface is a contour "
    "of them, and need not be a geological boundary."
)
_SHARED = "All the models share the inversion's errors, its sensors' positions and its 2D ground."


def equivalent_models(step: AgentResult, settings: Json) -> Account:
    ensemble = step["ensemble"]
    kept, drawn, limit = len(ensemble), ensemble.drawn.size, chi2_text(ensemble.limit)
    method = (
        f"Models were drawn by randomised maximum likelihood ({OLIVER.short}): each is a random "
        "smooth model, fitted to the data with random noise added. How rough they may be follows "
        f"from the section's own roughness ({MACKAY.short}), with more where it has structure. "
        "Each was checked with the forward "
        "solver against the data as observed, and none was shrunk to make it fit. A "
        "probability is a share of those that fit."
    )
    fit = (
        f"Of {drawn} models, {kept} fit to χ² {limit} or better, the median to "
        f"{chi2_text(float(ensemble.chi2[ensemble.chi2.argsort()[kept // 2]]))}."
        + f" The other {drawn - kept} were left out."
        * (kept < drawn)
    )
    return Account(
        "Equivalent models",
        tables={"depths": _DEPTHS},
        method=[method],
        values=[
            ("Models drawn", f"{drawn}, with seed {ensemble.seed}"),
            ("Misfit limit, χ²", limit),
            ("Smoothing weight of the prior", number(ensemble.prior_weight)),
            *[("Random part of the prior, cut to", percent(ensemble.damping))]
            * (ensemble.damping < 1),
        ],
        sources=[OLIVER, MACKAY],
        fit=[fit],
        measured=[
            (each.label, f"{each.value} ({each.note})." if each.note else f"{each.value}.")
            for each in step.key_numbers
        ],
        unquantified=[(say.MESH, _SMOOTH_PRIOR), (say.NOISE, _SHARED)],
    )
