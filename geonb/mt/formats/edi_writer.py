"""Writing a sounding as an SEG EDI file."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from geonb.files.atomic import write_text
from geonb.mt.formats.response import ELEMENTS
from geonb.mt.sites import FIELD_UNIT, Floats, Site

_EMPTY = 1e32
_PLUS = r"exp(+ i\omega t)"  # as in EMTF XML; mtpy-v2 cannot turn data that say exp(+iwt)
_SENSORS = {
    "HX": "HMEAS ID=1.001 CHTYPE=HX X=0 Y=0 Z=0 AZM=0",
    "HY": "HMEAS ID=2.001 CHTYPE=HY X=0 Y=0 Z=0 AZM=90",
    "HZ": "HMEAS ID=3.001 CHTYPE=HZ X=0 Y=0 Z=0 AZM=0",
    "EX": "EMEAS ID=4.001 CHTYPE=EX X=-50 Y=0 Z=0 X2=50 Y2=0 Z2=0",
    "EY": "EMEAS ID=5.001 CHTYPE=EY X=0 Y=-50 Z=0 X2=0 Y2=50 Z2=0",
}


def write_edi(site: Site, path: Path | str) -> None:
    """Write impedance (mV/km/nT), tipper, variances and rotation, replacing any file there."""
    write_text(Path(path), edi_text(site))


def edi_text(site: Site, info: Sequence[str] = (), digits: int = 9, sign: str = _PLUS) -> str:
    """The file's text, with the lines of `info` under >INFO. It holds no date, so it repeats.

    `sign` is how it spells the time factor exp(+iωt).
    """
    # EDI has no mark for skipped data, so they would pass for good ones.
    site, name = site.without_skipped(), " ".join(site.name.splitlines())
    place = []
    if site.latitude is not None and site.longitude is not None:
        place += [f"LAT={_sexagesimal(site.latitude)}", f"LONG={_sexagesimal(site.longitude)}"]
    if site.elevation is not None:
        place.append(f"ELEV={site.elevation:.3f}")
    sensors = {
        kind: line for kind, line in _SENSORS.items() if kind != "HZ" or site.tipper is not None
    }
    head = [
        f'DATAID="{name}"',
        'FILEBY="geonb"',
        *place,
        'STDVERS="SEG 1.0"',
        f"EMPTY={_EMPTY:.1E}",
    ]
    notes = [*info, f"SIGNCONVENTION={sign}", "The sensor layout below is nominal."]
    if site.controlled_source:
        notes.append("METHOD=CSAMT")
    layout = [f"MAXCHAN={len(sensors)}", "UNITS=M", "REFTYPE=CART", *(f"REF{x}" for x in place)]
    section = [f'SECTID="{name}"', f"NFREQ={site.frequency.size}"]
    section += [f"{kind}={line.split()[1].removeprefix('ID=')}" for kind, line in sensors.items()]
    blocks = [
        _options("HEAD", head),
        _options("INFO", notes),
        _options("=DEFINEMEAS", layout),
        "".join(f">{line}\n" for line in sensors.values()),
        _options("=MTSECT", section),
        "".join(_numbers(title, values, digits) for title, values in _columns(site)),
        ">END\n",
    ]
    return "\n".join(blocks)


def _columns(site: Site) -> Iterator[tuple[str, Floats]]:
    yield "FREQ", site.frequency
    frame = "" if site.rotation is None else " ROT=ZROT"
    if site.rotation is not None:
        yield "ZROT", site.rotation
    if site.tipper is None or np.isfinite(site.z).any():
        for name, (i, j) in ELEMENTS.items():
            yield f"Z{name}R{frame}", site.z[:, i, j].real / FIELD_UNIT
            yield f"Z{name}I{frame}", site.z[:, i, j].imag / FIELD_UNIT
            yield f"Z{name}.VAR{frame}", (site.z_error[:, i, j] / FIELD_UNIT) ** 2
    if site.tipper is None or site.tipper_error is None:
        return
    frame = "" if site.tipper_rotation is None else " ROT=TROT"
    if site.tipper_rotation is not None:
        yield "TROT", site.tipper_rotation
    for axis, tipper, error in zip("XY", site.tipper.T, site.tipper_error.T, strict=True):
        yield f"T{axis}R.EXP{frame}", tipper.real
        yield f"T{axis}I.EXP{frame}", tipper.imag
        yield f"T{axis}VAR.EXP{frame}", error**2


def _options(title: str, lines: Sequence[str]) -> str:
    return f">{title}\n" + "".join(f"  {line}\n" for line in lines)


def _numbers(title: str, values: Floats, digits: int) -> str:
    words = [f" {value + 0.0: .{digits - 1}E}" for value in np.nan_to_num(values, nan=_EMPTY)]
    rows = ("".join(words[start : start + 5]) for start in range(0, len(words), 5))
    return f">{title} //{len(words)}\n" + "".join(f"{row}\n" for row in rows)


def _sexagesimal(angle: float) -> str:
    """D:MM:SS.ssss. Rounding comes first, so that the seconds never read 60."""
    if -1 < angle < 0:  # readers that take the degrees as a number lose the sign of -0
        return f"{angle:.8f}"
    minutes, rest = divmod(round(abs(angle) * 36_000_000), 600_000)
    return f"{'-' if angle < 0 else ''}{minutes // 60}:{minutes % 60:02d}:{rest / 10_000:07.4f}"
