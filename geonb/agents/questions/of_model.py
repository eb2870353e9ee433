"""Answers from a stored section as a whole: its depth of investigation and its range."""

import numpy as np
import pandas as pd

from geonb.agents.questions.answers import Answer, key_numbers, table_of
from geonb.agents.questions.of_section import quantity_asked, section_of, with_unit
from geonb.agents.questions.places import depths_in
from geonb.agents.requests.sentence import Sentence
from geonb.display.words import length, number
from geonb.earth.grid_section import GridSection
from geonb.workflow.result import AgentResult


def depth(result: AgentResult, question: Sentence) -> Answer | None:
    if (model := section_of(result)) is None:
        return None
    reach = model.depth_of_investigation
    reach = reach[model.core] if isinstance(model, GridSection) else reach
    if not (reach := reach[np.isfinite(reach)]).size:
        return None
    table = table_of(result, "stations", "station", "depth_of_investigation")
    table = table if table is None else table[["station", "depth_of_investigation"]]
    text = key_numbers(result, "depth") or f"Depth supported: {length(float(np.median(reach)))}."
    least, most = length(reach.min()), length(reach.max())
    text += f" Along the line it runs from {least} to {most}." * (
        least not in text or most not in text
    )
    text += " Below it, the model mostly reflects the smoothing."
    text += " This result needs review, so read its warnings too." * (result.status != "success")
    return Answer(text, table)


def extremes(result: AgentResult, question: Sentence) -> Answer | None:
    if (model := section_of(result)) is None or not (name := quantity_asked(model, question)):
        return None
    if isinstance(model, GridSection):
        values, distance = model.quantities[name], model.distance
    else:
        values, distance = model.resistivity, model.line.distance
    top, base = depths_in(question) or (-np.inf, np.inf)
    is_within = (model.depth >= top) & (model.depth <= base)
    seen = np.where(model.investigated & is_within[:, None], values, np.nan)
    within = f" and below {length(top)}" if top > 0 else ""
    within += f" and in the top {length(base)}" if base < np.inf else ""
    if not np.isfinite(seen).any():
        return None
    rows = []
    for end, find in (("lowest", np.nanargmin), ("highest", np.nanargmax)):
        row, column = np.unravel_index(find(seen), seen.shape)
        rows.append((end, seen[row, column], distance[column], model.depth[row]))
    told = [
        f"{with_unit(name, value)} ({number(along)} m along, {number(down)} m deep)"
        for _, value, along, down in rows
    ]
    text = (
        f"Above the depth of investigation{within}, {name.replace('_', ' ')} runs from {told[0]} "
        f"to {told[1]}. The median cell has {with_unit(name, float(np.nanmedian(seen)))}."
    )
    text = f"{key_numbers(result, name.replace('_', ' '))} {text}".strip()
    return Answer(text, pd.DataFrame(rows, columns=["end", name, "distance", "depth"]))
