"""A solved model as a section, with how far each cell can be trusted."""

import numpy as np

from geonb.compute.local import one_blas_thread
from geonb.earth.attempts import Attempt
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.mesh import Mesh
from geonb.ert.invert.problem import Fit
from geonb.inversion.appraisal import appraise

_NONE, _FULL = 0.3, 1.0  # resolved values, at no coverage and at full
# At half a resolved value, the data and the smoothing have an equal say.
_INVESTIGATED = np.log(0.5 / _NONE) / np.log(_FULL / _NONE)


def section_of(attempt: Attempt[Fit]) -> GridSection:
    fit, solution, controls = attempt.fit, attempt.solution, attempt.controls
    profile, mesh, worse = fit.profile, fit.mesh, max(solution.rms, 1.0)
    with one_blas_thread():
        found = appraise(attempt.as_fitted, solution.model, solution.weight / worse**2)
    coverage = _coverage(found.resolution.reshape(mesh.shape), mesh, profile.spacing)
    latitude, longitude, line = profile.mapped()
    return GridSection(
        title=f"{'Blocky' if controls.blocky else 'Smooth'} inversion of {profile.survey.name}",
        stations=tuple(str(index + 1) for index in profile.placed),
        latitude=latitude,
        longitude=longitude,
        line=line,
        station_distance=profile.sensors,
        edges=mesh.edges,
        depths=mesh.depths,
        ground=mesh.ground,
        resistivity=fit.resistivity(solution.model),
        depth_of_investigation=_reach(coverage, mesh),
        fitted=np.full(profile.sensors.size, solution.fitted),
        rms=solution.rms,
        crs=profile.survey.crs,
        coverage=coverage,
        sensor="electrode",
        interfaces=controls.traces(fit),
        deviations=found.deviations.reshape(-1, *mesh.shape).astype(np.float32),
    )


def _coverage(resolution: Floats, mesh: Mesh, spacing: float) -> Floats:
    """From how many values the data resolve below each cell, as far to each side as it is deep.

    That count is a sum over the diagonal of the resolution matrix.
    """
    # The outer columns go on for ever, so their resolution is not that of their place.
    own = np.pad(resolution[:, 1:-1], ((0, 0), (1, 1)))
    below = np.cumsum(own[::-1], axis=0)[::-1] - own / 2
    resolved = np.empty(mesh.shape)
    for layer, depth in enumerate(mesh.depth):
        summed, half = np.append(0.0, np.cumsum(below[layer])), depth + spacing
        left, right = (np.interp(mesh.distance + d, mesh.edges, summed) for d in (-half, half))
        resolved[layer] = right - left
    coverage = np.log(np.maximum(resolved, 1e-9) / _NONE) / np.log(_FULL / _NONE)
    return np.asarray(np.maximum.accumulate(coverage[::-1], axis=0)[::-1].clip(0, 1))


def _reach(coverage: Floats, mesh: Mesh) -> Floats:
    """The depth in each column at which coverage has faded."""
    depth, falling = mesh.depth[::-1], coverage[::-1]
    return np.array([np.interp(_INVESTIGATED, column, depth, right=0.0) for column in falling.T])
