"""What a report says of a feature test."""

from geonb.agents import accounting as say
from geonb.agents.bibliography import OCCAM
from geonb.agents.line_outcome import chi2_text
from geonb.display.words import number, percent
from geonb.earth.questioning.feature import NEEDED
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet
from geonb.workflow.result import AgentResult

_TITLE = "Do the data require this feature?"
_TABLES = {
    "contrasts": Sheet(
        "The region's mean value over that of each comparison",
        {
            "against": "Compared with",
            "ratio": Column("Ratio", digits=2),
            "low": Column("95% interval, from", digits=2),
            "high": Column("95% interval, to", digits=2),
            "evidence": Column("Evidence (standard errors)", decimals=1),
        },
    ),
    "objections": Sheet(
        "The data that object most",
        {
            "label": "Datum",
            "before": Column("Residual with the feature (errors)", decimals=1),
            "after": Column("Residual without it (errors)", decimals=1),
        },
        most_rows=15,
    ),
}
_LIMITS = [
    (
        say.NON_UNIQUENESS,
        "A feature that is not required may still exist: the data just do not demand it. One that "
        "is required may have another shape, and a stronger contrast.",
    ),
    (
        say.NOISE,
        "The test trusts the inversion's errors, its sensors' positions and its 2D ground. A body "
        "beside the line, or a fault shared by many data, can be required too.",
    ),
]


def feature_test(step: AgentResult, settings: Json) -> Account:
    values = [("Section of", step["of"])] * bool(step["of"])
    values += [("Share above the depth of investigation", percent(step["seen"]))]
    if "contrasts" not in step:
        method = "The region was compared with the section's depth of investigation."
        return Account(_TITLE, method=[method], values=values, unquantified=_LIMITS[:1])
    other = "the given value" if settings.get("value") else "that of each neighbour of its shape"
    method = (
        f"The smoothing of the section ({OCCAM.short}) was relaxed, and on the linearised problem "
        f"the region's mean log value was held to {other}. The feature is called required if "
        f"misfit plus roughness then rises by more than {NEEDED**2:g} each time, which is "
        f"{NEEDED:g} standard errors, and every contrast has the same sign. Then each of its cells "
        "was held, and the data were inverted again in full at the section's own smoothing."
    )
    before, forced, after = (chi2_text(step[f"chi2_{n}"]) for n in ("before", "forced", "after"))
    fit = (
        f"The section fits to χ² {before}. With the region forced it has {forced}, and when the "
        f"rest is refitted, {after}. An inversion can refit round most bodies, so that last "
        "figure does not decide the verdict."
    )
    return Account(
        _TITLE,
        tables=_TABLES,
        method=[method],
        values=[*values, ("Smoothing weight of the test", number(step["test_smoothing"]))],
        sources=[OCCAM],
        fit=[fit],
        measured=[("Evidence for the feature", f"{step['evidence']:.1f} standard errors.")],
        unquantified=_LIMITS,
    )
