"""Losses of a linear score on given rows of data, and samples that are made of those rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array
from boundcheck.claims.losses import Terms, y
from boundcheck.claims.point import Point
from boundcheck.errors import BadInput, NoWitness
from boundcheck.problems.atoms import ATOMS, Atom, Hinge, Quadratic
from boundcheck.problems.domains import Domain
from boundcheck.problems.instance import Samples
from boundcheck.problems.problem import Block, Problem


@dataclass(frozen=True, eq=False)
class Selection(Samples):
    """An instance whose examples are rows of a claim's data. As a distribution, it is uniform on them."""

    rows: tuple[int, ...]  # numbered from 1
    feature_scale: Array  # always 1. Replay moves it in its last digits, to see what rounding can do
    counts: tuple[int, ...] | None = None
    swap: tuple[int, int] | None = None
    comparator: Array | None = None

    @property
    def examples(self) -> int:
        return len(self.rows)

    @property
    def odds(self) -> tuple[int, ...]:  # type: ignore[override]
        return (1,) * len(self.rows)

    def map(self, convert: Callable[[Array], Array]) -> Selection:
        comparator = None if self.comparator is None else convert(self.comparator)
        return replace(self, feature_scale=convert(self.feature_scale), comparator=comparator)

    def check_shapes(self) -> None:
        if not self.rows or np.shape(self.feature_scale) or len(set(self.rows)) < len(self.rows):
            raise BadInput("expected distinct rows, and one number as the scale of the features")


def score_problem(groups: Sequence[tuple[Array, Terms]], numbers: Array, domain: Domain, point: Point) -> Problem:
    """Each group is some rows of `numbers`, a label and the features, with the terms of their loss."""
    labels, features = numbers[:, 0], numbers[:, 1:]

    def table(entries: Callable[[Terms], Sequence[Sequence[Array]]], width: int) -> Array:
        """[width, m, k], for k entries of that many expressions. A group with fewer gets zeros."""
        found = arrays.like(numbers, np.zeros((width, len(labels), max(len(entries(terms)) for _, terms in groups))))
        for rows, terms in groups:
            for k, entry in enumerate(entries(terms)):
                for place, expression in enumerate(entry):
                    found[place, rows, k] = point(expression, **{y.name: labels[rows]})
        if not arrays.finite(found):
            raise NoWitness("a coefficient of the loss has no value")
        return found

    constant, slope, penalty = table(lambda terms: [(terms.constant, terms.slope, terms.penalty)], 3)
    others: list[Atom] = []
    for kind in sorted({ridge.kind for _, terms in groups for ridge in terms.ridges}):
        weight, scale, offset = table(lambda terms, kind=kind: [r[1:] for r in terms.ridges if r.kind == kind], 3)  # type: ignore[misc]
        others.append(ATOMS[kind](weight, scale[..., None] * features[:, None], offset))  # type: ignore[call-arg]
    if most := max(len(terms.lines) for _, terms in groups):
        slopes, offsets = table(lambda terms: _padded(terms.lines, most), 2)
        others.append(Hinge(0 * labels + 1, features, slopes, offsets))
    quadratic = Quadratic(constant[:, 0], slope * features, 2 * penalty + 0 * features)
    return Problem((Block(domain, quadratic, tuple(others)),))


def restricted(problem: Problem, rows: Array) -> Problem:
    """With these examples only."""
    (block,) = problem.blocks
    quadratic, *others = (atom.map(lambda array: array[rows]) for atom in block.atoms)
    return Problem((Block(block.domain, quadratic, tuple(others)),))  # type: ignore[arg-type]


def _padded(lines: Sequence[tuple[Array, Array]], count: int) -> list[tuple[Array, Array]]:
    """With lines that lie below the first, and so never count."""
    lines = lines or [(0 * y, 0 * y)]
    return [*lines, *((lines[0][0], lines[0][1] - 1) for _ in range(count - len(lines)))]
