"""MT soundings and surveys.

x is north, y east and z down; angles run clockwise from north; the time factor is exp(+iωt).
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.errors import GeonbError, suggest
from geonb.files.digests import digest_arrays, digest_json
from geonb.mt.overview import period_span, survey_html, survey_table
from geonb.mt.periods import interpolate, within

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Floats = NDArray[np.float64]
Complex = NDArray[np.complex128]
MU_0 = 4e-7 * np.pi
FIELD_UNIT = 1e3 * MU_0  # one mV/km/nT, in Ω
MISSING = complex(np.nan, np.nan)
OFF_DIAGONAL = {"xy": (0, 1), "yx": (1, 0)}
COLUMNS = ("xx", "xy", "yx", "yy", "zx", "zy")  # the elements of Z, and then of the tipper

# Every array that runs along frequency: its type, and its shape at one frequency.
_ARRAYS: dict[str, tuple[type, tuple[int, ...]]] = {
    "frequency": (float, ()),
    "z": (complex, (2, 2)),
    "z_error": (float, (2, 2)),
    "tipper": (complex, (2,)),
    "tipper_error": (float, (2,)),
    "rotation": (float, ()),
    "tipper_rotation": (float, ()),
    "skipped": (bool, (len(COLUMNS),)),
}


class UnknownStationError(GeonbError, KeyError):
    """A name or pattern that matches no station of the survey."""

    def __init__(self, name: str, known: Sequence[str]) -> None:
        super().__init__(f"The survey has no station {name!r}", suggest(name, known))
        self.args = (name, known)  # survives pickling


@dataclass(frozen=True, eq=False, repr=False)
class Site:
    """One sounding, in the frame that its file stores, from high to low frequency."""

    name: str
    latitude: float | None  # degrees; None where the file gives none, or a placeholder
    longitude: float | None
    elevation: float | None  # m
    frequency: Floats  # (n,), Hz, falling; where one repeats, its first row holds the data
    z: Complex  # (n, 2, 2), Ω, NaN where missing
    z_error: Floats  # (n, 2, 2), standard error in Ω, NaN where not given
    tipper: Complex | None = None  # (n, 2), None where not recorded
    tipper_error: Floats | None = None
    rotation: Floats | None = None  # (n,), azimuth of the x axis of z; None where not stated
    tipper_rotation: Floats | None = None
    file: str = ""  # name of the source file, without its folder
    stated_name: str = ""  # the name in the file, where `name` has a suffix to make it unique
    controlled_source: bool = False  # whether the file calls itself CSAMT
    skipped: NDArray[np.bool_] | None = None  # (n, 6), by COLUMNS: what the file marks as rejected
    pegged: bool = False  # whether its name is a distance along a line
    placed_by: str = ""  # the row of a table that gave the position, if one did

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise GeonbError(f"{self.name!r} is not a station name", "Give the name as text")
        if self.tipper is not None and self.tipper_error is None:
            object.__setattr__(self, "tipper_error", np.full(np.shape(self.tipper), np.nan))
        for field, values in self._arrays().items():
            kind, shape = _ARRAYS[field]
            array: NDArray[Any] = np.asarray(values, dtype=kind)
            if array.shape != (wanted := (np.size(self.frequency), *shape)):
                raise self._error(f"{field} has shape {array.shape}", f"Give it shape {wanted}")
            if np.isinf(array).any() or (field.endswith("error") and (array < 0).any()):
                raise self._error(f"{field} holds impossible values", "Write NaN where missing")
            object.__setattr__(self, field, array)
        frequency = self.frequency
        if not (frequency.size and frequency[-1] > 0 and (frequency[1:] <= frequency[:-1]).all()):
            raise self._error("frequencies must be positive and fall", "Sort them, highest first")
        if (self.latitude is None) != (self.longitude is None):
            raise self._error("the position has one coordinate", "Give both, or neither")
        if not (abs(self.latitude or 0) <= 90 and abs(self.longitude or 0) <= 360):
            raise self._error(
                f"({self.latitude}, {self.longitude}) is not a latitude and longitude",
                "Give degrees, or None for both",
            )

    def _error(self, cause: str, remedy: str) -> GeonbError:
        return GeonbError(f"Station {self.name}: {cause}", remedy)

    def _arrays(self) -> dict[str, Any]:
        return {name: array for name in _ARRAYS if (array := getattr(self, name)) is not None}

    def __repr__(self) -> str:
        return f"<Site {self.name!r}: {self.frequency.size} frequencies, {period_span([self])}>"

    @property
    def period(self) -> Floats:
        return 1 / self.frequency

    @property
    def rho(self) -> Floats:
        """Apparent resistivity, (n, 2, 2), in Ω·m."""
        rho: Floats = np.abs(self.z) ** 2 / (2 * np.pi * MU_0 * self.frequency[:, None, None])
        return rho

    @property
    def phase(self) -> Floats:
        """Impedance phase, (n, 2, 2), in degrees on (-180, 180], not folded."""
        return np.degrees(np.angle(self.z))

    @property
    def components(self) -> list[str]:
        """Those of "xy" and "yx" that hold any data: one for a scalar sounding."""
        return [name for name, at in OFF_DIAGONAL.items() if np.isfinite(self.z[:, *at]).any()]

    @property
    def holds_data(self) -> bool:
        tipper = self.tipper is not None and np.isfinite(self.tipper).any()
        return bool(tipper or np.isfinite(self.z).any())

    @property
    def padding(self) -> NDArray[np.bool_]:
        """The rows that only fill the file: those at a repeated frequency, with no impedance."""
        again = np.diff(self.frequency, prepend=np.inf) == 0
        empty = ~np.isfinite(self.z).any(axis=(1, 2))
        return np.asarray(again | (np.roll(again, -1) & empty & ~empty.all()))

    @property
    def tipper_frame(self) -> Floats | None:
        """`tipper_rotation`, or where that is not stated the frame of the impedance."""
        return self.rotation if self.tipper_rotation is None else self.tipper_rotation

    @property
    def band(self) -> tuple[int, int]:
        """The first and last rows that hold data, because files pad with empty ones."""
        held = np.isfinite(self.z).any(axis=(1, 2))
        if self.tipper is not None and not held.any():
            held = np.isfinite(self.tipper).any(axis=1)
        rows = np.flatnonzero(held) if held.any() else np.arange(held.size)
        return int(rows[0]), int(rows[-1])

    def skips(self, *columns: str) -> NDArray[np.bool_]:
        """The rows at which the file marks a datum in any of these `COLUMNS` as skipped."""
        if self.skipped is None:
            return np.zeros(self.frequency.size, dtype=bool)
        return np.asarray(self.skipped[:, [COLUMNS.index(name) for name in columns]].any(axis=1))

    def without_skipped(self) -> "Site":
        """The sounding with NaN for the data that its file marks as skipped."""
        if self.skipped is None:
            return self
        z = np.where(self.skipped[:, :4].reshape(-1, 2, 2), MISSING, self.z)
        if self.tipper is None:
            return replace(self, z=z)
        return replace(self, z=z, tipper=np.where(self.skipped[:, 4:], MISSING, self.tipper))

    def at(self, rows: NDArray[np.bool_]) -> "Site":
        """The sounding at the frequencies where `rows` is true."""
        return replace(self, **{name: array[rows] for name, array in self._arrays().items()})

    def interpolate(self, frequency: ArrayLike) -> "Site":
        """The sounding at other frequencies (Hz), sorted from high to low.

        Z/√f, which is constant over a half-space, is linear in log frequency between
        neighbours; so are the tipper and the errors. The result is NaN outside the measured
        band, next to a missing datum, and between data that are stored in different frames.
        """
        new = np.unique(np.asarray(frequency, dtype=float))[::-1]
        if not (new.size and np.isfinite(new).all() and new[-1] > 0):
            raise self._error("frequencies must be positive numbers", "Give them in Hz")
        arrays: dict[str, Any] = {"frequency": new, "skipped": None}
        if self.skipped is not None:  # a value that draws on a skipped datum is skipped too
            arrays["skipped"] = interpolate(self.frequency, self.skipped * 1.0, new, 0, None) > 0
        for names, frame, power in (
            (("z", "z_error", "rotation"), self.rotation, 0.5),
            (("tipper", "tipper_error", "tipper_rotation"), self.tipper_rotation, 0.0),
        ):
            for name, exponent in zip(names, (power, power, 0.0), strict=True):
                if (values := getattr(self, name)) is not None:
                    arrays[name] = interpolate(self.frequency, values, new, exponent, frame)
        return replace(self, **arrays)

    def plot(self, *, figure: "Figure | None" = None) -> "Figure":
        """Draw apparent resistivity and phase."""
        return Sites((self,)).plot(figure=figure)

    def to_mtpy(self) -> Any:
        """The sounding as an `MT` object of mtpy-v2. `geonb.read` takes one back."""
        from geonb.mt.mtpy_objects import site_to_mtpy

        return site_to_mtpy(self)


@dataclass(frozen=True, eq=False, repr=False)
class Sites(Sequence[Site]):
    """A survey: a sequence of sites, also by name."""

    sites: tuple[Site, ...]
    findings: tuple[Finding, ...] = ()  # what reading had to say, unreadable files included

    def __post_init__(self) -> None:
        object.__setattr__(self, "sites", tuple(self.sites))
        object.__setattr__(self, "findings", tuple(self.findings))
        if not self.sites:
            raise GeonbError("No station is left in the survey", "Keep at least one")
        if not all(isinstance(site, Site) for site in self.sites):
            raise GeonbError("An MT survey holds only MT sites", "Leave out the other data")
        if len(set(names := self.names)) < len(names):
            twice = next(name for name in names if names.count(name) > 1)
            raise GeonbError(f"Two stations are called {twice!r}", "Join them with merge()")

    def __len__(self) -> int:
        return len(self.sites)

    def __iter__(self) -> Iterator[Site]:
        return iter(self.sites)

    def __contains__(self, item: object) -> bool:
        return item in (self.names if isinstance(item, str) else self.sites)

    @property
    def names(self) -> list[str]:
        return [site.name for site in self.sites]

    @overload
    def __getitem__(self, key: int | str) -> Site: ...
    @overload
    def __getitem__(self, key: slice) -> "Sites": ...
    def __getitem__(self, key: int | str | slice) -> "Site | Sites":
        if isinstance(key, slice):
            return self._with(self.sites[key])
        if not isinstance(key, str):
            return self.sites[key]
        if (site := self._named(key)) is None:
            raise UnknownStationError(key, self.names)
        return site

    def _named(self, name: str) -> Site | None:
        """A peg is a number, so "150" also finds the pegged station "150.0"."""
        if exact := [site for site in self.sites if site.name == name]:
            return exact[0]
        peg = _peg(name)
        return next((site for site in self.sites if site.pegged and _peg(site.name) == peg), None)

    def select(
        self,
        *names: str | Iterable[str],
        period_range: tuple[float | None, float | None] | None = None,
    ) -> "Sites":
        """The stations that match names or glob patterns (all, if none is given), in order.

        `period_range` (s, ends included, None for an open end) keeps only those periods.
        A station with no period in the range is left out, and a finding says so.
        """
        wanted = self._matching(names) if names else set(self.names)
        chosen = [site for site in self if site.name in wanted]
        if period_range is None:
            return self._with(chosen)
        rows = {site.name: within(site.period, *period_range) for site in chosen}
        kept = [site.at(rows[site.name]) for site in chosen if rows[site.name].any()]
        if chosen and not kept:
            raise GeonbError(
                f"No station has a period in the range {tuple(period_range)} s",
                f"The data span {period_span(chosen)}; give the shorter period first",
            )
        if not (lost := [name for name, inside in rows.items() if not inside.any()]):
            return self._with(kept)
        message = f"Left out, with no period in the range asked for: {words.listing(lost)}."
        remedy = "Widen the period range to include them."
        return self._with(kept, Finding("info", "outside_period_range", "survey", message, remedy))

    def drop(self, *names: str | Iterable[str]) -> "Sites":
        """The survey without the stations that match names or glob patterns."""
        unwanted = self._matching(names)
        return self._with([site for site in self if site.name not in unwanted])

    def merge(self, *others: "Sites | Site") -> "Sites":
        """One survey of all the stations. A repeated name gets a suffix, and a finding."""
        sites, findings = list(self.sites), list(self.findings)
        for other in others:
            if not isinstance(other, Site | Sites):
                raise GeonbError(
                    f"A {type(other).__name__} cannot be merged into an MT survey",
                    "Give what geonb.read returns for MT files",
                )
            sites += other.sites if isinstance(other, Sites) else [other]
            findings += other.findings if isinstance(other, Sites) else []
        return gather(sites, dict.fromkeys(findings))

    def _matching(self, patterns: Iterable[str | Iterable[str]]) -> set[str]:
        known, found = self.names, set()
        for item in patterns:
            for pattern in [item] if isinstance(item, str) or not np.iterable(item) else item:
                text = str(pattern)
                site = self._named(text)
                matches = [site.name] if site else [n for n in known if fnmatchcase(n, text)]
                if not matches:
                    raise UnknownStationError(text, known)
                found.update(matches)
        return found

    def _with(self, sites: Sequence[Site], *more: Finding) -> "Sites":
        """These sites, without the findings about files that have left the survey."""
        gone = {site.file for site in self} - {site.file for site in sites}
        return Sites(tuple(sites), (*(f for f in self.findings if f.where not in gone), *more))

    def fingerprints(self) -> dict[str, str]:
        """A digest of each site's name and numbers. Approvals rest on it: never change it."""
        return {site.name: _fingerprint(site) for site in self.sites}

    def table(self) -> pd.DataFrame:
        """One row per station. `completeness` is the share of Zxy and Zyx that is present."""
        return survey_table(self)

    def plot(self, *, figure: "Figure | None" = None) -> "Figure":
        """Draw the soundings, or pseudosections when there are too many for one page."""
        from geonb.display.style import figure_style
        from geonb.mt.plots.pseudosections import pseudosections
        from geonb.mt.plots.soundings import MOST_PANELS, soundings

        with figure_style():
            if len(self) <= MOST_PANELS:
                return soundings(self, figure=figure)
            return pseudosections(self, figure=figure)

    def to_mtpy(self) -> Any:
        """The survey as an `MTData` object of mtpy-v2. `geonb.read` takes one back."""
        from geonb.mt.mtpy_objects import sites_to_mtpy

        return sites_to_mtpy(self)

    def __repr__(self) -> str:
        return f"<Sites: {words.count(len(self), 'station')}, {period_span(self)}>"

    def _repr_html_(self) -> str:
        return survey_html(self)


def gather(sites: Iterable[Site], findings: Iterable[Finding] = ()) -> Sites:
    """A survey in which the second station called A is renamed A_2, the third A_3, and so on."""
    sites = list(sites)
    taken = {site.name for site in sites}
    namesakes: dict[str, list[Site]] = {}
    for index, site in enumerate(sites):
        if earlier := namesakes.setdefault(site.name, []):
            number = len(earlier) + 1
            while (name := f"{site.name}_{number}") in taken:
                number += 1
            taken.add(name)
            sites[index] = replace(site, name=name, stated_name=site.stated_name or site.name)
        earlier.append(sites[index])
    renamed = [
        Finding(
            "info",
            "repeated_name",
            name,
            f"{len(group)} soundings are called {name}: "
            + words.listing([f"{s.file or 'one in memory'} is {s.name}" for s in group], most=12)
            + ".",
            "Use these names in edits. Rename them in the files if they are different stations.",
        )
        for name, group in namesakes.items()
        if len(group) > 1
    ]
    return Sites(tuple(sites), (*findings, *renamed))


def _peg(name: str) -> float:
    """The name as a number, or NaN. `float` alone would read the repeat "150_2" as 1502."""
    return float(name) if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)", name) else np.nan


def _fingerprint(site: Site) -> str:
    parts = (
        site.latitude, site.longitude, site.elevation, site.frequency, site.z, site.z_error,
        site.tipper, site.tipper_error, site.rotation, site.tipper_rotation,
    )  # fmt: skip
    digests = [site.name, digest_arrays(*(np.nan if x is None else x for x in parts))]
    return digest_json(digests if site.skipped is None else [*digests, site.skipped.tolist()])
