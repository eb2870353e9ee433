"""PNG images small enough to live in a notebook."""

import base64
import io
from collections.abc import Mapping
from dataclasses import dataclass

from PIL import Image

THUMBNAIL = (264, 176)  # pixels; shown at two thirds of this, to stay sharp


@dataclass(frozen=True)
class CardImage:
    thumbnail: str | None  # data URIs; None for what does not fit on the card
    full: str | None


def compact_png(png: bytes, size: tuple[int, int] | None = None) -> bytes:
    """The image with a palette, which is about a third of the bytes, shrunk to fit `size`."""
    image = Image.open(io.BytesIO(png)).convert("RGB")
    if size:
        image.thumbnail(size, Image.Resampling.LANCZOS)
    # Median cut follows a colour map closely, where an octree would band it.
    method = Image.Quantize.FASTOCTREE if size else Image.Quantize.MAXCOVERAGE
    buffer = io.BytesIO()
    image.quantize(256, method=method, dither=Image.Dither.NONE).save(buffer, "png")
    return buffer.getvalue()


def data_uri(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def card_images(images: Mapping[str, bytes], allowance: float) -> dict[str, CardImage]:
    """Thumbnails and full images, in order, for as long as they fit in `allowance` bytes."""
    left, chosen = allowance * 3 / 4, {}  # base64 adds a third
    for name, png in images.items():
        thumbnail = compact_png(png, THUMBNAIL) if left > 0 else b""
        left -= len(thumbnail)
        fits = len(png) <= left
        left -= len(png) if fits else 0
        chosen[name] = CardImage(
            data_uri(thumbnail) if thumbnail else None, data_uri(png) if fits else None
        )
    return chosen
