"""TEM and DC soundings in a table, with a row for each gate or spread."""

import numpy as np
import pandas as pd

from geonb.earth.line import Floats
from geonb.soundings.formats.columns import AMPERES, AREAS, METRES, OHM_METRES, SECONDS, Columns
from geonb.soundings.formats.decays import Decays
from geonb.soundings.readings import Stated

_SHORT_MN = 0.01  # of AB, where the table gives none
_ROUND = (
    "The round loop is modelled as a square of its area, whose earliest voltages are up to 8% "
    "higher at the centre."
)


def tem_readings(columns: Columns, name: str, stated: Stated) -> pd.DataFrame:
    file, assumed = columns.sheet.file, []
    if stated.time_unit:
        time = columns.numbers("time") * SECONDS[stated.time_unit]
    elif columns.unit("time"):
        time = columns.measured("time", SECONDS)
    else:
        remedy = "Give time_unit, or head them time (s), time (ms) or time (us)"
        raise file.error(columns.sheet.line, "the times have no unit", remedy)
    key = "voltage" if columns.has("voltage") else "resistivity"
    error = columns.relative_errors(values := columns.numbers(key), columns.unit(key))
    if key == "resistivity":
        values = columns.measured(key, OHM_METRES, "ohmm")
        assumed.append("Apparent resistivities are taken to be those of the late-time formula.")

    def one(key: str, units: dict[str, float], usual: str = "") -> Floats | None:
        given = None if getattr(stated, key, None) is not None else columns.setup(key, units, usual)
        return None if given is None else given[0]

    sides = None if stated.loop_size else columns.setup("loop_size", METRES, "m")
    if not stated.loop_size and sides is None:
        if (radius := one("loop_radius", METRES, "m")) is not None:
            sides = np.sqrt(np.pi) * np.array([radius, radius])
            assumed.append(_ROUND)
        elif (area := one("loop_area", AREAS, "m2")) is not None:
            sides = np.sqrt([area, area])
            assumed.append("The loop is taken to be a square.")
    return Decays(
        file, columns.common(name), time, values, columns.unit(key) if key == "voltage" else None,
        error, sides, columns.texts("array"), one("ramp", SECONDS), one("current", AMPERES, "a"),
        one("receiver_area", AREAS, "m2"), one("base_frequency", {"hz": 1.0}, "hz"),
        assumed=assumed, turns=one("turns", {"": 1.0}),
    ).readings(stated)  # fmt: skip


def dc_readings(columns: Columns, name: str) -> pd.DataFrame:
    file, table, assumed = columns.sheet.file, columns.common(name), []
    array = (columns.texts("array") or [""])[0]
    length = next(key for key in ("ab2", "ab", "spacing") if columns.has(key))
    if array and not any(word in array.lower() for word in ("schlumberger", "wenner")):
        cause = f"the array {array[:40]!r} cannot be modelled"
        raise file.error(None, cause, "Schlumberger and Wenner soundings can")
    if not columns.unit(length):
        assumed.append("Lengths are taken to be in metres.")
    ab2 = columns.measured(length, METRES, "m") * {"ab2": 1, "ab": 0.5, "spacing": 1.5}[length]
    half, whole = (columns.setup(key, METRES, columns.unit(length) or "m") for key in ("mn2", "mn"))
    has_mn = half is not None or whole is not None
    if length == "spacing" and (has_mn or "schlumberger" in array.lower()):
        cause = "a spacing is Wenner's, but this is not a Wenner array"
        raise file.error(columns.sheet.line, cause, "Head that column AB/2 or AB")
    if half is not None:
        mn2 = half[0]
    elif whole is not None:
        mn2 = whole[0] / 2
    elif length == "spacing" or "wenner" in array.lower():
        mn2 = ab2 / 3
        assumed += ["The spacing is taken to be that of a Wenner array."] * (not array)
    elif columns.has("resistivity"):
        mn2 = _SHORT_MN * ab2
        assumed.append("The array is taken as Schlumberger's with a short MN, as none is given.")
    else:
        raise file.error(columns.sheet.line, "resistances need MN/2", "Add that column")
    if (wrong := ~((mn2 > 0) & (mn2 < ab2)) & np.isfinite(ab2)).any():
        first = int(wrong.argmax())
        cause = f"MN/2 is {mn2[first]:g} m and AB/2 {ab2[first]:g} m"
        raise file.error(int(table["line"].iloc[first]), cause, "M and N lie between A and B")
    key = "resistivity" if columns.has("resistivity") else "resistance"
    if key == "resistivity":
        values = columns.measured(key, OHM_METRES, "ohmm")
    else:
        ohms = columns.measured(key, {"ohm": 1.0, "ohms": 1.0, "mohm": 1e-3}, "ohm")
        values = ohms * np.pi * (ab2**2 - mn2**2) / (2 * mn2)
    table["reason"] = table["reason"].mask(values <= 0, "zero or reversed in sign")
    table["reason"] = table["reason"].mask(np.isnan(values + ab2), "without a value")
    return table.assign(
        method="dc",
        array=np.where(np.isclose(ab2, 3 * mn2, rtol=0.01), "Wenner", "Schlumberger"),
        ab2=ab2,
        mn2=mn2,
        resistivity=np.where(values > 0, values, np.nan),
        error=columns.relative_errors(columns.numbers(key), columns.unit(key)),
        assumed="\n".join(assumed),
    )
