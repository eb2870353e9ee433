import re
import runpy
import sys
from pathlib import Path
from types import ModuleType

import pytest

import geonb
from geonb.workflow import registry

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def python_of(page):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))


def test_the_reference_is_current():
    made = "\n".join(runpy.run_path(ROOT / "docs/make_reference.py")["lines"]())
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == made


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_pages_and_headings(page):
    for name, anchor in re.findall(r"\]\(([\w/.-]+\.md)#?([\w-]*)\)", page.read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (page.parent / name).read_text("utf-8"), re.MULTILINE)
        slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
        assert anchor in ["", *slugs]


@pytest.mark.usefixtures("blank_figures")
def test_the_python_page_runs(capsys):
    exec(python_of("python.md"), {"__name__": "page"})
    assert "keeps least" in capsys.readouterr().out and Path("section.pdf").exists()


@pytest.mark.slow
@pytest.mark.usefixtures("blank_figures")
def test_the_quasi_3d_page_runs():
    exec(python_of("quasi-3d.md"), {"__name__": "page"})
    assert Path("deliver/modem/ModEM_Model.rho").read_text().startswith("# Quasi-3D")


def test_the_example_workflow_runs(monkeypatch, line):
    package = ModuleType("my_package")
    monkeypatch.setitem(sys.modules, "my_package", package)
    exec(python_of("development.md"), vars(package))
    known = (*registry.catalogues(), package.CATALOGUE)
    monkeypatch.setattr(registry, "catalogues", lambda: known)
    assert geonb.ask("count the stations in ./line")["n"] == 5
