import asyncio
import sys

import pytest

import geonb
from geonb.assistant import create_agent
from geonb.assistant.tools.connection import mcp_catalogue
from geonb.settings import AGENT_CONFIG


@pytest.mark.slow
def test_the_model_is_given_the_catalogue_only_if_that_is_asked_for(model_server, tmp_path):
    model_server.script(lambda request: "It offers tools.")

    async def in_a_kernel():
        return create_agent(mcp=True).run("What does the server offer?")

    assert asyncio.run(in_a_kernel()).llm_interpretation == "It offers tools."
    create_agent().run("What does the server offer?")
    AGENT_CONFIG.mcp = True
    geonb.ask("Tell me a little about what your server offers")
    by_argument, unasked, by_setting = model_server.requests
    for words in ("run_recipe(recipe)", "borehole://dataset/{name}", "- refraction: Invert first"):
        assert words in by_argument.text and words in by_setting.text and words not in unasked.text
    assert str(tmp_path) not in by_argument.text and "run_recipe" not in by_argument.tools


def test_a_server_that_does_not_start_is_an_error(tmp_path):
    with pytest.raises(geonb.GeonbError, match=r"gave no catalogue: .*does not exist"):
        mcp_catalogue(tmp_path / "gone")


def test_the_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(geonb.GeonbError, match=r"geonb\[mcp\]"):
        mcp_catalogue(tmp_path)
