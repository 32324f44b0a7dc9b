"""Steps above 2/L on a smooth convex loss: runs on opposite walls of a valley jump across it, and end further apart."""

import numpy as np

from boundcheck.attack.design import Family, arranged, takes_steps
from boundcheck.attack.room import Room, Side, block
from boundcheck.claims.assumptions import Smooth
from boundcheck.claims.quantities import Data
from boundcheck.claims.statement import Statement
from boundcheck.errors import NoWitness
from boundcheck.problems.atoms import Huber
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Block


def _valley(side: Side) -> Block:
    """The examples are the valley, a slope that only tests, and a pair that pushes the runs along the first axis."""
    room, genes = side.room, side.room.genes
    stiffness = room.steps[0] * (side.bend + side.base)
    if not (stiffness > 2 and side.bend > 0):
        raise NoWitness("no step overshoots")
    # One push just reaches the steep part of the walls. The smaller pushes of a full batch must go straight across.
    cosine = min(genes.choice("crossing", (1 / stiffness, 1)) * genes.scale("slant", 0.1, 10), 1)
    across = np.array([cosine, np.sqrt(1 - cosine**2)])
    test = genes.real("test slope", 0, 1, 0.5) * across - [1, 0]
    slopes = np.array([[0, 0], test / max(np.linalg.norm(test), 1e-9), [1, 0], [-1, 0]])
    sharpness, first = side.bend / room.slope, np.eye(4, 1)
    walls = Huber(first * room.slope / sharpness, first[..., None] * sharpness * across, 0 * first)
    return block(side.domain(2, ("ball",)), walls, slope=room.slope * slopes, examples=4)


def _build(room: Room) -> Instance:
    return arranged(room, room.fit([_valley(side) for side in room.sides]), np.array([1.0, 0.0]))


def _suits(claim: Statement) -> bool:
    return takes_steps(claim) and claim.assumes(Smooth) and claim.quantity.data is Data.NEIGHBOURS


OVERSHOOT = Family("overshoot", _build, _suits)
