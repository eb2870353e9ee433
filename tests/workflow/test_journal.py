import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from geonb import GeonbError
from geonb.workflow import ProvenanceLog


@pytest.fixture
def log():
    log = ProvenanceLog("journal.jsonl")
    for number in range(4):
        log.append({"event_kind": "step", "number": number})
    return log


def rewrite(log, change):
    log.path.write_bytes(b"".join(change(log.path.read_bytes().splitlines(keepends=True))))


def test_events_are_chained_in_order(log):
    events = log.read_events()
    assert [event["number"] for event in events] == [0, 1, 2, 3]
    assert [event["previous"] for event in events] == [None, *(e["hash"] for e in events[:-1])]
    assert log.verify(events[-1]["hash"]) == []


def test_a_changed_line_is_named(log):
    rewrite(log, lambda lines: [line.replace(b'"number": 1', b'"number": 7') for line in lines])
    assert log.verify() == ["Line 2 was changed."]


def test_a_removed_line_is_named(log):
    rewrite(log, lambda lines: lines[:1] + lines[2:])
    assert log.verify() == ["Line 2 does not follow the line before it."]


def test_lines_cut_from_the_end_show_against_the_head(log):
    head = log.read_events()[-1]["hash"]
    rewrite(log, lambda lines: lines[:-1])
    assert log.verify(head) == ["The journal's last lines are missing."]


def test_a_line_torn_by_a_crash_stays_and_the_chain_goes_on(log):
    before = log.path.read_bytes()[:-30]
    log.path.write_bytes(before)
    assert log.verify() == ["Line 4 is not a whole event."]
    log.append({"event_kind": "resumed"})
    assert log.path.read_bytes().startswith(before) and log.verify() == []
    assert [event["sequence"] for event in log.read_events()] == [0, 1, 2, 3]


def test_writers_at_once_keep_one_chain(log):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: ProvenanceLog(log.path).append({"event_kind": "e"}), range(24)))
    assert len(log.read_events()) == 28 and log.verify() == []


def test_a_long_field_is_cut_and_a_long_event_refused(log):
    assert len(json.dumps(log.append({"event_kind": "e", "text": "x" * 10**6}))) < 4096
    with pytest.raises(GeonbError, match="past the limit"):
        log.append({"event_kind": "e"} | {str(n): "x" * 4000 for n in range(5)})
    assert log.verify() == []
