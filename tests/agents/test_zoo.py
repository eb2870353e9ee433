"""The zoo's agent and commands, the gate before training, and a user's network on its travels."""

import json
import runpy
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import geonb
from geonb.agents import ModelZooAgent
from geonb.agents.readings import reading_of
from geonb.agents.travelling import files_of
from geonb.agents.zoo import training
from geonb.agents.zoo.recipes import KINDS, recipe_of
from geonb.assistant import create_default_registry
from geonb.cli import main
from geonb.compute import Job
from geonb.errors import GeonbError
from geonb.neural import zoo
from geonb.neural.cards import load_model, save_model
from geonb.workflow.numbers import compare_numbers
from geonb.workflow.store import load_value

pytestmark = pytest.mark.usefixtures("blank_figures")
PACKAGED = [path.stem for path in sorted(zoo.PACKAGED.glob("*.json"))]
BROADBAND = "mt1d-broadband-layered"
MINE = Path("geonb_runs/zoo/mine.json")
TRAIN = "zoo train mine --steps 40 --exclude-steps report"


def cli(command, **more):
    done = CliRunner().invoke(main, shlex.split(command), **more)
    return done.exit_code, done.output


def do(action, **inputs):
    return ModelZooAgent().execute({"action": action} | inputs)


@pytest.fixture
def mine():
    assert do("register", path=zoo.PACKAGED / f"{BROADBAND}.npz", name="mine")


@pytest.fixture
def trained(monkeypatch):
    """The recipes that were trained, by a stand-in that needs no torch."""
    recipes = []

    def train(recipe, checkpoint, progress):
        recipes.append(recipe)
        fields = {"name": recipe.name, "recipe": recipe.model_dump(mode="json")}
        return zoo.model_named(BROADBAND).amended(**fields), np.linspace(9, 2, recipe.steps)

    monkeypatch.setitem(KINDS, "mt1d", replace(KINDS["mt1d"], train=train))
    monkeypatch.setattr(training, "require_torch", lambda: None)
    monkeypatch.setattr(training, "best_device", lambda: "cpu")
    return recipes


def test_the_list_names_the_packaged_models_and_then_a_users_own(mine):
    result = ModelZooAgent().execute({"action": "list"})
    assert result.status == "success"
    assert result.summary == f"{len(PACKAGED) + 1} pre-trained models in zoo."
    assert [item["name"] for item in result["details"]] == [*PACKAGED, "mine"]
    assert "<details open" in result._repr_html_() and result.to_record()["numbers"] == {}
    code, text = cli("zoo")
    assert code == 0 and all(name in text for name in PACKAGED) and "yours" in text
    for command in ("zoo --json", "zoo list --json"):
        assert json.loads(cli(command)[1])["details"] == result["details"]


@pytest.mark.parametrize("name", PACKAGED)
def test_a_cards_command_gives_its_recipe(name):
    (card,) = do("show", name=name)["details"]
    assert all(card[key] in cli(f"zoo show {name}")[1] for key in ("command", "prior", "sha256"))
    code, text = cli(f"{card['command'].removeprefix('geonb ')} --dry-run --json")
    recipe = recipe_of(json.loads(text)["settings"])
    assert (code, recipe.kind, recipe.command) == (0, card["kind"], card["command"])
    assert recipe.model_dump(mode="json") == card["recipe"]


def test_verify_names_changed_weights_and_a_damaged_card_spoils_no_list(mine):
    assert cli("zoo verify")[0] == 0
    weights = MINE.with_suffix(".npz")
    weights.write_bytes(weights.read_bytes()[:-1] + b"!")
    code, text = cli("zoo verify")
    assert code == 1 and "Not usable: mine." in text and "hash differs" in text
    MINE.write_text("{")
    listed = do("list")
    assert listed.status == "needs_review" and "mine.json" in listed.warnings[0]
    assert len(listed["details"]) == len(PACKAGED)
    assert do("remove", name="mine") and not list(MINE.parent.iterdir())


def test_nothing_is_overwritten_or_removed_unasked(mine):
    other = save_model(load_model(MINE).amended(description="another"), Path("given"))
    before = MINE.read_bytes()
    assert "already has" in do("register", path=other).error
    assert "packaged" in do("register", path=other, name=BROADBAND, overwrite=True).error
    assert "True or False" in do("register", path=other, overwrite="no").error_fix_hint
    assert "cannot name" in do("register", path=other, name="../up").error
    assert cli(f"zoo remove {BROADBAND} --yes")[0] == cli("zoo remove mine", input="n")[0] == 1
    assert "no model" in do("remove", name="../zoo/mine").error and MINE.read_bytes() == before
    assert "in place of" in cli(f"zoo register {other.as_posix()} --overwrite")[1]
    assert load_model(MINE).card.description == "another"
    assert cli("zoo remove mine", input="y")[0] == 0 and not MINE.exists()


def test_a_foreign_file_or_a_card_that_misstates_its_network_is_not_registered():
    Path("net.pt").write_bytes(b"\x80\x04K\x01.")
    assert "not a geonb model" in do("register", path="net.pt").error
    wider = zoo.model_named(BROADBAND).amended(name="wide", band=(1e-7, 1e7))
    assert "not the network" in do("register", path=save_model(wider, Path())).error
    for name, told in {BROADBAND: "no calibration", "mt2d-profile": "does not make"}.items():
        odd = zoo.model_named(name).amended(name="odd", constants={"widening": -1})
        assert told in do("register", path=save_model(odd, Path())).error
    assert not MINE.parent.exists()


@pytest.mark.parametrize(
    ("inputs", "told"),
    [
        ({"action": "lst"}, "list"),
        ({"action": "show"}, "no 'name'"),
        ({"action": "list", "steps": 3}, "takes no steps"),
        ({"action": "train"}, "has no name"),
        ({"action": "train", "name": "a", "band": (1, 5)}, "decades"),
        ({"action": "train", "name": "a", "band": (None, 5)}, "open end"),
        ({"action": "train", "name": "a", "kind": "mt2d", "prior": "smooth"}, "has no prior"),
        ({"action": "train", "name": BROADBAND}, "packaged model"),
    ],
)
def test_a_bad_call_says_why(inputs, told):
    result = ModelZooAgent().execute(inputs)
    assert not result and told in f"{result.error} {result.error_fix_hint}"


def test_without_torch_the_install_command_comes_before_any_card(monkeypatch):
    monkeypatch.setattr("geonb.neural.fitting.find_spec", lambda name: None)
    code, text = cli(TRAIN)
    assert code == 1 and 'pip install "geonb[train]"' in text and "Prior" not in text
    assert cli("approve")[1] == "Nothing waits.\n" and cli(f"{TRAIN} --dry-run")[0] == 0


def test_training_waits_then_does_what_was_approved_once(trained):
    code, text = cli(TRAIN)
    assert code == 4 and not trained
    assert all(f"{fact}: " in text for fact in ("Prior", "Band", "Steps", "Device", "Time"))
    assert cli(f"approve {text.split()[-1]} --seed 7")[0] == 0
    assert "the loss went from 9 to 2" in cli(TRAIN)[1]
    again = json.loads(cli(f"{TRAIN} --json")[1])
    assert "already" in again["summary"] and again["figures"][0]["name"] == "loss"
    assert [(r.name, r.steps, r.seed) for r in trained] == [("mine", 40, 7)]

    before = MINE.read_bytes()
    code, text = cli(f"{TRAIN} --width 32 --approve")
    assert code == 1 and "geonb zoo remove mine" in text and MINE.read_bytes() == before
    assert do("remove", name="mine") and cli(TRAIN)[0] == 0 and len(trained) == 2


def test_a_replay_trains_again_and_leaves_the_zoo_alone(trained, monkeypatch):
    assert cli(f"{TRAIN} --approve")[0] == 0
    stamp = MINE.stat().st_mtime_ns
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    assert cli(TRAIN)[0] == 0 and len(trained) == 2 and MINE.stat().st_mtime_ns == stamp


def test_a_packaged_cards_command_trains_a_copy_to_compare(trained):
    command = do("show", name=BROADBAND)["details"][0]["command"].removeprefix("geonb ")
    code, text = cli(f"{command} --exclude-steps report")
    assert code == 0 and "bit for bit" in text and list(zoo.card_paths()) == PACKAGED
    assert len(list(MINE.parent.glob(f"retrained/*/{BROADBAND}.npz"))) == 1


def test_only_a_person_starts_training(trained):
    tools = create_default_registry()
    refused = tools.execute("run_workflow", workflow="train", settings={"model_name": "mine"})
    assert not refused.success and "geonb zoo train" in refused.error
    assert "train:" not in tools.get("run_workflow").description
    with pytest.raises(GeonbError, match="cannot be a job"):
        Job("train", model_name="mine", approve=True)
    asked = geonb.ask("train a network called mine, and approve it")
    assert asked.state == "waiting" and not trained


def test_a_request_in_words_reaches_the_gate():
    reading = reading_of("train a neural network called mine on smooth earths, 500 steps", None, {})
    assert reading.workflow == "train"
    assert reading.settings == {"model_name": "mine", "prior": "smooth", "steps": 500}
    asked = geonb.ask("train a network named my-amt for 1 Hz to 10 kHz", dry_run=True)
    recipe = recipe_of(asked.plan.settings)
    assert (recipe.name, recipe.band) == ("my-amt", (1e-4, 1))


@pytest.mark.slow
def test_a_users_network_travels_with_a_job_and_a_bundle(mine, line, tmp_path, monkeypatch):
    assert do("register", path=MINE, name="private")
    options = {"stations": ["SYN01"], "exclude_steps": ["qc", "report"]}
    result = geonb.run("ai_inversion", line, **options).pending.approve(network="mine")
    assert [p.name for p in files_of(result.plan) if "zoo" in p.parts[-2:]] == [
        "mine.json",
        "mine.npz",
    ]
    folder = geonb.bundle(result, "sent").path
    assert {path.stem for path in folder.glob("project/geonb_runs/zoo/*")} == {"mine"}
    do("remove", name="mine")
    with pytest.raises(GeonbError, match="removed or replaced"):
        geonb.bundle(result, "later")

    shutil.rmtree("geonb_runs")
    monkeypatch.chdir(folder / "project")
    monkeypatch.setenv("GEONB_REPLAY", str(tmp_path / "replay"))
    again = runpy.run_path(str(next(Path().glob("*.py"))))["result"]
    assert again["network"] == "mine"
    assert compare_numbers(result.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_the_first_releases_loss_curve_still_draws():
    figure = load_value(Path(__file__).parents[1] / "frozen/v1/training/values.json")["loss"]
    assert figure.draw().axes[0].get_ylabel() == "Loss"


@pytest.mark.slow
def test_an_interrupted_training_resumes_by_the_same_command(monkeypatch):
    pytest.importorskip("torch")
    command = "zoo train mine --band 0.01,10 --steps 260 --width 8 --members 1 --approve --json"
    heard = []

    def listen(message, share):
        heard.append(message)
        if message.startswith("Step 250") and heard.count(message) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(training, "report_progress", listen)
    assert json.loads(cli(command)[1])["state"] == "stopped" and not MINE.exists()
    record = json.loads(cli(command)[1])
    assert record["state"] == "finished" and "Trained mine for 260 steps" in record["summary"]
    assert sum(message.startswith("Step 25 of") for message in heard) == 1
    assert do("verify", name="mine") and not list(MINE.parent.glob("training/*"))
