"""How a network does on earths that it has not seen, beside a half-space and stitched 1D models."""

from collections.abc import Callable

import numpy as np

from geonb.display.words import count
from geonb.earth.mesh import Mesh
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.invert1d.soundings import Sounding, as_data
from geonb.mt.invert1d.station import invert_station
from geonb.mt.neural2d.curves import Curves
from geonb.mt.neural2d.earths import MODES, Earth
from geonb.mt.neural2d.samples import UNSEEN, earth_of
from geonb.mt.neural2d.section import joined, network_section
from geonb.mt.neural2d.surveys import FLOOR, plain_survey
from geonb.mt.neural2d.windows import windows
from geonb.mt.sites import MU_0, Floats
from geonb.neural.cards import Model


def unseen_errors(
    model: Model, lines: int, progress: Callable[[int, int], None]
) -> dict[str, dict[str, float]]:
    """Medians over the lines of the 2D forward RMS at 5% noise, and of `model_error`."""
    scores = []
    for index in range(lines):
        earth = earth_of(model.card.seed, UNSEEN, index)
        curves = plain_survey(earth, np.random.default_rng([model.card.seed, UNSEEN, index, 1]))
        sections = {
            "network": network_section(model, curves, earth.mesh),
            "stitched 1D inversions": _stitched(curves, earth.mesh),
            "half-space": np.full(earth.mesh.shape, np.median(curves.values[:, :, 0])),
        }
        meshes = [Earth(earth.mesh, section, curves.period) for section in sections.values()]
        scores.append([(_rms(each, curves), model_error(each, earth, curves)) for each in meshes])
        progress(index + 1, lines)
    medians = zip(sections, np.median(scores, axis=0).round(3).tolist(), strict=True)
    return {
        f"{name}, {count(lines, 'unseen line')}, {FLOOR:.0%} noise": {
            "median_rms": rms,
            "rms_error_decades": error,
        }
        for name, (rms, error) in medians
    }


def model_error(found: Earth, true: Earth, curves: Curves) -> float:
    """The RMS error of log10 resistivity below the stations, at the depths that the data reach."""
    seen = windows(curves)
    found_columns, columns = (e.columns(curves.position, seen.depth) for e in (found, true))
    return float(np.sqrt(np.mean((found_columns - columns)[seen.sensed] ** 2)))


def _rms(earth: Earth, curves: Curves) -> float:
    log_z = Simulation(earth.mesh, curves.position, curves.period, MODES).response(
        10**earth.log_rho
    )
    predicted = np.moveaxis(as_data(curves.period, np.exp(log_z).transpose(2, 0, 1)), 0, 2)
    return float(np.sqrt(np.mean(curves.weight * (curves.values - predicted) ** 2)))


def _stitched(curves: Curves, mesh: Mesh) -> Floats:
    """Occam's 1D inversion of each station's determinant."""
    period, columns = curves.period, []
    for log_rho, phase in curves.values.mean(axis=1):
        z = np.sqrt(10**log_rho * 2 * np.pi * MU_0 / period) * np.exp(1j * np.radians(phase))
        error = np.full(period.size, FLOOR / np.sqrt(len(MODES)))
        found = invert_station(
            Sounding("", "det", None, None, period, z, error, error > 0, 0),
            depths=mesh.depths[1:-1],
            target_rms=1.0,
            max_iterations=30,
            smoothing=None,
            start_resistivity=None,
        )
        flat = np.full(mesh.shape[0], np.median(log_rho))
        columns.append(flat if isinstance(found, str) else found.solution.model / np.log(10))
    return joined(np.array(columns), curves.position, mesh)
