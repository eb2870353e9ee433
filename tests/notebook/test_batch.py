import json
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import nbformat
import pandas as pd
import pytest
from click.testing import CliRunner
from filelock import FileLock

import geonb
from geonb.cli import main
from geonb.errors import FormatError, GeonbError, SettingsError
from geonb.files import listing
from geonb.notebook.batch.job import NotebookJob, Terms
from geonb.notebook.batch.surveys import Survey, from_paths, from_table, named
from geonb.notebook.batch.templates import METHODS, template_named
from geonb.notebook.replay import replay
from geonb.workflow import list_tasks, verify_session
from geonb.workflow.decisions import Decisions
from geonb.workflow.registry import workflows

pytestmark = pytest.mark.usefixtures("blank_figures")


def command(*words):
    return CliRunner().invoke(main, list(words))


def users_template(parameters, *cells):
    new = nbformat.v4
    first = new.new_code_cell(parameters, metadata={"tags": ["parameters"]})
    cells = [new.new_markdown_cell(c[1:]) if c[0] == "|" else new.new_code_cell(c) for c in cells]
    nbformat.write(new.new_notebook(cells=[first, *cells]), "mine.ipynb")
    return template_named("mine.ipynb")


def attempts():
    found = list_tasks(workspace="batch_mt/geonb_runs")
    return {task["details"]["name"]: task["attempts"] for task in found}


@pytest.mark.slow
def test_one_failure_stops_nothing_else_and_a_second_call_resumes(line):
    (line / "SYN02.edi").write_text("<script>alert(1)</script>")
    words = ["batch", "mt", "line/SYN0[12].edi", "-p", "error_floor", "8%", "--approve"]
    first = command(*words)
    assert first.exit_code == 1 and "2 surveys: 1 success, 1 failed." in first.stdout
    assert "Failed: SYN02. " in first.stdout and "geonb-job" not in first.stdout
    table = pd.read_csv("batch_mt/batch.csv").set_index("name")
    assert table.status.to_dict() == {"SYN01": "success", "SYN02": "failed"}
    assert [path.name for path in Path("batch_mt/reports").iterdir()] == ["SYN01.html"]
    page = Path("batch_mt/index.html").read_text()
    assert "thumbnails/SYN01.png" in page and f"{table.rms['SYN01']:.2f}" in page
    run = geonb.open_run(f"batch_mt/{table.run_dir['SYN01']}")
    here = geonb.invert(line / "SYN01.edi", error_floor=0.08, approve=True)
    assert (run["rms"], run.plan.digest) == (here["rms"], here.plan.digest)
    assert run.decisions[0]["in_advance"] and run.decisions[0]["surface"] == "geonb batch"
    assert "approve" not in "".join(
        c.source for c in nbformat.read("batch_mt/SYN01.ipynb", 4).cells
    )

    (line / "SYN02.edi").unlink()
    again = json.loads(command(*words, "--json").stdout)
    assert again["summary"] == "1 survey: 1 success." and attempts() == {"SYN01": 1}


@pytest.mark.slow
def test_waiting_surveys_are_reviewed_together_and_the_folder_replays_elsewhere(line):
    sources = [line / "SYN01.edi", line / "SYN02.edi"]
    batch = geonb.run_batch("mt", sources)
    assert batch.counts == {"waiting": 2} and "approve --all --in batch_mt" in repr(batch)
    assert batch.index.read_text().count("The proposal") == 2 and "Batch" in batch._repr_html_()
    assert geonb.run_batch("mt", sources).counts == {"waiting": 2}
    assert " --in batch_mt`" in batch.result("SYN01").warnings[0]
    assert command("approve", "--in", "batch_mt").stdout.count("invert_1d · line/SYN0") == 2
    assert command("cancel", batch.table.digest[1], "--in", "batch_mt").exit_code == 0
    assert "Approved 1 run" in command("approve", "--all", "--in", "batch_mt").stdout
    batch = geonb.run_batch("mt", sources, approve=True)
    assert batch.table.status.tolist() == ["success", "cancelled"]
    assert attempts() == {"SYN01": 2, "SYN02": 1}
    assert not batch.result("SYN01").decisions[0]["in_advance"]
    geonb.set_style(company="Another style")  # which makes it another job, but the same run
    assert geonb.run_batch("mt", sources[1:], approve=True).table.status[1] == "cancelled"
    assert "Nothing waits" in command("approve", "--in", "batch_mt").stdout

    copy = Path(shutil.copytree("batch_mt", "client/job"))
    assert verify_session(copy / batch.table.run_dir[0])["summary_issues"] == []
    assert replay(copy / "SYN01.ipynb").outcome[1] == "Reproduced"

    shutil.copy(line / "SYN03.edi", sources[0])
    batch = geonb.run_batch("mt", sources[:1])
    assert batch.table.status.tolist() == ["waiting", "cancelled"]
    assert "SYN01.edi changed" in batch.index.read_text()
    assert not Path("batch_mt/reports/SYN01.html").exists()


@pytest.mark.slow
def test_a_users_notebook_gets_its_files_and_its_words_reach_the_report(line):
    Path("note.txt").write_text("from a file")
    Path("more.txt").write_text(" and another")
    users_template(
        'path = ""\nlabel = "x"\nnote = "note.txt"\nflag = True',
        "|Remarks of the consultant.",
        "import geonb; geonb.qc(path)",
        "text = open(note).read() + open('more.txt').read()\n"
        "open('told.txt', 'w').write(repr([label, flag, text]))",
    )
    Path("rows.csv").write_text("Path;Label;Flag\nline/SYN01.edi;007;FALSE\n")
    batch = geonb.run_batch("mine.ipynb", table="rows.csv", include="more.txt", formats="pdf")
    assert batch.counts == {"success": 1}, batch
    told = Path("batch_mine/outputs/SYN01/told.txt").read_text()
    assert told == "['007', False, 'from a file and another']"
    assert Path("batch_mine/reports/SYN01.pdf").read_bytes().startswith(b"%PDF")
    assert "Remarks of the consultant." in Path("batch_mine/reports/SYN01.html").read_text()


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("mt line -p eror_floor 0.1", "no parameter 'eror_floor'. Did you mean 'error_floor'?"),
        ("ert line -p strike 10", "no parameter 'strike'"),
        ("mt line --format xls", "no report format 'xls'"),
        ("mt line -p error_floor 7", "error_floor cannot be '7'"),
        ("mt line -p approve true", "Give --approve"),
        ("mt line -p dim 1 -p dim 2", "given twice"),
        ("refractoin line", "Did you mean 'refraction'?"),
        ("mt", "either paths or a table"),
        ("mt lines/*.edi", "No file or folder matches lines/*.edi"),
        ("mt line/* --output-dir .", "lies in the batch's own folder"),
        ("mt line --include absent.py", "There is no file or folder"),
        ("mt line --timeout 0", "timeout_sec cannot be 0"),
    ],
)
def test_a_wrong_command_runs_nothing(line, words, told):
    ended = command("batch", *words.split())
    assert ended.exit_code in (1, 2) and told in " ".join(ended.output.split())
    assert [path.name for path in Path().iterdir()] == ["line"]


def test_a_folder_in_other_use_is_refused(line):
    Path("mine").mkdir()
    Path("mine/index.html").write_text("mine")
    with pytest.raises(GeonbError, match="holds other files"):
        geonb.run_batch("mt", line, output_dir="mine")
    Path("busy/geonb_runs").mkdir(parents=True)
    with FileLock("busy/geonb_runs/batch.lock"), pytest.raises(GeonbError, match="Another process"):
        geonb.run_batch("mt", line, output_dir="busy")


CLEAN = "source,name,error_floor,period_range\nline/SYN01.edi,North,0.1,\nline/SYN02.edi,,,0.1 10\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", ";").replace("North;0.1", "North;0,1").encode(),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Lines of the north field\n\n" + CLEAN.replace("\n", "\n,,,\n")).encode(),
        CLEAN.replace("source,name,error_floor", "Source,NAME,Error floor").encode(),
        CLEAN.replace("/", "\\").encode(),
    ],
)
def test_a_table_as_people_save_it(line, saved):
    Path("rows.csv").write_bytes(saved)
    assert from_table("rows.csv", template_named("mt"), {"error_floor": 0.05}) == [
        Survey((line / "SYN01.edi").absolute(), {"error_floor": 0.1}, "North"),
        Survey((line / "SYN02.edi").absolute(), {"error_floor": 0.05, "period_range": [0.1, 10]}),
    ]


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("source,smothing\na,1", "rows.csv:1: .*no parameter 'smothing'. Did you mean 'smoothing'"),
        ("source,approve\na,true", "rows.csv:1: An approval cannot be a parameter"),
        ("source,smoothing\na,1\nb,much", "rows.csv:3: smoothing cannot be"),
        ('source,smoothing\na,"1,5"', "rows.csv:2: .*comma"),
        ("source,smoothing\n,1", "rows.csv:2: the row has no source"),
        ("source,name\na,x\nb,X", "rows.csv:2: the name 'x' stands twice"),
        ("file,smoothing\na,1", "no line names the column source"),
    ],
)
def test_a_faulty_table_is_refused_by_line(text, told):
    Path("rows.csv").write_text(text)
    with pytest.raises(FormatError, match=told):
        from_table("rows.csv", template_named("mt"), {})


def test_a_users_parameters_keep_the_types_of_their_defaults():
    template = users_template('line = "1"\ndraw = True\nn = 3\nband = [1, 2]\nextra = None')
    given = {"line": "007", "draw": "False", "n": "4", "band": "[3, 4]", "extra": "007"}
    typed = {name: template.value(name, text) for name, text in given.items()}
    assert typed == {"line": "007", "draw": False, "n": 4, "band": [3, 4], "extra": "007"}
    for name, text in (("draw", "perhaps"), ("n", "1,5"), ("colour", "red")):
        with pytest.raises(SettingsError, match=name):
            template.value(name, text)
    with pytest.raises(FormatError, match="no cell tagged"):
        users_template("# none")


@pytest.mark.parametrize("name", [*METHODS, "qc", "static_shift"])
def test_a_saved_template_is_read_back_with_its_parameters(name):
    assert command("batch", name, "--save-template", "t.ipynb").exit_code == 0
    assert set(template_named("t.ipynb").parameters) == {"source", *template_named(name).usual()}
    assert "exists" in command("batch", name, "--save-template", "t.ipynb").output


def test_every_workflow_has_a_template_that_papermill_can_read():
    for name in workflows():
        template = template_named(name)
        nbformat.write(template.notebook(template.parameters), "t.ipynb")
        assert set(template_named("t.ipynb").parameters) == set(template.parameters), name


def test_surveys_have_distinct_names_that_last():
    for name in ("a/L1.ohm", "b/l1.ohm", "b/L2 [x].ohm", "c/L2 [x].ohm"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    first = named(from_paths(["a/*", "b/l1.ohm", "b/L2 [x].ohm", "a/L1.ohm"], {}, []), {})
    assert [survey.name for survey in first] == ["a_L1_ohm", "b_l1_ohm", "L2_x"]
    earlier = {"a_L1_ohm": "a/L1.ohm", "L2_x": "b/L2 [x].ohm"}
    later = named(from_paths(["c/*", "a/*"], {}, []), earlier)
    assert [survey.name for survey in later] == ["L2_x-2", "a_L1_ohm"]
    twice = named([Survey(Path("a/L1.ohm").absolute(), {"dim": n}) for n in (1, 2)], {})
    assert [survey.name for survey in twice] == ["L1", "L1-2"]


def test_a_survey_that_cannot_be_packed_fails_alone_and_is_forgotten(line, monkeypatch):
    monkeypatch.setattr("geonb.agents.travelling.MAX_FOLDER_ENTRIES", 2)
    batch = geonb.run_batch("mt", table=pd.DataFrame({"source": ["line", "absent.edi"]}))
    assert "no file or folder absent.edi" in repr(batch) and "over 2 entries" in repr(batch)
    assert geonb.run_batch("mt", line).counts == {"failed": 1}


def test_a_folder_of_many_lines_is_listed_once_and_each_finds_its_own_table(monkeypatch):
    for n in range(25):
        Path(f"L{n}.ohm").write_text(
            "4\n# x z\n0 0\n1 0\n2 0\n3 0\n1\n# a b m n rhoa\n1 4 2 3 100\n"
        )
        Path(f"L{n}_elec.csv").write_text(f"electrode,x,z\n1,0,{n}\n2,1,0\n3,2,0\n4,3,0\n")
    listed = Mock(wraps=listing.folder_entries)
    monkeypatch.setattr(listing, "folder_entries", listed)
    terms = Terms(template_named("ert"), Path("out").absolute())
    with listing.folders_at_rest():
        jobs = [NotebookJob(each, terms) for each in from_paths(["*.ohm"], {}, [])]
    assert listed.call_count == 1
    for n, job in enumerate(jobs):
        assert job.order()["copies"] == [f"L{n}.ohm", f"L{n}_elec.csv"]


def test_the_process_of_a_survey_leaves_the_science_to_its_kernel():
    code = "import sys, geonb.notebook.batch.worker as w; w.defer_iri_parsers()\n"
    code += "import geonb.notebook.execution\n"
    code += "print({'pandas', 'matplotlib', 'nbconvert'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_two_workers_that_approve_the_same_data_in_advance_both_stand(line):
    subject = geonb.invert(line / "SYN01.edi").pending.subject({})
    home, theirs = Decisions(Path("home")), [Decisions(Path(name)) for name in "ab"]
    given = [
        each.record(subject, "approved", each.decided.as_posix(), in_advance=True)
        for each in theirs
    ]
    for decision in given * 2:
        home.adopt(decision)
    assert all(home.upholds(subject["digest"], decision["id"]) for decision in given)
    assert len(home.latest(subject["digest"])["history"]) == 1
    home.record(subject | {"terms": {"name": "copy"}}, "approved", "python")
    assert not home.upholds(subject["digest"], given[0]["id"])
    assert home.upholds(subject["digest"], given[0]["id"], ["settings"])
    home.record(subject, "cancelled", "python")
    home.record(subject, "approved", "python", in_advance=True)
    assert not any(home.upholds(subject["digest"], decision["id"]) for decision in given)


def test_a_survey_brings_its_own_files_alone(line, monkeypatch):
    source = (line / "SYN01.edi").absolute()
    (project := Path("a/b").absolute()).mkdir(parents=True)
    monkeypatch.chdir(project)
    job = NotebookJob(Survey(source, {}, "one"), Terms(template_named("mt"), project / "out"))
    (copy,) = job.order()["copies"]
    assert copy == job.order()["parameters"]["source"] and copy.startswith("elsewhere/line-")
