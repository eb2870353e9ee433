"""How a network does on earths that it has not seen, beside a half-space and stitched 1D models."""

from collections.abc import Callable

import numpy as np

from geonb.display.words import count
from geonb.earth.mesh import Mesh
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.invert1d.soundings import as_data
from geonb.mt.neural import curves as layered
from geonb.mt.neural.inference import predict
from geonb.mt.neural2d.curves import Curves
from geonb.mt.neural2d.earths import MODES, Earth
from geonb.mt.neural2d.samples import UNSEEN, earth_of
from geonb.mt.neural2d.section import joined, network_section
from geonb.mt.neural2d.surveys import FLOOR, plain_survey
from geonb.mt.neural2d.windows import windows
from geonb.mt.sites import Floats
from geonb.neural.cards import Model
from geonb.neural.zoo import model_named

_NETWORK_1D, _SHORTEST_1D = "mt1d-broadband-layered", 1e-3  # s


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
            "stitched 1D network": _stitched(curves, earth.mesh),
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
    """The 1D network's model of each station's determinant, on an earth scaled into its band."""
    stations, (log_rho, phase) = curves.position.size, curves.values.mean(axis=1).swapaxes(0, 1)
    stretch = _SHORTEST_1D / curves.period[0]
    data = np.array([log_rho.ravel() / layered.TO_LOG10_RHO, np.radians(phase.ravel() - 45)])
    soundings = layered.Curves(
        stations,
        np.repeat(np.arange(stations), curves.period.size),
        np.tile(stretch * curves.period, stations),
        data,
        np.full(data.shape, FLOOR / np.sqrt(len(MODES))),
    )
    columns = predict(model_named(_NETWORK_1D), soundings).on(mesh.depths[1:-1] * np.sqrt(stretch))
    return joined(np.log10(columns), curves.position, mesh)
