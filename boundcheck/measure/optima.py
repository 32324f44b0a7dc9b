"""Minimisers and saddle points with a certificate: a closed form, or a solver's guess with its duality gap.

No solver is trusted. A guess is only ever used together with the gap that is computed for it here.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, dot, maximum, norm, times
from boundcheck.problems.atoms import ALL, Kinked
from boundcheck.problems.constants import curvature
from boundcheck.problems.domains import Optimum
from boundcheck.problems.problem import Problem, join


@dataclass(frozen=True, eq=False)
class Tasks:
    """R problems. In each, every player minimises its side of the risk, plus tilt·x + strength·‖x‖²."""

    problem: Problem
    weights: Array  # [R, m]: the examples' shares in the risk
    tilt: Array  # [R, d]
    strength: Array  # one number, at least 0

    def in_floats(self) -> "Tasks":
        weights, tilt = arrays.floats(self.weights), arrays.floats(self.tilt)
        return Tasks(self.problem.map(arrays.floats), weights, tilt, float(self.strength))


class Guess(NamedTuple):
    points: Array  # [R, d]
    duals: tuple[Array, ...]  # [R, m, k] for each kinked atom, block by block


Solver = Callable[[Tasks], Guess]  # takes and gives floats


def solve(problem: Problem, weights: Array, tilt: Array, strength: Array, solver: Solver) -> Optimum:
    """Weights and tilt may have a single row."""
    rows = max(len(weights), len(tilt))
    weights, tilt = (x if len(x) == rows else np.broadcast_to(x, (rows, x.shape[1])) for x in (weights, tilt))
    tasks = Tasks(problem, weights, tilt, strength)
    if problem.coupling is None and len(problem.blocks) == 2:
        w, v = (
            solve(Problem((block,)), weights, own, strength, solver)
            for block, own in zip(problem.blocks, problem.split(tilt), strict=True)
        )
        return Optimum(join([w.point, v.point]), w.slack + v.slack, w.radius + v.radius)
    if problem.coupling is None and problem.is_quadratic:
        (block,) = problem.blocks
        slope, diagonal = weights @ block.quadratic.slope + tilt, weights @ block.quadratic.diagonal + 2 * strength
        if (optimum := block.domain.minimise(slope, diagonal)) is not None:
            return optimum
    return certify(tasks, solver(tasks.in_floats() if arrays.is_exact(tilt) else tasks))


def certify(tasks: Tasks, guess: Guess) -> Optimum:
    """Bound the duality gap of a guess from above, by minimising a model that lies below each player's objective.

    With strong convexity μ in each block, the solution is then within √(2·gap/μ). Without convexity the gap is ∞.
    """
    problem, weights = tasks.problem, tasks.weights
    u = problem.project(arrays.like(tasks.tilt, guess.points))
    duals = iter(guess.duals)
    gaps, moduli = [], []
    for player, (block, x, tilt) in enumerate(
        zip(problem.blocks, problem.split(u), problem.split(tasks.tilt), strict=True)
    ):
        shortfalls, slopes = [], []
        for atom in block.atoms:
            if isinstance(atom, Kinked):
                value, slope = atom.minorant(x, arrays.like(u, next(duals)))
                shortfalls.append(dot(atom.value(x[:, None], ALL) - value, weights))
            else:
                slope = atom.gradient(x[:, None], ALL)
            slopes.append((slope * weights[..., None]).sum(axis=1))
        slope = reduce(add, slopes) + tilt + 2 * tasks.strength * x + problem.mean_tilt(player, u, weights)
        modulus = convexity(problem, player, weights) + 2 * tasks.strength
        curved = above(modulus, 0)
        safe = np.where(curved, modulus, 1)
        move = block.domain.project(x - slope / safe[:, None]) - x
        with_curvature = -dot(slope + safe[:, None] * move / 2, move)
        descent = np.where(curved, with_curvature, dot(slope, x) + block.domain.support(-slope))
        noise = arrays.rounding(norm(slope) * norm(x)) / 100
        gap = maximum(reduce(add, shortfalls, descent), 0) + noise
        gaps.append(np.where(arrays.lower(modulus) >= 0, gap, np.inf))
        moduli.append(modulus)
    gap, modulus = reduce(add, gaps), reduce(arrays.minimum, moduli)
    curved = above(modulus, 0)
    radius = np.where(curved, arrays.sqrt(2 * gap / np.where(curved, modulus, 1)), np.inf)
    return Optimum(u, gap, radius)


def convexity(problem: Problem, player: int, weights: Array) -> Array:
    """The strong convexity of a player's side of the risk."""
    return times(weights, curvature(problem.blocks[player]).low).sum(axis=-1)
