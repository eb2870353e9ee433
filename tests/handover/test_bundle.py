"""A bundle holds what its runs read and nothing else, and works far from where it was made."""

import hashlib
import json
import runpy
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image
from rocrate.rocrate import ROCrate
from scripted import call

import geonb
from geonb.cli import main
from geonb.errors import GeonbError
from geonb.workflow import verify_session
from geonb.workflow.figures import ResultFigure
from geonb.workflow.numbers import compare_numbers

FROZEN = Path(__file__).parents[1] / "frozen/v1"


@pytest.fixture(autouse=True)
def project(request, tmp_path, monkeypatch, blank_figures):
    """The working folder `sender/job`, with one station in `data`."""

    def save(figure, path, **options):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_bytes(figure.png())
        return Path(path)

    monkeypatch.setattr(ResultFigure, "save", save)
    if "nothing_else" not in request.node.name:  # one test sees to the PDF
        monkeypatch.setattr("geonb.handover.extras.REPORTS", ("report.html",))
    (data := tmp_path / "sender/job/data").mkdir(parents=True)
    shutil.copy(FROZEN / "line/SYN01.edi", data)
    monkeypatch.chdir(data.parent)
    return data.parent


@pytest.fixture
def far(tmp_path):
    """A station that lies outside the project."""
    (folder := tmp_path / "sender/a server/field").mkdir(parents=True)
    return Path(shutil.copy(FROZEN / "line/SYN02.edi", folder))


def notebook(*cells, text="# Survey\nWords."):
    made = [new_markdown_cell(text), new_code_cell("%load_ext geonb\nimport geonb")]
    for source, result in cells:
        shown = [] if result is None else [new_output("display_data", result._repr_mimebundle_())]
        made.append(new_code_cell(source, outputs=shown))
    nbformat.write(new_notebook(cells=made), "job.ipynb")
    return Path("job.ipynb")


def cli(*words):
    done = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    return done.exit_code, done.output


def names(folder):
    return {p.relative_to(folder).as_posix() for p in folder.rglob("*") if p.is_file()}


def received(made, tmp_path, monkeypatch):
    """Unpacked on the client's side, with all of the sender's gone."""
    shutil.unpack_archive(made.path, folder := tmp_path / "client é")
    monkeypatch.chdir(folder)
    shutil.rmtree(tmp_path / "sender")
    for name in names(folder):
        content = (folder / name).read_bytes()
        assert tmp_path.as_posix().encode() not in content and b"a server" not in content, name
    assert verify_session(folder, fingerprint=made.fingerprint)["summary_issues"] == []
    return folder


def as_in_a_replay(folder, monkeypatch):
    """What `geonb replay` sets for its kernel, which takes seconds to start."""
    monkeypatch.chdir(folder / "project")
    monkeypatch.setenv("GEONB_REPLAY", str(Path("geonb_runs/replays/test").absolute()))


def test_a_runs_bundle_holds_what_it_read_and_nothing_else(far, tmp_path, monkeypatch):
    for name in ("notes.docx", "credentials.json", ".env"):
        Path("data", name).write_text("private")
    Image.new("RGB", (4, 4)).save("logo.png")
    geonb.set_style(company="Consultant", logo="logo.png")
    other = geonb.invert(far, layers=8, approve=True)
    result = geonb.ask("1D inversion of ./data with 8 layers").pending.approve(error_floor=0.09)
    code, printed = cli("bundle", result.run_dir, "--json")
    made = json.loads(printed)
    assert (code, Path(made["path"]).name) == (0, f"{result.run_dir.name}.zip")
    assert cli("verify", made["path"], "--fingerprint", made["fingerprint"])[0] == 0

    shutil.unpack_archive(made["path"], folder := Path("unpacked"))
    run = f"project/geonb_runs/runs/{result.run_dir.name}/"
    assert {n for n in names(folder) if not n.startswith((run, "figures/"))} == {
        "README.md", "bundle.json", "ro-crate-metadata.json", "report.html", "report.pdf",
        "project/data/SYN01.edi", "project/geonb_style.toml", "project/logo.png",
        "project/invert_1d_data.py", "project/invert_1d_data.ipynb",
        f"project/geonb_runs/approvals/{result.plan.digest}.json",
        f"project/geonb_runs/plans/{result.plan.request_key}.json",
    }  # fmt: skip
    assert other.decisions and len(names(folder / "figures")) == len(result.figures)
    assert hashlib.sha256((folder / "bundle.json").read_bytes()).hexdigest() == made["fingerprint"]
    assert "geonb replay project/invert_1d_data.ipynb" in (folder / "README.md").read_text("utf-8")

    crate = ROCrate(folder)
    action = crate.root_dataset["mentions"]
    assert crate.root_dataset["conformsTo"].id.startswith("https://w3id.org/ro/wfrun/process/")
    assert (action.type, action["instrument"]["name"]) == ("CreateAction", "geonb")
    assert "project/data/SYN01.edi" in [each.id for each in action["object"]]
    assert f"{run}model.nc" in [each.id for each in action["result"]]
    assert {each.id for each in crate.data_entities} == names(folder) - {"ro-crate-metadata.json"}


def test_each_change_to_a_bundle_is_named():
    result = geonb.qc("data")
    made, run = geonb.bundle(result, "out"), f"project/geonb_runs/runs/{result.run_dir.name}"
    for name, told in [
        ("project/data/SYN01.edi", "project/data/SYN01.edi was changed."),
        ("report.html", "report.html was changed."),
        (f"{run}/tables/qc_table.csv", f"{run}/tables/qc_table.csv was changed."),
        (f"{run}/edits.csv", f"{run}/edits.csv was changed."),
        (f"{run}/journal.jsonl", f"{run}/journal.jsonl: Line 1 was changed."),
    ]:
        content = (path := made.path / name).read_bytes()
        path.write_bytes(content.replace(b"e", b"E", 1))
        assert told in verify_session("out")["summary_issues"]
        path.write_bytes(content)
    (made.path / "project/more.py").write_text("")
    (made.path / "README.md").unlink()
    expected = ["README.md is missing.", "project/more.py was added."]
    assert verify_session("out")["summary_issues"] == expected
    assert (
        verify_session(shutil.make_archive("again", "zip", ".", "out"))["summary_issues"]
        == expected
    )

    listed = json.loads((made.path / "bundle.json").read_bytes())
    del listed["files"]["README.md"]
    listed["files"]["project/more.py"] = hashlib.sha256(b"").hexdigest()
    (made.path / "bundle.json").write_text(json.dumps(listed))
    assert verify_session("out")["ok"]  # which is why the fingerprint travels apart
    assert not verify_session("out", fingerprint=made.fingerprint)["ok"]


def test_a_persons_copy_stays_behind_and_an_edited_table_is_told_of():
    run = geonb.qc("data").run_dir
    (run / "report.html").write_text("Do not show this to the client.")
    (run / "edits.csv").write_text("action,station\n")
    geonb.qc("data")
    made = geonb.bundle(run, "out")
    assert list(run.glob("*-changed-*")) and not list(made.path.rglob("*-changed-*"))
    assert [note for note in made.notes if "edits.csv was edited after the run" in note]
    assert verify_session("out")["ok"]


@pytest.mark.slow
def test_a_variation_travels_with_the_approval_that_covers_it(far, tmp_path, monkeypatch):
    cover = geonb.invert(far, layers=8).pending.approve(allow_variations=True)
    result = geonb.invert(far, layers=8, max_iterations=20)
    assert result.decisions[0]["covered_by"] == cover.plan.digest
    approval = Path(f"geonb_runs/approvals/{cover.plan.digest}.json")
    made = geonb.bundle(result, tmp_path / "job.zip")
    approval.unlink()
    (issue,) = verify_session(result.run_dir)["summary_issues"]
    assert approval.name in issue and issue.endswith("is missing.")

    folder = received(made, tmp_path, monkeypatch)
    as_in_a_replay(folder, monkeypatch)
    again = geonb.invert("elsewhere/1/SYN02.edi", layers=8, max_iterations=20)
    assert again.state == "finished" and again.decisions[0]["covered_by"] == cover.plan.digest
    assert verify_session(folder)["summary_issues"] == []  # so no approval was added


@pytest.mark.slow
def test_an_absolute_path_in_a_request_that_a_model_answered_is_refused(model_server, project):
    model_server.script(call("run_workflow", workflow="qc", source="data"), "Ok.")
    request = f"look over {(project / 'data').as_posix()} for me, would you kindly?"
    result = geonb.ask(request)
    assert result.llm_interpretation == "Ok."
    with pytest.raises(GeonbError, match="An absolute path cannot travel in look over"):
        geonb.bundle(notebook((f"%%agent\n{request}", result)))
    assert not Path("job.zip").exists()


def test_running_in_a_bundle_by_hand_is_told_as_such(monkeypatch):
    made = geonb.bundle(geonb.qc("data"), "out")
    monkeypatch.chdir("out/project")
    same, other = geonb.qc("data"), geonb.qc("data/SYN01.edi", exclude_steps=["report"])
    issues = verify_session(made.path)["summary_issues"]
    assert f"{same.run_dir.name} has been run again here" in issues[0]
    assert ["a run made here" in each for each in issues if other.run_dir.name in each] == [True]


def test_what_would_not_hold_up_is_refused_and_leaves_nothing(far):
    def refused(source, cause, **options):
        before = set(Path().iterdir())
        with pytest.raises(GeonbError, match=cause):
            geonb.bundle(source, **options)
        assert set(Path().iterdir()) == before

    waiting = geonb.invert("data", layers=8)
    refused(waiting, "has not finished")
    refused(notebook(("%invert data --layers 8", waiting)), "Cell 3 was saved while it waited")
    refused(notebook(("1 + 1", None)), "shows no finished run")
    result = waiting.pending.approve()
    refused(result, "exists", to="data")
    Path("api_key.txt").write_text("x")
    refused(result, "suggests a credential", include=["api_key.txt"])
    cells = ("%invert data --layers 8", result), (f"open({far.as_posix()!r})", None)
    refused(notebook(*cells), "Cell 4 names .*SYN02.edi, which no run read, and cannot travel")
    cli("cancel", result.plan.digest)
    refused(result, "withdrawn or replaced")
    Path("data/SYN01.edi").write_text("")
    refused(result, "does not verify.*SYN01.edi changed")


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        (["bundle.json", "../escaped.txt"], "lies outside its folder"),
        (["bundle.json", "a/b", "a/./b"], "holds b twice"),
        (["bundle.json", *"abcd"], "past the limits"),
        (["bundle.json", "large"], "past the limits"),
        (["other.txt"], "is no bundle"),
    ],
)
def test_a_zip_that_is_odd_or_too_large_is_refused(members, cause, monkeypatch, tmp_path):
    monkeypatch.setattr("geonb.workflow.verification.of_bundle.MAX_FILES", 4)
    monkeypatch.setattr("geonb.workflow.verification.of_bundle.MAX_BYTES", 10_000)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with zipfile.ZipFile("odd.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name in members:
            archive.writestr(name, "0" * (20_000 if name == "large" else 1))
    with pytest.raises(GeonbError, match=cause):
        verify_session("odd.zip")
    assert [path.name for path in tmp_path.iterdir()] == ["sender"]


@pytest.mark.slow
def test_a_notebook_replays_with_data_from_everywhere(far, tmp_path, monkeypatch):
    beside = Path(shutil.copytree(FROZEN / "mt_2d/line", "../beside"))
    shutil.copy(FROZEN / "mt_2d/line/SYN03.edi", "held.edi")
    Path("mine.csv").write_text("action,station,period_min,reason\nreject,SYN02,100,noisy\n")
    Path("unread.txt").write_text("")
    Image.new("RGB", (4, 4)).save("site.png")
    key, out = "sk-ant-" + "a1" * 20, far.parents[1] / "out"
    first = geonb.invert(far, layers=8, edits="mine.csv", output_dir=out).pending.approve()
    chain = "rotate ./data by 30 degrees, then invert it in 1D with 7 layers"
    geonb.qc("../beside/SYN04.edi")
    path = notebook(
        (f'%invert "{far}" --layers 8 --edits mine.csv --output-dir "{out}" --name first', first),
        ("geonb.run('report', first)", geonb.run("report", first)),
        ("%qc ../beside/SYN01.edi", geonb.qc(beside / "SYN01.edi")),
        (
            "geonb.invert(geonb.read('held.edi'), layers=9)",
            geonb.invert(geonb.read("held.edi"), layers=9, approve=True),
        ),
        (f"%%agent\n{chain}", geonb.ask(chain, approve=True)),
        (f"unseen = geonb.qc('../beside/SYN04.edi')\nnamed = 'unread.txt', '{key}'", None),
        text="# Survey\n![The site](site.png)",
    )
    made = geonb.bundle(path, tmp_path / "job.zip")
    for told in (
        "cell 3 were made relative",
        "Cell 8 names unread.txt",
        "shown by cell 8",
        "out of cell 8",
    ):
        assert told in repr(made)
    folder = received(made, tmp_path, monkeypatch)
    assert {n for n in names(folder) if n.endswith((".edi", "site.png", "mine.csv"))} == {
        "project/beside/SYN01.edi", "project/beside/SYN04.edi", "project/job/data/SYN01.edi",
        "project/job/elsewhere/1/SYN02.edi", "project/job/held.edi", "project/job/site.png",
        "project/job/mine.csv",
    }  # fmt: skip
    assert key not in (folder / "project/job/job.ipynb").read_text("utf-8")
    found = json.loads(cli("replay", "project/job/job.ipynb", "--json")[1])
    assert (found["outcome"], found["results"]) == ("Reproduced", 7), found
    assert verify_session(folder)["summary_issues"] == []  # so no approval was added


def in_memory():
    return geonb.invert(geonb.read("data"), layers=8, approve=True)


def following():
    shutil.copy(FROZEN / "ert/series/2024-03-01.ohm", "../a server/line.ohm")
    section = geonb.invert(Path("../a server/line.ohm").resolve(), max_iterations=2, approve=True)
    return geonb.run("water_content", section, approve=True)


def mixed():
    shutil.copytree(FROZEN / "folder/site", "data", dirs_exist_ok=True)
    Path("data/notes.md").write_text("SYN01 stood by a fence.")
    return geonb.run("classify", "data", run_surveys=True, max_iterations=2, approve=True)


def with_a_side_file():
    site = shutil.copytree(FROZEN / "boreholes/site", Path("../a server/site").resolve())
    settings = {"method": "stacked", "resolution": 6, "realisations": 3}
    settings["terrain"] = site / "terrain.asc"
    return geonb.run("borehole_model", site / "logs.csv", approve=True, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("job", [in_memory, following, mixed, with_a_side_file])
def test_a_run_replays_elsewhere_with_no_new_approval(job, far, tmp_path, monkeypatch):
    result = job()
    numbers = result.to_record()["numbers"]
    assert result.decisions, result.summary
    made = geonb.bundle(result, tmp_path / "job.zip")
    folder = received(made, tmp_path, monkeypatch)
    as_in_a_replay(folder, monkeypatch)
    (script,) = Path().glob("*.py")
    again = runpy.run_path(str(script))["result"]
    assert again.run_dir.is_relative_to(folder) and again.plan.digest == result.plan.digest
    assert compare_numbers(numbers, again.to_record()["numbers"]).drift == []
    assert verify_session(folder)["summary_issues"] == []  # so no approval was added


@pytest.mark.slow
def test_a_models_request_replays_without_the_model(model_server, tmp_path, monkeypatch):
    model_server.script(
        "Another matter.", call("run_workflow", workflow="qc", source="data"), "Ok."
    )
    geonb.ask("what else is there to say?")
    request = "look this over, please"
    made = geonb.bundle(notebook((f"%%agent\n{request}", geonb.ask(request))), tmp_path / "job.zip")
    folder = received(made, tmp_path, monkeypatch)
    (stored,) = folder.rglob("*.model.json")
    assert json.loads(stored.read_bytes())["text"] == request
    as_in_a_replay(folder, monkeypatch)
    assert geonb.ask(request).llm_interpretation == "Ok."
