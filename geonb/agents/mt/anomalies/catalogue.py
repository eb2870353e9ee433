"""The workflow `anomalies`, its wording, and the name under which its plot is stored."""

from geonb.agents import setting_wording as stated
from geonb.agents.catalogue import LOAD, PRIOR_QC, REPORT
from geonb.agents.processing_wording import CHECKED
from geonb.workflow.registry import Catalogue, StepSpec, Workflow
from geonb.workflow.wording import SettingWording, Wording

_UNUSUAL = "unusual|anomalous|atypical|abnormal|outlying"
_THINGS = "station|site|sounding|curve|period|frequency|data"
_WORDING = Wording(
    "anomaly ranking",
    phrases=(
        "anomaly|outlier|novelty detection|detector|ranking|score|scoring|agent|scan|search",
        "detect|rank|find|spot|flag|list|identify|score ... anomaly",
        "look|search|scan|check|screen ... for anomaly",
        f"{_UNUSUAL} ... {_THINGS}",
        f"{_THINGS}|anything|something|what ... {_UNUSUAL}",
        "station|site|sounding|anything|what ... stand|stands|stick|sticks out",
        "odd one|ones out",
        "spot|find ... odd one|ones out",
        "station|site|sounding ... differ|different|unlike|disagree|inconsistent ... "
        "neighbour|neighbor|rest",
        "station|site|sounding ... dont|not|doesnt ... match|fit|agree ... neighbour|neighbor|rest",
        "rank ... by|from ... odd|strange|weird|suspicious|unusual|unusualness",
    ),
    hints=(f"any anomaly|{_UNUSUAL}", "anomaly in|of|among ... station|site|sounding|edi|mt"),
    # To a geophysicist an anomaly is as often a body in the ground, or a field's residual.
    lookalikes=(
        "bouguer|gravity|magnetic|air|isostatic|conductive|resistive|resistivity|velocity anomaly",
        "anomalous body|zone|layer|conductor|block",
    ),
    includes=CHECKED,
    settings=(
        *stated.DATA,
        SettingWording("anomaly_threshold", "number", ("threshold|sigma", "anomaly threshold")),
    ),
    covers=(
        "rank|ranked|ranking|score|look|looks|most|compared|neighbour|neighbor|rest|other",
        "station|site|sounding|curve and|or period|frequency",
    ),
)
_RANK = StepSpec(
    "anomalies",
    "geonb.agents.mt.anomalies.agent:AnomalyDetectionAgent",
    "Rank what is unusual",
    {"sites": "load.sites", "proposed_edits": "qc.edits"},
    account="geonb.agents.mt.anomalies.account:anomalies",
)

CATALOGUE = Catalogue(
    workflows=(
        Workflow(
            "anomalies",
            "Unusual stations and periods",
            "Rank MT stations and periods by how unusual they are in their survey, with reasons.",
            (LOAD, PRIOR_QC, _RANK, REPORT),
            _WORDING,
        ),
    ),
    stored={"mt.anomaly_chart": "geonb.mt.plots.anomalies:anomaly_chart"},
)
