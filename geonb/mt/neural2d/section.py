"""From a line's curves to a network's section."""

import numpy as np

from geonb.earth.mesh import Mesh
from geonb.mt.neural.inference import Prediction
from geonb.mt.neural2d.curves import Curves
from geonb.mt.neural2d.windows import mirrored, nearest_sensed, windows
from geonb.mt.sites import Floats
from geonb.neural.cards import Model

_BLUR = 0.15  # sideways, as a share of depth


def network_section(model: Model, curves: Curves, mesh: Mesh) -> Floats:
    """log10 resistivity on the cells of `mesh`. It is held level beyond the data's reach."""
    has_data = curves.has_data
    position = curves.position[has_data]
    seen = windows(
        Curves(position, curves.period, curves.values[has_data], curves.weight[has_data])
    )
    both_ways = [model.network(inputs) for inputs in (seen.inputs, mirrored(seen.inputs))]
    log_rho = np.take_along_axis(
        seen.baseline + np.mean(both_ways, axis=(0, 1)), nearest_sensed(seen.sensed), axis=1
    )
    interfaces = np.tile(np.sqrt(seen.depth[:-1] * seen.depth[1:]), (position.size, 1))
    columns = Prediction(log_rho, interfaces, np.nan * position).on(mesh.depths[1:-1])
    return joined(np.log10(columns), position, mesh, _BLUR)


def joined(columns: Floats, position: Floats, mesh: Mesh, blur: float = 0.0) -> Floats:
    """Stations' `columns` as a section: averaged over `blur` times the depth, then interpolated."""
    places = np.unique(position)
    apart, layers = places[:, None] - position, []
    for depth, values in zip(mesh.depth, columns.T, strict=True):
        near = np.exp(-0.5 * (apart / max(blur * depth, 1e-3)) ** 2)
        layers.append(np.interp(mesh.distance, places, near @ values / near.sum(axis=1)))
    return np.array(layers)
