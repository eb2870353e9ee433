"""The last step of a run that has an output folder."""

from pathlib import Path
from typing import Any

from geonb.files.paths import shown_path
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import Settings
from geonb.workflow.products import deliver, users_files
from geonb.workflow.result import AgentResult


class DeliveryAgent(GatedAgent):
    """Copies products out of the run folder. Replacing a file that is not geonb's is gated."""

    consequence = "overwrite"
    inputs = ("workflow_results", "output_dir", "terms")

    def propose(self, inputs: dict[str, Any], settings: Settings) -> Proposal | None:
        folder = inputs["output_dir"]
        if not (theirs := users_files(_files(inputs), folder)):
            return None
        return Proposal(
            f"Overwrite {len(theirs)} of your files in {shown_path(folder)}.",
            {"files": theirs},
            [("Files", ", ".join(theirs)), ("Why ask", "geonb did not write them as they are")],
        )

    def run(self, inputs: dict[str, Any], settings: Settings) -> AgentResult:
        files, folder = _files(inputs), inputs["output_dir"]
        allowed = inputs.get("terms", {}).get("files", {})
        keep = dict(users_files(files, folder).items() - allowed.items())
        delivered = deliver(files, folder, keep)
        result = AgentResult("success", f"Copied {len(delivered)} files to {shown_path(folder)}.")
        result.files = delivered
        return result


def _files(inputs: dict[str, Any]) -> dict[str, Path]:
    results = inputs["workflow_results"].values()
    return {name: path for result in results for name, path in result.files.items()}
