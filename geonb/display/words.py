"""Numbers, times and states as a person would write them."""

import math
import re
from collections.abc import Sequence
from typing import Any

from geonb.files.digests import named_files
from geonb.files.documents import Json

STATE_LABELS = {
    "success": "Success",
    "needs_review": "Needs review",
    "failed": "Failed",
    "waiting": "Waiting for approval",
    "cancelled": "Cancelled",
    "stopped": "Stopped",
    "question": "Question",
    "preview": "Preview",
    "running": "Running",
}
UNFOUNDED, QUOTED = "[not in the results]", "[from a document, not the results]"
MARKS = re.compile(f"({re.escape(UNFOUNDED)}|{re.escape(QUOTED)})")  # on a model's numbers
_UNITS = (
    dict.fromkeys(["period", "period_min", "period_max"], "s")
    | dict.fromkeys(["distance", "elevation", "depth_of_investigation"], "m")
    | dict.fromkeys(["latitude", "longitude"], "°")
)


def verdict(record: Json) -> str:
    """The key of STATE_LABELS that sums a record up."""
    return str(record["status"] if record["state"] == "finished" else record["state"])


def number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, with an exponent only for extreme values."""
    if not math.isfinite(value) or value == 0 or not 1e-5 <= abs(value) < 1e9:
        return f"{value:.{digits}g}"
    decimals = digits - 1 - math.floor(math.log10(abs(value)))
    text = f"{round(value, decimals):,.{max(decimals, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def count(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def percent(share: float) -> str:
    """Never 100% or 0% unless that is exact."""
    if 0.995 <= share < 1 or 0 < share <= 0.005:
        return f"{min(max(share, 0.001), 0.999):.1%}"
    return f"{share:.0%}"


def length(metres: float) -> str:
    return f"{number(metres / 1000, 2)} km" if metres >= 1000 else f"{number(metres, 2)} m"


def duration(seconds: float) -> str:
    if seconds < 0.095:
        return f"{seconds * 1000:.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


def estimate(seconds: float) -> tuple[float, str]:
    """A forecast time to the one digit that is known of it, and that in words."""
    rounded = float(f"{seconds:.1g}")
    return rounded, duration(rounded).replace(".0 s", " s")


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:.4f}" if 0 < cost < 0.01 else f"${cost:.2f}"


def listing(names: Sequence[str], most: int = 6) -> str:
    """ "A, B and C", with a count in place of a long tail."""
    shown = [*names[:most], f"{len(names) - most} more"] if len(names) > most + 1 else list(names)
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else "".join(shown)


def heading(name: str) -> str:
    words = [word.upper() if word in ("qc", "rms") else word for word in name.split("_")]
    text = " ".join(words) + (f" ({_UNITS[name]})" if name in _UNITS else "")
    return text[:1].upper() + text[1:]


def cell(value: Any, column: str = "") -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.5f}" if column in ("latitude", "longitude") else number(value, 4)
    return str(value)


def setting_text(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {setting_text(item)}" for name, item in value.items())
    if not isinstance(value, list):
        return "automatic" if value is None else cell(value)
    if paths := named_files(value):
        return listing([path.name for path in paths])
    if value and isinstance(value[0], dict):
        is_interfaces = all("interface" in row for row in value)
        return _interfaces(value) if is_interfaces else f"a table of {count(len(value), 'row')}"
    return f"[{', '.join(cell(item) or 'open' for item in value)}]"


def _interfaces(points: list[Json]) -> str:
    """Plain depths, or else names."""
    if all(each.get("distance") is None and each.get("depth") is not None for each in points):
        return f"at {listing([cell(each['depth']) for each in points], 4)} m deep"
    names = dict.fromkeys(f"“{each['interface']}”" for each in points)
    return f"{listing(list(names), 3)} at {count(len(points), 'point')}"


def settings_text(settings: Json) -> str:
    return "; ".join(f"{name} = {setting_text(value)}" for name, value in settings.items())


def decision_text(decision: Json) -> str:
    """Who decided, when and how."""
    when = f"{decision['at'][:16].replace('T', ' ')} UTC"
    if decision["covered_by"]:
        return (
            f"Covered as a variation of {decision['by']}'s approval {decision['covered_by'][:12]}"
        )
    verb = decision["decision"].capitalize() + (" in advance" if decision["in_advance"] else "")
    allowing = ", allowing variations" if decision["allow_variations"] else ""
    return f"{verb} by {decision['by']}{allowing}, {when}, through {decision['surface']}"


def model_label(record: Json) -> str:
    name = record.get("llm_model")
    return f"Written by a language model{f' ({name})' if name else ''}"


def waiting_text(pending: Json) -> str:
    """What to tell an unattended run that has reached the gate."""
    changed = f" Since the last approval, {listing(pending['changed'])}." * bool(pending["changed"])
    return (
        f"This run needs approval, and nobody is here to ask.{changed} {pending['headline']} "
        f"Approve it in JupyterLab, or run `{pending['command']}` in the notebook's folder; "
        "then run the notebook again."
    )
