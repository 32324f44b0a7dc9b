"""Atoms with kinks. Each is weight·max_y y·(rows·x + offsets) over a set of dual points y."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, dot, largest, maximum, norm, smallest
from boundcheck.errors import BadInput, NoWitness, Undecided
from boundcheck.problems.atoms.base import Atom, Conic, Examples, magnitude, scaled_range
from boundcheck.problems.domains import Domain
from boundcheck.problems.parts import MAX_NUMBERS, Range


class Kinked(Atom):
    degree = 1
    weight: Array

    @abstractmethod
    def pieces(self) -> tuple[Array, Array]:
        """The rows [m, k, d] and offsets [m, k] of the dual form."""

    def dual_point(self, y: Array) -> Array:
        """Any numbers, moved into the dual set: here the simplex."""
        y = maximum(y, 0)
        y = y + ~above(y.sum(axis=-1, keepdims=True), 0)
        return y / y.sum(axis=-1, keepdims=True)

    @staticmethod
    def conic(cp: Any, scores: Any, duals: Any) -> Conic:
        return Conic(cp.max(scores, axis=1), np.zeros(duals.shape[0]), [duals >= 0, cp.sum(duals, axis=1) == 1])

    def minorant(self, x: Array, y: Array) -> tuple[Array, Array]:
        """For points [R, d] and duals [R, m, k]: the value and slope of an affine function below each convex atom."""
        rows, offsets = self.pieces()
        y = self.dual_point(y) * self.weight[:, None]
        slope = (y[..., None] * rows).sum(axis=-2)
        return dot(slope, x[:, None]) + dot(y, offsets), slope

    def curvature(self) -> Range:
        return scaled_range(self.weight, Range(0, np.inf))

    def _refuse_ties(self, margin: Array, size: Array, z: Examples) -> None:
        if (~above(margin, arrays.rounding(size)) & (self.weight[z] != 0)).any():
            raise (Undecided if arrays.is_exact(margin) else NoWitness)("an iterate lands on a kink")

    def _winner(self, scores: Array, size: Array, z: Examples) -> Array:
        """Marks the one largest score."""
        order = np.argsort(arrays.lower(scores), axis=-1)
        best = np.arange(scores.shape[-1]) == order[..., -1:]
        self._refuse_ties(largest(scores) - largest(np.where(best, -np.inf, scores)), size, z)
        return best


class Planes(Kinked):
    """weight·max_k (rows_k·x + offsets_k), however the rows are stored."""

    rows: Array
    offsets: Array

    def pieces(self) -> tuple[Array, Array]:
        return self.rows, self.offsets

    def value(self, x: Array, z: Examples) -> Array:
        return self.weight[z] * largest(dot(self.rows[z], x[..., None, :]) + self.offsets[z])

    def gradient(self, x: Array, z: Examples) -> Array:
        linear = dot(self.rows[z], x[..., None, :])
        best = self._winner(linear + self.offsets[z], largest(abs(linear)), z)
        rows = np.broadcast_to(self.rows[z], (*best.shape, x.shape[-1]))
        return self.weight[z][..., None] * rows[best].reshape(*best.shape[:-1], -1)

    def values_on(self, domain: Domain) -> Range:
        low, high = (largest(end + self.offsets) for end in domain.span(self.rows))
        on_average = domain.span(self.rows.sum(axis=1)).low + self.offsets.sum(axis=1)
        return scaled_range(self.weight, Range(maximum(low, on_average / self.offsets.shape[1]), high))

    def gradients_on(self, domain: Domain) -> tuple[Range, Array]:
        coordinates = Range(smallest(self.rows, axis=1), largest(self.rows, axis=1))
        return scaled_range(self.weight[:, None], coordinates), abs(self.weight) * largest(norm(self.rows))


@dataclass(frozen=True, eq=False)
class MaxAffine(Planes):
    """Any rows: absolute values, dead zones and corners."""

    kind = "max-affine"
    shapes: ClassVar = {"weight": "m", "rows": "mkd", "offsets": "mk"}
    kernel = """
        best, second, winner, size = -inf, -inf, 0.0, 0.0
        for k in range(K):
            linear = sum(rows[z, k, j] * x[j])
            score, size = linear + offsets[z, k], max(size, abs(linear))
            winner = where(score > best, k, winner)
            best, second = max(score, best), max(second, min(score, best))
        pull = share * weight[z]
        ties += where(best - second > ROUNDING * size, 0.0, abs(pull))
        for k in range(K):
            g[j] += where(abs(winner - k) > 0.0, 0.0, pull) * rows[z, k, j]
    """
    weight: Array
    rows: Array
    offsets: Array


@dataclass(frozen=True, eq=False)
class Hinge(Planes):
    """Rows that are multiples of one direction: a broken line in one score, at the cost of one row."""

    kind = "hinge"
    shapes: ClassVar = {"weight": "m", "direction": "md", "slopes": "mk", "offsets": "mk"}
    kernel = """
        along = sum(direction[z, j] * x[j])
        best, second, rise, steepest = slopes[z, 0] * along + offsets[z, 0], -inf, slopes[z, 0], abs(slopes[z, 0])
        for k in range(1, K):
            score, steepest = slopes[z, k] * along + offsets[z, k], max(steepest, abs(slopes[z, k]))
            rise = where(score > best, slopes[z, k], rise)
            best, second = max(score, best), max(second, min(best, score))
        pull = share * weight[z]
        ties += where(best - second > (ROUNDING * steepest) * abs(along), 0.0, abs(pull))
        g[j] += (pull * rise) * direction[z, j]
    """
    weight: Array
    direction: Array
    slopes: Array
    offsets: Array

    def check_shapes(self, **lengths: int) -> None:
        super().check_shapes(**lengths)
        if self.slopes.size * self.direction.shape[1] > MAX_NUMBERS:
            raise BadInput(f"{self.kind}: its rows need more than the limit of {MAX_NUMBERS:,} numbers")

    @cached_property
    def rows(self) -> Array:
        return self.slopes[..., None] * self.direction[:, None]


@dataclass(frozen=True, eq=False)
class MaxCoordinate(Kinked):
    """weight·max(floor, max_j (x_j − thresholds_j)): max-affine at the cost of one row."""

    kind = "max-coordinate"
    shapes: ClassVar = {"weight": "m", "thresholds": "md", "floor": "m"}
    kernel = """
        highest = top(x[j] - thresholds[z, j])
        size = top(abs(x[j]))
        best, pull = max(highest, floor[z]), share * weight[z]
        close = sum(where(best - (x[j] - thresholds[z, j]) > ROUNDING * size, 0.0, 1.0))
        g[j] += where(best > x[j] - thresholds[z, j], 0.0, pull)
        ties += where(close > where(best - floor[z] > ROUNDING * size, 1.0, 0.0), abs(pull), 0.0)
    """
    weight: Array
    thresholds: Array
    floor: Array

    def pieces(self) -> tuple[Array, Array]:
        m, d = self.thresholds.shape
        rows = arrays.like(self.weight, np.eye(d + 1, d))
        return np.broadcast_to(rows, (m, d + 1, d)), np.column_stack([-self.thresholds, self.floor])

    def value(self, x: Array, z: Examples) -> Array:
        return self.weight[z] * maximum(largest(x - self.thresholds[z]), self.floor[z])

    def gradient(self, x: Array, z: Examples) -> Array:
        scores = x - self.thresholds[z]
        floor = np.broadcast_to(self.floor[z][..., None], (*scores.shape[:-1], 1))
        best = self._winner(np.concatenate([scores, floor], axis=-1), largest(abs(x)), z)
        return self.weight[z][..., None] * best[..., :-1]

    def values_on(self, domain: Domain) -> Range:
        ends = (maximum(largest(end - self.thresholds), self.floor) for end in domain.hull)
        return scaled_range(self.weight, Range(*ends))

    def gradients_on(self, domain: Domain) -> tuple[Range, Array]:
        return scaled_range(self.weight[:, None], Range(0, 1)), abs(self.weight)


@dataclass(frozen=True, eq=False)
class Distance(Kinked):
    """weight·‖x − centre‖. Its dual set is the unit ball."""

    kind = "distance"
    shapes: ClassVar = {"weight": "m", "centre": "md"}
    kernel = """
        square = sum((x[j] - centre[z, j]) * (x[j] - centre[z, j]))
        size = sum(x[j] * x[j])
        ties += where(square > ROUNDING * ROUNDING * size, 0.0, abs(share * weight[z]))
        pull = share * weight[z] / sqrt(where(square > 0.0, square, 1.0))
        g[j] += pull * (x[j] - centre[z, j])
    """
    weight: Array
    centre: Array

    def pieces(self) -> tuple[Array, Array]:
        m, d = self.centre.shape
        return np.broadcast_to(arrays.like(self.weight, np.eye(d)), (m, d, d)), -self.centre

    def dual_point(self, y: Array) -> Array:
        return y / maximum(norm(y), 1)[..., None]

    @staticmethod
    def conic(cp: Any, scores: Any, duals: Any) -> Conic:
        return Conic(cp.norm(scores, axis=1), np.zeros(duals.shape[0]), [cp.norm(duals, axis=1) <= 1])

    def value(self, x: Array, z: Examples) -> Array:
        return self.weight[z] * norm(x - self.centre[z])

    def gradient(self, x: Array, z: Examples) -> Array:
        away = x - self.centre[z]
        length = norm(away)
        self._refuse_ties(length, norm(x), z)
        return away * (self.weight[z] / np.where(above(length, 0), length, 1))[..., None]

    def values_on(self, domain: Domain) -> Range:
        in_hull = norm(magnitude(Range(*(end - self.centre for end in domain.hull))))
        return scaled_range(self.weight, Range(0, arrays.minimum(in_hull, norm(self.centre) + domain.reach)))

    def gradients_on(self, domain: Domain) -> tuple[Range, Array]:
        return scaled_range(self.weight[:, None], Range(-1, 1)), abs(self.weight)
