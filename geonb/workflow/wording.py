"""How a workflow declares the words with which people ask for it.

A phrase is words separated by spaces. `a|b` offers two words for one place, and `...` stands
for up to four other words of the same clause: `"remove|correct ... static shift"`. Case, plurals,
hyphens, words run together ("timelapse") and one-letter slips in long words need no declaring.
"""

from dataclasses import dataclass
from typing import Literal

__all__ = ["SettingWording", "Wording"]


@dataclass(frozen=True)
class SettingWording:
    """How people state one setting: a phrase, with the value before or after it."""

    name: str
    kind: Literal["fraction", "count", "number", "length", "path", "names", "choice"]
    phrases: tuple[str, ...]
    value: str = ""  # for a choice: what these phrases select. Declare each choice apart.
    opposite: str = ""  # for names: the setting that takes those which are left out


@dataclass(frozen=True)
class Wording:
    """How people ask for one workflow."""

    title: str  # as a question back would call it: "1D inversion"
    phrases: tuple[str, ...] = ()  # each asks for it outright
    # Symptoms and goals, which count only if no workflow is asked for outright. Those of a
    # general workflow count only beside a qualifier of one of its kinds.
    hints: tuple[str, ...] = ()
    lookalikes: tuple[str, ...] = ()  # these resemble its phrases, but mean something else
    kind_of: str | None = None  # the general workflow of which this is one kind
    qualifiers: tuple[str, ...] = ()  # these select it once the general one is asked for
    suffixes: tuple[str, ...] = ()  # as do these endings of the data's name: ".ohm"
    includes: tuple[str, ...] = ()  # the workflows that its chain runs too
    outranks: tuple[str, ...] = ()  # less specific ones, whose words also describe this one
    skippable: bool = False  # as a step of other chains, when its phrases are negated
    settings: tuple[SettingWording, ...] = ()
