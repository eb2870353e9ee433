"""What is drawn on a section without being its model: other surveys, and an interpretation."""

from dataclasses import dataclass

import numpy as np

from geonb.earth.line import Floats

MEASURED = ("borehole", "refractor")
INTERPRETED = ("horizon", "fault", "hole")
TESTED = ("region", "surroundings")


@dataclass(frozen=True, eq=False)
class Mark:
    """A line on a section. A borehole has one for each logged interval, all with its name.

    A "hole" is a proposed one, from the ground to its foot. A depth of NaN is a gap in the line.
    """

    kind: str  # one of MEASURED, INTERPRETED or TESTED
    label: str
    points: Floats  # (n, 2): m along the line, and m below the section's ground
    colour: str = ""  # by default, that of its kind
    unit: str = ""  # what a borehole's interval was logged as
    offset: float = 0.0  # m to the right of the line, looking along it

    def __post_init__(self) -> None:
        if self.kind not in (*MEASURED, *INTERPRETED, *TESTED):
            raise ValueError(f"A section's marks cannot be of the kind {self.kind!r}.")
        object.__setattr__(self, "points", np.asarray(self.points, dtype=float))
        if self.points.ndim != 2 or self.points.shape[1] != 2 or not len(self.points):
            raise ValueError(f"A mark's points have shape {self.points.shape}, and not (n, 2).")

    @property
    def interpreted(self) -> bool:
        return self.kind in INTERPRETED
