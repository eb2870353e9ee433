"""From TEM gates as a file gives them to apparent resistivities, with what had to be assumed."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from geonb.earth.line import Floats
from geonb.earth.tables.field_file import FieldFile
from geonb.soundings.formats.columns import VOLTAGES, unit_key
from geonb.soundings.readings import Stated
from geonb.soundings.tem import late_time_resistivity

_NOISY = 1 / 3  # a voltage's relative error
_TIMES, _LOOPS, _LONGEST_RAMP = (1e-7, 10.0), (1.0, 5e3), 0.02  # s, m and s
_ARRAYS = {"central": "central", "in-loop": "central", "in loop": "central"}
_ARRAYS |= {"coincident": "coincident", "single": "coincident"}


@dataclass
class Decays:
    """Each array has one value for each row of `table`, in SI. None is what the file lacks."""

    file: FieldFile
    table: pd.DataFrame  # with sounding, line, reason and any position
    time: Floats
    values: Floats  # voltages in `unit`, or with no unit apparent resistivities
    unit: str | None
    error: Floats  # a share of the values
    sides: Floats | None = None  # (2, rows)
    array: list[str] | None = None
    ramp: Floats | None = None
    current: Floats | None = None
    receiver_area: Floats | None = None
    base_frequency: Floats | None = None
    time_zero: str = "ramp_end"
    assumed: list[str] = field(default_factory=list)
    turns: Floats | None = None  # of the loop

    def readings(self, stated: Stated) -> pd.DataFrame:
        """Raises FormatError for what can neither be read nor safely assumed."""
        width, length = self._loop(stated)
        arrays, ramp = self._arrays(stated), self._setting(stated, "ramp")
        frequency, zero = (
            self._setting(stated, "base_frequency"),
            stated.time_zero or self.time_zero,
        )
        if ramp is None or not (ramp.any() or stated.ramp == 0):  # instruments write 0 if not told
            self.assumed.append("The current is taken to stop at once, as no ramp is given.")
        elif ramp.any() and not stated.time_zero:
            self.assumed.append(f"Times count from the {zero[5:]} of the ramp; see time_zero.")
        if frequency is None:
            self.assumed.append("Earlier pulses are not modelled, as no base_frequency is given.")
        ramp, frequency = (np.zeros(width.size) if x is None else x for x in (ramp, frequency))
        self._check((ramp >= 0) & (ramp <= _LONGEST_RAMP), "a ramp of {:g} s", ramp)
        within = (self.time > _TIMES[0]) & (self.time < _TIMES[1])
        self._check(within | ~(self.time > 0), "a gate at {:g} s", self.time)
        time = self.time - ramp * (zero == "ramp_start")
        self._check(~(4 * frequency * time > 1), "a gate after the off time at {:g} Hz", frequency)
        resistivity, error = np.where(self.values > 0, self.values, np.nan), self.error
        if self.unit is not None:
            voltage = self._voltage(stated, width * length, np.array(arrays) == "coincident")
            after = np.where(time > 0, time, np.nan)
            resistivity, error = (
                late_time_resistivity(voltage, after, width * length),
                error * 2 / 3,
            )
        else:  # an instrument works these out with its own times
            resistivity = resistivity * (self.time / np.where(time > 0, time, np.nan)) ** (5 / 3)
        table = self.table.assign(
            method="tem", array=arrays, loop_width=width, loop_length=length, ramp=ramp,
            base_frequency=frequency, time=time, resistivity=resistivity, error=error,
        )  # fmt: skip
        return table.assign(reason=_reasons(table, self.values), assumed="\n".join(self.assumed))

    def _setting(self, stated: Stated, name: str) -> Floats | None:
        given = getattr(stated, name)
        return getattr(self, name) if given is None else np.full(len(self.table), float(given))

    def _check(self, sound: np.ndarray, what: str, values: Floats) -> None:
        if not sound.all():
            line, told = (
                self.table["line"].iloc[sound.argmin()],
                what.format(values[sound.argmin()]),
            )
            raise self.file.error(int(line), f"no TEM sounding has {told}", "Check the units")

    def _loop(self, stated: Stated) -> Floats:
        sides = self.sides
        if size := stated.loop_size:
            sides = np.outer([size[0], size[-1]], np.ones(len(self.table)))
        if self.turns is not None and (self.turns > 1).any():
            cause = f"the loop has {self.turns.max():g} turns, which its data may or may not count"
            raise self.file.error(None, cause, "Give the voltages for one turn, and write 1")
        if sides is None:
            remedy = (
                'Give its side in m as loop_size, or put a line such as "Loop size: 100 x 100 m" '
                'or "Loop radius: 50 m" at the top'
            )
            raise self.file.error(None, "it does not give the size of the loop", remedy)
        for side in sides:
            self._check((side >= _LOOPS[0]) & (side <= _LOOPS[1]), "a loop side of {:g} m", side)
        return sides

    def _arrays(self, stated: Stated) -> list[str]:
        if not (stated.loop or self.array):
            self.assumed.append("The receiver is taken to lie at the loop's centre; see loop.")
        if stated.loop or not self.array:
            return [stated.loop or "central"] * len(self.table)
        kinds = [next((k for w, k in _ARRAYS.items() if w in a.lower()), "") for a in self.array]
        if "" in kinds:
            raise self.file.error(
                int(self.table["line"].iloc[kinds.index("")]),
                f"the array {self.array[kinds.index('')][:40]!r} cannot be modelled",
                "Central, coincident and single loops can. If it is one of those, give loop",
            )
        return kinds

    def _voltage(self, stated: Stated, area: Floats, coincident: np.ndarray) -> Floats:
        """In V/(A·m²)."""
        if (unit := unit_key(stated.voltage_unit or self.unit or "")) not in VOLTAGES:
            cause = f"the unit {unit[:20]!r} is unknown" if unit else "the voltages have no unit"
            raise self.file.error(None, cause, "Give voltage_unit, such as V/Am2, nT/s or uV/A")
        size, by_current, by_area = VOLTAGES[unit]
        voltage = size * self.values
        divisors = {"current": by_current, "receiver_area": by_area}
        for name in (name for name, done in divisors.items() if not done):
            divisor = self._setting(stated, name)
            if divisor is None and name == "receiver_area" and coincident.all():
                self.assumed.append("The loop is taken to have one turn.")
                divisor = area
            if divisor is None:
                words = name.replace("_", " ")
                cause = f"its voltages have yet to be divided by the {words}, which it lacks"
                raise self.file.error(None, cause, f"Give {name}, or another voltage_unit")
            self._check(divisor > 0, f"a {name.replace('_', ' ')} of {{:g}}", divisor)
            voltage = voltage / divisor
        signs = pd.Series(np.sign(voltage)).groupby(self.table["sounding"].to_numpy())
        if (is_negative := signs.transform("mean").to_numpy() < -0.5).any():
            self.assumed.append("Decays that are negative, as dB/dt is, have their sign turned.")
        return np.where(is_negative, -voltage, voltage)


def _reasons(table: pd.DataFrame, values: Floats) -> "pd.Series[str]":
    """After a gate that its error swamps, or two reversed ones, what looks sound is noise too."""
    ordered = table.assign(value=values).sort_values("time", kind="stable")
    sweeps = [ordered[name] for name in ("sounding", "ramp", "base_frequency")]
    is_read = (ordered["time"] > 0) & ordered["value"].notna() & (ordered["reason"] == "")
    is_noisy = is_read & (ordered["error"] > 2 / 3 * _NOISY)
    is_lost = is_noisy | (is_read & ordered["resistivity"].isna())
    begun = (is_read & ~is_lost).groupby(sweeps).cumsum() > 0
    reasons = {
        "without a value": ordered[["time", "value"]].isna().any(axis=1),
        "within the ramp": ordered["time"] <= 0,
        "zero or reversed in sign": ordered["resistivity"].isna(),
        "lost in noise": is_lost
        | ((begun * (1 * is_lost + is_noisy)).groupby(sweeps).cumsum() > 1),
    }
    told = ordered["reason"]
    for reason, applies in reasons.items():
        told = told.mask(applies & (told == ""), reason)
    return told
