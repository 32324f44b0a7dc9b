"""Many examples, each with a place of its own, so that the output can tell which of them it has seen."""

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.attack.design import Family, allows_kinks, any_claim, arranged
from boundcheck.attack.room import Room, block
from boundcheck.claims.algorithms import Solution
from boundcheck.claims.quantities import Data
from boundcheck.claims.statement import Statement
from boundcheck.problems.atoms import Distance
from boundcheck.problems.instance import Instance


def _vertices(room: Room, most: int) -> Array:
    """Unit vectors: those of a regular polygon, or of a regular simplex."""
    count = room.genes.count("examples", 3, most)
    room.afford(20 * count**2)
    if room.genes.choice("polygon", (False, True)):
        angles = 2 * np.pi * np.arange(count) / count
        return np.column_stack([np.cos(angles), np.sin(angles)])
    return (np.eye(count) - 1 / count) / np.sqrt(1 - 1 / count)


def _directions(room: Room) -> Instance:
    """Each example rewards its own direction."""
    vertices = _vertices(room, 400)
    slopes = -room.slope * vertices * room.genes.scale("noise", 1e-4, 1)
    blocks = [block(side.domain(slopes.shape[1], ("ball",)), slope=slopes, examples=len(slopes)) for side in room.sides]
    return arranged(room, room.fit(blocks), np.ones(len(vertices)))


def _distances(room: Room) -> Instance:
    """Each example is the distance to its own point. A little curvature makes the minimiser unique."""
    vertices, blocks = _vertices(room, 8), []
    for side in room.sides:
        centres = vertices * side.radius * room.genes.scale("spread", 1e-3, 2)
        exact = isinstance(room.claim.algorithm, Solution) and not side.base
        bend = room.slope / side.radius * room.genes.scale("curvature", 1e-4, 1, 1e-2) if exact else 0
        atom = Distance(np.full(len(centres), room.slope), centres)
        blocks.append(block(side.domain(centres.shape[1], ("ball",)), atom, diagonal=bend, examples=len(centres)))
    return arranged(room, room.fit(blocks), np.ones(len(vertices)))


def _has_many_examples(claim: Statement) -> bool:
    return any_claim(claim) and claim.quantity.data is not Data.NEIGHBOURS


DIRECTIONS = Family("memorised directions", _directions, _has_many_examples, turns=2)
DISTANCES = Family("memorised points", _distances, lambda claim: _has_many_examples(claim) and allows_kinks(claim))
