"""One file of an example, by pinned address and hash."""

import logging
import tempfile
from pathlib import Path

from geonb.errors import GeonbError

TIMEOUT_SECONDS = 20.0
_INSTEAD = "geonb.examples.mt_profile() makes a synthetic survey with no network"


def download(address: str, sha256: str) -> bytes:
    """The bytes at `address`. Raises GeonbError unless they arrive with that digest."""
    import pooch

    downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
    pooch.get_logger().addFilter(_is_warning)
    try:
        with tempfile.TemporaryDirectory() as scratch:
            path = pooch.retrieve(address, f"sha256:{sha256}", path=scratch, downloader=downloader)
            return Path(path).read_bytes()
    except OSError as error:
        raise _failure(address, error) from error
    except ValueError as error:
        raise GeonbError(
            f"What came from {address} is not the expected file (its SHA-256 differs)",
            f"A proxy or a sign-in page may have answered. Try another network. {_INSTEAD}",
        ) from error
    finally:
        pooch.get_logger().removeFilter(_is_warning)


def _is_warning(record: logging.LogRecord) -> bool:
    """pooch announces each file on stderr, which a notebook shows in red."""
    return record.levelno >= logging.WARNING


def _failure(address: str, error: OSError) -> GeonbError:
    # The network errors of pooch's HTTP library are OSErrors that carry a response, or None.
    if not hasattr(error, "response"):
        return GeonbError(
            f"The download cannot be stored in the temporary folder ({error.strerror or error})",
            "Free some space there, or set TMPDIR to another folder",
        )
    if (answer := error.response) is not None:
        return GeonbError(
            f"{address} answered HTTP {answer.status_code} {answer.reason}",
            f"Try again later. {_INSTEAD}",
        )
    return GeonbError(
        f"{address} cannot be downloaded ({type(error).__name__})",
        f"Check the network and any proxy, and try again. {_INSTEAD}",
    )
