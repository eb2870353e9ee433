"""From a request that argues with a section to its run."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from geonb.agents.jobs import Call, submit
from geonb.agents.questions.challenge_wording import CHALLENGES, COMPARE, EQUIVALENT, FEATURE_TEST
from geonb.agents.questions.challenges import Talk, read_challenge, results_in, words_of
from geonb.agents.questions.replying import question_back
from geonb.agents.questions.scene import LATEST, Scene, with_model
from geonb.agents.readings import config_of
from geonb.agents.replies import is_reply, lineage, run_behind
from geonb.agents.requests import Reading
from geonb.agents.requests.sentence import UnclearError
from geonb.agents.understanding import understood_place
from geonb.display.words import listing, number
from geonb.earth.grid_section import GridSection
from geonb.earth.quantities import QUANTITIES
from geonb.earth.questioning.feature_place import place_of
from geonb.earth.questioning.region import Region
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult, Notice

_PLAINLY = 1.15  # the contrast from which a region is higher or lower than its surroundings
_NAMES = {"resistivity": ("conductive", "resistive"), "velocity": ("slow", "fast")}


def challenge_in(request: str, scene: Scene) -> Reading | None:
    """Its reading names the variables that it is about, so that a replay takes the same."""
    talk = Talk(is_result=lambda word: scene.named(word) is not None)
    name = next(iter(results_in(words_of(request), talk)), None) or scene.unnamed()
    subject = scene.subject(name)
    model = (inversion := with_model(subject)) and inversion.get("model")
    if inversion is not None and (hasattr(model, "stations") or "results" in inversion):
        stations = tuple(getattr(model, "stations", ()))
        talk = replace(talk, stations=stations, is_2d="problem" in inversion)
    last = run_behind(subject)
    if last is not None and last.plan and last.plan.workflow in CHALLENGES:
        # After "resistivity at 200 m along, 30 m deep?", "and at 300 m?" is not a test.
        since = subject["request"] if subject is not None and is_reply(subject) else ""
        if not any(map(str.isdigit, since)):
            talk = replace(talk, last=last.plan.workflow, settings=last.plan.settings)
    if (reading := read_challenge(request, talk)) is None or not reading.workflow:
        return reading
    if reading.workflow == COMPARE:
        return _with_both(reading, scene)
    return replace(reading, data_path=reading.data_path or name)


def _with_both(reading: Reading, scene: Scene) -> Reading:
    """With no name, it is of the latest two inversions."""
    if reading.data_path or isinstance(scene.source, list | AgentResult):
        return reading
    this, held = with_model(scene.given), scene.sections()
    if this is not None and "model" not in this:
        return reading  # a run of several inversions
    others = [n for n, each in held.items() if this is None or each.run_dir != this.run_dir]
    named = others[-2:] if this is None else others[-1:]
    return replace(reading, data_path=next(iter(named), None), more_paths=tuple(named[1:]))


def run_challenge(
    reading: Reading, scene: Scene, settings: Mapping[str, Any], call: Call
) -> AgentResult:
    """The result, or a question back."""
    workflow, config = reading.workflow or "", config_of(reading)
    try:
        source, stated, call = (_of_two if workflow == COMPARE else _of_one)(reading, scene, call)
    except UnclearError as unclear:
        return question_back(str(unclear))
    result = submit(workflow, source, stated | dict(settings), call)
    result.data |= {"workflow_type": workflow, "config": config | {"settings": stated}}
    return result


def _of_two(reading: Reading, scene: Scene, call: Call) -> tuple[Any, Json, Call]:
    names = [name for name in (reading.data_path, *reading.more_paths) if name]
    beside = scene.source if isinstance(scene.source, list) else [scene.source]
    at_hand = [e if isinstance(e, AgentResult) else scene.named(str(e)) for e in beside]
    found = [scene.named(name) for name in names] + at_hand + [scene.after]
    runs = [run for each in found if (run := with_model(each) or run_behind(each)) is not None][:2]
    if not runs or (len(runs) == 1 and len(runs[0].get("results", ())) != 2):
        raise UnclearError("Which two results should I compare? Name their variables or folders.")
    told = [*names, "this result", "the one that it follows"]
    said = "the run's two results" if len(runs) == 1 else f"{told[0]} (A) and {told[1]} (B)"
    return runs, {}, replace(call, understood=f"Comparison of {said}")


def _of_one(reading: Reading, scene: Scene, call: Call) -> tuple[Any, Json, Call]:
    subject = scene.subject(reading.data_path)
    if (inversion := with_model(subject)) is None:
        raise UnclearError(_which_section(run_behind(subject), scene))
    section = inversion.get("model")
    if not (isinstance(section, GridSection) and "problem" in inversion):
        return inversion, {}, call  # the run itself says why this cannot be questioned
    stated: Json = dict(reading.settings)
    section = section.showing(section.quantity)
    stations, quantity, claim = (stated.pop(n, None) for n in ("stations", "quantity", "claim"))
    unit, is_ensemble = QUANTITIES[section.shown].unit, reading.workflow == EQUIVALENT
    if quantity not in (None, section.shown):
        raise UnclearError(f"This is a section of {section.shown}. Which value is it, in {unit}?")
    stated = _placed(stated, section, stations, as_point=is_ensemble)
    notes = _contradiction(section, stated, *claim) if claim else []
    name, plan = reading.data_path, lineage(inversion)[-1].plan
    of = (
        name
        if name and name != LATEST
        else f"the section of {plan.label if plan else 'these data'}"
    )
    title = workflows()[reading.workflow or FEATURE_TEST].title
    understood = "; ".join([f"{title} of {of}", *understood_place(stated, unit)])
    last = run_behind(subject)
    source = last if is_ensemble and "ensemble" in last else inversion
    return source, stated, replace(call, understood=understood, notes=(*call.notes, *notes))


def _which_section(run: AgentResult | None, scene: Scene) -> str:
    if run is not None and run.state == "waiting":
        return "That inversion waits for approval. Approve it, and ask again."
    if names := [name for name, each in scene.sections().items() if "problem" in each]:
        return f"Which section is that about? Name one of {listing(names)}, or give --after NAME."
    return "Which section is that about? Invert the data first, and follow that up with --after."


def _placed(stated: Json, section: GridSection, stations: Any, *, as_point: bool) -> Json:
    """With stations as distances, and an open depth ending where the data stop seeing."""
    if stations:
        along = np.unique(section.station_distance[np.isfinite(section.station_distance)])
        ends = sorted(section.station_distance[section.stations.index(name)] for name in stations)
        if len(ends) == 1 and not as_point:  # halfway to each neighbour
            sides = np.r_[section.span[0], (along[1:] + along[:-1]) / 2, section.span[1]]
            ends = list(sides[np.searchsorted(along, ends[0]) :][:2])
        stated["distance"] = [round(float(end), 1) for end in (ends[0], ends[-1])]
    if None in stated.get("depth", ()):
        top, reach = stated["depth"][0], np.nanmax(section.depth_of_investigation[section.core])
        stated["depth"] = [top, float(f"{max(reach, 1.5 * top):.2g}")]
    return stated


def _contradiction(
    section: GridSection, stated: Json, quantity: str, is_higher: bool
) -> list[Notice]:
    """A note if what is called a conductor is not one."""
    called, truly = _NAMES[quantity][is_higher], _NAMES[quantity][not is_higher]
    if quantity != section.shown:
        return [Notice(f"You call it {called}, but this is a section of {section.shown}")]
    try:
        place = place_of(section, Region.box(stated.get("distance", section.span), stated["depth"]))
    except (GeonbError, KeyError):  # a polygon, or a region of which the test will tell
        return []
    if not place.around:
        return []
    own, around = (
        float(np.exp(np.average(np.log(section.values), weights=cover)))
        for cover in (place.cover, sum(place.neighbours.values()))
    )
    if (contrast := around / own if is_higher else own / around) < 1:
        return []
    truly = truly if contrast > _PLAINLY else "much like its surroundings"
    unit = QUANTITIES[quantity].unit
    told = (
        f"You call it {called}, but in the section that region is {truly}: {number(own)} "
        f"{unit}, against {number(around)} {unit} around it"
    )
    return [Notice(told, "It was tested as it is. Check its distances and depths")]
