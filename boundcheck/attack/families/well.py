"""Examples that all rest at 0, but for the pair that differs: it pulls the runs apart as far as curvature lets it."""

import numpy as np

from boundcheck.attack.design import Family, any_claim, arranged
from boundcheck.attack.room import Room, block
from boundcheck.claims import assumptions as a
from boundcheck.claims.quantities import Data
from boundcheck.claims.statement import Statement
from boundcheck.problems.domains import Box
from boundcheck.problems.instance import Instance


def _well(room: Room) -> Instance:
    """The runs settle about G/(μn) from 0. A domain little wider leaves nearly all of G for the pull."""
    width, slopes, blocks = room.genes.scale("width", 1, 16, 1.5), room.slope * np.array([[0.0], [1], [-1]]), []
    for side in room.sides:
        radius = min(width * room.slope / (side.base * room.point.n), room.limit((a.RadiusW, a.RadiusV)[side.player]))
        blocks.append(block(Box(np.array([-radius]), np.array([radius])), slope=slopes, examples=3))
    return arranged(room, room.fit(blocks), np.ones(1))


def _suits(claim: Statement) -> bool:
    if not any_claim(claim) or claim.quantity.data is not Data.NEIGHBOURS or claim.assumes(a.Unconstrained):
        return False
    return claim.assumes(a.StronglyConvex) and (not claim.is_game or claim.assumes(a.StronglyConcave))


WELL = Family("narrow well", _well, _suits)
