"""A start that is a bad local minimum on the boundary, where the gradient is large enough for the PL inequality."""

from dataclasses import replace

import numpy as np

from boundcheck.attack.design import Family, arranged
from boundcheck.attack.families.risks import can_press, require_polyak
from boundcheck.attack.room import Room, block
from boundcheck.claims import assumptions as a
from boundcheck.claims.quantities import Data
from boundcheck.problems.domains import Box
from boundcheck.problems.instance import Instance


def _trap(room: Room) -> Instance:
    """The loss rises from 0 in its first coordinate and then falls far below. It ignores the data.

    Its second coordinate is pressed against its bound, which keeps the gradient away from 0.
    """
    room = replace(room, waived=(a.PLInW,))
    w, *others = room.sides
    reach = min(room.slope / room.limit(a.PLInW) * room.genes.scale("reach", 1e-3, 1, 1 / 8), room.limit(a.RadiusW) / 2)
    bend = min(w.bend, w.base - w.least_curvature, room.slope / reach)
    slope = np.array([bend * reach * room.genes.real("top", 0.01, 0.5, 1 / 8), room.slope])
    hill = block(Box(np.zeros(2), np.array([reach, reach / 1000])), slope=slope, diagonal=np.array([-bend, 0]))
    problem = room.fit([hill, *(block(side.domain(1, ("box",))) for side in others)])
    require_polyak(room, problem)
    return arranged(room, problem, np.ones(1))


TRAP = Family("local minimum", _trap, lambda claim: can_press(claim) and claim.quantity.data is not Data.NEIGHBOURS)
