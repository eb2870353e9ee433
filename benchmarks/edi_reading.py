"""Time geonb's EDI reader beside mt_metadata's, on the files that both read to equal values.

Needs mt_metadata, and GEONB_FIELD_DATA naming a folder with EDI files somewhere below it.
The target concerns `TF.read`, which like `read_sites` gives a checked station object. The
peer's bare `EDI` parser, which that calls, is timed too.
"""

import os
import sys
import time
import warnings
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from loguru import logger
from mt_metadata.transfer_functions.core import TF
from mt_metadata.transfer_functions.io.edi import EDI

from geonb.errors import GeonbError
from geonb.mt.reading import read_sites
from geonb.mt.sites import FIELD_UNIT, Site

TARGET = 20
PASSES = 2


def read_station(path: Path) -> Any:
    station = TF(fn=path)
    station.read()
    return station


def equal(site: Site, peer: Any) -> bool:
    """Whether frequencies and impedances agree. The peer writes 0 where a value is missing."""
    order = np.argsort(-peer.frequency, kind="stable")
    if order.size != site.frequency.size or not np.allclose(peer.frequency[order], site.frequency):
        return False
    if peer.impedance is None:
        return False
    present, theirs = np.isfinite(site.z), peer.impedance.to_numpy()[order]
    return np.allclose(site.z[present] / FIELD_UNIT, theirs[present], rtol=1e-5, atol=0)


def seconds(read: Callable[[Path], Any], path: Path) -> float:
    start = time.perf_counter()
    read(path)
    return time.perf_counter() - start


def main() -> int:
    if not (folder := os.environ.get("GEONB_FIELD_DATA")):
        sys.exit("Set GEONB_FIELD_DATA to a folder of EDI files.")
    logger.remove()
    warnings.simplefilter("ignore")
    files = sorted(Path(folder).rglob("*.edi"))
    ours, theirs = {}, {}
    for path in files:
        try:
            ours[path] = read_sites(path)[0]
        except GeonbError as error:
            print(f"geonb refuses {path.name}: {error.cause}")
        try:
            theirs[path] = read_station(path)
        except Exception:  # the peer raises errors of many kinds
            continue
    both = [path for path in ours if path in theirs]
    same = [path for path in both if equal(ours[path], theirs[path])]
    print(f"{len(files)} files: geonb reads {len(ours)}, mt_metadata {len(theirs)}")
    print(f"Equal values in {len(same)} of the {len(both)} that both read")
    for path in sorted(set(both) - set(same)):
        print(f"  differs, and is not timed: {path.name}")
    if not same:
        return 1
    # The readers take turns, so that a busy machine slows both alike.
    readers = (read_sites, read_station, lambda path: EDI(fn=path))
    times = [[[seconds(read, path) for read in readers] for path in same] for _ in range(PASSES)]
    own, peer, parser = 1e3 * np.min(times, axis=0).mean(axis=0)
    print(f"geonb {own:.2f} ms a file, mt_metadata {version('mt_metadata')} {peer:.1f} ms")
    print(f"{peer / own:.0f} times as fast (target {TARGET})")
    print(f"{parser / own:.1f} times as fast as its bare EDI parser ({parser:.1f} ms)")
    return int(peer / own < TARGET)


if __name__ == "__main__":
    sys.exit(main())
