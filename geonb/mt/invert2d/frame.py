"""Which way the earth is taken not to change, and where that puts the stations."""

from dataclasses import dataclass

import numpy as np

from geonb.earth.line import Line
from geonb.errors import GeonbError
from geonb.mt.sites import Floats, Site, Sites
from geonb.mt.strike import estimate_strike

MOST_OBLIQUITY = 70.0  # degrees between the line and the normal to strike


@dataclass(frozen=True)
class Frame:
    """x runs along strike, and y across it, towards rising distance along the line."""

    strike: float | None  # degrees from north, 0 to 180; None for data that cannot be rotated
    azimuth: float  # of x
    obliquity: float  # degrees clockwise from the line to y
    note: str  # how it was chosen
    doubt: str = ""  # why the earth may not be 2D in this frame

    def across(self, line: Line) -> Floats:
        """Each station's y in m."""
        turn = np.radians(self.obliquity)
        return np.asarray(line.distance * np.cos(turn) + line.offset * np.sin(turn))

    def along_line(self, y: Floats) -> Floats:
        """The distance at which the line meets the plane of each `y`."""
        return np.asarray(y / np.cos(np.radians(self.obliquity)))


def is_tensor(site: Site) -> bool:
    return bool(np.isfinite(site.z).all(axis=(1, 2)).any())


def frame_at(strike: float | None, line: Line, note: str = "", doubt: str = "") -> Frame:
    """The frame of `strike`; with None, that of the line itself."""
    heading = 90.0 if line.azimuth is None else line.azimuth
    obliquity = 0.0 if strike is None else (strike + 180 - heading) % 180 - 90
    angle = None if strike is None else strike % 180
    return Frame(angle, (heading + obliquity - 90) % 360, obliquity, note, doubt)


def choose_frame(sites: Sites, line: Line, strike: float | None) -> Frame:
    """The frame of a given `strike`, or of the one that the phase tensors of `sites` give."""
    if line.azimuth is None or 2 * sum(map(is_tensor, sites)) <= len(sites):
        why = "The line has no azimuth" if line.azimuth is None else "The data are not full tensors"
        if strike is not None:
            raise GeonbError(f"{why}, so they cannot be turned to a strike", "Leave strike out")
        return frame_at(None, line, f"{why}, so no strike is claimed, and nothing is rotated.")
    normal = (line.azimuth - 90) % 180
    if strike is not None:
        if abs((frame := frame_at(strike, line, "As given.")).obliquity) > MOST_OBLIQUITY:
            raise GeonbError(
                f"A strike of {strike:g}° runs nearly along the line, whose azimuth is "
                f"{line.azimuth:.0f}°, so the stations would all project onto one spot",
                f"Give a strike within {MOST_OBLIQUITY:g}° of {normal:.0f}°, or invert in 1D",
            )
        return frame
    found = estimate_strike(sites)
    if found.angle is None:
        return frame_at(round(normal, 1), line, f"{found.note} It is taken across the line.")
    frame = frame_at(round(found.angle, 1), line, found.note)
    if abs(frame.obliquity) <= MOST_OBLIQUITY:
        return frame
    doubt = (
        f"The tipper puts strike at {found.angle:.0f}°, nearly along the line, where a 2D section "
        "cannot show it; the direction across that is used instead"
    )
    return frame_at(round(found.angle + 90, 1), line, found.note, doubt)


def file_modes(site: Site, line: Line) -> dict[str, str]:
    """Which of an unrotated station's components is TE and which TM, by its electric dipole.

    A lone component, and the xy of a CSAMT line, is taken to have its dipole along the line.
    """
    if len(site.components) == 1:
        along = site.components[0]
    elif line.azimuth is None or (site.rotation is None and site.controlled_source):
        along = "xy"
    else:
        x_axis = 0.0 if site.rotation is None else float(np.nanmedian(site.rotation))
        along = "xy" if abs((x_axis - line.azimuth + 90) % 180 - 90) < 45 else "yx"
    return {"tm": along, "te": "yx" if along == "xy" else "xy"}
