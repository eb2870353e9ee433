"""From the directions in which sensors point to one right-angled frame."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonb.display import words
from geonb.mt.formats.field_file import FieldFile
from geonb.mt.sites import Floats

_ALIGNED = 0.5  # degrees; a compass is no better
_LEAST_SINE = 0.1  # of the angle between a pair of sensors

Pair = tuple[float, float]


def frame_matrices(file: FieldFile, magnetic: Pair, electric: Pair | None) -> tuple[Floats, Floats]:
    """A and B such that A Z B and T B are in the frame whose x axis is the Hx sensor.

    The pairs are the azimuths of the x and y sensors, in degrees. Each sensor measures the
    field's projection on its own direction.
    """
    matrices = []
    for pair in (electric, magnetic):
        turns = np.radians(np.subtract(pair or (magnetic[0], magnetic[0] + 90), magnetic[0]))
        directions = np.column_stack([np.cos(turns), np.sin(turns)])
        if abs(np.linalg.det(directions)) < _LEAST_SINE:
            cause = f"two sensors of a pair point the same way, at azimuths {pair}"
            raise file.fault(None, cause, "Correct their orientations")
        if np.abs(directions - np.eye(2)).max() <= np.radians(_ALIGNED):
            directions = np.eye(2)
        else:
            message = "The sensors are not along one pair of axes, so the data are turned to Hx's."
            file.note("info", "frame_from_sensors", message, "Nothing, if their azimuths are true.")
        matrices.append(directions)
    return np.linalg.inv(matrices[0]), matrices[1]


def turned(left: Floats, values: NDArray[Any], right: Floats) -> NDArray[Any]:
    """left @ values @ right at each frequency. A NaN spoils only the elements that it enters."""
    known = np.isfinite(values)
    spoilt = (np.abs(left) > 1e-12) @ ~known @ (np.abs(right) > 1e-12)
    return np.where(spoilt, np.nan, left @ np.where(known, values, 0) @ right)


def note_losses(file: FieldFile, before: NDArray[Any], after: NDArray[Any]) -> None:
    if lost := int((np.isfinite(before) & ~np.isfinite(after)).sum()):
        message = (
            f"{words.count(lost, 'value')} cannot be turned to the frame of Hx, for lack of the "
            "other elements, and count as missing."
        )
        file.note("warning", "not_turned", message, "Export the whole tensor, or in one frame.")
