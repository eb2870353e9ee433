"""The agent that inverts each MT station with a network, checks it, and refines it."""

from dataclasses import replace
from typing import Any, ClassVar

import pandas as pd

from geonb.agents.mt.inversion import Inv1DAgent, Inv1DSettings, placed
from geonb.agents.mt.inversion_outcome import fit_pages, outcome
from geonb.agents.mt.inversion_proposal import Job
from geonb.agents.mt.neural.settings import RefineSettings
from geonb.agents.mt.neural.telling import check_some_accepted, range_warnings
from geonb.display.words import count
from geonb.files.documents import Json
from geonb.mt.invert1d import Inversion1D, layer_depths
from geonb.mt.neural.checking import checked_models, estimate_checking
from geonb.mt.neural.starting import NeuralStarts, neural_starts
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE
from geonb.mt.plots.network import network_and_refined
from geonb.mt.sites import Floats
from geonb.workflow.agent import Proposal
from geonb.workflow.figures import ResultFigure
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, KeyNumber, Notice


class AIInversionSettings(RefineSettings, Inv1DSettings):
    shows_network: ClassVar[bool] = True


class AIInversionAgent(Inv1DAgent):
    """Inverts `sites` (or a `path`) with a network from the zoo, and refines unless told not to.

    Gives what `Inv1DAgent` does, and `network`, `network_rms`, `network_model` and `network_fit`.
    """

    settings: ClassVar[Any] = AIInversionSettings

    def network_for(self, job: Job, depths: Floats, settings: Any) -> NeuralStarts:
        return neural_starts(job.soundings, depths, settings.network)

    def with_network(
        self, proposal: Proposal, job: Job, starts: NeuralStarts, settings: Any
    ) -> Proposal:
        check_some_accepted(starts)
        accepted = count(int(starts.accepted.sum()), "station")
        then = "refine each with the solver" if settings.refine else "keep them unrefined"
        data = proposal.headline.partition(", on ")[2]
        return replace(
            proposal,
            headline=f"Predict layered earths at {accepted} with a network, compute their misfit, "
            f"and {then}, on {data}",
            facts=[
                fact
                for fact in proposal.facts
                if settings.refine or fact[0] not in ("Solver", "Mesh")
            ],
            warnings=[*proposal.warnings, *_out_of_range(starts, settings)],
            seconds=estimate_checking(job.soundings) + proposal.seconds * settings.refine,
        )

    def result_of(
        self, job: Job, starts: NeuralStarts | None, settings: Any, terms: Json
    ) -> AgentResult:
        assert starts
        check_some_accepted(starts)
        report_progress("Computing the misfit of the network's models", 0.0)
        # Cut off at the solver's max_depth, the network's model would get a misfit not its own.
        is_cut = settings.refine and settings.max_depth
        depths = layer_depths(job.soundings) if is_cut else terms["depths"]
        own = checked_models(job.soundings, starts, depths, settings.target_rms)
        own = placed(own, job, settings)
        if settings.refine:
            result = outcome(job, self.solved(job, starts, settings, terms), settings)
            _add_comparison(result, own)
        else:
            result = outcome(job, own, settings, refined=False)
        result.data |= {
            "network": starts.model.card.name,
            "network_rms": own.rms,
            "network_model": own.model,
            "network_fit": own.fit,
        }
        if doubts := _out_of_range(starts, settings):
            result.warnings += doubts
            # A refined model answers to the data alone, wherever the solver started.
            result.status = result.status if settings.refine else "needs_review"
        return result


def _out_of_range(starts: NeuralStarts, settings: Any) -> list[Notice]:
    instead = "The solver works alone there" if settings.refine else "That leaves it blank"
    return range_warnings(starts, instead)


def _add_comparison(result: AgentResult, own: Inversion1D) -> None:
    table: pd.DataFrame = result["stations"]
    table.insert(list(table).index("rms"), "network_rms", own.stations["rms"])
    both = table.dropna(subset=["network_rms", "rms"])
    result.summary += f" Before refinement, the network's own RMS was {own.rms:.2f}"
    if (modelled := int(own.model.has_model.sum())) < table["rms"].count():
        result.summary += f" at the {count(modelled, 'station')} that it accepts"
    gave_up_fit = (both["rms"] - both["network_rms"]).median() > 0.05
    result.summary += "; the solver trades fit for a smoother model." if gave_up_fit else "."
    worst = f"before refinement; worst station {own.stations['rms'].max():.2f}"
    result.key_numbers.append(KeyNumber("Network's RMS", f"{own.rms:.2f}", worst))
    comparison = ResultFigure(
        network_and_refined,
        {"network": own.model, "refined": result["model"], "stations": table},
        "Network and refined",
        "The network's own models beside the solver's, and the misfit of both by the forward "
        "solver.",
    )
    pages = fit_pages(own, "network_fit", "The network's own fit", most=STATIONS_PER_PAGE)
    first, *rest = result.figures.items()
    result.figures = dict([first, ("network", comparison), *rest, *pages.items()])
