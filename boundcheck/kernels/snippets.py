"""The source that atoms and domains carry, and how it is placed in a kernel.

A snippet is Python for one point `x` of one block. It indexes its part's arrays by their names, as `rows[z, k, j]`,
and `D` and `K` are the lengths of the axes d and k. A line that mentions `j` holds for every coordinate, and
`name = sum(...)` or `name = top(...)` reduces over them. It may compare only with `>`, and branches with `where`.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto
from textwrap import dedent

from boundcheck.problems.parts import Part

PACK = 8
Lines = list[str]

# The coupling's snippet has a second point y, with its gradient h and coordinates i.
COUPLING = """
    for k in range(K):
        score_w = sum(left[z, k, j] * x[j])
        score_v = sum(right[z, k, i] * y[i])
        g[j] += (share * score_v) * left[z, k, j]
        h[i] -= (share * score_w) * right[z, k, i]
"""


class Packing(Enum):
    RUNS = auto()  # a pack holds one coordinate of eight runs
    ONE = auto()  # it holds a whole block of one run
    SEVERAL = auto()  # it holds eight coordinates of one run

    def count(self, dimension: str) -> str:
        """The packs in a vector."""
        if self is not Packing.SEVERAL:
            return dimension if self is Packing.RUNS else "1"
        return str(-(-int(dimension) // PACK)) if dimension.isdigit() else f"(({dimension} + {PACK - 1}) // {PACK})"


@dataclass(frozen=True)
class Placed:
    """A part, with a label that sets its names apart and an expression for the length of each axis."""

    part: type[Part]
    label: str
    lengths: Mapping[str, str]
    packing: Packing
    alike: frozenset[str] = frozenset()  # the arrays that are the same for every example

    def unpack(self) -> Lines:
        """Name its arrays, which lie one after another from `cursor`, and move past them."""
        lines = []
        for name, axes in self.part.shapes.items():
            lines.append(f"{name}_{self.label} = {'cursor' if axes else 'cursor[0]'}")
            lines.append(f"cursor = at(cursor, {self._size(axes)})")
        return lines

    def fill(self, snippet: str, *, drawn: bool = False, **names: str) -> Lines:
        """The snippet, with its free names replaced. If z is drawn, each run has its own."""
        names |= {axis.upper(): length for axis, length in self.lengths.items()}
        names |= {name: f"{name}_{self.label}" for name in self.part.shapes}
        unrolled = re.sub(
            r"for k in range\((?:(\d), )?K\):\n((?: .*\n)+)", self._unroll, dedent(snippet).strip() + "\n"
        )
        flat = re.sub(r"(\w+)\[([\w, ]+)\]", lambda match: self._read(match, drawn), unrolled)
        return re.sub(r"\w+", lambda word: names.get(word[0], word[0]), flat).splitlines()

    def _unroll(self, loop: re.Match[str]) -> str:
        """A short loop over k is written out, so that its lines can share their loops over the coordinates."""
        if self.lengths["k"] not in ("1", "2", "3"):
            return loop[0]
        rows = range(int(loop[1] or 0), int(self.lengths["k"]))
        return "".join(re.sub(r"\bk\b", str(k), dedent(loop[2])) for k in rows)

    def _size(self, axes: str) -> str:
        return " * ".join(self.lengths[axis] for axis in axes) or "1"

    def _read(self, match: re.Match[str], drawn: bool) -> str:
        name, indices = match[1], match[2].split(", ")
        if (axes := self.part.shapes.get(name)) is None:
            return match[0]
        if name in self.alike:
            indices[0], drawn = "0", False
        strides = [self._size(axes[place + 1 :]) for place in range(len(axes))]
        steps = [f"{index} * {stride}".removesuffix(" * 1") for index, stride in zip(indices, strides, strict=True)]
        if drawn and self.packing is Packing.RUNS:
            lengths = [self.lengths[axis] for axis in axes[1:]]
            paired = all(map(str.isdigit, lengths)) and set(lengths) - {"1"}
            return f"{'gather_paired' if paired else 'gather'}({name}, z, {strides[0]}, {' + '.join(steps[1:]) or 0})"
        if self.packing is Packing.RUNS or indices[-1] not in "ij":
            return f"{name}[{' + '.join(steps)}]"
        return f"load({name}, {' + '.join(steps)} * {PACK})"


def under(header: str, lines: Lines) -> Lines:
    return [header, *(f"    {line}" for line in lines)]
