"""TEM soundings in the Universal Sounding Format, as terraTEM, WalkTEM and sTEM write it.

`//KEY: value` is of the file and `/KEY: value` of a sounding or its sweep. A line of headings and
the sweep's gates follow. A key holds until it is given again.
"""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from geonb.earth.grids import in_degrees
from geonb.earth.line import Floats
from geonb.earth.positions import Place
from geonb.earth.tables.field_file import FieldFile, to_number
from geonb.soundings.formats.decays import Decays
from geonb.soundings.readings import Stated

_KEY = re.compile(r"(//?)\s*(\w+)\s*:\s*(.*)")
_OF_A_SWEEP = ("SWEEP_IS_NOISE", "TX_RAMP", "FIELD_SHIFT_FACTOR")
_SETUP = ("CHANNEL", "FREQUENCY", "LOOP_SIZE", "COIL_SIZE", "RAMP_TIME", "TIME_DELAY")
_LEAST_REPEATS = 3  # sweeps, whose scatter then gives the error
_OFF_CENTRE = 0.1  # of the loop's side
_MOST_HEIGHT = 1.0  # m


def is_usf(text: str) -> bool:
    return bool(re.search(r"^\s*//(USF|SOUNDINGS)\s*:", text[:5000], re.M))


@dataclass
class _Sweep:
    file: FieldFile
    line: int  # of its headings
    sounding: int
    keys: dict[str, str]
    headings: list[str]
    rows: list[list[float]] = field(default_factory=list)

    def numbers(self, key: str) -> list[float]:
        cells = self.keys.get(key, "").replace(",", " ").split()
        if np.isnan(values := [to_number(cell) for cell in cells]).any():
            raise self.file.error(self.line, f"{key} above is no number", "Correct it")
        return [value for value in values if value != to_number(self.keys.get("DUMMY", ""))]

    def each(self, key: str) -> Floats | None:
        return np.full(len(self.rows), found[0]) if (found := self.numbers(key)) else None

    def data(self, name: str) -> Floats:
        return np.array(self.rows)[:, self.headings.index(name)]

    def column(self, *names: str) -> Floats | None:
        return next((self.data(name) for name in names if name in self.headings), None)


def usf_readings(file: FieldFile, stated: Stated) -> pd.DataFrame:
    """Sweeps that repeat one set-up are stacked, and those of noise are left out."""
    sweeps = [sweep for sweep in _sweeps(file) if sweep.numbers("SWEEP_IS_NOISE") != [1]]
    if not sweeps:
        raise file.error(None, "it holds no sweep of TEM data", "Export it again")
    alike: dict[object, list[_Sweep]] = {}
    for sweep in sweeps:
        setup = (sweep.keys.get(key) for key in _SETUP)
        alike.setdefault((sweep.sounding, *setup, *sweep.data("TIME")), []).append(sweep)
    names = {sweep.sounding: sweep.keys.get("SOUNDING_NAME", "").strip('"') for sweep in sweeps}
    for number, name in dict(names).items():
        # A terraTEM that was told no name writes a zero.
        if not name or to_number(name) == 0 or list(names.values()).count(name) > 1:
            names[number] = file.path.stem + f"_{number + 1}" * (len(names) > 1)
    return pd.concat(
        [_stacked(group, names[group[0].sounding], stated) for group in alike.values()],
        ignore_index=True,
    )


def _sweeps(file: FieldFile) -> list[_Sweep]:
    sweeps: list[_Sweep] = []
    of_file: dict[str, str] = {}
    keys: dict[str, str] = {}
    sounding, is_open = 0, False
    for line, text in enumerate(map(str.strip, file.texts), 1):
        cells = text.replace(",", " ").split()
        if found := _KEY.fullmatch(text):
            key, is_open = found[2].upper(), False
            is_used = bool(sweeps) and sweeps[-1].sounding == sounding
            if is_used and key in ("ARRAY", "SOUNDING_NAME", "SOUNDING_NUMBER"):
                is_new = key == "ARRAY" or keys.get(key) != found[3]
                sounding += is_new
                keys = {k: v for k, v in keys.items() if not (is_new and k == "LOCATION")}
            (of_file if found[1] == "//" else keys)[key] = found[3]
        elif not cells or text[0] in "/!":
            continue
        elif {"TIME", "VOLTAGE"} <= set(text.upper().replace(",", " ").split()):
            sweeps.append(_Sweep(file, line, sounding, of_file | keys, [*map(str.upper, cells)]))
            keys, is_open = {k: v for k, v in keys.items() if k not in _OF_A_SWEEP}, True
        else:
            values = _values(cells, (of_file | keys).get("DUMMY", ""))
            if not is_open or values is None or len(values) != len(sweeps[-1].headings):
                cause = "this is no row of numbers under headings with TIME and VOLTAGE"
                raise file.error(line, cause, "Export the TEM data again")
            sweeps[-1].rows.append(values)
    is_closed = file.text.rstrip().upper().endswith("/END")
    for sweep in sweeps:
        is_cut = sweep is sweeps[-1] and not is_closed
        if len(sweep.rows) < max([1, *sweep.numbers("POINTS") * is_cut]):
            cause = f"the sweep ends after {len(sweep.rows)} gates"
            raise file.error(sweep.line, cause, "The file may be cut short: copy it again")
    return sweeps


def _values(cells: list[str], dummy: str) -> list[float] | None:
    """NaN stands for the `dummy`. None if a cell holds any other text."""
    values = np.array([to_number(cell) for cell in cells])
    is_dummy = (np.array(cells) == dummy) | (values == to_number(dummy))
    return None if np.isnan(values[~is_dummy]).any() else [*np.where(is_dummy, np.nan, values)]


def _sides(first: _Sweep, stated: Stated) -> list[float]:
    """Those of the loop. Raises FormatError for a layout that cannot be modelled."""
    file, keys = first.file, first.keys
    if keys.get("LENGTH_UNITS", "M").upper() != "M":
        raise file.error(first.line, f"its lengths are in {keys['LENGTH_UNITS']}", "Export metres")
    sides = [side for side in first.numbers("LOOP_SIZE") if side]
    offset = np.hypot.reduce(
        [0.0, *first.numbers("COIL_LOCATION")[:2], *first.numbers("RX_OFFSET")]
    )
    if offset > _OFF_CENTRE * min(stated.loop_size or sides or [np.inf]):
        cause = f"the receiver lies {offset:g} m from the loop's centre"
        raise file.error(first.line, cause, "Only central and coincident loops can be modelled")
    if len(sides) == 1 and not stated.loop_size:
        cause = "LOOP_SIZE is one number, which may be a side or an area"
        raise file.error(first.line, cause, "Give loop_size")
    if (height := max([0.0, *first.numbers("TX_HEIGHT")])) > _MOST_HEIGHT:
        cause = f"the loop is {height:g} m above the ground"
        raise file.error(first.line, cause, "Only loops on the ground can be modelled")
    return sides


def _stacked(group: list[_Sweep], name: str, stated: Stated) -> pd.DataFrame:
    first, assumed = group[0], list[str]()
    file, keys, size, sides = first.file, first.keys, len(first.rows), _sides(first, stated)
    voltages = np.array([_voltages(sweep) for sweep in group])
    is_on = np.array([_switched_on(sweep) for sweep in group])
    counted = np.ma.array(voltages, mask=np.isnan(voltages) | ~is_on & is_on.any(axis=0))
    mean = np.ma.filled(counted.mean(axis=0), np.nan)
    if len(group) >= _LEAST_REPEATS:
        error = np.ma.filled(counted.std(axis=0, ddof=1) / np.sqrt(counted.count(axis=0)), np.nan)
        error = error / np.where(mean == 0, np.nan, np.abs(mean))
        assumed.append("Repeated sweeps are stacked, and their scatter gives the errors.")
    else:
        error = _stated_errors(first, assumed)
    lines = first.line + 1 + np.arange(size)
    table = pd.DataFrame({"sounding": name, "line": lines, "reason": ""} | _position(first))
    is_top = np.abs(mean) == np.fmax.reduce(np.abs(mean))
    table.loc[is_top & (is_top.sum() > 1), "reason"] = "saturated"
    table.loc[np.asarray(~is_on.any(axis=0)), "reason"] = "switched off in the file"
    currents = [current for sweep in group for current in sweep.numbers("CURRENT")]
    array = keys.get("ARRAY", "").upper().replace("FIXED", "CENTRAL")  # with the coil at the centre
    return Decays(
        file, table, first.data("TIME") + sum(first.numbers("TIME_DELAY")), mean,
        keys.get("VOLTAGE_UNITS", ""), error, np.outer(sides[:2], np.ones(size)) if sides else None,
        [array] * size if array else None, first.each("RAMP_TIME"),
        np.full(size, np.mean(currents)) if currents else None, first.each("COIL_SIZE"),
        # With a waveform of its own, the current need not be on for half the time.
        None if "TX_RAMP" in keys else first.each("FREQUENCY"), "ramp_start", assumed,
        first.each("LOOP_TURNS"),
    ).readings(stated)  # fmt: skip


def _voltages(sweep: _Sweep) -> Floats:
    return sweep.data("VOLTAGE") * (sweep.numbers("FIELD_SHIFT_FACTOR") or [1.0])[0]


def _switched_on(sweep: _Sweep) -> np.ndarray:
    marks = sweep.column("MASK", "QUALITY")
    return np.ones(len(sweep.rows), dtype=bool) if marks is None else marks != 0


def _stated_errors(sweep: _Sweep, assumed: list[str]) -> Floats:
    """As shares of the voltages. Instruments differ in what they write."""
    size = np.abs(sweep.data("VOLTAGE"))
    if (errors := sweep.column("ERROR_BAR", "ST_DEV")) is None:
        return np.full(size.size, np.nan)
    if pd.Series(errors).median() > np.fmax.reduce(size):
        assumed.append("The errors are taken as per cent, since they exceed the voltages.")
        return errors / 100
    if "terratem" in sweep.keys.get("INSTRUMENT", "").lower():
        assumed.append("A terraTEM's ST_DEV is divided by 100, as pyGIMLi does.")
        errors = errors / 100
    return errors / np.where(size == 0, np.nan, size)


def _position(sweep: _Sweep) -> dict[str, float | None]:
    if not any(place := sweep.numbers("LOCATION")[:2]) or len(place) < 2:
        return {}
    if not to_number(sweep.keys.get("EPSG", "")) > 0:
        return {"easting": place[0], "northing": place[1]}
    (found,), _ = in_degrees([Place("", None, None, *place)], f"EPSG:{sweep.keys['EPSG']}")
    return {"latitude": found.latitude, "longitude": found.longitude}
