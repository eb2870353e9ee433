"""How people state the second data set of a joint inversion, and its settings."""

from dataclasses import replace

from geonb.agents import setting_wording as stated
from geonb.agents.wording import WORDING
from geonb.workflow.wording import SettingWording as Stated

JOINT, CONSTRAINED = "joint_inversion", "constrained_inversion"
SECOND = ("tem", "dc", "seismic")  # the settings that name a second data set
_MT, _TEM, _DC = "mt|amt|bbmt", "tem|tdem|walktem|terratem", "dc|ves|schlumberger"
_FLOOR = ("error|err|noise floor", "floor", "error")
_GIVEN = ("static_shift", "shift_factors", "start_model")

WORDS = replace(
    WORDING[JOINT],
    phrases=(
        *WORDING[JOINT].phrases,
        f"static shift ... with|using|from|against|by ... {_TEM}|{_DC} sounding|decay|data",
        "constrained|constrain|guided ... by|with ... refraction|seismic|refractor",
        "constrain|guide ... ert|resistivity ... by|with ... refraction|seismic|refractor",
    ),
    qualifiers=(
        *WORDING[JOINT].qualifiers,
        f"with|using|by|against ... {_TEM}|ves",
        "with|using|against ... dc|schlumberger sounding",
        f"{_MT} and|with|plus|+ {_TEM}|{_DC}",
        f"{_MT} and|with|plus|+ the {_TEM}|{_DC}",
        f"{_TEM}|{_DC} and|with|plus|+ {_MT}",
    ),
    lookalikes=(*WORDING[JOINT].lookalikes, f"with|using|by ... {_TEM} ... factor|shift"),
    settings=(
        *(each for each in stated.LAYERED if each.name not in _GIVEN),
        Stated("tem_floor", "fraction", (_TEM,), under=_FLOOR),
        Stated("dc_floor", "fraction", (_DC,), under=_FLOOR),
        Stated("loop_size", "length", ("loop", "loop size|side")),
        Stated("loop", "choice", ("central loop", "in loop"), "central"),
        Stated("loop", "choice", ("coincident|single loop",), "coincident"),
        Stated("ramp", "duration", ("ramp", "ramp time", "turn off time")),
        Stated("pair_distance", "length", ("separation", "pair|pairing distance")),
        Stated("relative_error", "fraction", ("relative|ert error",)),
        Stated("absolute_error", "duration", ("absolute|pick|picking error",)),
        Stated("interface_velocity", "velocity", ("interface|refractor|bedrock",), many="in order"),
    ),
    covers=(
        f"{_TEM}|{_DC}",
        "solve|solving for ... static shift",
        "correct|remove|fix|estimate|find",
        "sounding",
        "constrained|constraint|1d",
    ),
    takes_others=True,
)
