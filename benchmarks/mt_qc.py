"""False alarms and detections of MT quality control, on random layered earths with noise."""

import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from geonb.mt.layered import layered_impedance
from geonb.mt.qc import check_survey
from geonb.mt.sites import Site, Sites

SOUNDINGS = 400
RANDOM = np.random.default_rng(2)


def sounding(name: str) -> Site:
    """1 to 7 layers of 0.3 to 100,000 Ω·m; 3 to 6 decades, 3 to 10 to each; 1 to 10% noise."""
    layers, decades, density = RANDOM.integers((1, 3, 3), (8, 7, 11))
    period = 10 ** (RANDOM.uniform(-4, -1) + np.arange(decades * density + 1) / density)
    earth = 10 ** RANDOM.uniform(-0.5, 5, layers), 10 ** RANDOM.uniform(1, 4, layers - 1)
    z = layered_impedance(period, *earth)[:, None, None]
    error = 10 ** RANDOM.uniform(-2, -1) * np.abs(z) * np.ones((2, 2))
    noise = RANDOM.normal(size=error.shape) + 1j * RANDOM.normal(size=error.shape)
    return Site(name, None, None, None, 1 / period, z * [[0, 1], [-1, 0]] + error * noise, error)


def spike(site: Site) -> Site:
    z = site.z.copy()
    z[RANDOM.integers(len(z)), 0, 1] *= RANDOM.choice([3, 1 / 3]) ** 0.5
    return replace(site, z=z)


def turned(degrees: float) -> Callable[[Site], Site]:
    """Shift the phase of the middle half of the periods towards 45°, and past it."""

    def plant(site: Site) -> Site:
        z, band = site.z.copy(), slice(len(site.z) // 4, -len(site.z) // 4)
        sign = np.sign(45 - np.median(site.phase[band, 0, 1]))
        z[band] *= np.exp(1j * sign * np.radians(degrees))
        return replace(site, z=z)

    return plant


def main() -> None:
    sites = [sounding(f"S{index}") for index in range(SOUNDINGS)]
    reports = [check_survey(Sites((site,))) for site in sites]
    data = sum(report.counts["data"] for report in reports)
    print(f"{SOUNDINGS} true layered soundings, {data:,} data")
    for code in ("phase_slope", "outlier", "near_field", "wrong_units", "time_sign", "rejected"):
        print(f"  {code}: {sum(report.counts[code] for report in reports)} data")
    for title, code, plant in (
        ("one resistivity off by a factor of 3", "outlier", spike),
        ("half the phases off by 10°", "phase_slope", turned(10)),
        ("half the phases off by 20°", "phase_slope", turned(20)),
        ("conjugated", "time_sign", lambda site: replace(site, z=site.z.conj())),
    ):
        found = [check_survey(Sites((plant(site),))).counts[code] > 0 for site in sites[:150]]
        print(f"{title}: {code} in {np.mean(found):.0%} of {len(found)} soundings")
    start = time.perf_counter()
    check_survey(Sites(tuple(sites[:30])))
    print(f"30 stations: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
