"""One colour for each unit."""

import re
from collections.abc import Iterable
from zlib import crc32

UNNAMED = "#e3e6ea"
# Each with the words for which geologists would expect it.
_COLOURS = {
    "#ecc94b": "sand|sands|sandstone|sst",
    "#4f86c6": "limestone|lst",
    "#c8553d": "granite|granodiorite",
    "#5aa469": "silt|siltstone",
    "#8e6bb8": "basalt|dolerite",
    "#e58f4e": "gravel|gravels|conglomerate",
    "#4fb3bf": "till|dolomite",
    "#a9744f": "clay|claystone",
    "#e08fb0": "basement|gneiss",
    "#a9c23f": "marl",
    "#f3e3ae": "alluvium|loess",
    "#b4dcae": "chalk",
    "#c3b1e1": "tuff",
    "#f5b9a0": "cover",
    "#a5c8ea": "mudstone",
    "#73808f": "shale",
    # The dark ones, which other names take last.
    "#9c4658": "fill|made|mg",
    "#2f8570": "schist",
    "#7a7538": "topsoil|ts",
    "#46618a": "coal",
    "#5e4430": "peat",
}
_DARK = 5
_EXPECTED = {word: at for at, words in enumerate(_COLOURS.values()) for word in words.split("|")}


def unit_colours(names: Iterable[str]) -> dict[str, str]:
    """Hex colours by name, and grey for "". The order of the names does not matter.

    A name keeps its colour from one set to the next, unless another has taken it.
    """
    base, colours = list(_COLOURS), {"": UNNAMED}
    free, light = list[int](), len(base) - _DARK
    for rank, (_, name, wanted) in enumerate(sorted(map(_wish, set(names) - {""}))):
        free = free or list(range(len(base)))
        taken = min(free, key=lambda at: (at != wanted and at >= light, (at - wanted) % len(base)))
        free.remove(taken)
        colours[name] = _shade(base[taken], rank // len(base))
    return colours


def _wish(name: str) -> tuple[bool, str, int]:
    """Whether the name is indifferent to its colour, and the colour that it asks for."""
    words = [word for word in re.findall(r"[a-z]+", name.lower()) if word in _EXPECTED]
    hashed = crc32(name.encode()) % (len(_COLOURS) - _DARK)
    return not words, name, _EXPECTED[words[-1]] if words else hashed


def _shade(colour: str, turn: int) -> str:
    """When the colours run out they come again, lighter and darker by turns."""
    is_pale = sum(bytes.fromhex(colour[1:])) > 500
    towards, share = 255 * (turn % 2 != is_pale), 1 - 0.65 ** ((turn + 1) // 2)
    parts = (round(part + share * (towards - part)) for part in bytes.fromhex(colour[1:]))
    return "#" + bytes(parts).hex()
