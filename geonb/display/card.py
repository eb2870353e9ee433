"""The card and the report page, drawn from a result's record.

Cards use inline styles, the inherited text colour and translucent tints. That is all that an
untrusted notebook keeps, and it suits light and dark themes alike.
"""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from geonb.display import words
from geonb.display.images import card_images, data_uri
from geonb.files.documents import Json

CARD_BYTES, _LEAST_IMAGE_BYTES = 1_400_000, 400_000
_GREEN, _AMBER, _RED = "34,160,100", "222,146,12", "226,72,66"
_BLUE, _GREY = "52,126,232", "128,134,144"
_TONES = {
    "success": (_GREEN, "✓"),
    "needs_review": (_AMBER, "!"),
    "warning": (_AMBER, "!"),
    "failed": (_RED, "✕"),
    "error": (_RED, "✕"),
    "waiting": (_BLUE, "‖"),
    "question": (_BLUE, "?"),
    "running": (_BLUE, "›"),
    "stopped": (_GREY, "■"),
    "cancelled": (_GREY, "✕"),
    "info": (_GREY, "i"),
}


def render(template: str, **values: Any) -> str:
    """Fill a template. Every value is escaped."""
    return _environment().get_template(f"{template}.html").render(**values)


def card_html(record: Json, images: Mapping[str, bytes]) -> str:
    """The card. Its images get what the text and the record leave of CARD_BYTES."""
    bare = render("card", record=record, images=card_images(images, 0))
    left = CARD_BYTES - len(json.dumps([bare, record], indent=4))
    return render("card", record=record, images=card_images(images, max(left, _LEAST_IMAGE_BYTES)))


def report_html(record: Json, images: Mapping[str, bytes]) -> str:
    return render("report", record=record, images={k: data_uri(v) for k, v in images.items()})


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("geonb.display"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=StrictUndefined,
    )
    environment.globals |= {"words": words, "tone": lambda name: _TONES.get(name, (_GREY, "·"))}
    return environment
