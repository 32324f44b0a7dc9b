"""The commands and their options."""

import os
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _add_output(command: ArgumentParser) -> None:
    command.add_argument("--seed", type=int, default=0, metavar="N", help="the same seed gives the same result")
    command.add_argument("--out", type=Path, default=Path("reports"), metavar="DIR", help="default: reports")
    command.add_argument("--json", action="store_true", help="print one JSON document and nothing else")


def _add_search(command: ArgumentParser, effort: float) -> None:
    _add_output(command)
    add = command.add_argument
    add("--budget", type=float, metavar="SECONDS", help="a cap on the search for each claim")
    add("--effort", type=float, metavar="X", help=f"the length of the search, about 2 s a unit; default: {effort:g}")
    command.set_defaults(usual_effort=effort)
    add("--alpha", type=float, default=1e-6, metavar="P", help="the chance of refuting a true claim; default: 1e-6")
    add("--jobs", type=_positive, default=_cores(), metavar="N", help="claims audited at once; default: one a core")
    add("--scheduler", metavar="ADDRESS", help="audit on the Dask cluster with this scheduler")
    add("--map", default="", metavar="X,Y", help="the two symbols over which to map measured / bound")
    add("--fresh", action="store_true", help="use no result of an earlier run")


def parser() -> ArgumentParser:
    """Each command is stored as a module of this package and a function in it: `verify` is `audits.verify_command`."""
    root = ArgumentParser(prog="boundcheck", description="Audit the bounds of learning theory.")
    commands = root.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.set_defaults(command=(module, f"{name}_command"))
        return added

    verify = command("verify", "audits", "audit the built-in theorems, and compare with the verdicts on record")
    verify.add_argument("ids", nargs="*", metavar="ID", help="a theorem or a paper; default: all")
    _add_search(verify, effort=1)

    audit = command("audit", "audits", "audit your own claims")
    audit.add_argument("files", nargs="+", type=Path, metavar="FILE", help="a claim file, or a Python file of claims")
    _add_search(audit, effort=6)

    mutate = command("mutate", "audits", "change a claim in small ways, and show which changes the search breaks")
    mutate.add_argument("target", metavar="ID|FILE")
    _add_search(mutate, effort=1)

    replay = command("replay", "replays", "re-check a witness or a certificate, with no search")
    replay.add_argument("file", type=Path, metavar="WITNESS.json")
    replay.add_argument("--latex", action="store_true", help="describe the witness in LaTeX")

    command("list", "browsing", "list the built-in theorems").add_argument("--json", action="store_true")

    show = command("show", "browsing", "print a built-in theorem")
    show.add_argument("id", metavar="ID")
    show.add_argument("--toml", action="store_true", help="as a claim file to start from")

    experiments = command("experiment", "experiments", "run a paper's experiment").add_subparsers(required=True)
    auc = experiments.add_parser("auc", help="the stability experiment of Lei et al., Section 6")
    auc.set_defaults(command=("experiments", "auc_command"))
    auc.add_argument("--data", type=Path, metavar="FILE", help="LIBSVM or CSV; default: the breast cancer data")
    auc.add_argument("--label", metavar="COLUMN", help="the name or number of a table's label column")
    _add_output(auc)
    mixing = experiments.add_parser("mixing", help="fit a chain to a series, and hold its gap against Fu et al.")
    mixing.set_defaults(command=("experiments", "mixing_command"))
    mixing.add_argument("--data", type=Path, metavar="FILE", help="a CSV file; default: a stated chain")
    mixing.add_argument("--column", metavar="COLUMN", help="the name or number of the column that holds the series")
    _add_output(mixing)
    return root
