"""One set of layers for a whole survey, from its skin depths."""

from collections.abc import Sequence
from statistics import median

import numpy as np

from geonb.errors import GeonbError
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.sites import MU_0, Floats

MOST_LAYERS = 200
_PER_DECADE = 10
_DEFAULT_LAYERS = (20, 80)
_TOP, _BOTTOM = 0.2, 3.0  # in the least and the greatest skin depth
_DEEPEST = 2e6  # m; a flat earth means nothing further down
_END_PERIODS = 5
_MOST_DECADES = 2.0  # that one station's resistivity may count as differing from the survey's


def layer_depths(
    soundings: Sequence[Sounding], *, layers: int | None = None, max_depth: float | None = None
) -> Floats:
    """Depths of the interfaces in m, evenly spaced in logarithm, to three digits.

    They run from a fifth of the survey's least skin depth to three times its greatest (at most
    2,000 km, or the distance to a transmitter), or to `max_depth`. `layers` counts the half-space
    too; by default there are ten per decade.
    """
    if layers is not None and not 3 <= layers <= MOST_LAYERS:
        raise GeonbError(f"A model cannot have {layers} layers", f"Ask for 3 to {MOST_LAYERS}")
    if max_depth is not None and not 0 < max_depth < np.inf:
        raise GeonbError(f"The greatest depth cannot be {max_depth} m", "Give a positive depth")
    usable = invertible(soundings)
    greatest = float(_skin_depths(usable, slice(None, None, -1)).max())
    # A wire's currents reach about as deep as it is far, however low the frequency.
    reach = max(each.wire.offset if each.wire else _DEEPEST for each in usable)
    bottom = max_depth or min(_BOTTOM * greatest, reach)
    top = min(_TOP * float(_skin_depths(usable, slice(None)).min()), bottom / 30)
    count = layers or int(np.clip(round(_PER_DECADE * np.log10(bottom / top)), *_DEFAULT_LAYERS))
    depths = np.array([float(f"{depth:.3g}") for depth in np.geomspace(top, bottom, count - 1)])
    depths[-1] = max_depth or depths[-1]
    return depths


def invertible(soundings: Sequence[Sounding]) -> list[Sounding]:
    """The soundings that can be inverted. Raises GeonbError, with the reasons, if none can."""
    if usable := [sounding for sounding in soundings if sounding.invertible]:
        return usable
    raise nothing_inverted([(sounding.station, sounding.problem) for sounding in soundings])


def nothing_inverted(reasons: Sequence[tuple[str, str]]) -> GeonbError:
    """The error for a survey without a model, from each station's name and reason."""
    listed = "; ".join(f"{station}: {reason}" for station, reason in reasons[:3])
    more = f"; and {len(reasons) - 3} more" if len(reasons) > 3 else ""
    return GeonbError(
        f"No station can be inverted ({listed or 'the survey is empty'}{more})",
        "Check the component, the period range and the edits",
    )


def _skin_depths(soundings: Sequence[Sounding], from_end: slice) -> Floats:
    """Each station's skin depth in m at one end of its band, unmoved by one wild value."""
    periods, log_rho = [], []
    for sounding in soundings:
        last, neighbour = sounding.period[sounding.used][from_end][:2]
        periods.append(np.clip(last, neighbour / 10, neighbour * 10))
        log_rho.append(median(sounding.observed[0, sounding.used][from_end][:_END_PERIODS]))
    typical = median(log_rho)
    rho = 10 ** np.clip(log_rho, typical - _MOST_DECADES, typical + _MOST_DECADES)
    return np.asarray(np.sqrt(rho * np.array(periods) / (np.pi * MU_0)))
