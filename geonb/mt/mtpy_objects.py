"""Soundings to and from the objects of mtpy-v2, which holds Z in mV/km/nT and 0 for no datum."""

import re
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from geonb.display.words import listing
from geonb.earth.findings import Finding
from geonb.errors import GeonbError
from geonb.mt.formats.edi_names import edi_names
from geonb.mt.formats.field_file import FieldFile
from geonb.mt.formats.response import Response, as_site, conjugate, tidy
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import FIELD_UNIT, MISSING, Site, Sites, gather


def _mtpy() -> Any:
    try:
        import mtpy
    except ImportError as error:
        raise GeonbError(
            "This needs mtpy-v2", 'Install it with: pip install "geonb[mtpy]"'
        ) from error
    return mtpy


def site_to_mtpy(site: Site, identifier: str | None = None) -> Any:
    """An `MT`. It has one frame for Z and the tipper, so the tipper is turned to that of Z."""
    station, site = _mtpy().MT(), site.without_skipped()
    site = site.at(~site.padding)
    frame = site.rotation if np.isfinite(site.z).any() else site.tipper_frame
    frame = np.zeros(site.frequency.size) if frame is None else frame
    station.station = re.sub(r"[ .+-]", "_", identifier or edi_names([site.name])[0][1])
    if site.latitude is not None and site.longitude is not None:
        station.latitude, station.longitude = site.latitude, (site.longitude + 180) % 360 - 180
    if site.elevation is not None:
        station.elevation = site.elevation
    station.period = site.period
    if np.isfinite(site.z).any():
        station.impedance = np.nan_to_num(site.z / FIELD_UNIT)
        station.impedance_error = np.nan_to_num(site.z_error / FIELD_UNIT) * np.isfinite(site.z)
    turned = rotate_site(site, np.nan_to_num(frame))
    if turned.tipper is not None and turned.tipper_error is not None:
        station.tipper = np.nan_to_num(turned.tipper[:, None])
        station.tipper_error = np.nan_to_num(turned.tipper_error[:, None])
    # Setting `rotation_angle` would turn the data, and no public name only states their frame.
    station._rotation_angle = frame.copy() if np.ptp(frame) else float(frame[0])
    return station


def sites_to_mtpy(sites: Sites) -> Any:
    """An `MTData`, with the values in each station's stored frame."""
    survey = _mtpy().MTData()
    names = [identifier for _, identifier in edi_names(sites.names)]
    stations = [site_to_mtpy(*pair) for pair in zip(sites, names, strict=True)]
    if turned := [s.name for s, m in zip(sites, stations, strict=True) if np.any(m.rotation_angle)]:
        warnings.warn(
            f"MTData keeps no rotation angle, and x is not north at {listing(turned)}. Turn the "
            "survey to an azimuth of 0 first, or convert each station by itself.",
            stacklevel=3,
        )
    for station in stations:
        survey.add_station(station)
    return survey


def is_mtpy(source: Any) -> bool:
    """Whether it is an object of mtpy-v2, or a list of them, without importing that."""
    if isinstance(source, list | tuple):
        return bool(source) and all(map(is_mtpy, source))
    return any(kind.__module__.startswith("mtpy.") for kind in type(source).__mro__)


def from_mtpy(source: Any) -> Sites:
    """The survey in an `MT`, an `MTData`, or a list of them."""
    mtpy = _mtpy()
    stations, findings = [], []
    for item in source if isinstance(source, list | tuple) else [source]:
        if isinstance(item, mtpy.MTData):
            stations += [item.get_station(path, as_mt=True) for path in item.station_paths]
            message = "MTData keeps no rotation angle, so x is taken to point north."
            remedy = "If the data were turned, give a list of the MT objects."
            findings.append(Finding("info", "unknown_frame", "survey", message, remedy))
        elif isinstance(item, mtpy.MT):
            stations.append(item)
        else:
            raise GeonbError(
                f"A {type(item).__name__} is not a sounding", "Give an MT or an MTData"
            )
    sites = []
    for number, station in enumerate(stations, 1):
        name = str(station.station or "").strip() or f"station_{number}"
        notes = FieldFile(Path(edi_names([name])[0][0]))
        sites.append(replace(_site(station, name, notes), file=""))
        findings += notes.findings
    return gather(sites, dict.fromkeys(findings))


def _site(station: Any, name: str, notes: FieldFile) -> Site:
    if not (station.has_impedance() or station.has_tipper()):
        raise GeonbError(f"The MT object of {name} holds no data", "Call its read() first")
    size = len(station.frequency)
    angle = np.asarray(station.rotation_angle, dtype=float)
    if angle.size not in (1, size) and np.ptp(angle):
        raise GeonbError(
            f"{name} has {angle.size} different rotation angles for {size} frequencies",
            "Turn it to one frame before changing its frequencies",
        )
    frame = np.resize(angle, size)
    response = Response(
        np.array(station.frequency, dtype=float),
        np.full((size, 2, 2), MISSING), np.full((size, 2, 2), np.nan),
        np.full((size, 2), MISSING), np.full((size, 2), np.nan),
        frame, frame,
    )  # fmt: skip
    if station.has_impedance():  # always in field units, whatever `impedance_units` shows
        response.z[:] = station.impedance.to_numpy()
        response.z_variance[:] = station.impedance_error.to_numpy() ** 2
        response.z[(response.z == 0) & ~(response.z_variance > 0)] = MISSING
    if station.has_tipper():
        response.tipper[:] = station.tipper.to_numpy()[:, 0]
        response.tipper_variance[:] = station.tipper_error.to_numpy()[:, 0] ** 2
    tidy(notes, response)
    sign = station.station_metadata.transfer_function.sign_convention
    if "-" in str(getattr(sign, "value", sign)):
        # mtpy-v2 keeps the time sign and the axes in one field; swapped axes negate Zxy.
        if np.nansum(np.sign(response.z[:, 0, 1].real)) < 0:
            raise GeonbError(
                f"The MT object of {name} seems to have x east and y north (ENU)",
                "Give it with x north and y east (NED)",
            )
        conjugate(notes, response)
    position = notes.position(
        str(station.latitude), str(station.longitude), "the MT object", "Set its position."
    )
    elevation = notes.elevation(str(station.elevation), position is not None)
    return as_site(notes, response, name, position, elevation)
