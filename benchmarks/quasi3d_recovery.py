"""Compare the quasi-3D inversion with stations inverted alone, over known earths.

Errors are the RMS of log10 resistivity, from 30 m to 3 km below the stations. The first earth is
layered below every station. The second is truly 2D, which shows how the method fails.
"""

import random
import tempfile
from dataclasses import replace

import numpy as np

import geonb
from geonb.earth.blocks import read_blocks
from geonb.mt.invert1d import invert_soundings, layer_depths, soundings_for
from geonb.mt.quasi3d.area import area_of
from geonb.mt.quasi3d.problem import middles
from geonb.mt.quasi3d.survey import Quasi3D, fit_of, half_spaces, invert_area
from geonb.mt.sites import Floats, Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

SEEDS, SHIFT = range(5), 0.4  # the standard deviation of ln shift
HOST, BODY = 200, {"resistivity": 5, "left": 2500, "right": 3500, "top": 500, "base": 1000}


def together(sites: Sites, depths: Floats, shifted: bool = False) -> Quasi3D:
    area = area_of(soundings_for(sites), sites)
    fit = fit_of(area, depths, area.names if shifted else ())
    return invert_area(fit, half_spaces(fit))


def layered(seed: int, spread: float) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        sites = geonb.read(geonb.examples.mt_area(folder, seed=seed))
    shifts = np.exp(np.random.default_rng(seed).normal(0, spread, len(sites)))
    scaled = zip(sites, np.sqrt(shifts), strict=True)
    sites = Sites(tuple(replace(s, z=s.z * by, z_error=s.z_error * by) for s, by in scaled))
    depth = middles(depths := layer_depths(soundings := soundings_for(sites)))
    layers = [own for _, own in geonb.examples.mt_area_truth().groupby("station")]
    truth = np.array(
        [o["resistivity"].to_numpy()[o["top"].searchsorted(depth) - 1] for o in layers]
    )
    solved = together(sites, depths, shifted=True)
    models = {
        "alone": invert_soundings(soundings, depths).model,
        "tied": together(sites, depths).columns.model,
        "tied, shifts solved": solved.columns.model,
    }
    gapped = np.array([site.period.size for site in sites]) < max(s.period.size for s in sites)
    found = {}
    for name, model in models.items():
        off = np.log10(model.resistivity.T / truth)[:, (depth > 30) & (depth < 3000)]
        found[name] = np.sqrt(np.mean(off**2))
        found[f"{name}, at stations with a gap"] = np.sqrt(np.mean(off[gapped] ** 2))
        found[f"{name}, scatter between stations at 3 km"] = np.log10(
            model.resistivity[depth.searchsorted(3000)]
        ).std()
    return found | {"error of ln shift": np.std(np.log(solved.shifts / shifts))}


def over_a_2d_body() -> None:
    layout = invented_layout(np.linspace(0, 6000, 9), np.logspace(-3, 1, 17))
    line = section_soundings(read_blocks([{"resistivity": HOST}, BODY]), layout, 0.0)[0]
    stream = random.Random(0)
    rows = [
        replace(site, name=f"{site.name}_{row}", latitude=site.latitude + 0.00675 * row)
        for row in range(4)
        for site in line
    ]
    sites = Sites(tuple(with_noise(site, 0.03, stream) for site in rows))
    depth = middles(depths := layer_depths(soundings_for(sites)))
    found, area = together(sites, depths), area_of(soundings_for(sites), sites)
    kinds = area.dimensions["dimension"].value_counts().to_dict()
    print(f"A 2D body of {BODY} in {HOST} Ω·m: RMS {found.solution.rms:.2f}, stations {kinds}")
    for name in ("SYN05_1", "SYN07_1", "SYN09_1"):
        column = found.columns.model.resistivity[:, area.names.index(name)]
        at = column[depth < 10_000].argmin()
        print(
            f"  {750 * (int(name[3:5]) - 5)} m from its middle: least {column[at]:.0f} Ω·m at "
            f"{depth[at]:.0f} m; {column[depth.searchsorted(3000)]:.0f} Ω·m at 3 km"
        )


def main() -> None:
    for spread in (0.0, SHIFT):
        trials = [layered(seed, spread) for seed in SEEDS]
        print(f"Layers, with ln shifts of spread {spread:g}: range over {len(trials)} seeds")
        for name in trials[0]:
            values = [trial[name] for trial in trials]
            print(f"  {name}: {min(values):.3f} to {max(values):.3f}")
    over_a_2d_body()


if __name__ == "__main__":
    main()
