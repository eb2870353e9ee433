"""What a report says of a comparison."""

from geonb.agents import accounting as say
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, coded
from geonb.workflow.result import AgentResult

_TABLES = {
    "runs": Sheet(
        "The two runs",
        {
            "run": "Run",
            "of": "What it is",
            "status": coded("Status"),
            "smoothing": Column("Smoothing weight", digits=3),
            "depth_of_investigation": Column("Depth of investigation (m)", digits=2),
        },
    ),
    "settings": Sheet(
        "Settings that differ",
        {"setting": coded("Setting"), "a": coded("A"), "b": coded("B")},
        "As approved, with the defaults.",
    ),
    "data_used": Sheet("Data used", {"used_by": "Used by", "count": "Data"}),
    "misfits": Sheet(
        "Fit",
        {
            "measured_on": "Measured on",
            "chi2_a": Column("χ² of A", decimals=2),
            "chi2_b": Column("χ² of B", decimals=2),
        },
        "Only misfits on the same data and errors can be ranked.",
    ),
}


def comparison(step: AgentResult, settings: Json) -> Account:
    method = ["Two finished runs were compared. Nothing was inverted again."]
    if "ratio" in step:
        method.append(
            "The sections were laid together by their sensors, at A's distances and by depth below "
            "the ground. Their ratio is of geometric means over the cells of the coarser mesh, "
            "above the depth of investigation of both."
        )
    shared = (
        "The runs share their assumptions, so their agreement does not show that either is right. "
        "Where they differ, the choice of settings or data decides the section."
    )
    return Account(
        "Comparison",
        tables=_TABLES,
        method=method,
        caution=f"The comparison is partial: {step['partial']}." * bool(step["partial"]),
        unquantified=[(say.NON_UNIQUENESS, shared)],
    )
