"""How far the outputs of a program can lie from 0, and what the loss can do within that distance."""

from dataclasses import replace
from functools import partial, reduce

import numpy as np

from boundcheck.algorithms.program import Argmin, BatchGradient, Combination, Gradient, Noise, Program, Respond
from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, largest, maximum, smallest
from boundcheck.problems import constants
from boundcheck.problems.domains import Ball, Box, Corner, Domain
from boundcheck.problems.problem import Problem


def travel(program: Program, table: Array, updates: int, problem: Problem) -> Array:
    """A bound on the norm of each block of every iterate, by the triangle inequality. It may be ∞."""
    if not all(program.is_feasible(gradient.at) for gradient in program.gradients):
        problem = _unconstrained(problem)  # off the domain, gradients may be steeper than on it
    slope = largest(constants.lipschitz(problem))
    if len(program.next_state) > 1 or not arrays.finite(slope):
        return np.inf
    scalars = dict(zip(program.coefficients, abs(table.T), strict=True))
    registers: list[tuple[Array, Array]] = [(1, 0)]  # each is at most a·‖state‖ + b

    def combine(terms: Combination) -> tuple[Array, Array]:
        sizes = [(maximum(*(scalars[scale] for scale in term.scales)), registers[term.register]) for term in terms]
        zero = 0 * table[:, 0]
        return sum((size * a for size, (a, _) in sizes), zero), sum((size * b for size, (_, b) in sizes), zero)

    for operation in program.operations:
        if isinstance(operation, Respond | Noise):
            return np.inf
        a, b = (0, slope) if isinstance(operation, Gradient | BatchGradient) else combine(operation.at)
        if isinstance(operation, Argmin):
            if not above(scalars[operation.strength], 0).all():
                return np.inf
            b = b + slope / (2 * scalars[operation.strength])
        registers.append((a, b))
    a, b = combine(program.next_state[0])
    return b.sum() * updates / len(table) if (arrays.upper(a) <= 1).all() else np.inf


def within(problem: Problem, radius: Array) -> Problem:
    """The problem with a ball of that radius for each domain that reaches further."""
    blocks = [
        replace(block, domain=Ball(block.domain.dimension, radius)) if above(block.domain.reach, radius) else block
        for block in problem.blocks
    ]
    return replace(problem, blocks=tuple(blocks))


def _unconstrained(problem: Problem) -> Problem:
    spaces = (
        Box.whole_space(d).map(partial(arrays.like, problem.blocks[0].quadratic.slope)) for d in problem.dimensions
    )
    blocks = (replace(block, domain=space) for block, space in zip(problem.blocks, spaces, strict=True))
    return replace(problem, blocks=tuple(blocks))


def steepness(problem: Problem, outputs: list[Array], radius: Array) -> Array:
    """A Lipschitz constant of a difference of two risks, within the radius of these outputs. Each risk has √2·G."""
    if not is_bounded(problem):
        problem = within(problem, sum(largest(arrays.norm(u)) for u in outputs) + largest(radius))
    return 3 * largest(constants.lipschitz(problem))


def is_bounded(problem: Problem) -> bool:
    return all(float(block.domain.reach) < np.inf for block in problem.blocks)


def width(problem: Problem) -> Array:
    """A bound on the difference of two values of the loss, even if each of its parts takes its own example."""
    ranges = constants.value_ranges(problem)
    return reduce(lambda total, part: total + largest(part.high) - smallest(part.low), ranges, 0)


def holds(domain: Domain, points: Array) -> bool:
    """Whether every one of the points certainly lies in the domain."""
    if isinstance(domain, Ball):
        return bool((arrays.upper(arrays.norm(points)) <= domain.radius).all())
    if not isinstance(domain, Box | Corner):
        return False
    corners = (arrays.lower(points), arrays.upper(points))  # for a box or a corner, these two decide
    return all((arrays.upper(abs(domain.project(corner) - corner)) == 0).all() for corner in corners)
