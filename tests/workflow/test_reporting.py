"""What a client reads: every workflow's report is whole, and claims only what was computed."""

import re
import runpy
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType

import docx
import numpy as np
import pandas as pd
import pypdf
import pytest
from click.testing import CliRunner

import geonb
from geonb.agents import AgentResult, ReportAgent
from geonb.agents.readings import reading_of
from geonb.cli import main
from geonb.display.report.document import Figure, Section, Table, plain, walk
from geonb.display.report.outline import outline_of
from geonb.display.report.saving import save_document
from geonb.display.report.to_markdown import markdown_of
from geonb.errors import GeonbError, SettingsError
from geonb.workflow import Sheet, registry
from geonb.workflow.accounts import Column, share
from geonb.workflow.figures import ResultFigure
from geonb.workflow.products import Report
from geonb.workflow.reporting import document_of, exhibits
from geonb.workflow.reporting.exhibits import table_block
from geonb.workflow.reporting.stages import cited_in, stages_of, surveys_of

TESTS = Path(__file__).parents[1]
FROZEN = [p.parent for p in sorted(TESTS.glob("frozen/v1/**/runs/*/record.json"))]
CORE = ["Summary", "Data", "Quality control", "Method", "Results", "Decisions", "Uncertainty"]
RAW = re.compile(
    r"\{['\"]|\[['\"]|\bnan\b|\bNone\b(?![:.] | could| was)|np\.\w+|dtype|array\(|<\w+:"
    r"|\bqc:|\d\dT\d\d:|\bgeonb\.edit"
)
pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture(autouse=True)
def _blank_paper(monkeypatch):
    monkeypatch.setattr(exhibits, "_for_paper", ResultFigure.png)


def sources_of(result):
    return cited_in(stage for each in (result, *surveys_of(result)) for stage in stages_of(each))


def text_of(result, *titles):
    """The report, or its section found by titles within titles."""
    document = document_of(result)
    for title in titles:
        found = [b for b in walk(document.sections) if isinstance(b, Section) and b.title == title]
        document = replace(document, sections=found[:1], details=())
    return markdown_of(document).replace("\\", "")


def check_fit_to_send(result):
    document = document_of(result)
    outline, text = outline_of(document), text_of(result)
    blocks = list(walk(outline.blocks))
    assert all(block.blocks for block in blocks if isinstance(block, Section))
    assert not RAW.search(text), RAW.search(text)
    assert str(Path.cwd()) not in text and str(TESTS) not in text and result.summary in text
    for table in (block for block in blocks if isinstance(block, Table)):
        assert table.rows and table.title and not any("_" in plain(c) for c in table.columns)
    figures = [block for block in blocks if isinstance(block, Figure)]
    assert len(figures) == sum(len(each.figures) for each in surveys_of(result) or [result])
    assert not any(re.search(r"\b(model|geonb|result)\.[a-z]", f.caption) for f in figures)
    assert all(source.title for source in sources_of(result))
    body = text.partition(" References\n")[0]
    assert all(source.short in body and source.citation in text for source in sources_of(result))
    cited = set(re.findall(r"[(;] ?([A-Zd][^();\n]+ (?:19|20)\d\d)(?=[);])", body))
    assert cited == {source.short for source in sources_of(result)}
    return [chapter.title for chapter in outline.blocks]


@pytest.mark.parametrize("folder", FROZEN, ids=lambda folder: folder.name[:-9])
def test_a_run_of_the_first_release_gets_a_whole_report(folder):
    result = geonb.open_run(folder)
    titles = check_fit_to_send(result)
    if "model" in result:
        skipped = ["Quality control"] * ("qc" in result.plan.exclude_steps)
        assert [t for t in titles if t in CORE] == [t for t in CORE if t not in skipped]
        assert "Fit is not confidence" in text_of(result, "Fit to the data")
        assert "χ²" not in text_of(result, "Confidence")
        limits = text_of(result, "What was not quantified")
        assert all(topic in limits for topic in ("Noise and gaps", "Geometry", "Language model"))


def test_every_step_of_every_workflow_gives_an_account():
    steps = [step for flow in registry.workflows().values() for step in flow.steps]
    assert {step.name for step in steps if not step.account} == {"report", "code"}


@pytest.mark.slow
def test_every_workflows_report_is_fit_to_send():
    every = runpy.run_path(TESTS / "agents/code/test_every_workflow.py")
    every["write_data"]()
    for case in every["CASES"].values():
        case()
    made = map(geonb.open_run, sorted(Path("geonb_runs/runs").iterdir()))
    results = {result.plan.workflow: result for result in made}
    assert results.keys() == registry.workflows().keys()
    for name, result in results.items():
        titles = check_fit_to_send(result) if name not in ("report", "code") else None
        assert titles is None or {"Summary", "Method", "Decisions", "Uncertainty"} <= set(titles)
        has_interval = "interval" in text_of(result, "Confidence").replace("No confidence int", "")
        drawn = ("borehole_model", "ensemble", "equivalent_models")
        assert has_interval == (name.startswith("water") or name in drawn), name
        for suffix in ("pdf", "docx")[: 1 + (name in ("classify", "full"))]:
            save_document(document_of(result), f"{name}.{suffix}")
        assert all(
            page.extract_text().count("\n") > 2 for page in pypdf.PdfReader(f"{name}.pdf").pages
        )


def test_water_content_of_several_sections_still_says_how_they_were_found():
    from small_line import Line, two_layers

    line = Line(8)
    survey = line.survey(two_layers(line.quadrupoles, 100.0, 300.0, 1.5), 0.01, name="a")
    quick = {"max_iterations": 1, "max_attempts": 1, "realisations": 50}
    result = geonb.run("water_content", survey, smoothing=[3, 30], approve=True, **quick)
    check_fit_to_send(result)
    assert {source.short for source in sources_of(result)} == {
        "Archie 1942",
        "Constable et al. 1987",
    }
    assert text_of(result, "Confidence").count("90% interval is typically") == 2


def test_the_numbers_of_method_and_fit_are_those_of_the_run(line):
    result = geonb.invert(line, dim=1, layers=12).pending.approve(error_floor=0.08)
    fit = result["fit"].query("used")
    within = np.mean(abs(fit.observed - fit.predicted) <= fit.error)
    method, told = text_of(result, "Method"), text_of(result, "Fit to the data")
    assert "Apparent resistivity: 16%" in method and "Phase: 4.58°" in method
    assert "12, with the last below" in method and "Constable et al. 1987" in method
    assert f"χ² {result['chi2']:.2f}" in told and f"{within:.0%} lie within one error" in told
    assert "Error floor: 0.08" in text_of(result, "Decisions")
    assert "| Error floor | 0.08 | the approver |" in text_of(result)
    assert "interval" not in text_of(result, "Confidence")
    assert "No confidence interval or ensemble" in text_of(result, "What was not quantified")


def test_compared_settings_are_each_accounted_for(line):
    result = geonb.invert(line / "SYN01.edi", smoothing=[1, 1e7], layers=30, approve=True)
    check_fit_to_send(result)
    told = text_of(result, "Fit to the data")
    for part in result["results"]:
        assert re.search(rf"{part['label']}: .*RMS {part['rms']:.2f}", told)
    assert "met at 1 of 1" in told and "met at 0 of 1" in told


def test_a_model_without_an_ensemble_or_a_blind_test_claims_neither():
    rows = [f"H{n},{40 * n},{n * n},50,{a},{b},{u}" for n in range(3) for a, b, u in BEDS]
    Path("logs.csv").write_text("\n".join(["hole,x,y,z,top,base,unit", *rows]))
    result = geonb.run("borehole_model", "logs.csv", realisations=0, resolution=4, approve=True)
    text = text_of(result)
    assert "none is claimed" in text_of(result, "Confidence") and "None could be made" in text
    assert "entropy" not in text and "90% interval, from" not in text
    assert "qualified professional" in text_of(result, "Summary")


BEDS = ((0, 4, "clay"), (4, 9, "chalk"))


def test_a_halted_run_reports_its_faults_with_their_remedies():
    Path("logs.csv").write_text("hole,x,y,z,top,base,unit\nA,0,0,5,3,1,clay\nB,9,9,5,0,4,clay")
    result = geonb.run("borehole_model", "logs.csv", approve=True)
    assert result.halted and "Results" not in check_fit_to_send(result)
    assert "was not completed" in text_of(result, "Summary") and "| Remedy |" in text_of(result)
    assert "Fit to the data" not in text_of(result)


def test_no_path_of_the_machine_is_shown(line, tmp_path_factory):
    far = shutil.move(line, tmp_path_factory.mktemp("private") / "deep/line")
    Path("a/b").mkdir(parents=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("a/b")
        page = geonb.qc(far)["report"].html
    assert "private" not in page and "…/line" in page


def test_a_reopened_run_saves_every_format_in_the_style_of_the_day(line):
    run_dir = geonb.qc(line).run_dir
    shutil.rmtree(line)
    report = geonb.open_run(shutil.move(run_dir, "moved"))["report"]
    assert report.save("same.html")[0].read_text("utf-8") == report.html
    Path("geonb_style.toml").write_text('client = "Weir Trust"\nlength_unit = "ft"')
    html, markdown, pdf, word = (report.save(f"r.{s}")[0] for s in ("html", "md", "pdf", "docx"))
    assert "Weir Trust" in html.read_text("utf-8") and "Weir Trust" not in report.html
    height = geonb.open_run("moved")["survey"]["elevation"][0] / 0.3048
    assert re.search(rf"Elevation \(ft\).*\n.*\n.*\| {height:.0f} \|", markdown.read_text("utf-8"))
    assert "Checked 5 stations" in pypdf.PdfReader(pdf).pages[1].extract_text()
    assert docx.Document(word).tables[0].cell(0, 1).text == "Weir Trust"


def test_a_report_stored_by_the_first_release_is_written_anew(line):
    result = geonb.qc(line)
    old = Report("<p>old</p>")
    old.about = result
    assert "Uncertainty" in old.save("new.md")[0].read_text("utf-8")


def test_the_report_workflow_writes_the_formats_asked_for(line):
    checked = geonb.qc(line)
    assert not list(checked.run_dir.rglob("report.pdf"))
    command = [
        "run",
        "report",
        str(checked.run_dir),
        "--formats",
        "pdf,Word,md",
        "--output-dir",
        "out",
    ]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert {path.suffix for path in Path("out").glob("report.*")} == {
        ".html",
        ".pdf",
        ".docx",
        ".md",
    }
    links = re.findall(r"!\[.*\]\((.*)\)", Path("out/report.md").read_text("utf-8"))
    assert len(links) == len(checked.figures) and all(Path("out", to).is_file() for to in links)
    with pytest.raises(SettingsError, match="no format 'odt'"):
        geonb.run("report", checked, formats="odt")

    reopened = geonb.open_run(geonb.run("report", checked).run_dir)
    assert checked.summary in reopened["report"].save("again.md")[0].read_text("utf-8")
    shutil.rmtree(checked.run_dir)
    with pytest.raises(GeonbError, match="has moved"):
        reopened["report"].save("gone.pdf")


def test_a_report_joins_its_runs_output_folder_and_leaves_the_audit_there(line):
    result = geonb.ask("check line/SYN01.edi and save it to out/, with a Markdown report")
    assert Path("out/report.md").is_file() and "still holds" not in " ".join(result.warnings)
    assert "Checked 1 station" in Path("out/detailed_report.md").read_text("utf-8")


def test_a_new_style_makes_the_report_workflow_write_again(line):
    checked = geonb.qc(line / "SYN01.edi")
    geonb.run("report", checked)
    assert geonb.run("report", checked)["steps"][0]["reused"]
    Path("geonb_style.toml").write_text('client = "Weir Trust"')
    assert "Weir Trust" in geonb.run("report", checked)["report_path"].read_text("utf-8")


@pytest.mark.parametrize(
    ("request_", "made"),
    [
        ("write a PDF report", {"pdf"}),
        ("give me the report in Word and markdown", {"docx", "md"}),
        ("write an html report", set()),
        ("check line/SYN02.edi and write a PDF report", {"pdf"}),
    ],
)
def test_formats_can_be_asked_for_in_words(line, request_, made):
    result = geonb.ask(request_, after=geonb.qc(line / "SYN01.edi"))
    assert {p.suffix[1:] for p in result.run_dir.glob("report.*")} == made | {"html"}
    assert ("SYN02" in result["report"].html) == ("SYN02" in request_)


def test_a_language_models_part_is_stated(line):
    result = geonb.qc(line / "SYN01.edi")
    assert "No language model" in text_of(result, "Uncertainty")
    result.llm_interpretation = "It is brine."
    assert "Written by a language model**\n> It is brine." in text_of(result, "Summary")
    assert "wrote the marked passage" in text_of(result, "Uncertainty")


def test_a_table_is_cut_with_a_pointer_and_its_numbers_line_up():
    table = pd.DataFrame(
        {"kept": [0.998, 1, np.nan], "x": [451010.4, -4e-9, 2], "big": [2.29e12, 5e3, 1], "no": ""}
    )
    sheet = Sheet("T", {"kept": share("Kept"), "x": "x (m)", "big": "V", "no": "No"}, most_rows=2)
    block = table_block(table, sheet, "tables/t.csv", str)
    assert block.columns == ["Kept (%)", "x (m)", "V"]
    assert block.rows == [("99.8", "451,010", "2.29\xa0×\xa010¹²"), ("100.0", "0", "5,000")]
    assert "first 2 of 3 rows" in block.note and "tables/t.csv" in block.note


def test_a_cut_table_keeps_every_kind_of_row_and_what_was_typed():
    table = pd.DataFrame({"code": [*"aaaabbc"], "x": np.arange(7) * 100 + 27.5, "z": 15522.0})
    columns = {"x": "x (m)", "z": Column("Depth (m)", digits=2)}
    block = table_block(table, Sheet("T", columns, most_rows=4, kind="code"), None, str)
    assert block.rows == [(x, "16,000") for x in ("27.5", "127.5", "427.5", "627.5")]
    assert "4 of 7 rows" in block.note


def test_advice_that_repeats_is_printed_once():
    table = pd.DataFrame({"remedy": ["mend it", "mend it", "", "", "drop it"]})
    block = table_block(table, Sheet("T", {"remedy": Column("R", advice=True)}), None, str.title)
    assert [cell for (cell,) in block.rows] == ["Mend It", "As above.", "", "", "Drop It"]


def test_a_long_open_point_is_cut_in_the_summary_and_whole_further_on():
    told = "\n".join(f"S{n:02} is not fitted." for n in range(20))
    result = AgentResult("needs_review", "Inverted.", {}, [told])
    assert "S05" not in text_of(result, "Summary") and "And 15 more" in text_of(result, "Summary")
    assert text_of(result, "Further open points").count("is not fitted") == 20


@pytest.mark.parametrize("data", ["line.edi", "line.ohm", "line.sgt", "site.ags"])
@pytest.mark.parametrize(
    "request_",
    [
        "check ./{} with a Word report",
        "check ./{}, then write a Word report",
        "QC ./{} with a report in Word.",
    ],
)
def test_every_methods_job_can_be_followed_by_a_report_in_a_format(data, request_):
    job = reading_of(request_.format(data), None, {})
    (report,) = job.then
    assert (job.workflow, job.ignored, report.settings) == ("qc", (), {"formats": "docx"})


def test_settings_after_a_reports_format_still_belong_to_the_job():
    job = reading_of("invert ./a.edi into ./out with a PDF report and a 10% error floor", None, {})
    assert job.output_dir == job.then[0].output_dir == "./out"
    assert (job.settings, job.then[0].settings) == ({"error_floor": 0.1}, {"formats": "pdf"})


def test_an_agent_without_an_account_has_its_tables_printed_and_nothing_claimed():
    made = AgentResult("success", "Counted.", {"long_ones": pd.DataFrame({"period_max": [3.5]})})
    html = ReportAgent().execute({"result": made})["report"].html
    assert "Long ones" in html and "Period max (s)" in html and "Uncertainty" not in html


def test_the_manuals_account_is_printed(monkeypatch, line):
    package = ModuleType("my_package")
    monkeypatch.setitem(sys.modules, "my_package", package)
    for page, block in (("development", 0), ("reports", -1)):
        text = (TESTS.parent / f"docs/{page}.md").read_text("utf-8")
        exec(re.findall(r"```python\n(.*?)```", text, re.DOTALL)[block], vars(package))
    flow = replace(package.CATALOGUE.workflows[0], steps=(package.STEPS[0], package.COUNT))
    known = (*registry.catalogues(), registry.Catalogue((flow,)))
    monkeypatch.setattr(registry, "catalogues", lambda: known)
    result = geonb.run("count", line, least=7)
    assert "**Least frequencies:** 7" in text_of(result, "Method")
    assert "**Gaps:**" in text_of(result, "What was not quantified")
