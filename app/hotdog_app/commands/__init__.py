"""One module for each command, with `add_flags(parser)` and `run(flags)`."""

from collections.abc import Sequence
from importlib.metadata import version

from hotdog_agents.console import Parser
from hotdog_app.commands import bench, exploit, play, replay, solve, train


def parser() -> Parser:
    top = Parser(prog="hotdog", description="Casino Hot Dog: train, judge and play agents.")
    top.add_argument("--version", action="version", version=version("casino-hotdog"))
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for module in (play, train, bench, solve, exploit, replay):
        name, about = module.__name__.rpartition(".")[2], module.__doc__ or ""
        command = commands.add_parser(name, help=about.partition("\n")[0], description=about)
        module.add_flags(command)
        command.set_defaults(run=module.run)
    return top


def run(argv: Sequence[str] | None) -> int | None:
    top = parser()
    flags = top.parse_args(argv)
    if not hasattr(flags, "run"):
        top.print_help()
        return None
    status: int | None = flags.run(flags)
    return status
