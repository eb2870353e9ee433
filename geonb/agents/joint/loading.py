"""The agent that reads TEM and DC soundings."""

from dataclasses import fields
from typing import Any

import pandas as pd

from geonb.agents.boreholes.loading import side_items
from geonb.agents.joint.settings import SoundingSettings
from geonb.agents.joint.sorting import no_second
from geonb.display.words import count, listing
from geonb.soundings.reading import read_soundings
from geonb.soundings.readings import TITLES, Method, Stated, soundings_table
from geonb.soundings.tem import load_empymod
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.result import AgentResult, KeyNumber

_METHODS: tuple[Method, ...] = ("tem", "dc")


class SoundingLoaderAgent(DeclaredAgent):
    """Reads the settings `tem` and `dc`. Gives their `readings`, and a table of `soundings`."""

    interpreted = False
    settings = SoundingSettings

    def run(self, inputs: dict[str, Any], settings: SoundingSettings) -> AgentResult:
        if not (settings.tem or settings.dc):
            raise no_second(["MT"])
        if settings.tem:
            load_empymod()
        values = {member.name: getattr(settings, member.name) for member in fields(Stated)}
        stated = Stated(**{name: value for name, value in values.items() if value != "auto"})
        parts = [
            read_soundings(side_items(method, rows), method, stated, settings.crs)
            for method in _METHODS
            if (rows := getattr(settings, method))
        ]
        readings = pd.concat(parts, ignore_index=True)
        table = soundings_table(readings)
        numbers = table["method"].value_counts(sort=False)
        held = [count(n, f"{TITLES[str(method)]} sounding") for method, n in numbers.items()]
        return AgentResult(
            "success",
            f"Read {listing(held)}.",
            {"soundings": table, "readings": readings},
            key_numbers=[KeyNumber("Soundings", str(len(table)))],
        )
