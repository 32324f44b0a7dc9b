"""The applications of Section 2.1 of Lei et al. on a few data points, scaled to fit the assumptions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.attack.design import Family, arranged, is_game, uneven
from boundcheck.attack.room import Room
from boundcheck.claims.quantities import Data
from boundcheck.problems import applications
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Problem


def _auc(room: Room, data: Array, shares: Array) -> Problem:
    """One feature. The labels alternate, so the first shared example is the positive one."""
    labels = np.where(np.arange(len(data)) % 2, -1, 1)
    return applications.auc_maximisation(data[:, :1], labels, p=shares[0])


def _gan(room: Room, data: Array, _: Array) -> Problem:
    return applications.wasserstein_gan(data[:, :1] * room.sides[0].radius, data[:, 1:])


def _robust(room: Room, data: Array, _: Array) -> Problem:
    radius = room.sides[0].radius or 1
    threshold = radius * room.genes.scale("threshold", 1e-3, 10)
    return applications.robust_estimation(data[:, :1], data[:, 1] * radius, threshold=threshold)


def _build(application: Callable[[Room, Array, Array], Problem], room: Room) -> Instance:
    """Each has curvature of order 1, which is then brought to what the room offers."""
    examples, shares = 2 + 2 * (room.claim.quantity.data is Data.NEIGHBOURS), uneven(room, 2)
    problem = application(room, room.genes.array("data", (examples, 2)), shares)
    factors, blocks = np.full(examples, room.sides[0].bend), []
    for side, block in zip(room.sides, problem.blocks, strict=True):
        others = tuple(atom.scaled(factors) for atom in block.others)
        domain = side.domain(block.domain.dimension, ("ball",))
        blocks.append(replace(block, domain=domain, quadratic=block.quadratic.scaled(factors), others=others))
    coupling = problem.coupling and replace(problem.coupling, left=problem.coupling.left * factors[0])
    return arranged(room, room.fit(blocks, coupling), shares)


AUC = Family("AUC maximisation", partial(_build, _auc), is_game, turns=1)
GAN = Family("Wasserstein GAN", partial(_build, _gan), is_game, turns=1)
ROBUST = Family("robust estimation", partial(_build, _robust), is_game, turns=1)
