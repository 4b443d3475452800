"""From a command line to the command that it names."""

from collections.abc import Sequence
from importlib.metadata import version

from hotdog_agents.console import Parser, add_trust_flag
from hotdog_agents.policies.trust import no_class_named
from hotdog_app.commands import bench, compare, exploit, play, replay, shared_flags, solve, train
from hotdog_app.commands.shared_flags import add_flag

COMMANDS = {
    "play": play,
    "train": train,
    "compare": compare,
    "bench": bench,
    "solve": solve,
    "exploit": exploit,
    "replay": replay,
}
LOADING_AGENTS = ("play", "train", "compare", "bench", "exploit")


def run(argv: Sequence[str] | None) -> int | None:
    """Run the command that the arguments name, or print the help. Returns any exit status."""
    parser = _parser()
    flags = parser.parse_args(argv)
    if not hasattr(flags, "run"):
        parser.print_help()
        return None
    with no_class_named(), shared_flags.models(flags):
        status: int | None = flags.run(flags)
    return status


def _parser() -> Parser:
    parser = Parser(prog="hotdog", description="Casino Hot Dog: train, judge and play agents.")
    parser.add_argument("--version", action="version", version=version("casino-hotdog"))
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, module in COMMANDS.items():
        description = module.__doc__ or ""
        first_line = description.partition("\n")[0]
        subparser = subparsers.add_parser(name, help=first_line, description=description)
        module.add_flags(subparser)
        if name in LOADING_AGENTS:
            add_trust_flag(subparser)
            shared_flags.add_models(subparser)
        if module is not play:
            add_flag(subparser, "--json", "print one JSON object, and no more")
        if module not in (play, train):
            about = (
                "let an output replace any file, and not only an earlier output of the same kind"
            )
            add_flag(subparser, "--overwrite", about)
        subparser.set_defaults(run=module.run)
    return parser
