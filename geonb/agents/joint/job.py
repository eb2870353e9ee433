"""The data of one joint inversion, as the settings choose and pair them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geonb.agents.joint.settings import JointSettings, pairs_in
from geonb.agents.mt.data_account import corrected_sites
from geonb.agents.mt.edits import whole_rejections
from geonb.agents.mt.inversion_proposal import Job
from geonb.display.words import listing
from geonb.earth.edits import Edits
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.joint.pairing import Pairing, pair_up
from geonb.joint.survey import Pair
from geonb.mt.editing import apply_edits
from geonb.mt.invert1d.grid import nothing_inverted
from geonb.mt.invert1d.soundings import soundings_for
from geonb.mt.sites import Sites
from geonb.soundings.problem import LEAST_DATA, Anchor
from geonb.soundings.readings import SOUNDING, TITLES, soundings_table
from geonb.workflow.result import Notice

_PAIRING = 'Name them alike, give their positions, raise pair_distance, or give pairs="S01=T7"'


@dataclass(frozen=True, eq=False)
class JointJob:
    mt: Job  # of the stations that have a sounding
    pairs: list[Pair]  # those that can be inverted
    pairing: Pairing
    unusable: list[str]  # soundings, each with why

    @property
    def readings(self) -> pd.DataFrame:
        """Those of the pairs, each once."""
        rows = pd.concat([anchor.rows for pair in self.pairs for anchor in pair.anchors])
        return rows[~rows.index.duplicated()]

    @property
    def methods(self) -> str:
        return listing([TITLES[method] for method in self.readings["method"].unique()])

    @property
    def lone_soundings(self) -> list[Notice]:
        lone = self.pairing.lone_soundings
        told = f"No MT station is paired with {listing(lone, 12)}"
        return [Notice(told, _PAIRING)] * bool(lone)

    @property
    def short_soundings(self) -> list[Notice]:
        remedy = "Check their units and signs, time_range and ab2_range"
        return [Notice(".\n".join(self.unusable), remedy)] * bool(self.unusable)

    @property
    def lone_stations(self) -> list[Notice]:
        lone = self.pairing.lone_stations
        told = f"There is no sounding for {listing(lone, 30)}, and so no model and no shift"
        remedy = (
            "To level them from these, give the table of shifts to static_shift as shift_factors"
        )
        return [Notice(told, remedy)] * bool(lone)


def job_for(
    sites: Sites,
    edits: Edits,
    readings: pd.DataFrame,
    settings: JointSettings,
    terms: Json | None = None,
) -> JointJob:
    """`terms` give the pairs and components as approved. Raises GeonbError if there is no pair."""
    edited, corrected = apply_edits(sites, edits), corrected_sites(sites, edits)
    left_out = whole_rejections(edited, edits)
    anchors, unusable = _anchors(readings, settings)
    table = soundings_table(pd.concat(anchor.rows for anchor in anchors.values()))
    # A station that is left out keeps its sounding, which must not go to a neighbour by name.
    pairing = pair_up(list(edited), table, pairs_in(settings.pairs), settings.pair_distance)
    paired = pairing.table
    if terms:
        paired = pd.DataFrame(terms["pairs"]).merge(paired, how="left")
    paired = paired[~paired["station"].isin(list(left_out))]
    lone = [name for name in pairing.lone_stations if name not in left_out]
    if paired.empty:
        cause = (
            f"No sounding belongs to an MT station in use ({listing(lone, 3) or 'there is none'})"
        )
        unpaired = f". Unpaired: {listing(pairing.lone_soundings, 3)}"
        raise GeonbError(cause + unpaired * bool(pairing.lone_soundings), _PAIRING)
    pairs = []
    for name, rows in paired.groupby("station", sort=False):
        (curve,) = soundings_for(
            [edited[str(name)]],
            component=terms["components"][name] if terms else settings.component,
            error_floor=settings.floors.resistivity / 2,
            phase_floor=float(np.radians(settings.floors.phase)),
            period_range=settings.band or (None, None),
            original=[corrected[str(name)]],
        )
        own = [anchors[method, sounding] for method, sounding in rows[SOUNDING].to_numpy()]
        pairs.append(Pair(edited[str(name)], curve, own))
    curves = [pair.curve for pair in pairs]
    if not (usable := [pair for pair in pairs if pair.curve.invertible]):
        raise nothing_inverted([(curve.station, curve.problem) for curve in curves])
    mt = Job(corrected, edited, edits, curves, left_out, 0)
    return JointJob(mt, usable, Pairing(paired, lone, pairing.lone_soundings), unusable)


def _anchors(
    readings: pd.DataFrame, settings: JointSettings
) -> tuple[dict[tuple[str, str], Anchor], list[str]]:
    """The soundings with enough data in range, and why each other one has too few."""
    # Late-time resistivity goes as the voltage to the power -2/3.
    floor = readings["method"].map({"tem": 2 / 3 * settings.tem_floor, "dc": settings.dc_floor})
    rows = readings.assign(error=np.fmax(readings["error"], floor))
    for key in ("time", "ab2"):
        low, high = getattr(settings, f"{key}_range") or (None, None)
        outside = (rows[key] < 0.9999 * (low or -np.inf)) | (rows[key] > 1.0001 * (high or np.inf))
        rows["reason"] = rows["reason"].mask(outside & (rows["reason"] == ""), "outside the range")
    every = [Anchor(own) for _, own in rows.groupby(SOUNDING, sort=False)]
    unusable = [
        f"{TITLES[each.method]} {each.name} has {len(each.used)} usable data, and needs "
        f"{LEAST_DATA}{unused_text(each.rows)}"
        for each in every
        if len(each.used) < LEAST_DATA
    ]
    if len(unusable) == len(every):
        raise GeonbError(". ".join(unusable[:3]), "Check the units, time_range and ab2_range")
    return {(a.method, a.name): a for a in every if len(a.used) >= LEAST_DATA}, unusable


def unused_text(rows: pd.DataFrame) -> str:
    """Such as " (not used: 3 lost in noise)", or nothing."""
    causes = rows.loc[rows["reason"] != "", "reason"].value_counts().items()
    told = listing([f"{n:,} {reason}" for reason, n in causes])
    return f" (not used: {told})" if told else ""
