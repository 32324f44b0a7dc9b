"""Quantities that are formulas in primitives. Each primitive is enclosed from both sides, and so is the formula."""

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import sympy

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, dot, maximum, minimum, norm, rounding, times
from boundcheck.claims import assumptions as a
from boundcheck.claims.claim import Claim
from boundcheck.claims.point import Point
from boundcheck.claims.primitives import PRIMITIVES, RESAMPLED, Data
from boundcheck.claims.quantities import Derived
from boundcheck.errors import NoWitness
from boundcheck.measure import extent
from boundcheck.measure.assumptions import assumed_diameters, assumed_size
from boundcheck.measure.optima import solve
from boundcheck.measure.quantities import Trial, rounding_of_norm, rounding_of_risk
from boundcheck.measure.runs import mean_gradient, smoothness
from boundcheck.problems import constants
from boundcheck.problems.atoms import ALL
from boundcheck.problems.atoms.base import magnitude
from boundcheck.problems.domains import Optimum
from boundcheck.problems.parts import Range
from boundcheck.problems.problem import Problem, V, W

_RISING = {sympy.exp: arrays.exp, sympy.log: arrays.log}
_RISING_IN_EACH: dict[type, Callable[[Array, Array], Array]] = {
    sympy.Add: np.add,
    sympy.Max: maximum,
    sympy.Min: minimum,
}


def values(quantity: Derived, trial: Trial, radius: Array, point: Point) -> Array:
    """[R] lower bounds, where the exact outputs lie within `radius` in all of those of the trial."""
    measured = {}
    for name in quantity.primitives:
        weights = trial.population if PRIMITIVES[name].data is Data.POPULATION else trial.empirical
        measured[name] = _MEASURES[name.removeprefix("population_").replace("empirical_", "")](trial, weights, radius)
    return np.broadcast_to(_enclose(quantity.expression, measured, point).low, len(trial.u))


def floor(quantity: Derived, problem: Problem, point: Point) -> Array:
    """No outcome on this problem is lower."""
    diameter = 2 * sum(block.domain.reach for block in problem.blocks)
    slope, losses = len(problem.blocks) * arrays.largest(constants.lipschitz(problem)), constants.values(problem)
    span = Range(arrays.smallest(losses.low), arrays.largest(losses.high))
    return _limits(quantity, point, diameter, slope, span).low


def trivial_bound(quantity: Derived, claim: Claim, point: Point) -> float:
    """What the assumed sizes give with no argument about the algorithm. The point is in floats."""
    diameter, top = np.linalg.norm(assumed_diameters(claim, point)), np.float64(assumed_size(claim, a.Bounded, point))
    losses = Range(np.float64(0) if claim.assumes(a.Nonnegative) else -top, top)
    return float(_limits(quantity, point, diameter, np.float64(np.inf), losses).high)


def _limits(quantity: Derived, point: Point, diameter: Array, slope: Array, losses: Range) -> Range:
    """Its range on a domain of this diameter, with gradients up to this norm and losses in this range."""
    zero = 0 * point.values["n"]
    by_units = {(0, 1): Range(zero, diameter), (1, -1): Range(zero, slope), (1, 0): losses}
    try:
        return _enclose(quantity.expression, {x: by_units[PRIMITIVES[x].units] for x in quantity.primitives}, point)
    except NoWitness:
        return Range(-np.inf, np.inf)


def _around(centre: Array, radius: Array) -> Range:
    """A norm that is known to within the radius."""
    return Range(maximum(centre - radius, 0), centre + radius)


def _distance(player: int | None) -> Callable[[Trial, Array, Array], Range]:
    def measure(trial: Trial, _: Array, radius: Array) -> Range:
        move = trial.u - trial.neighbour
        move = move if player is None else trial.problem.split(move)[player]
        return _around(norm(move), radius + rounding_of_norm(trial.u))

    return measure


def _risk_at(trial: Trial, u: Array, weights: Array, slack: Array) -> Range:
    each = trial.problem.value(u[:, None], ALL)
    risk, slack = dot(each, weights), slack + rounding_of_risk(each, weights)
    return Range(risk - slack, risk + slack)


def _risk(trial: Trial, weights: Array, radius: Array) -> Range:
    blurred = above(arrays.upper(radius), 0).any()
    slack = times(extent.steepness(trial.problem, [trial.u], radius), radius) if blurred else 0
    return _risk_at(trial, trial.u, weights, slack)


def _gradient_norm(trial: Trial, weights: Array, radius: Array) -> Range:
    slope = norm(mean_gradient(trial.problem, trial.u, weights))
    slack = smoothness(trial.problem) * radius if above(arrays.upper(radius), 0).any() else 0
    if not arrays.is_exact(slope):  # what cancels in the mean, or within one gradient, leaves its rounding behind
        parts = (block.quadratic.slope for block in trial.problem.blocks)
        slack = slack + sum(rounding_of_norm(part).max() for part in parts) + rounding(slope)
    return _around(slope, slack)


def _solution(trial: Trial, weights: Array) -> Optimum:
    return solve(trial.problem, weights, 0 * trial.u[:1], 0, trial.solver)


def _optimal_risk(trial: Trial, weights: Array, _: Array) -> Range:
    best = _solution(trial, weights)
    if not arrays.finite(best.slack):
        raise NoWitness("the optimal value cannot be certified")
    return _risk_at(trial, best.point, weights, best.slack)


def _distance_to_solution(trial: Trial, weights: Array, radius: Array) -> Range:
    best = _solution(trial, weights)
    if not arrays.finite(best.radius):
        raise NoWitness("the solution may not exist, or not be unique")
    return _around(norm(trial.u - best.point), radius + best.radius + rounding_of_norm(trial.u))


_MEASURES: dict[str, Callable[[Trial, Array, Array], Range]] = {
    "distance": _distance(None),
    "distance_w": _distance(W),
    "distance_v": _distance(V),
    RESAMPLED: _distance(None),
    "norm": lambda trial, _, radius: _around(norm(trial.u), radius + rounding_of_norm(trial.u)),
    "risk": _risk,
    "optimal_risk": _optimal_risk,
    "gradient_norm": _gradient_norm,
    "distance_to_solution": _distance_to_solution,
}


def _enclose(node: sympy.Expr, ranges: Mapping[str, Range], point: Point) -> Range:
    """Interval arithmetic, on the operations that `CustomQuantity` admits."""
    if not any(symbol.name in ranges for symbol in node.free_symbols):
        return Range(*[point(node)] * 2)
    if node.is_Symbol:
        return ranges[node.name]
    parts = [_enclose(argument, ranges, point) for argument in node.args]
    if node.func in _RISING_IN_EACH:
        return Range(*(reduce(_RISING_IN_EACH[node.func], ends) for ends in zip(*parts, strict=True)))
    if node.is_Mul:
        return reduce(_product, parts)
    if node.func is sympy.Abs:
        return _size(parts[0])
    if node.is_Pow:
        return _power(parts[0], node.exp, parts[1].low)
    if node.func is sympy.log and not above(parts[0].low, 0).all():
        raise NoWitness("the quantity takes the logarithm of a number that may not be positive")
    return Range(*map(_RISING[node.func], parts[0]))


def _product(first: Range, second: Range) -> Range:
    corners = [times(x, y) for x in first for y in second]
    return Range(reduce(minimum, corners), reduce(maximum, corners))


def _size(span: Range) -> Range:
    return Range(maximum(maximum(span.low, -span.high), 0), magnitude(span))


def _power(base: Range, exponent: sympy.Expr, value: Array) -> Range:
    base = _size(base) if exponent.is_even else base
    if exponent.is_negative and not (above(base.low, 0) | above(0, base.high)).all():
        raise NoWitness("the quantity divides by a number that may be 0")
    if not exponent.is_integer and above(0, base.low).any():
        raise NoWitness("the quantity takes a root of a number that may be negative")
    ends = [arrays.power(end, value) for end in base]
    return Range(*(ends[::-1] if exponent.is_negative else ends))
