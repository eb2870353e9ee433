"""A synthetic MT profile over a 2D earth, with a known strike and known static shifts."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.compute.local import thread_executor
from geonb.earth.blocks import read_blocks
from geonb.examples.folders import warn_of_changes, write_new
from geonb.files.digests import digest_bytes
from geonb.mt.formats.edi_writer import edi_text
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

_STRIKE, _AZIMUTH, _NOISE = 30.0, 110.0, 0.03
_DISTANCE = np.linspace(0, 10_400, 14)  # m
_PERIOD = 1 / np.array([float(f"{10 ** (2.6 - step / 5):.4g}") for step in range(22)])  # to 40 s
_SHIFTS = {"SYN03": 2.5, "SYN08": 0.4, "SYN12": 1.8}
_INFO = ("SYNTHETIC data made by geonb.examples.mt_section. Nothing here was measured.",)


def mt_section_truth() -> pd.DataFrame:
    """The earth of `mt_section`, as a table that the forward workflow takes.

    Columns: unit, resistivity (Ω·m), left and right (m along the line), top and base (m below
    ground). An empty side is open, and a later row covers earlier ones.
    """
    rows = [
        ("basement", 500.0, None, None, None, None),
        ("cover", 80.0, None, None, None, 400.0),
        ("conductor", 3.0, 5_600.0, 7_600.0, 900.0, 2_100.0),
    ]
    return pd.DataFrame(rows, columns=["unit", "resistivity", "left", "right", "top", "base"])


def mt_section(folder: Path | str = "synthetic_section", *, seed: int = 0) -> Path:
    """Write the EDI files of a synthetic 2D profile, 10.4 km long, and return the folder.

    Its 14 stations hold impedances and tippers from 400 Hz to 40 s, with 3% noise, over
    `mt_section_truth` on a strike of 30°. Apparent resistivity is shifted by 2.5 at SYN03, 0.4 at
    SYN08 and 1.8 at SYN12, and SYN05 has an outlier. A file that exists with other content is
    left as it is, with a warning.
    """
    layout = invented_layout(_DISTANCE, _PERIOD, _AZIMUTH)
    with thread_executor() as executor:
        clean, _ = section_soundings(read_blocks(mt_section_truth()), layout, _STRIKE, executor)
    stream, files = random.Random(seed), {}
    for site in clean:
        site = with_noise(
            replace(site, z=site.z * _SHIFTS.get(site.name, 1) ** 0.5), _NOISE, stream
        )
        if site.name == "SYN05":
            site.z[9, 0, 1] *= 1.9
        files[f"{site.name}.edi"] = edi_text(site, _INFO, digits=4).encode()
    folder = Path(folder)
    write_new(folder, files)
    warn_of_changes(folder, {name: digest_bytes(content) for name, content in files.items()})
    return folder
