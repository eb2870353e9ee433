"""The agent that reads, picks and checks the refraction line of a constrained inversion."""

import os
from copy import copy
from dataclasses import replace
from typing import Annotated, Any

from pydantic import BeforeValidator, create_model

from geonb.agents.boreholes.loading import Side, side_items
from geonb.agents.ert.loading import ErtLoadSettings
from geonb.agents.joint.sorting import no_second
from geonb.agents.mt.loading import GridSettings
from geonb.agents.seismic.loading import SeismicLoaderAgent, SeismicLoadSettings
from geonb.agents.seismic.picking import FirstBreakAgent
from geonb.agents.seismic.quality import PriorQCAgent
from geonb.seismic.reading import list_line
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.declaration import setting, validate
from geonb.workflow.result import AgentResult

_OF_THE_FILES: dict[str, Any] = {
    name: (member.annotation, copy(member))
    for name, member in SeismicLoadSettings.model_fields.items()
    if name not in ErtLoadSettings.model_fields
}


def _line_files(given: Any) -> Any:
    """With the tables beside them, which the approval must cover too."""
    if isinstance(given, str | os.PathLike):
        found = list_line(given)
        return [*found.files, *found.tables]
    items = given if isinstance(given, list | tuple) else [given]
    if given is not None and not all(isinstance(x, str | os.PathLike | dict) for x in items):
        raise ValueError("it takes files, so export these picks first")
    return given


class _Line(GridSettings):
    seismic: Annotated[Side, BeforeValidator(_line_files)] = setting(
        None, "Refraction line", "The picks or shots that constrain an ERT line, or their folder."
    )


SeismicLineSettings = create_model("SeismicLineSettings", __base__=_Line, **_OF_THE_FILES)


class SeismicLineAgent(DeclaredAgent):
    """Reads the setting `seismic`. Gives `times`, and QC's proposals as `pick_edits`."""

    interpreted = False
    settings = SeismicLineSettings

    def run(self, inputs: dict[str, Any], settings: Any) -> AgentResult:
        if not settings.seismic:
            raise no_second(["ERT"])
        files = side_items("seismic", settings.seismic)
        own = settings.model_dump(exclude_unset=True, exclude={"seismic"})
        own["ignore_files"] = [path.name for path in list_line(files).tables if path not in files]
        read = SeismicLoaderAgent().run({"path": files}, validate(SeismicLoadSettings, own))
        picked = FirstBreakAgent().run(read.data, FirstBreakAgent.settings())
        checked = PriorQCAgent().run(picked.data, PriorQCAgent.settings())
        return replace(
            read,
            data={
                "times": picked["times"],
                "shots": read["files"],
                "pick_edits": checked["edits"],
                "pick_findings": checked["findings"],
            },
            figures=picked.figures,
        )
