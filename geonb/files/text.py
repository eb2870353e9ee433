"""Bytes of a field file to text."""

from pathlib import Path

from charset_normalizer import from_bytes

from geonb.errors import FormatError
from geonb.settings import AGENT_CONFIG

MAX_TEXT_BYTES = 20_000_000


def read_bytes(path: Path, limit: int = MAX_TEXT_BYTES) -> bytes:
    """The content of a regular file of at most `limit` bytes."""
    try:
        if not path.is_file():
            raise FormatError(path, None, "there is no such file", "Check the path")
        if (size := path.stat().st_size) > limit:
            raise FormatError(
                path,
                None,
                f"the file holds {size / 1e6:.0f} MB, past the limit of {limit / 1e6:.0f} MB",
                "Check that it is the file you meant",
            )
        return path.read_bytes()
    except OSError as error:
        raise FormatError(
            path, None, f"the file cannot be opened ({error.strerror})", "Check its permissions"
        ) from error


def read_text(path: Path) -> str:
    """The text of a UTF-8, UTF-16 or cp1252 file, or of one in `AGENT_CONFIG.encoding`."""
    encodings = ["utf_8", "utf_16", "cp1252"]
    if AGENT_CONFIG.encoding:
        encodings = [AGENT_CONFIG.encoding]
    # Each encoding is tried on every byte, but ranked on a short sample only: longer samples of
    # numbers are slower, and more often make UTF-8 with rare symbols lose to cp1252.
    match = from_bytes(
        read_bytes(path), steps=1, chunk_size=64, cp_isolation=encodings, preemptive_behaviour=False
    ).best()
    if match is None:
        raise FormatError(
            path,
            None,
            f"this is not text in {AGENT_CONFIG.encoding or 'UTF-8, UTF-16 or cp1252'}",
            "Save it as UTF-8, or name its encoding in GEONB_ENCODING",
        )
    return str(match)
