"""The `holdfast` command."""

import importlib

import click

# Loaded on demand, so that the server starts without the offline commands and their libraries.
COMMANDS = {
    "serve": "function.serve",
    "plan": "function.cli.commands.plan",
    "render": "function.cli.commands.render",
    "check": "function.cli.commands.check",
    "orphans": "function.cli.commands.orphans",
    "ceiling": "function.cli.commands.ceiling",
    "pre-delete": "function.cli.commands.pre_delete",
}


class LazyGroup(click.Group):
    """Imports a command when it is run."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        """Return every command's name."""
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        """Import one command."""
        if cmd_name not in COMMANDS:
            raise click.NoSuchCommand(cmd_name, possibilities=COMMANDS, ctx=ctx)
        command: click.Command = importlib.import_module(COMMANDS[cmd_name]).command
        return command


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="function-holdfast", prog_name="holdfast")
def cli() -> None:
    """Turn short claims into cloud resources that keep their data."""


if __name__ == "__main__":
    cli()
