"""JSON files that say what they are and which version of their format they follow."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from geonb.errors import FormatError
from geonb.files.atomic import write_text
from geonb.files.text import read_bytes

Json = dict[str, Any]
MAX_DOCUMENT_BYTES = 200_000_000
VERSIONS = {
    "checkpoint": 1, "decision": 1, "delivery": 1, "plan": 1, "progress": 1, "request": 1,
    "result": 1, "values": 1, "conversation": 1, "assistant": 1,
    "audit": 1, "checksums": 1, "bundle": 1,
    "revision": 1,
    "network": 1,  # the card of a model in the zoo
    "task": 1,  # of a sub-agent
    "job": 1, "order": 1, "outcome": 1,
    "reply": 1,  # in the response cache
    "draft": 1, "message": 1, "session": 1,  # the side panel writes these
}  # fmt: skip


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def stamped(kind: str, content: Json) -> Json:
    return {"format": f"geonb.{kind}", "version": VERSIONS[kind]} | content


def write_document(path: Path, kind: str, content: Json) -> None:
    write_text(path, json.dumps(stamped(kind, content), indent=1, allow_nan=False) + "\n")


def read_document(path: Path, kind: str) -> Json:
    try:
        content = json.loads(read_bytes(path, MAX_DOCUMENT_BYTES))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", None)
        raise FormatError(path, line, "the file is damaged", "Restore it, or delete it") from error
    return checked(content, kind, path)


def checked(content: Any, kind: str, path: Path) -> Json:
    """`content`, if it is a document of this kind that this release can read."""
    if not isinstance(content, dict) or content.get("format") != f"geonb.{kind}":
        raise FormatError(path, None, f"this is not a geonb {kind}", "Restore it, or delete it")
    if content.get("version") not in range(1, VERSIONS[kind] + 1):
        raise FormatError(
            path, None, f"this {kind} has format version {content.get('version')}", "Upgrade geonb"
        )
    return content
