"""pyGIMLi's cells as a section, and its likeness to another."""

from dataclasses import dataclass, replace

import numpy as np
import scipy

from geonb.earth.grid_section import GridSection, reach_of
from geonb.earth.line import Floats
from geonb.earth.mesh import Mesh, growing
from geonb.ert.gimli.inversion import GimliRun
from geonb.ert.invert.profile import Profile
from geonb.ert.survey import ErtSurvey

COVERED = 0.5
_FADING = (-2.25, -1.0)  # decades below the coverage at the electrodes: none, and full
_LEAST_CELLS, _LEAST_SPREAD = 10, 0.02


@dataclass(frozen=True)
class Agreement:
    """Of two models, over the cells that both cover."""

    correlation: float  # of log resistivity; NaN if too few are covered, or either is uniform
    difference: float  # the median ratio of the larger resistivity to the smaller, less 1
    cells: int


def cell_values(run: GimliRun) -> Floats:
    """(cells, 2): ln resistivity, and coverage from 0 to 1."""
    known = np.nan_to_num(run.coverage, nan=-99.0, neginf=-99.0)
    faded = np.interp(known - np.quantile(known, 0.9), _FADING, (0.0, 1.0))
    return np.column_stack([np.log(run.resistivity), faded])


def between(centres: Floats, values: Floats, places: Floats) -> Floats:
    """Linear between the centres of cells, and the nearest cell's beyond them."""
    inside = scipy.interpolate.LinearNDInterpolator(centres, values)(places)
    return np.where(
        np.isnan(inside), scipy.interpolate.NearestNDInterpolator(centres, values)(places), inside
    )


def sampled(run: GimliRun, mesh: Mesh) -> tuple[Floats, Floats]:
    """Resistivity in Ω·m and coverage from 0 to 1 in each cell of `mesh`, (layers, columns)."""
    domain, (x, _, z) = run.domain, run.centres.T
    along, _, height = domain.sensors.T
    ground = domain.origin[2] + (0.0 if domain.level else np.interp(x, along, height))
    places = np.stack(np.meshgrid(mesh.distance, mesh.depth), axis=-1)
    found = between(np.column_stack([x, ground - z]), cell_values(run), places)
    solved = (mesh.distance >= x.min()) & (mesh.distance <= x.max())
    solved = solved & (mesh.depth[:, None] <= domain.depth)
    return np.exp(found[..., 0]), found[..., 1] * solved


def on_cells_of(run: GimliRun, section: GridSection, target_rms: float = 1.0) -> GridSection:
    """pyGIMLi's model, with the cells, electrodes and place of another model of the same line."""
    mesh, rms = Mesh(section.edges, section.depths, section.ground), float(np.sqrt(run.chi2))
    resistivity, coverage = sampled(run, mesh)
    return replace(
        section, title=f"pyGIMLi {run.version}", resistivity=resistivity, coverage=coverage,
        depth_of_investigation=reach_of(mesh.depths, coverage), rms=rms, fields={}, interfaces=(),
        fitted=np.full(len(section.stations), run.fits(target_rms)), deviations=None,
        shown="resistivity",
    )  # fmt: skip


def section_of(run: GimliRun, survey: ErtSurvey, target_rms: float = 1.0) -> GridSection:
    """The model of a line, or of boreholes that stand in one plane."""
    mesh, layout = _own_mesh(run), survey.layout
    placed = np.argsort(layout.distance, kind="stable")[: np.isfinite(layout.distance).sum()]
    latitude, longitude, line = Profile(
        survey, run.fit, layout.distance, survey.positions[:, 2]
    ).mapped()
    resistivity, coverage = sampled(run, mesh)
    below = run.domain.origin[2] - survey.positions[placed, 2]
    return GridSection(
        title=f"pyGIMLi's inversion of {survey.name}", stations=tuple(map(str, placed + 1)),
        latitude=latitude, longitude=longitude, line=line, station_distance=layout.distance[placed],
        edges=mesh.edges, depths=mesh.depths, ground=mesh.ground, resistivity=resistivity,
        depth_of_investigation=reach_of(mesh.depths, coverage), coverage=coverage,
        fitted=np.full(placed.size, run.fits(target_rms)), rms=float(np.sqrt(run.chi2)),
        crs=survey.crs, sensor="electrode", station_depth=below if run.domain.buried else None,
    )  # fmt: skip


def _own_mesh(run: GimliRun) -> Mesh:
    """Even columns, finer than pyGIMLi's cells, over all that it solved for."""
    domain = run.domain
    (start, end), step = domain.box[0], domain.cell / 2
    edges = np.linspace(start, end, int(np.clip((end - start) / step, 20, 600)) + 1)
    if domain.buried:
        depths = np.linspace(0, domain.depth, int(np.clip(domain.depth / step, 10, 600)) + 1)
        return Mesh(edges, depths, np.full(edges.size, domain.origin[2]))
    along, _, height = (domain.sensors + domain.origin).T
    return Mesh(edges, growing(step / 2, 1.12, domain.depth), np.interp(edges, along, height))


def agreement(first: GridSection, second: GridSection) -> Agreement:
    """Compare two sections on the same cells, where each has half its full coverage or more."""
    both = first.investigated & second.investigated
    for section in (first, second):
        both &= True if section.coverage is None else section.coverage >= COVERED
    one, other = np.log(first.resistivity[both]), np.log(second.resistivity[both])
    if one.size < _LEAST_CELLS:
        return Agreement(np.nan, np.nan, one.size)
    varied = min(one.std(), other.std()) >= _LEAST_SPREAD
    correlation = np.corrcoef(one, other)[0, 1] if varied else np.nan
    return Agreement(float(correlation), float(np.expm1(np.median(np.abs(one - other)))), one.size)
