"""Smooth 1D inversion of each station of a survey, stitched into a section."""

from geonb.mt.invert1d.grid import layer_depths
from geonb.mt.invert1d.soundings import Sounding, soundings_for
from geonb.mt.invert1d.survey import Inversion1D, estimate_seconds, invert_soundings

__all__ = [
    "Inversion1D",
    "Sounding",
    "estimate_seconds",
    "invert_soundings",
    "layer_depths",
    "soundings_for",
]
