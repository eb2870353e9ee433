"""What a report says of the ranking of anomalies."""

from geonb.agents import accounting as say
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet
from geonb.workflow.result import AgentResult

_VERDICT: dict[str, str | Column] = {
    "score": Column("Score", decimals=1),
    "kind": "Kind",
    "reason": "Reason",
}


def anomalies(step: AgentResult, settings: Json) -> Account:
    station: dict[str, str | Column] = {"rank": "Rank", "station": "Station"}
    datum = station | {"period": "Period (s)", "component": "Component"} | _VERDICT
    return Account(
        "Unusual stations and periods",
        part="qc",
        tables={
            "station_ranking": Sheet("Stations, by score", station | _VERDICT, most_rows=30),
            "period_ranking": Sheet("Data, by score", datum, most_rows=20),
        },
        method=[
            "Each off-diagonal curve was compared with its own neighbouring periods and the "
            "nearest layered earth, with the four nearest stations, and with the principal "
            "components of the other stations' curves. A score is a departure in robust standard "
            "deviations. A level that stands out under ordinary phases counts as a static shift. "
            "No datum was changed."
        ],
        values=[("Least score that is unusual", f"{step['anomaly_threshold']:g}")],
        unquantified=[
            (
                say.NOISE,
                "Unusual is not wrong: it may be geology. A fault that neighbouring stations "
                "share is not unusual, and the diagonal and the tipper were not ranked.",
            )
        ],
    )
