"""How people state the settings that ERT and refraction lines share."""

from geonb.agents.setting_wording import CONTROLS, SMOOTHING_RATIO
from geonb.workflow.wording import SettingWording as Stated

_LINE = "line|profile|survey|direction"

TERRAIN = Stated("terrain", "path", (
    "topography|topo|terrain|elevation|dem",
    "topography|topo|terrain|elevation file|table|profile",
    "drape|draped on|over|onto", "drape it|them on|over|onto",
))  # fmt: skip
DIRECTION = (
    Stated("reverse", "choice", (
        "reverse|flip it", f"reverse|flip|reversed|flipped {_LINE}", f"reverse|flip the {_LINE}",
        f"{_LINE} reversed|flipped",
    ), "true", "false"),
    Stated("distances", "choice", (
        "taped", "tape|ground|slope distance", "distance ... taped", "along the ground",
        "measured with|by|along a|the tape", "measured with|by tape",
    ), "taped"),
    Stated("distances", "choice", ("horizontal distance", "distance ... horizontal"), "horizontal"),
)  # fmt: skip
INTERFACES = (
    Stated("interfaces", "path", (
        "interface", "known interface|boundary", "constrained by|with borehole|log",
        "constrained by|with the borehole|log",
    )),
    Stated("interfaces", "length", ("interface", "known interface|boundary"), many="in order"),
    Stated("contacts", "label", ("contact",)),
)  # fmt: skip
SECTION = (
    *CONTROLS,
    SMOOTHING_RATIO,
    Stated("cell_size", "length", ("cell", "cell|mesh size|width"), many="to compare"),
    Stated("regularisation", "choice", (
        "blocky", "sharp boundary|contrast|interface", "l1 model|regularisation|regularization",
    ), "blocky", "smooth"),
    Stated("regularisation", "choice", ("smooth", "smoothness constrained"), "smooth"),
    Stated("robust", "choice", ("robust", "robust|l1 misfit|fit|data"), "yes", "no"),
    *INTERFACES,
    Stated("max_attempts", "count", ("attempt|tries",)),
    Stated("auto_adjust", "choice", (
        "auto adjust", "adjust automatically", "retry|retries",
    ), "yes", "no"),
)  # fmt: skip
