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
    kind: Literal[
        "fraction", "count", "number", "length", "angle", "resistivity", "duration", "velocity",
        "ordinal",  # "every third …"
        "range", "least", "most",  # of resistivity: both ends, or one
        "tally",  # a count that only repeats how long the setting's list is
        "path", "names",
        "label", "code",  # one name, without or with the phrase before it
        "choice",
        "part", "extra",  # these join with a plus. A setting with parts has one extra
    ]  # fmt: skip
    phrases: tuple[str, ...]
    value: str = ""  # for a choice or a part: what these phrases select. Declare each apart.
    # For names, the setting that takes those which are left out. For a choice, what its denial
    # selects. For an extra, the parts that it is added to when no other is named.
    opposite: str = ""
    many: Literal["", "to compare", "in order"] = ""  # whether it takes a list of numbers
    bare: bool = False  # whether a number with its unit needs no phrase
    under: tuple[str, ...] = ()  # a wider name that its phrases narrow: "floor", for "phase"
    counts: tuple[str, ...] = ()  # what a count is of: "station", in "a 5-station window"
    numbered: bool = False  # whether its names are numbers, so that "3 to 6" is a range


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
    covers: tuple[str, ...] = ()  # what it does anyway, so that asking for it changes nothing
    # By included workflow: the value that asking for it gives the setting of the same name.
    turns_on: tuple[tuple[str, str], ...] = ()
    takes_files: bool = False  # whether its data may be a list: "a.dat and b.dat"
    cues: tuple[str, ...] = ()  # these only lean towards it: two count for nearly one hint
    of_a_run: bool = False  # whether it writes up a run: other jobs are its subject, not its steps
    # Whether it adds to a finished model. Its settings then count only where it is asked for.
    of_a_model: bool = False
    takes_others: bool = False  # whether any further path is data too: "a with the TEM in b"
