"""The last step of a run that has an output folder."""

from pathlib import Path
from typing import Any

from geonb.display.words import count
from geonb.files.paths import relative, shown_path
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import Settings
from geonb.workflow.folders import replay_folder
from geonb.workflow.result import AgentResult
from geonb.workflow.shelves import deliver, users_files


class DeliveryAgent(GatedAgent):
    """Copies products out of the run folder.

    Replacing a person's file, or the product of another source, is gated. A replay only adds
    what is missing, because its numbers have yet to be checked.
    """

    consequence = "overwrite"
    inputs = ("workflow_results", "output_dir", "origin", "terms")

    def propose(self, inputs: dict[str, Any], settings: Settings) -> Proposal | None:
        folder, source = inputs["output_dir"], inputs["origin"]["source"]
        if replay_folder() or not (theirs := users_files(_files(inputs), folder, source)):
            return None
        why = "They are yours, have been changed, or were made from other data."
        return Proposal(
            f"Overwrite {count(len(theirs), 'file')} in {shown_path(folder)}.",
            {"folder": relative(folder, inputs["origin"]["workspace"]), "files": theirs},
            [("Files", ", ".join(theirs)), ("Why ask", why)],
        )

    def run(self, inputs: dict[str, Any], settings: Settings) -> AgentResult:
        files, folder, source = _files(inputs), inputs["output_dir"], inputs["origin"]["source"]
        allowed = inputs.get("terms", {}).get("files", {})
        keep = [name for name, _ in users_files(files, folder, source).items() - allowed.items()]
        keep += [name for name in files if replay_folder() and (folder / name).exists()]
        delivered = deliver(files, folder, keep, source)
        summary = f"Copied {count(len(delivered), 'file')} to {shown_path(folder)}."
        result = AgentResult("success", summary)
        result.files = delivered
        return result


def _files(inputs: dict[str, Any]) -> dict[str, Path]:
    results = inputs["workflow_results"].values()
    return {name: path for result in results for name, path in result.files.items()}
