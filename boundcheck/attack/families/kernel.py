"""Kernel regularisation: a support vector machine with a Gaussian or a polynomial kernel, on a few labelled points."""

import numpy as np

from boundcheck.attack.design import Family, allows_kinks, arranged, uneven
from boundcheck.attack.room import Room, block
from boundcheck.claims.algorithms import ERM
from boundcheck.claims.quantities import Data
from boundcheck.claims.statement import Statement
from boundcheck.problems import rkhs
from boundcheck.problems.atoms import MaxAffine
from boundcheck.problems.instance import Instance

_POINTS = 3


def _machine(room: Room) -> Instance:
    genes, (side,) = room.genes, room.sides
    inputs = genes.array("inputs", (_POINTS, 1))
    if genes.choice("kernel", ("gaussian", "polynomial")) == "gaussian":
        gram = rkhs.gaussian_kernel(inputs, genes.scale("kernel width", 1e-2, 1e2))
    else:
        gram = rkhs.polynomial_kernel(inputs, genes.count("degree", 2, 6))
    labels = np.array([genes.choice("first label", (1, -1)), 1, -1])
    rows = -labels[:, None] * rkhs.features(gram / gram.max())
    weight = np.full(_POINTS, room.slope * genes.scale("steepness", 1e-6, 1))
    margins = np.tile([side.distance("margin"), 0], (_POINTS, 1))
    hinge = MaxAffine(weight, np.stack([rows, 0 * rows], axis=1), margins)
    problem = room.fit([block(side.domain(_POINTS, ("ball",)), hinge, examples=_POINTS)])
    return arranged(room, problem, uneven(room, _POINTS - 2 * (room.claim.quantity.data is Data.NEIGHBOURS)))


def _regularises(claim: Statement) -> bool:
    return allows_kinks(claim) and isinstance(claim.algorithm, ERM) and claim.algorithm.regularizer != 0


KERNEL = Family("kernel machine", _machine, _regularises, turns=1)
