"""Time the quasi-3D inversion from the network's models and from half-spaces, to the same target.

Times are CPU seconds on one thread, the least of three runs, and the neural one includes the
network. Folders given as arguments are timed too, after QC's edits.
"""

import sys
import tempfile
import time

import numpy as np

import geonb
from geonb.mt.editing import apply_edits
from geonb.mt.invert1d import layer_depths, soundings_for
from geonb.mt.neural.starting import neural_starts
from geonb.mt.qc import check_survey
from geonb.mt.quasi3d.area import Area, area_of
from geonb.mt.quasi3d.survey import fit_of, half_spaces, invert_area
from geonb.mt.sites import Sites

GRIDS = ((5, 6, 0), (5, 6, 1), (9, 11, 0), (20, 20, 0))  # rows, columns and seed
MANY = 200  # stations, from which one run is timed


def timed(area: Area, neural: bool) -> tuple[float, str]:
    depths, began = layer_depths(area.soundings), time.process_time()
    start = half_spaces(fit := fit_of(area, depths))
    if neural:
        given = neural_starts(area.soundings, depths).resistivity
        start = np.where(np.isnan(given), start, given)
    found = invert_area(fit, start)
    seconds, solution = time.process_time() - began, found.solution
    way = f"{solution.iterations} iterations, RMS {solution.history[0].rms:.2f} to "
    return seconds, f"{way}{solution.rms:.3f}, roughness {found.roughness:.0f}"


def compare(name: str, sites: Sites) -> None:
    sites = apply_edits(sites, check_survey(sites).edits)
    area = area_of(soundings_for(sites), sites)
    runs = range(1 if len(area.soundings) >= MANY else 3)
    flat, neural = map(
        min, zip(*[(timed(area, False), timed(area, True)) for _ in runs], strict=True)
    )
    print(
        f"{name}, {len(area.soundings)} stations: half-space {flat[0]:.2f} s ({flat[1]}); "
        f"neural {neural[0]:.2f} s ({neural[1]}); neural takes {neural[0] / flat[0]:.0%}"
    )


def main() -> None:
    for rows, columns, seed in GRIDS:
        with tempfile.TemporaryDirectory() as folder:
            made = geonb.examples.mt_area(folder, rows=rows, columns=columns, seed=seed)
            compare(f"Synthetic, seed {seed}", geonb.read(made))
    for folder in sys.argv[1:]:
        compare(folder, geonb.read(folder))


if __name__ == "__main__":
    main()
