"""Agents: each does one job, and returns an AgentResult. Names are imported when first used."""

from typing import TYPE_CHECKING

from geonb.lazy import lazy_names

if TYPE_CHECKING:
    from geonb.agents.boreholes.loading import BoreholeLoaderAgent
    from geonb.agents.boreholes.modelling import BoreholeModelAgent
    from geonb.agents.boreholes.quality import BoreholeQCAgent
    from geonb.agents.code.agent import CodeGenerationAgent
    from geonb.agents.ert.loading import ErtLoaderAgent
    from geonb.agents.ert.quality import ErtQCAgent
    from geonb.agents.joint.inversion import JointInversionAgent
    from geonb.agents.mt.anomalies.agent import AnomalyDetectionAgent
    from geonb.agents.mt.forward import ForwardModelAgent
    from geonb.agents.mt.inversion import Inv1DAgent
    from geonb.agents.mt.inversion2d import ProfileInversionAgent
    from geonb.agents.mt.loading import MTLoaderAgent
    from geonb.agents.mt.neural.ensemble import EnsembleAgent
    from geonb.agents.mt.neural.inversion import AIInversionAgent
    from geonb.agents.mt.neural2d.inversion import Inv2DAgent
    from geonb.agents.mt.processing.decimation import FrequencyDecimationAgent
    from geonb.agents.mt.processing.denoising import DenoisingAgent
    from geonb.agents.mt.processing.edi_export import EDIExportAgent
    from geonb.agents.mt.processing.phase_analysis import PhaseAnalysisAgent
    from geonb.agents.mt.processing.rotation import TensorRotationAgent
    from geonb.agents.mt.processing.static_shift import StaticShiftAgent
    from geonb.agents.mt.processing.tipper import TipperAnalysisAgent
    from geonb.agents.mt.programs.reading import ResultsLoaderAgent
    from geonb.agents.mt.programs.writing import (
        InversionPrepAgent,
        Mare2DEMAgent,
        ModEmAgent,
        Occam2DAgent,
    )
    from geonb.agents.mt.quality import DataQCAgent
    from geonb.agents.mt.quasi3d.inversion import Inv3DAgent
    from geonb.agents.report import ReportAgent
    from geonb.agents.request_agents import ContextInputAgent
    from geonb.agents.seismic.loading import SeismicLoaderAgent
    from geonb.agents.zoo.agent import ModelZooAgent
    from geonb.assistant.orchestrating import WorkflowOrchestratorAgent
    from geonb.llm.configuring import configure_agents
    from geonb.settings import AGENT_CONFIG
    from geonb.workflow.agent import BaseAgent
    from geonb.workflow.coordinator import AgentCoordinator
    from geonb.workflow.result import AgentResult

__all__ = [
    "AGENT_CONFIG",
    "AIInversionAgent",
    "AgentCoordinator",
    "AgentResult",
    "AnomalyDetectionAgent",
    "BaseAgent",
    "BoreholeLoaderAgent",
    "BoreholeModelAgent",
    "BoreholeQCAgent",
    "CodeGenerationAgent",
    "ContextInputAgent",
    "DataQCAgent",
    "DenoisingAgent",
    "EDIExportAgent",
    "EnsembleAgent",
    "ErtLoaderAgent",
    "ErtQCAgent",
    "ForwardModelAgent",
    "FrequencyDecimationAgent",
    "Inv1DAgent",
    "Inv2DAgent",
    "Inv3DAgent",
    "InversionPrepAgent",
    "JointInversionAgent",
    "MTLoaderAgent",
    "Mare2DEMAgent",
    "ModEmAgent",
    "ModelZooAgent",
    "Occam2DAgent",
    "PhaseAnalysisAgent",
    "ProfileInversionAgent",
    "ReportAgent",
    "ResultsLoaderAgent",
    "SeismicLoaderAgent",
    "StaticShiftAgent",
    "TensorRotationAgent",
    "TipperAnalysisAgent",
    "WorkflowOrchestratorAgent",
    "configure_agents",
]
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        "AGENT_CONFIG": "geonb.settings",
        "AIInversionAgent": "geonb.agents.mt.neural.inversion",
        "EnsembleAgent": "geonb.agents.mt.neural.ensemble",
        "AgentCoordinator": "geonb.workflow.coordinator",
        "AgentResult": "geonb.workflow.result",
        "BaseAgent": "geonb.workflow.agent",
        "BoreholeLoaderAgent": "geonb.agents.boreholes.loading",
        "CodeGenerationAgent": "geonb.agents.code.agent",
        "ContextInputAgent": "geonb.agents.request_agents",
        "DataQCAgent": "geonb.agents.mt.quality",
        "DenoisingAgent": "geonb.agents.mt.processing.denoising",
        "EDIExportAgent": "geonb.agents.mt.processing.edi_export",
        "BoreholeModelAgent": "geonb.agents.boreholes.modelling",
        "BoreholeQCAgent": "geonb.agents.boreholes.quality",
        "ErtLoaderAgent": "geonb.agents.ert.loading",
        "SeismicLoaderAgent": "geonb.agents.seismic.loading",
        "ErtQCAgent": "geonb.agents.ert.quality",
        "ForwardModelAgent": "geonb.agents.mt.forward",
        "FrequencyDecimationAgent": "geonb.agents.mt.processing.decimation",
        "Inv1DAgent": "geonb.agents.mt.inversion",
        "Inv2DAgent": "geonb.agents.mt.neural2d.inversion",
        "Inv3DAgent": "geonb.agents.mt.quasi3d.inversion",
        "InversionPrepAgent": "geonb.agents.mt.programs.writing",
        "JointInversionAgent": "geonb.agents.joint.inversion",
        "MTLoaderAgent": "geonb.agents.mt.loading",
        "Mare2DEMAgent": "geonb.agents.mt.programs.writing",
        "ModEmAgent": "geonb.agents.mt.programs.writing",
        "Occam2DAgent": "geonb.agents.mt.programs.writing",
        "PhaseAnalysisAgent": "geonb.agents.mt.processing.phase_analysis",
        "ProfileInversionAgent": "geonb.agents.mt.inversion2d",
        "ReportAgent": "geonb.agents.report",
        "ResultsLoaderAgent": "geonb.agents.mt.programs.reading",
        "StaticShiftAgent": "geonb.agents.mt.processing.static_shift",
        "TensorRotationAgent": "geonb.agents.mt.processing.rotation",
        "TipperAnalysisAgent": "geonb.agents.mt.processing.tipper",
        "WorkflowOrchestratorAgent": "geonb.assistant.orchestrating",
        "AnomalyDetectionAgent": "geonb.agents.mt.anomalies.agent",
        "ModelZooAgent": "geonb.agents.zoo.agent",
        "configure_agents": "geonb.llm.configuring",
    },
)
