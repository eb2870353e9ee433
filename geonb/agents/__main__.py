"""`python -m geonb.agents` is `python -m geonb`."""

import runpy

if __name__ == "__main__":
    runpy.run_module("geonb", run_name="__main__")
