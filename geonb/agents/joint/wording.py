"""How people state the second data set of a joint inversion, and its settings."""

from dataclasses import replace

from geonb.agents import setting_wording as stated
from geonb.agents.wording import WORDING
from geonb.workflow.wording import SettingWording as Stated

JOINT, CONSTRAINED = "joint_inversion", "constrained_inversion"
SECOND = ("tem", "dc", "seismic")  # the settings that name a second data set
_TEM, _DC = "tem|tdem|walktem|terratem", "dc|ves|schlumberger"
_DATA = "data|sounding|file|table|curve|decay"
_FLOOR = ("error|err|noise floor", "floor", "error")
_GIVEN = ("static_shift", "shift_factors", "start_model")

WORDS = replace(
    WORDING[JOINT],
    settings=(
        *(each for each in stated.LAYERED if each.name not in _GIVEN),
        Stated("tem", "path", (_TEM, f"{_TEM} {_DATA}")),
        Stated("dc", "path", (_DC, f"{_DC} {_DATA}", "wenner sounding")),
        Stated("tem_floor", "fraction", (_TEM,), under=_FLOOR),
        Stated("dc_floor", "fraction", (_DC,), under=_FLOOR),
        Stated("loop_size", "length", ("loop", "loop size|side")),
        Stated("loop", "choice", ("central loop", "in loop"), "central"),
        Stated("loop", "choice", ("coincident|single loop",), "coincident"),
        Stated("ramp", "duration", ("ramp", "ramp time", "turn off time")),
        Stated("pair_distance", "length", ("separation", "pair|pairing distance")),
        Stated("interface_velocity", "velocity", ("interface|refractor|bedrock",), many="in order"),
    ),
    covers=(*WORDING[JOINT].covers, "solve|solving for ... static shift", "sounding"),
    takes_files=True,
)
