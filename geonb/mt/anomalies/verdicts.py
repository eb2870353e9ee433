"""What the scores of one curve say, in kinds and in words."""

from typing import NamedTuple

import numpy as np

from geonb.display.words import count, listing, number, percent
from geonb.mt.anomalies.scoring import Scored
from geonb.mt.curves import Mask
from geonb.mt.sites import Floats

SPIKE, INCONSISTENT, DIFFERENT = "spike", "inconsistent", "different"  # of a datum
CONVENTION, SHIFT, BAD, OTHER = "convention", "static shift", "bad curve", "different curve"
ORDINARY, UNJUDGED = "ordinary", "not judged"
_WORST = 3  # data that make a curve's score, so that one modest spike does not
_SAME_PHASE = 5.0  # degrees


class Remark(NamedTuple):
    """One thing about one curve."""

    score: float
    kind: str
    text: str


def datum_kinds(scored: Scored, threshold: float) -> list[str]:
    """For each datum, what is unusual about it; empty if nothing."""
    scores = [scored.own.jump_score, scored.band_score, scored.survey_score]
    tests = [each >= threshold for each in scores]
    return [str(kind) for kind in np.select(tests, [SPIKE, INCONSISTENT, DIFFERENT], "")]


def datum_reason(scored: Scored, index: int, kind: str, threshold: float) -> str:
    if kind == SPIKE:
        return f"Off the neighbouring periods by {_size(scored.own.jump[index])}"
    apart = scored.space.off[index]
    others = f"the nearest stations by {_size(apart)}" if np.isfinite(apart) else ""
    if kind == INCONSISTENT:
        also = f", and {others}" if scored.space.score[index] >= 3 else ""
        return f"Off the nearest layered earth by {_size(scored.own.misfit[index])}{also}"
    told = f"Off {others}" if others else "A shape that the other stations' patterns lack"
    return f"{told}{_benign(scored, threshold)}"


def is_shifted(scored: Scored, threshold: float) -> bool:
    """Whether the level stands out while the phases, which no static shift touches, do not."""
    alike = abs(scored.phase_offset) <= _SAME_PHASE and not _worst(scored.survey_score) >= threshold
    return bool(scored.level_score >= threshold and alike)


def remarks(scored: Scored, threshold: float) -> list[Remark]:
    """Each test's score, with its words where it reaches the threshold."""
    name, period = scored.curve.component, scored.curve.period
    kinds = np.array(datum_kinds(scored, threshold))
    found = [_level(scored, threshold)]
    told = (
        f"Z{name} scatters by {percent(np.nan_to_num(scored.own.scatter))} of |Z|, against "
        f"{percent(np.nan_to_num(scored.usual_scatter))} at a typical station"
    )
    found.append(Remark(scored.scatter_score, BAD, told * bool(scored.scatter_score >= threshold)))
    tests = {
        SPIKE: scored.own.jump_score,
        INCONSISTENT: scored.band_score,
        DIFFERENT: np.where(np.isin(kinds, ["", DIFFERENT]), scored.survey_score, np.nan),
    }
    faulty = INCONSISTENT in kinds  # the flanks of a bad band are no geology
    for kind, scores in tests.items():
        hit = kinds == kind
        if kind == DIFFERENT and faulty:
            continue
        text = ""
        if hit.any():
            worst = int(np.flatnonzero(hit)[scores[hit].argmax()])
            text = _telling(scored, kind, hit, worst) + f" at {number(period[worst])} s"
            if kind == DIFFERENT:
                text += _benign(scored, threshold)
        found.append(Remark(_worst(scores), OTHER if kind == DIFFERENT else BAD, text))
    return found


def _telling(scored: Scored, kind: str, hit: Mask, worst: int) -> str:
    name, period = f"Z{scored.curve.component}", scored.curve.period[hit]
    span = f" between {number(period[0])} and {number(period[-1])} s" * (period.size > 1)
    by = "by up to" if period.size > 1 else "by"
    if kind == SPIKE:
        size = _size(scored.own.jump[worst])
        return f"{name} has {count(period.size, 'spike')}{span}, off {by} {size}"
    where = f" at {period.size} periods{span}" * (period.size > 1)
    if kind == INCONSISTENT:
        return f"{name} misses every layered earth{where}, {by} {_size(scored.own.misfit[worst])}"
    if not np.isfinite(scored.space.off[worst]):
        return f"{name} has a shape that the other stations' patterns lack{where}, most of all"
    others = listing(scored.neighbours)
    return f"{name} departs from {others}{where}, {by} {_size(scored.space.off[worst])}"


def _level(scored: Scored, threshold: float) -> Remark:
    shifted = is_shifted(scored, threshold)
    if not scored.level_score >= threshold:
        return Remark(scored.level_score, SHIFT, "")
    told = (
        f"ρ{scored.curve.component} is {number(np.exp(scored.level), 2)} times that of "
        f"{listing(scored.neighbours)} at the shortest periods"
    )
    if shifted:
        told += f", with the same phase to {max(abs(scored.phase_offset), 1):.0f}°: a static shift"
    elif abs(scored.phase_offset) > _SAME_PHASE:
        told += f", and its phase is {scored.phase_offset:+.0f}° off, which no static shift does"
    else:
        told += ", and its shape differs too, so a static shift is not all"
    return Remark(scored.level_score, SHIFT if shifted else OTHER, told)


def _benign(scored: Scored, threshold: float) -> str:
    if np.isnan(scored.own.scatter):
        return ", on too few data to tell a fault from geology"
    if (scored.band_score >= threshold).any():
        return ", on a curve that is inconsistent at other periods"
    return ", but a layered earth comes close, so it may be geology"


def _worst(scores: Floats) -> float:
    held = np.sort(scores[np.isfinite(scores)])[-_WORST:]
    return float(np.sqrt(np.mean(held**2))) if held.size else np.nan


def _size(off: complex) -> str:
    """A departure in ln Z as one of apparent resistivity and one of phase."""
    factor = np.exp(2 * off.real)
    rho = f"{factor - 1:+.0%}" if 0.2 < factor < 3 else f"×{number(factor, 2)}"
    return f"{rho} in ρa and {round(np.degrees(off.imag)):+d}° in phase"
