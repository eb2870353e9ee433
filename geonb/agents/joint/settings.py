"""The settings of a joint inversion of MT with TEM or DC soundings."""

import os
import re
from typing import Annotated, Any, ClassVar, Literal

import pandas as pd
from pydantic import AfterValidator, BeforeValidator

from geonb.agents.boreholes.loading import Side
from geonb.agents.inverting import InversionControls
from geonb.agents.mt.loading import GridSettings
from geonb.agents.mt.profile_settings import FitSettings
from geonb.files.paths import absolute
from geonb.mt.invert1d.grid import MOST_LAYERS
from geonb.soundings.formats.columns import VOLTAGES, unit_key
from geonb.soundings.reading import sounding_files
from geonb.soundings.readings import Method
from geonb.workflow.declaration import Fraction, Numbers, Range, between, setting

_SPELLINGS = {
    "single": "coincident",
    "centre": "central",
    "center": "central",
    "in_loop": "central",
}
_SPELLINGS |= {"µs": "us", "μs": "us", "start": "ramp_start", "end": "ramp_end"}


def _word(value: Any) -> str:
    word = re.sub(r"[\s-]+", "_", str(value).strip().lower())
    return "auto" if word == "none" else _SPELLINGS.get(word, word)


def _files_of(method: Method) -> BeforeValidator:
    def opened(given: Any) -> Any:
        """A folder stands for the soundings in it."""
        if isinstance(given, pd.DataFrame):
            return given.reset_index() if given.index.name else given
        items = given if isinstance(given, list | tuple) else [given]
        folders = [isinstance(x, str | os.PathLike) and absolute(x).is_dir() for x in items]
        each = zip(items, folders, strict=True)
        lists = (sounding_files(absolute(x), method) if is_folder else [x] for x, is_folder in each)
        return [file for files in lists for file in files] if any(folders) else given

    return BeforeValidator(opened)


def _sides(value: Any) -> Any:
    return (
        re.sub(r"\s*m?\s*[x×]\s*", ",", value).removesuffix("m")
        if isinstance(value, str)
        else value
    )


def _one_or_two(sides: tuple[float, ...] | None) -> tuple[float, ...] | None:
    if sides and len(sides) > 2:
        raise ValueError("it takes one side, or two")
    return sides


def _voltage_unit(unit: str | None) -> str | None:
    if unit is not None and unit_key(unit) not in VOLTAGES:
        raise ValueError("it is no unit of a decay")
    return unit


def pairs_in(text: str | None) -> list[tuple[str, str]]:
    parts = [part.partition("=") for part in re.split("[,;]", text or "") if part.strip()]
    if not all(station.strip() and sounding.strip() for station, _, sounding in parts):
        raise ValueError("it takes station=sounding, with commas between the pairs")
    return list(
        dict.fromkeys((station.strip(), sounding.strip()) for station, _, sounding in parts)
    )


def _pairs(value: Any) -> str | None:
    text = ",".join(f"{k}={v}" for k, v in value.items()) if isinstance(value, dict) else value
    return ", ".join(map("=".join, sorted(pairs_in(None if text is None else str(text))))) or None


TimeZero = Annotated[Literal["auto", "ramp_end", "ramp_start"], BeforeValidator(_word)]


class SoundingSettings(GridSettings):
    """What is said of TEM data here overrides their files."""

    tem: Annotated[Side, _files_of("tem")] = setting(
        None, "TEM soundings", "Tables or USF files of TEM soundings, or their folder."
    )
    dc: Annotated[Side, _files_of("dc")] = setting(
        None, "DC soundings", "Tables of Schlumberger or Wenner soundings, or their folder."
    )
    loop: Annotated[Literal["auto", "central", "coincident"], BeforeValidator(_word)] = setting(
        "auto", "TEM array", "Where the receiver is. A single loop counts as coincident."
    )
    loop_size: Annotated[
        Numbers, BeforeValidator(_sides), between(1, 5e3), AfterValidator(_one_or_two)
    ] = setting(None, "Loop size", "The side of the TEM loop, or its two sides.", unit="m")
    ramp: float | None = setting(
        None, "Ramp", "How long the TEM current takes to stop.", unit="s", ge=0, le=0.02
    )
    time_zero: TimeZero = setting(
        "auto", "Time zero", "Where TEM times count from. auto is the ramp's end, or in USF its "
        "start.",
    )  # fmt: skip
    time_unit: Annotated[Literal["auto", "s", "ms", "us"], BeforeValidator(_word)] = setting(
        "auto", "Time unit", "That of the gates in a TEM table. auto takes it from the heading."
    )
    voltage_unit: Annotated[str | None, AfterValidator(_voltage_unit)] = setting(
        None, "Voltage unit", "That of the TEM decays, such as V/Am2, nT/s, uV/A or mV."
    )
    current: float | None = setting(
        None, "Current", "For TEM voltages that are not yet per ampere.", unit="A", gt=0, le=1e4
    )
    receiver_area: float | None = setting(
        None, "Receiver area", "With its turns and gain, for TEM voltages that are not yet per m².",
        unit="m²", gt=0, le=1e8,
    )  # fmt: skip
    base_frequency: float | None = setting(
        None, "Base frequency", "That of a bipolar TEM current which is on for half the time. 0 "
        "leaves earlier pulses out.", unit="Hz", ge=0, le=1e5,
    )  # fmt: skip


class JointSettings(GridSettings, InversionControls, FitSettings):
    component: Annotated[Literal["auto", "det", "xy", "yx"], BeforeValidator(_word)] = setting(
        "auto", "Component", "What to invert. auto is the determinant, or the one component there "
        "is.",
    )  # fmt: skip
    layers: int | None = setting(
        None, "Layers", "Number of layers; ten per decade of depth if unset.", ge=3, le=MOST_LAYERS
    )
    pairs: Annotated[str | None, BeforeValidator(_pairs)] = setting(
        None, "Pairs", 'MT stations and their soundings, as "S01=T7, S02=T9", where neither names '
        "nor positions tell.",
    )  # fmt: skip
    pair_distance: float = setting(
        200.0, "Greatest separation", "How far a sounding may lie from its MT station.", unit="m",
        gt=0, le=1e5,
    )  # fmt: skip
    tem_floor: Fraction = setting(
        0.05, "TEM floor", "The least error of a TEM voltage, as a fraction of it.", gt=0, lt=1
    )
    dc_floor: Fraction = setting(
        0.03, "DC floor", "The least error of a DC sounding's readings, as a fraction.", gt=0, lt=1
    )
    time_range: Range = setting(
        None, "Time range", "The first and last TEM gate to use, after the ramp; none is an open "
        "end.", unit="s",
    )  # fmt: skip
    ab2_range: Range = setting(
        None, "AB/2 range", "The least and greatest AB/2 to use; none is an open end.", unit="m"
    )

    # The shift is what is solved for, so these are no settings here.
    static_shift: ClassVar[str] = "none"  # type: ignore[misc]
    shift_factors: ClassVar[None] = None  # type: ignore[misc]
    start_model: ClassVar[None] = None  # type: ignore[misc]
