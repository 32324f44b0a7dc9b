"""Each quantity, bounded from below on every outcome.

A supremum that is added is bounded by any feasible point. One that is subtracted needs the certificate of `optima`.
"""

from dataclasses import dataclass, replace
from functools import singledispatch

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, dot, norm, rounding
from boundcheck.claims import quantities as q
from boundcheck.claims.quantities import Mode
from boundcheck.measure.optima import Solver, solve
from boundcheck.problems.atoms import ALL
from boundcheck.problems.domains import Optimum
from boundcheck.problems.parts import Range
from boundcheck.problems.problem import Problem, V, W, join


@dataclass(frozen=True, eq=False)
class Trial:
    """R outcomes of an algorithm. Arrays of weights are [R, m], or [1, m] if they are the same for all."""

    problem: Problem
    mode: Mode
    u: Array  # the output on S
    neighbour: Array | None  # the output on S'
    empirical: Array
    population: Array | None
    chances: Array | None  # None for independent draws
    comparator: Array | None
    solver: Solver

    def pool(self, x: Array) -> Array:
        """The mean over the outcomes, as one row."""
        if len(x) == 1:
            return x
        if self.chances is None:
            return x.mean(axis=0, keepdims=True)
        return np.tensordot(self.chances / self.chances.sum(), x, axes=1)[None]

    def loss(self, player: int, x: Array, weights: Array) -> Range:
        """A player's own part of the risk."""
        each = self.problem.blocks[player].value(x[:, None], ALL)
        risk, noise = dot(each, weights), rounding_of_risk(each, weights)
        return Range(risk - noise, risk + noise)

    def respond(self, player: int, weights: Array, tilt: Array) -> Optimum:
        return solve(Problem((self.problem.blocks[player],)), weights, tilt, 0, self.solver)

    def best(self, player: int, weights: Array, tilt: Array, *, certified: bool = False) -> Range:
        """The least that a player can make of its tilted risk. Unless certified, the comparator may stand in."""
        if self.comparator is None or certified:
            x, slack, _ = self.respond(player, weights, tilt)
        else:
            x, slack = self.problem.split(self.problem.project(self.comparator[None]))[player], np.inf
        own, tilted = self.loss(player, x, weights), dot(tilt, x)
        return Range(own.low + tilted - rounding(abs(tilted)) - slack, own.high + tilted + rounding(abs(tilted)))

    def exposure(self, player: int, weights: Array, *, certified: bool = False) -> Range:
        """sup_v F(w, v) for the minimising player, and −inf_w F(w, v) for the other. Their sum is the duality gap."""
        tilt = self.problem.mean_tilt(1 - player, self.u, weights)
        own = self.loss(player, self.problem.split(self.u)[player], weights)
        response = self.best(1 - player, weights, tilt, certified=certified)
        return Range(own.low - response.high, own.high - response.low)

    def gap(self, weights: Array, *, certified: bool = False) -> Range:
        w, v = (self.exposure(player, weights, certified=certified) for player in (W, V))
        return Range(w.low + v.low, w.high + v.high)

    def excess(self, weights: Array) -> Array:
        """F(w) − inf F, from below."""
        tilt = self.problem.mean_tilt(W, self.u, weights)
        return self.loss(W, self.u, weights).low - self.best(W, weights, tilt).high


def rounding_of_risk(losses: Array, weights: Array) -> Array:
    return 0 if arrays.is_exact(losses) else rounding(dot(abs(losses), weights))


def rounding_of_norm(x: Array) -> Array:
    return 0 if arrays.is_exact(x) else rounding(norm(x))


def _difference(first: Array, second: Array) -> Array:
    return first - second - rounding(abs(first) + abs(second))


def columns(quantity: q.Quantity, trial: Trial) -> Array:
    """[R, columns]. A comparator is fitted to the trial if it has none."""
    if trial.comparator is None and quantity.compares:
        trial = replace(trial, comparator=fit_comparator(quantity, trial))
    return values(quantity, trial).reshape(len(trial.u), -1)


@singledispatch
def values(quantity: q.Quantity, trial: Trial) -> Array:
    """[R] or [R, columns]. The weak quantities need `trial.comparator`."""
    raise NotImplementedError(quantity)


@values.register
def _(_: q.ArgumentStability, trial: Trial) -> Array:
    return norm(trial.u - trial.neighbour) - rounding_of_norm(trial.u)


@values.register
def _(_: q.UniformStability, trial: Trial) -> Array:
    return _difference(*(trial.problem.value(u[:, None], ALL) for u in (trial.u, trial.neighbour)))  # type: ignore[index]


@values.register
def _(quantity: q.WeakStability, trial: Trial) -> Array:
    problem = trial.problem
    outputs = [problem.split(u[:, None]) for u in (trial.u, trial.neighbour)]  # type: ignore[index]
    w, v = ([problem.blocks[player].value(u[player], ALL) for u in outputs] for player in (W, V))
    total = _difference(*w) + _difference(*(v[::-1] if quantity.printed_sign else v))
    if problem.coupling is None:
        return total
    return total + dot(_coupled_slopes(quantity, trial), problem.project(trial.comparator))


def _coupled_slopes(quantity: q.WeakStability, trial: Trial) -> Array:
    """[R, m, d]: the slope of weak stability in the comparator, in which it is linear."""
    w, v = trial.problem.split((trial.neighbour - trial.u)[:, None])
    moves = w, -v if quantity.printed_sign else v
    return join([trial.problem.coupling.tilt(player, moves[1 - player], ALL) for player in (W, V)])  # type: ignore[union-attr]


@values.register
def _(quantity: q.GeneralizationGap, trial: Trial) -> Array:
    losses = trial.problem.value(trial.u[:, None], ALL)
    gap = dot(losses, trial.population - trial.empirical)
    noise = 0 if arrays.is_exact(gap) else rounding(arrays.largest(abs(losses)))
    if not quantity.two_sided:
        return gap - noise
    return np.column_stack([gap - noise, -gap - noise]) if trial.mode is Mode.EXPECTATION else abs(gap) - noise


@values.register
def _(_: q.OptimizationError, trial: Trial) -> Array:
    return trial.excess(trial.empirical)


@values.register
def _(_: q.ExcessRisk, trial: Trial) -> Array:
    return trial.excess(trial.population)


@values.register
def _(_: q.DualityGap | q.WeakPDEmpiricalRisk, trial: Trial) -> Array:
    return trial.gap(trial.empirical).low


@values.register
def _(_: q.StrongPDRisk | q.WeakPDRisk, trial: Trial) -> Array:
    return trial.gap(trial.population).low


@values.register
def _(_: q.StrongPDGeneralization, trial: Trial) -> Array:
    return trial.gap(trial.population).low - trial.gap(trial.empirical, certified=True).high


@values.register
def _(_: q.PrimalGeneralization, trial: Trial) -> Array:
    return trial.exposure(W, trial.population).low - trial.exposure(W, trial.empirical, certified=True).high


@values.register
def _(quantity: q.ExcessPrimalRisk | q.ExcessPrimalEmpiricalRisk, trial: Trial) -> Array:
    weights = trial.empirical if quantity.compares_on_sample else trial.population
    rival = replace(trial, u=trial.problem.project(trial.comparator[None]))  # type: ignore[index]
    risk = replace(trial, comparator=None).exposure(W, weights)
    return risk.low - rival.exposure(W, weights, certified=True).high


@values.register
def _(_: q.WeakPDGeneralization, trial: Trial) -> Array:
    """Sampled outcomes are not pooled: each gets its own response, which by Jensen's inequality only lowers it."""
    total = trial.gap(trial.population).low
    for player in (W, V):
        tilt = trial.problem.mean_tilt(1 - player, trial.u, trial.empirical)
        task = (trial.population, tilt) if trial.chances is None else (trial.pool(trial.empirical), trial.pool(tilt))
        own = trial.loss(player, trial.problem.split(trial.u)[player], trial.empirical)
        total = total - own.high + trial.best(1 - player, *task, certified=True).low
    return total


def fit_comparator(quantity: q.Quantity, trial: Trial) -> Array | None:
    """The best single comparator for these outcomes; None where none is needed, or each outcome needs its own."""
    problem = trial.problem
    weights = trial.empirical if quantity.compares_on_sample else trial.population
    match quantity:
        case q.WeakStability() if problem.coupling is not None:
            return _best_vertex(quantity, trial)
        case q.ExcessPrimalRisk() | q.ExcessPrimalEmpiricalRisk():
            return solve(problem, trial.pool(weights), 0 * trial.u[:1], 0, trial.solver).point[0]
    shared = problem.coupling is None and weights is not None and len(weights) == 1
    if quantity.data is q.Data.NEIGHBOURS or not quantity.compares or not (quantity.weak or shared):
        return None
    tilts = [trial.pool(problem.mean_tilt(player, trial.u, weights)) for player in range(len(problem.blocks))]
    return join([trial.respond(player, trial.pool(weights), tilt).point for player, tilt in enumerate(tilts)])[0]


def _best_vertex(quantity: q.WeakStability, trial: Trial) -> Array:
    """For each test example, the far end of the domain along the mean slope; of these, the best."""
    slopes = trial.pool(_coupled_slopes(quantity, trial))[0]
    far = 1e6 * sum(block.domain.reach for block in trial.problem.blocks)
    points = trial.problem.project(slopes * (far / arrays.maximum(norm(slopes), 1e-100))[:, None])
    scores = [trial.pool(values(quantity, replace(trial, comparator=point))) for point in points]
    return points[np.argmax([arrays.floats(score).max() for score in scores])]
