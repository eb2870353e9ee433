import csv
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import pytest

import geonb
from geonb.agents import AgentResult
from geonb.display import words
from geonb.mt.formats.edi_writer import write_edi

HOSTILE = ["<script>", "=1+1", "$x^{$", "<img src=x onerror=a>"]


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_station_names_stay_text_in_html_csv_and_figures(line):
    for path, name in zip(sorted(line.glob("*.edi")), HOSTILE, strict=False):
        site = geonb.read(path)[0]
        write_edi(replace(site, name=name, z=site.z.conj()), path)
    result = geonb.invert(line)
    waiting = result._repr_html_()
    result.pending.approve()
    assert result.status == "success"
    report = result["report_path"].read_text()
    for html in (waiting, result._repr_html_(), report, result["sites"]._repr_html_()):
        page = Elements(html)
        assert all(name in page.text for name in HOSTILE)
        assert not [
            tag for tag, attributes in page.found if tag == "script" or "onerror" in attributes
        ]
    tables = list(result.run_dir.rglob("*.csv"))
    cells = {c for path in tables for row in csv.reader(path.read_text().splitlines()) for c in row}
    assert len(tables) >= 8 and "'=1+1" in cells and not any(c.startswith("=") for c in cells)


@pytest.mark.slow
def test_a_card_for_thirty_stations_is_small_whole_and_needs_no_trust():
    result = geonb.invert(geonb.examples.mt_profile(stations=30), dim=1, approve=True)
    bundle = result._repr_mimebundle_()
    assert len(json.dumps(bundle, indent=1)) < 1.5e6
    page = Elements(bundle["text/html"])
    full_size = [attributes["alt"] for tag, attributes in page.found if tag == "img"]
    assert {figure.title for figure in result.figures.values()} <= set(full_size)
    # What JupyterLab strips from an untrusted notebook.
    assert not {tag for tag, _ in page.found} & {"style", "svg", "input", "script"}
    assert not any("var(" in a.get("style", "") or "id" in a for _, a in page.found)
    assert result.summary in page.text and result.summary in bundle["text/plain"]
    assert not re.search(r"(src|href)=\"https?:", result["report_path"].read_text())


def test_any_result_has_a_card():
    result = AgentResult(
        "failed", "It broke", {"steps": 3}, ["plain <b>"], error="Why", error_fix_hint="Do"
    )
    text = Elements(result._repr_html_()).text
    assert all(part in text for part in ("Failed", "It broke", "plain <b>", "Why", "Do", "$0.00"))


@pytest.mark.parametrize(
    ("share", "text"), [(1, "100%"), (0.9999, "99.9%"), (0.0001, "0.1%"), (0, "0%")]
)
def test_a_share_is_never_rounded_to_all_or_nothing(share, text):
    assert words.percent(share) == text
