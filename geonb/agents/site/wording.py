"""How people ask for a site's surveys together, an interpretation and the next hole."""

from geonb.workflow.wording import SettingWording as Stated
from geonb.workflow.wording import Wording

_HOLE = "borehole|hole|drillhole|well|log"
_SHOW = "draw|plot|show|put|add|project|superimpose|display"
_SECTION = "section|profile|tomogram|it"
_SEISMIC = "refraction|seismic|refractor"
_NEW = "borehole|hole|drillhole|well"

OVERLAY = Wording(
    "overlay of other surveys",
    phrases=(
        f"overlay|superimpose ... {_HOLE}|{_SEISMIC}|interface",
        f"{_HOLE}|refractor overlay|overlaid",
        f"{_SHOW} ... {_HOLE}|refractor ... on|onto|over|to ... {_SECTION}",
        f"{_SHOW} ... {_SEISMIC} interface ... on|onto|over|to ... {_SECTION}",
    ),
    outranks=("borehole_model", "borehole_qc", "refraction", "ert_inversion", "invert_2d"),
    settings=(
        Stated("boreholes", "path", (_HOLE, "borehole log")),
        Stated("refraction", "path", (_SEISMIC, "interface", f"{_SEISMIC} interface|run|result")),
        Stated(
            "velocity", "velocity", ("velocity", "interface|refractor"), many="in order", bare=True
        ),
        Stated("corridor", "length", ("corridor", "within")),
    ),
    covers=(_SHOW, _SECTION, "resistivity|ert|mt|velocity section", "line"),
    of_a_model=True,
)
INTERPRETATION = Wording(
    "interpretation of a section",
    phrases=(
        f"{_SHOW}|mark|record|load|import ... horizon",
        f"{_SHOW}|mark ... fault ... on|onto ... {_SECTION}",
        f"{_SHOW}|mark ... proposed {_NEW}",
        f"{_SHOW}|record|load|import my|our|the interpretation",
        "interpret ... with|using ... horizon|fault",
    ),
    outranks=("overlay", "borehole_model"),
    settings=(
        Stated("horizons", "path", ("horizon",)),
        Stated("faults", "path", ("fault",)),
        Stated("holes", "path", (f"proposed {_NEW}",)),
        Stated("table", "path", ("interpretation", "table")),
    ),
    covers=(f"{_SHOW}|mark|record|load|import|interpret", _SECTION),
    of_a_model=True,
)
NEXT_HOLE = Wording(
    "siting of the next hole",
    phrases=(
        f"next {_NEW}",
        f"next ... {_NEW} ... go|be|drilled",
        f"site|suggest|recommend|rank|place ... next ... {_NEW}",
        "where ... to|i|we drill",
        "drill next",
        f"where|site|suggest|recommend|rank ... another|more|new|extra|further|infill {_NEW}",
        "infill drilling",
    ),
    outranks=("borehole_model", "borehole_qc", "ensemble"),
    settings=(
        Stated(
            "suggestions",
            "count",
            ("suggestion|place|location", _NEW, f"more|new|extra|further {_NEW}"),
        ),
        Stated("candidates", "path", ("candidate", "candidate place|location|site")),
        Stated("unit", "label", ("unit",)),
    ),
    covers=(
        "where|drill|site|suggest|recommend|rank|next|best|most",
        "cut|reduce|lower ... uncertainty",
        "model",
    ),
    of_a_model=True,
)
