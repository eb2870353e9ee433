"""`%qc`, `%invert`, `%workflow` and `%%agent`. Loading this imports nothing heavy."""

from typing import Any

from IPython.core.magic import Magics, cell_magic, line_magic, magics_class, no_var_expand

LINE_MAGICS = ("qc", "invert", "workflow")


@magics_class
class GeonbMagics(Magics):
    # IPython's own expansion drops quotes and turns "$5" into "5", so geonb looks names up.

    @no_var_expand
    @line_magic
    def qc(self, line: str) -> Any:
        """Check a survey: `%qc data/line3`. `%qc --help` lists the options."""
        return self._run("qc", line)

    @no_var_expand
    @line_magic
    def invert(self, line: str) -> Any:
        """Invert a survey, once approved: `%invert data/line3`. `--help` lists the options."""
        return self._run("invert", line)

    @no_var_expand
    @line_magic
    def workflow(self, line: str) -> Any:
        """Run a named workflow: `%workflow invert_1d data/line3`. `--help` lists the options."""
        return self._run("workflow", line)

    @no_var_expand
    @cell_magic
    def agent(self, line: str, cell: str) -> Any:
        """Do what the rest of the cell asks for in plain English. `--help` lists the options."""
        return self._run("agent", line, cell)

    def _run(self, magic: str, line: str, cell: str = "") -> Any:
        from geonb.notebook.cell import run_magic

        return run_magic(self.shell, magic, line, cell)


def register(shell: Any) -> None:
    shell.register_magics(GeonbMagics)
    for key in (*(f"%{name}" for name in LINE_MAGICS), "%%agent"):
        shell.set_hook("complete_command", _complete, str_key=key)


def _complete(shell: Any, event: Any) -> list[str]:
    from geonb.notebook.line import completions

    return completions(
        event.command.lstrip("%"), event.text_until_cursor, event.symbol, shell.user_ns
    )
