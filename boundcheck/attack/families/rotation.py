"""Bilinear games. Descent-ascent circles the saddle point, and spirals out a little at every step."""

import numpy as np

from boundcheck.attack.design import Family, Shape, is_game, shaped
from boundcheck.attack.room import Room, Side, block
from boundcheck.claims.assumptions import Lipschitz, Smooth
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Coupling


def _build(room: Room) -> Instance:
    genes, (w, v) = room.genes, room.sides
    smooth = room.limit(Smooth)
    most = np.sqrt(max(smooth**2 - max(w.base, v.base) ** 2, 0)) if smooth < np.inf else 1 / room.steps[0]
    strength = most * genes.scale("coupling", 1e-6, 1 if smooth < np.inf else 10)
    reach = max(w.radius, v.radius)
    steepest = strength * reach / room.limit(Lipschitz)
    if steepest > 1 and genes.choice("gives way", ("domain", "coupling")) == "coupling":
        strength, steepest = strength / steepest, 1
    share = 1 / max(steepest, 1)  # of the domain, on which the coupling is Lipschitz

    def off_centre(side: Side) -> Shape:
        """A slope for one player moves the saddle point along the other's line."""
        shift = genes.real(f"saddle for {'wv'[side.player]}", -1, 1, 0) * room.sides[1 - side.player].radius * share
        damping = side.bend if genes.choice("damped", (False, True)) else 0
        domain = side.domain(1, ("ball", "half")).map(lambda end: end * share)
        return Shape(block(domain, slope=strength * shift, diagonal=damping))

    return shaped(room, off_centre, Coupling(np.full((1, 1, 1), strength), np.ones((1, 1, 1))))


ROTATION = Family("rotation", _build, is_game, turns=12)
