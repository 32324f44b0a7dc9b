"""The same semidefinite program in coordinates where its feasible set is round.

After a fast convergence the last iterates are far closer to the optimum than the solver can resolve. A point in the
middle of the feasible set shows which directions are thin, and those are stretched, in more digits than floats have.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import arb, arb_mat

from boundcheck.arithmetic.real import Real
from boundcheck.prove.sdp import Sdp, Solution

ROUNDS = 4
MAX_KEYS = 450
_THINNEST = 1e-6  # share of its expected size to which one round trusts a square or a slack
_RESOLVED = 1e-3


def sharpenings(sdp: Sdp) -> Iterator[Sdp]:
    """The program itself, and then ever sharper forms of it."""
    yield sdp
    for _ in range(ROUNDS if len(sdp.keys) <= MAX_KEYS else 0):
        if (middle := sdp.solve(unit=1e100)) is None:  # in so large a unit the objective is 0
            return
        yield (sdp := Sharpened(sdp, middle))


def is_resolved(solution: Solution) -> bool:
    return solution.attained > _RESOLVED * solution.unit


def at_most(solution: Solution) -> float:
    """The most that the value may turn out to be, once it is resolved."""
    return solution.attained if is_resolved(solution) else max(solution.value, _RESOLVED * solution.unit)


class Sharpened(Sdp):
    """The Gram matrix changes by a congruence and the free unknowns by any linear map, so multipliers carry over."""

    def __init__(self, sdp: Sdp, middle: Solution) -> None:
        vars(self).update(vars(sdp))
        free, inner = slice(1, 1 + len(self.free)), slice(1 + len(self.free), None)
        old = sdp.table if isinstance(sdp, Sharpened) else _table(sdp)
        table, axes = _floats(old)[:-1], np.diag(sdp.lengths)
        for block in filter(None, self.squared):
            spectrum, turn = np.linalg.eigh(sdp.gram(middle)[np.ix_(block, block)])
            axes[np.ix_(block, block)] = sdp.lengths[block, None] * turn * np.sqrt(np.maximum(spectrum, _THINNEST))
        change = np.eye(len(self.keys), dtype=object)
        change[inner, inner] = _congruence(np.frompyfunc(arb, 1, 1)(axes), self.keys[inner])
        slacks = np.maximum(table @ middle.primal, _THINNEST * abs(table * sdp.scales).max(axis=1))
        table = table @ change.astype(float) / np.where(slacks > 0, slacks, 1)[:, None]
        change[free] = _absorbing(table, free)
        step = _exact(change)
        self.table: arb_mat = old * step
        self.back: arb_mat = sdp.back * step if isinstance(sdp, Sharpened) else step
        self.axes: np.ndarray = sdp.axes @ axes if isinstance(sdp, Sharpened) else axes
        self.rows, self.columns = np.nonzero(table := _floats(self.table))
        self.data = table[self.rows, self.columns]
        self.expect(np.ones(len(axes)), 1)

    def vectors(self, solution: Solution, cut: float) -> np.ndarray:
        return self.axes @ super().vectors(solution, cut)

    def values(self, solution: Solution) -> dict[Any, float]:
        return dict(zip(self.free, _floats(self.back * _exact(solution.primal[:, None]))[1:, 0], strict=False))


def _congruence(axes: np.ndarray, keys: list[tuple[int, int]]) -> np.ndarray:
    """The entries of axes·G·axesᵀ in those of G."""
    i, j = np.array(keys).T
    return axes[np.ix_(i, i)] * axes[np.ix_(j, j)] + np.where(i == j, 0, axes[np.ix_(i, j)] * axes[np.ix_(j, i)])


def _absorbing(table: np.ndarray, free: slice) -> np.ndarray:
    """The free unknowns in new ones whose columns are orthonormal, and orthogonal to all the others."""
    norms = np.linalg.norm(table[:, free], axis=0)
    left, sizes, right = np.linalg.svd(table[:, free] / norms.clip(1e-300), full_matrices=False)
    kept = sizes > 1e-11
    inverse = np.zeros((len(norms), len(norms)))
    inverse[:, : kept.sum()] = right[kept].T / sizes[kept] / np.where(norms > 0, norms, np.inf)[:, None]
    change = -inverse[:, : kept.sum()] @ left[:, kept].T @ table
    change[:, free] = inverse
    return change


def _table(sdp: Sdp) -> arb_mat:
    return _exact([[form.get(key, 0) for key in sdp.keys] for form in sdp.forms])


def _exact(rows: Any) -> arb_mat:
    return arb_mat([[Real(x).raw for x in row] for row in np.array(rows, dtype=object)])


def _floats(matrix: arb_mat) -> np.ndarray:
    return np.array(matrix.tolist(), dtype=float)
