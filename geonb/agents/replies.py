"""An answer that computes nothing. It has a run folder, and can be followed up like any result."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from geonb.agents.code.recipe import CODE, Recipe, preview_of
from geonb.agents.report import ReportAgent
from geonb.files.digests import digest_json
from geonb.files.documents import Json
from geonb.files.paths import located, relative
from geonb.workflow.agent import GivenAgent
from geonb.workflow.folders import RECORD, runs_folder
from geonb.workflow.result import AgentResult
from geonb.workflow.runner import Run
from geonb.workflow.runs import open_run
from geonb.workflow.steps import Step


def saved_reply(request: str, answer: AgentResult, about: AgentResult | None) -> AgentResult:
    """`answer`, stored with a report. A follow-up of it builds on the run that it is `about`."""
    follows = pointer_to(about)
    answer.title = "Answer"
    answer.data |= {"request": request.strip(), "follows": follows}
    if reported := ReportAgent().execute({"result": answer}):
        answer["report"] = reported["report"]
    key = digest_json([request.strip(), follows, answer.llm_interpretation])
    steps, folder = [Step("answer", GivenAgent(answer))], runs_folder() / f"answer-{key[:8]}"
    return Run(answer.title, steps, folder, {}, resume=False).carry_out()


def pointer_to(about: AgentResult | None) -> Json | None:
    """What a reply holds as `follows`, by which `run_behind` and `jobs_behind` find its runs."""
    jobs = jobs_behind(about)
    if not (jobs and (last := jobs[-1]).plan and last.run_dir):
        return None
    # From the folder of runs, which in a replay need not be the one that holds that run.
    follows: Json = {"run": relative(last.run_dir, runs_folder()), "standing": last.plan.standing}
    if earlier := [relative(job.run_dir, runs_folder()) for job in jobs[:-1] if job.run_dir]:
        follows["earlier"] = earlier
    return follows


def is_reply(result: Any) -> bool:
    return isinstance(result, AgentResult) and result.plan is None and "follows" in result


def is_chain(result: Any) -> bool:
    """Whether its `results` are the jobs of one request, and not a job's surveys or settings."""
    return isinstance(result, AgentResult) and "results" in result and "chain" in result


def _scripted(result: Any) -> list[Path]:
    """The folders of the runs whose script it is."""
    plan = result.plan if isinstance(result, AgentResult) else None
    return list(plan.source) if plan and plan.workflow == CODE and plan.on_disk else []


def run_behind(result: Any) -> Any:
    """For a reply or a script, the run that it is about, or None; for a chain, its last job."""
    if is_chain(result):
        return run_behind(result["results"][-1])
    if scripted := _scripted(result):
        return open_run(scripted[-1])
    if isinstance(result, AgentResult) and result.plan and isinstance(result.plan.source, Recipe):
        return preview_of(result.plan.source) or result
    if not is_reply(result):
        return result
    if not (follows := result["follows"]):
        return None
    run = open_run(located(follows["run"], result.run_dir.parent))
    run.plan = run.plan and replace(run.plan, standing=follows["standing"])
    return run


def lineage(result: AgentResult) -> list[AgentResult]:
    """The result, and then each that it was made from, as far as their folders are still there."""
    plan, line = result.plan, [result]
    while plan and plan.declared.takes_result:
        source = plan.source[-1] if plan.on_disk else plan.source
        if isinstance(source, Path) and (source / RECORD).is_file():
            source = open_run(source)
        if not isinstance(source, AgentResult):
            break
        line.append(source)
        plan = source.plan
    return line


def jobs_behind(result: AgentResult | None) -> list[AgentResult]:
    """As `run_behind`, but with the earlier jobs of a chain before it."""
    if result is None or (last := run_behind(result)) is None:
        return []
    if is_chain(result):
        return [job for job in result["results"] if not _scripted(job)]
    if scripted := _scripted(result):
        return [*map(open_run, scripted[:-1]), last]
    earlier = result["follows"].get("earlier", ()) if is_reply(result) else ()
    runs = result.run_dir.parent if result.run_dir else runs_folder()
    return [*(open_run(located(folder, runs)) for folder in earlier), last]
