from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from contact_line import measured, sequence, write_unified
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm

import geonb
from geonb.agents.ert.water import WaterContentAgent
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Line
from geonb.errors import GeonbError
from geonb.ert.invert.temperature import CORRECTED
from geonb.ert.petrophysics.laws import saturation
from geonb.ert.petrophysics.layers import COLUMNS, read_layers
from geonb.workflow.result import AgentResult

EXACT = dict.fromkeys(COLUMNS[1::2], 0.0)
SAND = {"porosity": 0.4, "cementation": 2, "saturation_exponent": 2, "water_resistivity": 16}
DRAWS = norm.ppf((np.arange(200) + 0.5) / 200)[:, None, None] * np.ones((5, 10))


def section(resistivity=400.0, scatter=0.0, **changes):
    """Ten metres by five, in cells of one. Under SAND, 400 Ω·m is half saturated."""
    along = np.arange(11.0)
    model = GridSection(
        title="Inversion of line", stations=tuple(map(str, range(1, 12))), latitude=along * np.nan,
        longitude=along * np.nan, line=Line(along, 0 * along, None, True, True, along < 0),
        station_distance=along, edges=along, depths=np.arange(6.0), ground=0 * along,
        resistivity=resistivity * np.ones((5, 10)), depth_of_investigation=np.full(10, 5.0),
        fitted=along >= 0, rms=1.0, sensor="electrode", deviations=scatter * DRAWS,
        coverage=np.outer([1, 1, 1, 0.5, 0.1], np.ones(10)),
    )  # fmt: skip
    return replace(model, **changes)


def converted(model, **settings):
    return WaterContentAgent().execute({"result": model} | EXACT | SAND | settings)


def ends(result, depth=0.5):
    return [result["model"].showing(f"water_content_{e}").sample(5, depth) for e in ("low", "high")]


@pytest.mark.parametrize("surface", [0.0, 1e-4, 0.5])
@pytest.mark.parametrize("n", [1.05, 2.0, 3.5])
def test_saturation_undoes_the_law_of_waxman_and_smits(n, surface):
    true = np.geomspace(1e-3, 3, 30)
    conductivity = 0.3**1.7 * true**n * (1 / 25 + surface / 0.3**1.7 / true)
    assert_allclose(saturation(1 / conductivity, 0.3, 1.7, n, 25.0, surface), true, rtol=1e-8)


def test_each_layer_has_its_own_law_and_poorly_resolved_cells_are_masked():
    result = converted(section(), layers=[{"base": 2}, {"surface_conductivity": 0.0075}])
    # Below 2 m, 1/400 = 0.01 S² + 0.0075 S has the root 1/4.
    assert_allclose(result["model"].sample(5, np.arange(5) + 0.5), [0.2, 0.2, 0.1, 0.1, np.nan])
    assert_allclose(result["water_content"][["water_content", "area"]], [[0.2, 20], [0.1, 20]])
    assert result.status == "success" and "Archie and Waxman-Smits" in result.summary

    for suffix in ("csv", "vtu"):
        result["model"].save(f"water.{suffix}")
    assert pd.read_csv("water.csv")["water_content_high"].count() == 40
    assert "nan" not in Path("water.vtu").read_text()


def test_layers_without_depths_follow_the_interfaces():
    sloping = section(interfaces=(np.array([[0.0, 0.9], [10, 3.1]]),))
    model = converted(sloping, layers=[{"porosity": 0.4}, {"water_resistivity": 4}])["model"]
    assert_allclose(model.sample([0.5, 9.5], 1.5), [0.1, 0.2])
    assert "interfaces make 2" in converted(sloping, layers=[{"porosity": 0.4}] * 3).error


def test_an_inversion_that_needs_review_passes_that_on_but_a_wrong_parameter_does_not():
    doubted = converted(AgentResult("needs_review", data={"model": section()}))
    assert doubted.status == converted(doubted).status == "needs_review"
    assert "inversion behind" in doubted.warnings[0]
    flooded = converted(section(), water_resistivity=100)
    assert flooded.status == "needs_review" and converted(flooded).status == "success"


def test_cold_ground_is_wetter_than_it_looks():
    cold = converted(section(), ground_temperature=7)
    assert cold["model"].sample(5, 1) == pytest.approx(0.2 / np.sqrt(1 - 18 * 0.02))
    alike = converted(section(), ground_temperature=7, water_temperature=7)
    assert alike["model"].sample(5, 1) == pytest.approx(0.2)


@pytest.mark.parametrize(("scatter", "spread"), [(0.3, 0), (0, 0.4), (0.3, 0.4)])
def test_the_interval_joins_both_uncertainties_as_the_closed_form_does(scatter, spread):
    sd = 16 * np.sqrt(np.expm1(spread**2))
    result = converted(section(scatter=scatter), water_resistivity_sd=sd, realisations=4000)
    # ln θ = (ln ρw − ln ρ) / 2 + constant, so it is normal.
    expected = 0.2 * np.exp(norm.ppf([0.05, 0.95]) * np.hypot(scatter, spread) / 2)
    assert_allclose(ends(result), expected, rtol=0.02)
    row = result["water_content"].iloc[0]
    assert_allclose(row[["low", "high"]].tolist(), expected, rtol=0.02)
    alone = 0.4 * np.sinh(norm.ppf(0.95) * np.array([scatter, spread]) / 2)
    assert_allclose(row[["width_from_inversion", "width_from_parameters"]].tolist(), alone, 0.03)


def test_the_interval_holds_nine_in_ten_synthetic_truths():
    rng, count = np.random.default_rng(1), 4000
    porosity, m, n = rng.normal([0.4, 1.8, 2.0], [0.03, 0.15, 0.15], (count, 3)).T
    water, clay = np.array([[20.0], [0.001]]) * np.exp(0.2 * rng.normal(size=(2, count)))
    filled = np.exp(rng.uniform(np.log(0.05), 0, count))
    true = 1 / (porosity**m * filled**n / water + clay * filled ** (n - 1))
    along = np.linspace(0, 10, count + 1)
    model = replace(
        section(), edges=along, depths=np.arange(2.0), ground=0 * along, coverage=None,
        resistivity=true * np.exp(0.3 * rng.normal(size=(1, count))),
        depth_of_investigation=np.ones(count), deviations=0.3 * DRAWS[:, :1, :1] * np.ones(count),
    )  # fmt: skip
    fields = converted(
        model, porosity_sd=0.03, cementation=1.8, cementation_sd=0.15, saturation_exponent_sd=0.15,
        water_resistivity=20, water_resistivity_sd=4, surface_conductivity=0.001,
        surface_conductivity_sd=0.0002, realisations=400,
    )["model"].fields  # fmt: skip
    content = porosity * filled
    held = (fields["water_content_low"] <= content) & (content <= fields["water_content_high"])
    assert 0.86 < held.mean() < 0.94


def test_the_seed_alone_decides_the_numbers():
    first, again, other = (
        ends(converted(section(scatter=0.2), porosity_sd=0.05, cementation_sd=0.2, seed=seed))
        for seed in (3, 3, 4)
    )
    assert first == again != other


def test_saturation_above_one_is_kept_and_reported():
    result = converted(section(np.array([[25.0], [400], [400], [400], [400]])))
    assert result["model"].showing("saturation").sample(5, 0.5) == pytest.approx(2)
    assert result["model"].sample(5, 0.5) == 0.4 and result.status == "needs_review"
    assert (
        "exceeds 1 in 25% of Layer 1, and reaches 2.00; pore water of 4 Ω·m" in result.warnings[0]
    )


@pytest.mark.parametrize(
    ("changes", "said"),
    [({"deviations": None}, "too narrow"), ({"fitted": np.zeros(11, bool)}, "does not fit")],
)
def test_a_doubtful_model_needs_review(changes, said):
    result = converted(section(**changes))
    assert result.status == "needs_review" and said in result.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "layer,base,porosity\nsoil,1.5,0.4\nrock,,0.1\n",
        "Site A\r\n\r\nName;Top;Porosity\r\nsoil;0;40 %\r\n;;\r\nrock;1,5;0,1\r\n",
        "Layer\tTop (m)\tBase (m)\tPorosity\nsoil\t0\t1.5\t0.4\nrock\t1.5\t\t10%\n",
    ],
)
def test_a_table_of_layers_reads_as_people_save_it(text):
    Path("layers.csv").write_text(text)
    rows = read_layers("layers.csv")
    assert rows == read_layers(rows) == [
        {"layer": "soil", "base": 1.5, "porosity": 0.4},
        {"layer": "rock", "base": None, "porosity": 0.1},
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("base,porosity\n1,35\n", "layers.csv:2: porosity is 35.*as a fraction"),
        ("base,porosty\n1,0.3\n", "no column 'porosty'"),
        ("base\n3\n2\n", "layers.csv:3: the base, 2 m, is not below 3 m"),
        ("top,base\n0,1\n2,3\n", "top is at 2 m, but the ground above it ends at 1 m"),
        ("layer,base\na,\nb,2\n", "has no base"),
        ("layer,base\na,1\na,2\n", "two layers are called 'a'"),
    ],
)
def test_a_faulty_table_of_layers_is_refused_at_its_line(text, said):
    Path("layers.csv").write_text(text)
    with pytest.raises(GeonbError, match=said):
        read_layers("layers.csv")


def test_contradictions_and_results_without_a_section_are_refused():
    assert "no surface" in converted(section(), law="Archie", surface_conductivity=0.01).error
    assert "holds no model" in converted(AgentResult("success")).error
    assert "resolved well enough" in converted(section(coverage=np.zeros((5, 10)))).error


def test_the_card_shows_what_is_assumed_and_a_series_gets_a_slider(blank_figures):
    models = {"May": section(400.0), "June": section(1600.0), "July": section(100.0)}
    earlier = AgentResult("success", data={"models": models})
    result = geonb.run("water_content", earlier, law="Waxman-Smits", porosity="40%", layers="2")
    card = dict(result.pending.proposal.facts)["Petrophysics"]
    assert "Layer 2, below 2 m, by Waxman-Smits: porosity 0.4 ± 0.05 (spread assumed)" in card
    assert "surface conductivity 0.003 ± 0.0015 S/m (assumed)" in card

    result.pending.approve(law="archie", **SAND)
    means = result["water_content"].groupby("step", sort=False)["water_content"].mean()
    assert_allclose(means, [0.2, 0.1, 0.4])
    assert [frame.title for frame in result.figures["water_content"].frames] == list(models)
    reopened = geonb.open_run(result.run_dir)
    assert_array_equal(reopened["models"]["June"].values, result["models"]["June"].values)
    line = reopened.figures["layer_means"].draw().axes[0].lines[0]
    assert_allclose(line.get_ydata(), means)


def test_field_files_stop_once_and_their_interval_holds_the_truth(blank_figures):
    path = write_unified(measured(sequence(), noise=0.03), Path("line.ohm"))
    given = EXACT | SAND | {"water_resistivity": 8, "relative_error": 0.03}
    result = geonb.run("water_content", path, exclude_steps=["qc", "report"], **given)
    assert {"Mesh", "Petrophysics"} <= dict(result.pending.proposal.facts).keys()

    model = result.pending.approve()["model"]
    assert result.status == "success" and len(result.decisions) == 1 and result["chi2"] < 1.1
    true = 0.4 * np.sqrt(8 / 0.16 / np.where(model.distance < 17, 100, 400))
    low, high = model.fields["water_content_low"], model.fields["water_content_high"]
    assert ((low < true) & (true < high))[np.isfinite(low)].mean() > 0.85
    assert np.nanmedian(high / low) < 2
    assert_allclose(model.sample([8, 30], 1), true[[0, -1]], rtol=0.05)

    again = geonb.run("water_content", str(result.run_dir), approve=True, **EXACT | SAND)
    assert again["model"].sample(30, 1) == pytest.approx(model.sample(30, 1) * np.sqrt(2))

    explorer = result.explore()
    assert explorer.section.title == "Resistivity behind “Water content of line”"
    assert explorer.apply(300)["smoothing"] == 300 and explorer.code.count("geonb.invert(") == 1


@pytest.mark.parametrize(
    "series",
    [
        AgentResult("success", data={"model": section(), "reference_temperature": 25.0}),
        section(note=CORRECTED),
    ],
)
def test_a_series_that_is_corrected_for_temperature_is_not_corrected_twice(series):
    assert "twice" in converted(series, ground_temperature=8).error
    result = converted(series, water_temperature=7)
    assert result["model"].sample(5, 1) == pytest.approx(0.2 * np.sqrt(1 - 18 * 0.02))


def test_separate_inversions_are_not_taken_for_a_series():
    deep = section(1600.0, depths=2 * np.arange(6.0))
    parts = [AgentResult("success", data={"label": n, "model": m}) for n, m in
             (("a", section()), ("b", deep))]  # fmt: skip
    result = converted(AgentResult("success", data={"results": parts}))
    assert_allclose(result["water_content"][["water_content", "area"]], [[0.2, 40], [0.1, 60]])
    assert not result.figures["water_content"].frames and len(result["results"]) == 2
