"""The `geonb` command."""

import click

from geonb._version import __version__
from geonb.cli import batch, chat, decisions, handover, jobs, notebooks, pricing, report, tasks, zoo
from geonb.cli.base import Group
from geonb.mcp_server.command import mcp


@click.group(cls=Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="geonb")
def main() -> None:
    """From geophysical field files to an approved, replayable model.

    Exit codes: 0 success, 1 failed, 2 usage, 3 needs review, 4 waiting for approval.
    """


for command in (*notebooks.COMMANDS, *jobs.COMMANDS, *chat.COMMANDS, *decisions.COMMANDS):
    main.add_command(command)
for command in (*report.COMMANDS, *handover.COMMANDS):
    main.add_command(command)
main.add_command(pricing.pricing)
main.add_command(zoo.zoo)
main.add_command(mcp)
main.add_command(batch.batch)
main.add_command(tasks.tasks)
