"""The worst case of a model, as a semidefinite program for Clarabel."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import chain, compress
from math import sqrt
from typing import Any

import numpy as np

from boundcheck.evidence.certificates.gram import CONSTANT, Linear
from boundcheck.evidence.certificates.model import Model, Role
from boundcheck.evidence.certificates.signs import Unproved


@dataclass(frozen=True)
class Solution:
    value: float  # of the dual, which includes what the margin costs
    attained: float  # by the primal
    multipliers: np.ndarray
    shares: np.ndarray  # the multipliers, each relative to the size of its inequality
    primal: np.ndarray  # for each key, in the program's coordinates
    unit: float  # of the objective. The solver is accurate to about 1e-8 of it


class Sdp:
    """Maximise the objective over Gram matrices. A basis vector whose square occurs nowhere has a free row."""

    def __init__(self, model: Model, objective: Linear, length: float, without: Collection[str] = ()) -> None:
        implied = ["coercive", *(["descent", "smooth", "curvature"] if model.interpolates else [])]
        self.model, self.inequalities = model, list(model.inequalities({*implied, *without}).values())
        self.forms = [*(each.form() for each in self.inequalities), objective]
        data = np.fromiter(map(float, chain(*(form.values() for form in self.forms))), dtype=float)
        present = data != 0
        if not present.any():
            raise Unproved("the program is empty")
        key_of_cell = list(compress(chain(*self.forms), present.tolist()))
        keys = dict.fromkeys(key_of_cell)
        blocks = len(model.blocks)
        self.squared = [[i for i in range(b, len(model.basis), blocks) if (i, i) in keys] for b in model.blocks]
        triangles = [(i, j) for block in self.squared for j in block for i in block if i <= j]
        inside = {CONSTANT, *triangles}
        self.free = [key for key in keys if key not in inside]
        self.keys: list[Any] = [CONSTANT, *self.free, *triangles]
        place = {key: column for column, key in enumerate(self.keys)}
        self.rows = np.arange(len(self.forms)).repeat([len(form) for form in self.forms])[present]
        self.columns, self.data = np.array([place[key] for key in key_of_cell]), data[present]
        constants = model.constants
        known = [constants.lipschitz, None if constants.smooth is None else constants.smooth * length]
        slopes = [float(x) for x in known if x is not None and float(x)] or [1 / length]
        by_role = {Role.POSITION: length, Role.GRADIENT: slopes[0], Role.CHANGE: min(slopes)}
        self.expect(np.array([by_role[role] for _, role in model.basis]), length * min(slopes))

    def expect(self, lengths: np.ndarray, value: float) -> None:
        """Scale each unknown by the size that it should have, with the √2 of Clarabel's triangles."""

        def scale(key: Any) -> float:
            if isinstance(key, str):
                return value
            return lengths[key[0]] * lengths[key[1]] / (1 if key[0] == key[1] else sqrt(2))

        self.lengths, self.scales = lengths, np.array([1, *map(scale, self.keys[1:])])

    def gram(self, solution: Solution) -> np.ndarray:
        """Of the basis, each vector divided by its expected length."""
        gram = np.zeros((len(self.model.basis),) * 2)
        for place, (i, j) in enumerate(self.keys[1 + len(self.free) :], start=1 + len(self.free)):
            gram[i, j] = gram[j, i] = solution.primal[place] / (self.lengths[i] * self.lengths[j])
        return gram

    def vectors(self, solution: Solution, cut: float) -> np.ndarray:
        """Coordinates for the basis, in rows, less the eigenvalues below a share. No inner product may be free."""
        spectrum, axes = np.linalg.eigh(self.gram(solution))
        kept = spectrum > cut * spectrum[-1]
        return self.lengths[:, None] * axes[:, kept] * np.sqrt(spectrum[kept])

    def values(self, solution: Solution) -> dict[Any, float]:
        """Of the free keys."""
        return dict(zip(self.free, solution.primal[1:], strict=False))

    def solve(self, margin: float = 0, unit: float | None = None, slack: float = 0) -> Solution | None:
        """The remainder keeps the margin, in the objective's unit. The primal keeps the slack in each inequality."""
        import clarabel
        from scipy import sparse

        count, data = len(self.inequalities), self.data * self.scales[self.columns]
        norms = np.zeros(count + 1)
        np.maximum.at(norms, self.rows, abs(data))
        norms[norms == 0] = 1
        norms[-1] = unit or norms[-1]
        data /= norms[self.rows]
        costs, goal = np.zeros(count + 1), np.zeros(len(self.keys))
        is_cost, is_goal = self.columns == 0, self.rows == count
        costs[self.rows[is_cost]], goal[self.columns[is_goal]] = data[is_cost], data[is_goal]
        diagonal = np.array([not isinstance(key, str) and key[0] == key[1] for key in self.keys[1:]])
        signed = np.array([row for row, each in enumerate(self.inequalities) if not each.equality], dtype=int)
        body, height = ~is_cost & ~is_goal, len(self.keys) - 1
        places = np.append(self.columns[body] - 1, height + np.arange(len(signed))), np.append(self.rows[body], signed)
        entries = np.append(data[body], -np.ones(len(signed)))
        matrix = sparse.csc_array((entries, places), (height + len(signed), count))
        cones = [clarabel.ZeroConeT(len(self.free))]
        cones += [clarabel.PSDTriangleConeT(len(block)) for block in self.squared if block]
        cones += [clarabel.NonnegativeConeT(len(signed))]
        right = np.append(-goal[1:] - margin * diagonal, np.zeros(len(signed)))
        answer = _minimise(costs[:-1] - slack, matrix, right, cones)
        if answer is None:
            return None
        shares, primal = answer[0], answer[1][:height]
        return Solution(
            value=norms[-1] * (costs[:-1] @ shares + costs[-1]),
            attained=norms[-1] * (goal[1:] @ primal + costs[-1]),
            multipliers=shares * norms[-1] / norms[:-1],
            shares=shares,
            primal=np.append(1, primal) * self.scales,
            unit=norms[-1],
        )


def _minimise(costs: np.ndarray, matrix: Any, right: np.ndarray, cones: list[Any]) -> tuple[np.ndarray, ...] | None:
    """The variables and the duals, whatever their accuracy: an answer is judged by the exact check alone."""
    import clarabel

    if not np.isfinite(np.concatenate([costs, matrix.data, right])).all():
        return None
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_threads, settings.max_iter = False, 1, 60
    settings.chordal_decomposition_enable = False  # the matrices are dense, and already scaled
    settings.equilibrate_enable = settings.iterative_refinement_enable = False
    try:
        answer = clarabel.DefaultSolver(type(matrix)((len(costs),) * 2), costs, matrix, right, cones, settings).solve()
    except BaseException as error:
        if type(error).__name__ != "PanicException":  # how Clarabel reports a failed eigendecomposition
            raise
        return None
    found = np.array(answer.x), np.array(answer.z)
    return None if "Infeasible" in str(answer.status) or not np.isfinite(np.concatenate(found)).all() else found
