"""What goes into a bundle: the runs, and only what they read or rest on."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from geonb.agents.code.recipe import recipe_of
from geonb.agents.folder.scanning import common_folder
from geonb.agents.travelling import survey_files
from geonb.display.words import listing
from geonb.errors import GeonbError
from geonb.files.digests import digest_file
from geonb.files.documents import Json, read_document
from geonb.files.paths import located
from geonb.neural.cards import load_model
from geonb.neural.zoo import is_packaged, own_folder
from geonb.workflow.checksums import CHECKSUMS, parts_in
from geonb.workflow.decisions import SHORT_DIGEST, Decisions
from geonb.workflow.folders import RECORD
from geonb.workflow.plan import PLAN, Plan, load_plan
from geonb.workflow.result import AgentResult
from geonb.workflow.runs import open_run
from geonb.workflow.shelves import AUDIT
from geonb.workflow.verification.of_run import ASIDE
from geonb.workflow.verification.session import verify_session

ABOUT_A_RUN = ("report", "code")


@dataclass
class Contents:
    """Paths are those of this machine. `home` is the project folder."""

    home: Path
    notebook: Path | None = None
    saved: Any = None  # the notebook's content
    runs: dict[Path, AgentResult] = field(default_factory=dict)
    leading: list[AgentResult] = field(default_factory=list)  # those that were asked for
    inputs: dict[Path, list[Path]] = field(default_factory=dict)  # the data, by run
    others: list[Path] = field(default_factory=list)  # files that no run read
    approvals: dict[Path, Json] = field(default_factory=dict)
    requests: dict[str, bool] = field(default_factory=dict)  # whether a model had a part, by text
    notes: list[str] = field(default_factory=list)

    @property
    def plans(self) -> list[Plan]:
        return [result.plan for result in self.runs.values() if result.plan]

    @property
    def files(self) -> list[Path]:
        """All that are copied byte for byte."""
        read = (path for paths in self.inputs.values() for path in paths)
        return list(dict.fromkeys([*read, *self.others]))

    def add_run(self, folder: Path, *, leading: bool = False) -> AgentResult:
        """With its data, its approvals and the runs on which it builds."""
        if folder not in self.runs:
            self.runs[folder] = result = _verified(folder, self.notes)
            self.inputs[folder] = self._read_by(result, folder)
            self._add_approvals(result)
            if request := result.plan.request if result.plan else result.get("request"):
                self.requests[request] = self.requests.get(request) or "llm_model" in result
            for earlier in _earlier(result, folder):
                self.add_run(earlier)
        result = self.runs[folder]
        if leading and result.plan and result.plan.workflow in ABOUT_A_RUN:
            for earlier in _earlier(result, folder)[:1]:
                self.add_run(earlier, leading=True)
        elif leading and result not in self.leading:
            self.leading.append(result)
        return result

    def stored_requests(self) -> list[Path]:
        """How the requests were read, and what a model replied: the files of `plans/`."""
        named = set[str]()
        for audit in filter(Path.is_file, (folder / AUDIT for folder in self.runs)):
            named |= read_document(audit, "audit")["language_models"]["conversations"].keys()
        digests = {None, *(plan.digest for plan in self.plans)}
        found, talks = [], dict[str, list[Path]]()
        for path in (p for w in self.workspaces for p in sorted(w.glob("plans/[!.]*.json"))):
            with suppress(GeonbError):  # it is another request's
                if path.name.endswith(".model.json"):
                    talks.setdefault(read_document(path, "conversation")["text"], []).append(path)
                elif (stored := read_document(path, "request"))["text"] in self.requests:
                    found += [path] * (stored["parent"] in digests)
        for text, paths in talks.items():
            # An audit names its conversations. Else the words tell, if only one has them.
            own = [path for path in paths if path.name in named]
            found += own or paths * bool(self.requests.get(text) and len(paths) == 1)
        return found

    @property
    def workspaces(self) -> list[Path]:
        unplanned = (run.parents[1] for run in self.runs if run.parent.name == "runs")
        return list(dict.fromkeys([*(plan.workspace for plan in self.plans), *unplanned]))

    def _read_by(self, result: AgentResult, folder: Path) -> list[Path]:
        if (plan := result.plan) is None:
            return []
        parts = (folder / name for name in parts_in(folder))
        files = []
        for each in (plan, *(load_plan(part) for part in parts if (part / PLAN).is_file())):
            if each.on_disk and each.inputs and not each.declared.takes_result:
                files += survey_files(each.declared, each.source)
            for side in each.side_files:
                if side.path.is_file() and digest_file(side.path) == side.sha256:
                    files.append(side.path)
                elif self.notebook:
                    cause = f"{side.path.name} is no longer as {folder.name} read it"
                    raise GeonbError(cause, "Restore it, or run the notebook again and save it")
        if plan.on_disk and "roles" in result:  # a mixed folder's result counts each of its files
            roles, root = result["roles"], common_folder(plan.source)
            files += filter(Path.is_file, (root / name for name in roles["file"]))
            if unused := list(roles["file"][roles["role"].isin(["unknown", "ignore"])]):
                self.notes.append(f"No survey used {listing(unused)}, but a replay sorts them too.")
        return list(dict.fromkeys(files))

    def _add_approvals(self, result: AgentResult) -> None:
        for each in result.decisions if result.plan else ():
            assert result.plan
            store = Decisions(result.plan.workspace)
            if not store.upholds(each["digest"], each["id"]):
                raise GeonbError(
                    f"The approval {each['digest'][:SHORT_DIGEST]} has been withdrawn or replaced "
                    "since the run, so the bundle would not replay",
                    "Run the job again, and bundle that run",
                )
            for digest in filter(None, [each["covered_by"], each["digest"]]):
                self.approvals[store.decided / f"{digest}.json"] = store.latest(digest) or {}
            terms = (store.latest(each["digest"]) or {})["terms"]
            self.others += _own_networks(terms, result.plan.workspace)


def _own_networks(terms: Any, workspace: Path) -> list[Path]:
    """The files of the user's networks that were approved, for one survey or for several."""
    if not isinstance(terms, dict | list):
        return []
    approved = terms.get("network") if isinstance(terms, dict) else None
    if not isinstance(approved, dict):
        parts = terms.values() if isinstance(terms, dict) else terms
        return [path for part in parts for path in _own_networks(part, workspace)]
    if is_packaged(name := approved["name"]):
        return []
    card = own_folder(workspace) / f"{name}.json"
    if not card.is_file() or load_model(card).card.sha256 != approved["sha256"]:
        raise GeonbError(
            f"The network {name} has been removed or replaced since the run, so the bundle would "
            "not replay",
            "Register the model that the run used, or run the job again",
        )
    return [card, card.with_suffix(".npz")]


def _verified(folder: Path, notes: list[str]) -> AgentResult:
    result = open_run(folder)
    if result.state != "finished":
        raise GeonbError(f"{folder.name} has not finished. {result.summary}", "Finish it first")
    report = verify_session(folder)
    if issues := report["summary_issues"]:
        raise GeonbError(
            f"{folder.name} does not verify, so it is not handed over. {' '.join(issues[:3])}",
            "Put that right, or run the job again. `geonb verify` names every difference",
        )
    changed = [each["path"] for each in report["artifacts"] if each["status"] == "yours"]
    if tables := [name for name in changed if not (name.startswith("..") or ASIDE.fullmatch(name))]:
        notes.append(
            f"In {folder.name}, {listing(tables)} was edited after the run. The edits that the run "
            "used are in its steps/ folder."
        )
    return result


def _earlier(result: AgentResult, folder: Path) -> list[Path]:
    """The runs that it was made from or is about, and the one that made its data."""
    plan = result.plan
    runs = list(plan.source) if plan and plan.on_disk else []
    names = []
    if (folder / CHECKSUMS).is_file():
        names += read_document(folder / CHECKSUMS, "checksums")["follows"]
    with suppress(GeonbError):  # no script can be written for it, as the bundle will say
        names += [job.run for job in recipe_of([result]).jobs if job.run]
    runs += [located(name, folder.parent) for name in names]
    return [run for run in dict.fromkeys(runs) if run != folder and (run / RECORD).is_file()]
