"""`boundcheck verify` with two workers beside one, as a user runs it."""

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.timing import Row
from boundcheck import catalogue

THEOREMS = list(catalogue.record())[::5]  # as many as the benchmark has time for


def rows() -> Iterator[Row]:
    name = f"verify, {len(THEOREMS)} theorems"
    _verify(jobs=2)  # compiles the kernels
    (ours, verdicts), (peer, expected) = _verify(jobs=2), _verify(jobs=1)
    if verdicts != expected:
        raise AssertionError(f"two workers give {verdicts}, and one gives {expected}")
    yield {"group": "jobs", "name": name, "ours_s": ours, "peer": "one worker", "peer_s": peer}


def _verify(jobs: int) -> tuple[float, list[tuple[object, ...]]]:
    command = [str(Path(sys.executable).with_name("boundcheck")), "verify", *THEOREMS, "--json", "--fresh"]
    with TemporaryDirectory() as folder:
        start = perf_counter()
        output = subprocess.check_output([*command, "--jobs", str(jobs), "--out", folder])
        seconds = perf_counter() - start
    return seconds, [(result["id"], result["verdict"], result["tightness"]) for result in json.loads(output)["results"]]
