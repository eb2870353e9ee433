"""Telling the programs' files apart by content."""

import re
from collections.abc import Iterable
from pathlib import Path

from geonb.errors import GeonbError
from geonb.mt.formats.kinds import Format
from geonb.mt.programs.modem_list import read_modem_sites

_HEAD_BYTES = 2048
_NUMBER = r"[+-]?[\d.]+(?:[ed][+-]?\d+)?"
_FORMAT = r"^\s*(?:format|version)\s*:\s*"
OCCAM1D = ("Occam1D", "any")  # not read; its formats have the names of the 2D programs'
SIGNS = {
    OCCAM1D: _FORMAT + r"(?:em(?:data|resp)_1\.|resistivity1dmod)",
    ("Occam2D", "iteration"): _FORMAT + "occamiter",
    ("Occam2D", "data"): _FORMAT + "occam2mtdata",
    ("Occam2D", "model"): _FORMAT + "occam2mtmod",
    ("Occam2D", "mesh"): r"\A.*\n\s*0(?:[ \t]+\d+){5}[ \t]*$",
    ("Occam2D", "response"): rf"\A\s*(?:\d+\.?0*[ \t]+){{4}}(?:{_NUMBER}[ \t]+){{2}}{_NUMBER} *$",
    ("Occam2D", "log"): r"starting r\.m\.s\. *=",
    ("ModEM", "data"): r"^\s*>\s*exp\s*\(",
    ("ModEM", "model"): r"\A.*\n\s*(?:\d+[ \t]+){3}0[ \t]*(?:log[e1]0?|linear)?[ \t]*$",
    ("ModEM", "covariance"): r"^\|.*(?:covariance|mask)",
    ("ModEM", "log"): r"start: +f=.*rms=",
    ("ModEM", "control"): r"exit search when rms|qmr iters",
    ("MARE2DEM", "resistivity"): _FORMAT + "mare2dem",
    ("MARE2DEM", "data"): _FORMAT + "emdata",
    ("MARE2DEM", "response"): _FORMAT + "emresp",
    ("MARE2DEM", "poly"): r"\A(?:\s*#.*\n)*\s*\d+[ \t]+2[ \t]+\d+[ \t]+[01][ \t]*$",
    ("MARE2DEM", "log"): _FORMAT + r"occamlog\.2012",
    ("MARE2DEM", "settings"): r"^\s*tolerance \(%\)\s*:",
}


def kind_of(path: Path) -> tuple[str, str] | None:
    """The program and the kind of file, from its first lines."""
    try:
        if path.name.startswith(".") or not path.is_file():
            return None
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
    except OSError:
        return None  # if the run needs it, reading it will say why
    # The signs are ASCII, so this serves for every encoding that the readers accept.
    text = re.sub(r"\r\n?", "\n", head.decode("ascii", "ignore").replace("\0", ""))
    return next((k for k, sign in SIGNS.items() if re.search(sign, text, re.I | re.M)), None)


def program_format(path: Path) -> Format | None:
    """ModEM's data are soundings, if named. In a folder, its responses would be read with them."""
    if kind_of(path) == ("ModEM", "data"):
        return Format("ModEM", read_modem_sites, (), ())
    refuse_run(str(path), [path])
    return None


def refuse_run(where: str, paths: Iterable[Path]) -> None:
    """Say where to go, if these files that hold no sounding are those of another program."""
    kinds = [kind for path in paths if (kind := kind_of(path))]
    refuse_occam1d(where, kinds)
    if kinds:
        raise GeonbError(
            f"{where} belongs to a run of {kinds[0][0]}, and is not a survey",
            "Read it with the workflow read_results"
            + ", or name its data file for the soundings" * (kinds[0][0] == "ModEM"),
        )


def refuse_occam1d(where: str, kinds: Iterable[tuple[str, str]]) -> None:
    if OCCAM1D in kinds:
        raise GeonbError(
            f"{where} belongs to a run of Occam1D, which geonb does not read",
            "For 1D models, give the soundings to the workflow invert_1d",
        )
