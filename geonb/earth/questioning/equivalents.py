"""Sections that all fit the same data, and what they agree on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.compute.local import one_blas_thread
from geonb.display.words import number
from geonb.earth import model_files
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.quantities import QUANTITIES
from geonb.earth.questioning.equivalent_draws import Sampler, damping_of, loosened, misfit_limit
from geonb.earth.questioning.equivalent_places import Span, crossings, shares_of, usual_way
from geonb.earth.questioning.inquiry import Inquiry
from geonb.errors import GeonbError
from geonb.inversion.appraisal import prior_weight
from geonb.inversion.linearised import Linearised

if TYPE_CHECKING:
    import xarray as xr

LEVELS = {"low": 0.05, "median": 0.5, "high": 0.95}
Way = Literal["auto", "rises", "falls"]


@dataclass(frozen=True, eq=False, repr=False)
class Equivalents:
    """`ensemble[i]` is a member, as a section. Values are in Ω·m or m/s, and lengths in m.

    Intervals hold 90%. A place is a point, or with two numbers a box; `depth` alone is a layer.
    The value of a box is its geometric mean, by area.
    """

    section: GridSection  # the run's own
    logs: NDArray[np.float32]  # (members, rows, columns), natural logarithms
    drawn: Floats  # χ² of each draw, also of those beyond `limit`, which are no members
    limit: float
    prior_weight: float
    seed: int
    damping: float = 1.0  # of the prior's random part. Below 1, the spread is understated

    file_names: ClassVar[tuple[str, ...]] = ("ensemble.nc",)

    def __len__(self) -> int:
        return len(self.logs)

    def __getitem__(self, index: int) -> GridSection:
        values = np.exp(self.logs[index].astype(float))
        title = f"Equivalent model {range(len(self))[index] + 1}"
        return self._holding(self.section.shown, values, title, self.chi2[index] ** 0.5)

    def __repr__(self) -> str:
        return f"<{len(self)} equivalent models of {self.drawn.size} drawn, χ² ≤ {self.limit:.2f}>"

    @property
    def chi2(self) -> Floats:
        """Of each member."""
        return self.drawn[self.drawn <= self.limit]

    @property
    def unit(self) -> str:
        return QUANTITIES[self.section.shown].unit

    def quantile(self, level: float) -> GridSection:
        """Each cell's own. Such a section is a summary, and need not fit the data."""
        title = "Median" if level == 0.5 else f"{100 * level:g}% quantile"
        values = np.exp(_quantiles(self.logs, level))
        return self._holding(self.section.shown, values, f"{title} of {len(self)} models")

    def spread(self) -> GridSection:
        """The high end of each cell's interval over its low end."""
        low, high = _quantiles(self.logs, [LEVELS["low"], LEVELS["high"]])
        return self._holding("interval_factor", np.exp(high - low), "Width of the 90% interval")

    def values(self, distance: Span = None, depth: Span = None) -> Floats:
        """Each member's, at a place."""
        shares = shares_of(self.section, distance, depth)
        return np.asarray(np.exp(np.tensordot(self.logs, shares, 2)))

    def interval(self, distance: Span = None, depth: Span = None) -> dict[str, float]:
        """`low`, `median` and `high`, at a place."""
        ends = _quantiles(self.values(distance, depth), list(LEVELS.values()))
        return dict(zip(LEVELS, map(float, ends), strict=True))

    def probability(
        self,
        *,
        below: float | None = None,
        above: float | None = None,
        distance: Span = None,
        depth: Span = None,
    ) -> Any:
        """The share of members with such a value at a place, or with no place a section of it."""
        said = condition(below, above, self.unit)
        everywhere = distance is None and depth is None
        values = np.exp(self.logs) if everywhere else self.values(distance, depth)
        share = ((values < (below or np.inf)) & (values > (above or 0))).mean(axis=0)
        if everywhere:
            return self._holding("probability", share, f"Probability of ground {said}")
        return float(share)

    def depth_to(
        self, value: float, distance: float | None = None, way: Way = "auto"
    ) -> pd.DataFrame:
        """The depth at which the ground first `rises` or `falls` through `value`, going down.

        There is a row for each column of cells, or for the one at `distance`. `found` is the share
        of members that get there above the depth of investigation. `low`, `median` and `high` are
        NaN where they lie below it. `section` is the depth in the run's own model.
        """
        section = self.section
        if not 0 < value < np.inf:
            raise GeonbError(f"There is no interface at {value}", "Give a positive value")
        way = usual_way(section, value) if way == "auto" else way
        depths = crossings(section, self.logs, value, way)
        # A depth beyond any cell stands for "not reached", so that it counts among the ranks.
        beyond = 1e6 * section.depths[-1]
        ends = _quantiles(np.minimum(depths, beyond), list(LEVELS.values()))
        ends = np.where(ends <= section.depth_of_investigation, ends, np.nan)
        own = crossings(section, np.log(section.values)[None], value, way)[0]
        table = pd.DataFrame(
            {"distance": section.distance, **dict(zip(LEVELS, ends, strict=True))}
            | {"found": np.isfinite(depths).mean(axis=0)}
            | {"section": np.where(np.isfinite(own), own, np.nan)}
            | {"depth_of_investigation": section.depth_of_investigation}
            | {"ground": np.interp(section.distance, section.edges, section.ground)}
        )
        if distance is None:
            table = table[section.core]
        else:
            table = table[shares_of(section, distance, 0).any(axis=0)].assign(distance=distance)
        tie = section.tie
        return table.assign(**tie.locate(table["distance"]) if tie else {}).reset_index(drop=True)

    def to_xarray(self) -> "xr.Dataset":
        """The run's section, with `members` on (member, depth, distance) and their quantiles."""
        dataset, name = self.section.located(), self.section.shown
        unit, cells = {"units": QUANTITIES[name].file_unit}, ("depth", "distance")
        dataset["members"] = ("member", *cells), np.exp(self.logs), unit
        dataset["chi2"] = "member", self.chi2
        for end, level in LEVELS.items():
            dataset[end] = cells, self.quantile(level).values, unit | {"quantile": level}
        told = {"misfit_limit": self.limit, "drawn": self.drawn.size, "seed": self.seed}
        return dataset.assign_coords(member=np.arange(len(self)) + 1).assign_attrs(told)

    def save(self, path: Path | str) -> None:
        """Write every member as NetCDF (.nc). One member has the `save` of any section."""
        if Path(path).suffix.lower() != ".nc":
            remedy = "Save it as .nc, or one member, as in ensemble[0].save(path)"
            raise GeonbError(f"An ensemble cannot be saved as {Path(path).name!r}", remedy)
        model_files.write_netcdf(Path(path), self.to_xarray(), self.section.tie)

    def replay_numbers(self) -> Floats:
        """The mean of each member's seen cells."""
        return np.asarray(np.exp(self.logs[:, self.section.investigated].mean(axis=1, dtype=float)))

    def _holding(self, name: str, values: Floats, title: str, rms: float = np.nan) -> GridSection:
        section = self.section
        if section.blank_unseen and section.coverage is not None:
            values = np.where(section.coverage > 0, values, np.nan)
        held: dict[str, Any] = {"resistivity": np.empty(0), "fields": {name: values}}
        held = {"resistivity": values, "fields": {}} if name == "resistivity" else held
        return replace(section, title=title, shown=name, rms=rms, **held)


def _quantiles(values: NDArray[Any], levels: Any) -> Floats:
    """At ranks of i / (n + 1), since a new draw falls below the ith of n that often."""
    return np.asarray(np.quantile(values, levels, axis=0, method="weibull"), float)


def condition(below: float | None, above: float | None, unit: str) -> str:
    """Such as "below 10 Ω·m". Raises GeonbError unless some value can meet it."""
    ends = [end for end in (above, below) if end is not None]
    if not ends or not all(0 < end < np.inf for end in ends):
        raise GeonbError("A probability needs a positive value", "Give below or above")
    if above and below and above >= below:
        raise GeonbError(
            f"Nothing is both above {above:g} and below {below:g}", "Give one, or swap them"
        )
    said = " and ".join(number(end, 6) for end in ends)
    return f"{'between' if above and below else 'below' if below else 'above'} {said} {unit}"


def equivalents_of(
    inquiry: Inquiry,
    count: int,
    seed: int = 0,
    limit: float | None = None,
    progress: Callable[[int], None] = lambda done: None,
) -> Equivalents:
    """`limit` is a χ² on the run's own errors. By default, it allows for noise alone."""
    problem, posed, scale = inquiry.problem, inquiry.posed, inquiry.worse**2
    limit = limit or scale * misfit_limit(problem.data.size)
    logs, drawn = [], []
    with one_blas_thread():
        weight = prior_weight(inquiry.linear, problem, inquiry.weight)
        problem = loosened(problem, posed.parameters, weight)
        linear = Linearised(problem, posed.parameters, inquiry.linear.residual)
        sampler = Sampler(problem, linear, weight, limit / scale, posed.bounds)
        for draw in sampler.draws(count, seed):
            drawn.append(scale * draw.chi2)
            logs += [posed.sign * inquiry.cells(draw.parameters)] * (drawn[-1] <= limit)
            progress(len(drawn))
    members = np.array(logs, np.float32).reshape(-1, *posed.mesh.shape)
    section, damping = inquiry.section.bare(), damping_of(weight)
    return Equivalents(section, members, np.array(drawn), limit, weight * scale, seed, damping)
