"""Run the groups, print each row, and write them all to one file."""

import argparse
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from statistics import geometric_mean

from benchmarks.timing import Row
from boundcheck.textfiles import write_text

GROUPS = ("jobs", "runs", "solves", "sdp")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; default: all")
    parser.add_argument("--out", type=Path, default=Path("reports/benchmark.json"), metavar="FILE")
    arguments = parser.parse_args()
    if unknown := set(arguments.groups) - set(GROUPS):
        parser.error(f"unknown group {min(unknown)!r}")
    rows: list[Row] = []
    for group in arguments.groups or GROUPS:
        ratios = []
        with _cores(2 if group == "jobs" else 1):
            for row in import_module(f"benchmarks.{group}").rows():
                rows.append(row)
                ratios.append(row["peer_s"] / row["ours_s"])
                times = f"{row['ours_s']:9.5f} s  {row['peer']:>10} {row['peer_s']:9.5f} s"
                print(f"{group:7}{row['name']:52} {times} {ratios[-1]:6.1f}×", flush=True)
        print(f"{group}: {geometric_mean(ratios):.1f}× in geometric mean, {min(ratios):.1f}× at least\n")
        write_text(arguments.out, json.dumps({"rows": rows}, indent=1) + "\n")


@contextmanager
def _cores(count: int) -> Iterator[None]:
    """Hold this thread, and the threads and processes that it starts, to so many cores. Only Linux can."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


if __name__ == "__main__":
    main()
