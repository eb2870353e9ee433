"""What a report says of a marked section, and of the next hole."""

from geonb.agents import accounting as say
from geonb.agents.bibliography import COHN
from geonb.agents.site.interpretation import NOUNS
from geonb.agents.site.marked import origin_text
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, share
from geonb.workflow.result import AgentResult

_HOLES = Sheet(
    "Boreholes",
    {
        "hole": "Hole",
        "distance": Column("Distance (m)", decimals=1),
        "offset": Column("Offset (m)", decimals=1),
        "depth": Column("Depth (m)", decimals=1),
        "above_ground": Column("Collar above the section's ground (m)", decimals=1),
        "drawn": "Drawn",
        "reason": "Why not",
    },
    "An offset is that of the collar, to the right of the line as its distances rise.",
)
_INTERPRETED = (
    "The horizons, faults and proposed holes are interpretation. They were drawn on the section, "
    "and are neither measured nor a result of the inversion."
)


def _points(system: str) -> Sheet:
    return Sheet(
        "Interpretation",
        {
            "kind": Column("Kind", names={kind: noun.capitalize() for kind, noun in NOUNS.items()}),
            "label": "Label",
            "distance": Column("Distance (m)", decimals=1),
            "depth": Column("Depth (m)", decimals=1),
            "elevation": Column("Elevation (m)", decimals=1),
            "easting": Column("Easting", decimals=1),
            "northing": Column("Northing", decimals=1),
        },
        "The points as they were drawn." + f" Coordinates are those of {system}." * bool(system),
        kind="label",
    )


def marked_section(step: AgentResult, settings: Json) -> Account:
    """Of an overlay and of an interpretation, since each keeps the other's marks."""
    section, origin, placements = step["model"], step["origin"], step.get("placements", {})
    tables, limits = {"holes": _HOLES}, [say.ONE_MODEL]
    method = ["The section was not inverted again, so nothing that is drawn on it has changed it."]
    if placements:
        limits.append(
            (
                say.GEOMETRY,
                "The other surveys are projected onto the line, as if the ground did not change "
                "across it. A refraction interface is a contour of a smooth section.",
            )
        )
    if "Boreholes" in placements:
        method.append("Deviated holes were desurveyed by minimum curvature.")
    if is_interpreted := "interpretation" in step:
        tables = {"interpretation": _points(step["interpretation"]["crs"].iloc[0])} | tables
        limits.append(("Interpretation", "Another reader of the section may draw other lines."))
    return Account(
        "Interpretation" if is_interpreted else "Other surveys on the section",
        tables=tables,
        outcome=[
            f"The section is “{section.title}”, of {origin_text(origin)}, whose own report tells "
            f"of its data and its fit. In short: {origin['summary']}"
        ],
        caution=_INTERPRETED * is_interpreted,
        method=method,
        values=list(placements.items()),
        unquantified=limits,
    )


def next_hole(step: AgentResult, settings: Json) -> Account:
    ranking = Sheet(
        "Suggested holes",
        {
            "rank": "Rank",
            "hole": "Hole",
            "x": Column("Easting (m)", decimals=0),
            "y": Column("Northing (m)", decimals=0),
            "depth": Column("Depth (m)", decimals=1),
            "gain": share("Gain"),
            "total": share("With those above"),
            "nearest_hole": "Nearest hole",
            "spacing": Column("Distance to it (m)", decimals=0),
        },
        "The depth reaches the lowest base that counts in nine realisations of ten.",
    )
    draws = f"{settings['draws']:,} " if "draws" in settings else ""
    return Account(
        "Next hole",
        tables={"ranking": ranking},
        outcome=[f"The model is that of {origin_text(step['origin'])}."],
        method=[
            f"The gain of a place is the share of the variance of {step['gain'].subject}, summed "
            f"over the model's area, that a vertical hole there would explain ({COHN.short}). It "
            f"was found by regression among {draws}realisations of the model. Each suggestion "
            "takes those before it as drilled."
        ],
        sources=[COHN],
        unquantified=[
            (
                "Gain",
                "It is an expectation under the model's own variograms, and one hole may gain much "
                "more or less. Access, cost, and units or faults that no hole has met do not "
                "count.",
            )
        ],
    )
