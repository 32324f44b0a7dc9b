"""Instances that meet an assumption on a risk although their examples lack the curvature that would imply it."""

from dataclasses import replace
from typing import TypeGuard

import numpy as np

from boundcheck.attack.design import Family, Shape, any_claim, arranged, shaped, uneven
from boundcheck.attack.room import Room, Side, block
from boundcheck.claims import assumptions as a
from boundcheck.claims.claim import Claim
from boundcheck.claims.quantities import Data
from boundcheck.claims.statement import Statement
from boundcheck.errors import NoWitness
from boundcheck.problems import constants
from boundcheck.problems.atoms import Cosine
from boundcheck.problems.domains import Box
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Block, Problem, W


def _swings(room: Room, instance: Instance) -> np.ndarray:
    """For each example a curvature from −1 to 1. Their mean is 0 in the risks, up to the margin."""
    amounts, sides = instance.slots(room.claim.quantity.data)
    first, second = (amounts[sides[0] == example].sum() for example in (0, 1))
    swings = np.pad([second, -first], (0, instance.problem.examples - 2)) / (max(first, second) or 1)
    return swings * room.genes.choice("concave example", (-1, 1)) + room.margin


def _balanced(room: Room) -> Instance:
    """The first example bends one way and the second the other way, as a parabola or as a wave."""
    genes, shares = room.genes, uneven(room, 2)
    neighbours = room.claim.quantity.data is Data.NEIGHBOURS
    pushes = np.array([1.0, -1.0]) * genes.real("noise", 0, 1, 0 if neighbours else 1)
    if neighbours:
        pushes = np.append(pushes, np.array([1, -1]) * genes.scale("push", 1e-6, 1))
    slopes = room.slope * (pushes + genes.real("drift", -1, 1, 0))[:, None]
    flat = [block(side.domain(1, ("box", "half")), slope=slopes, examples=len(slopes)) for side in room.sides]
    swings = _swings(room, arranged(room, room.fit(flat), shares))[:, None]

    def bent(side: Side, flat: Block) -> Block:
        bend = side.bend if side.least_of_one_example < side.base else 0
        if not (bend and genes.choice("wave", (neighbours, not neighbours))):
            return replace(flat, quadratic=replace(flat.quadratic, diagonal=bend * swings))
        frequency, ones = bend / room.slope / genes.scale("steepness", 1e-3, 1), np.ones_like(swings)
        heights = (swings - room.margin) * bend / frequency**2
        wave = Cosine(heights, frequency * ones[..., None], genes.real("phase", -3.2, 3.2, 0) * ones)
        return Block(flat.domain, replace(flat.quadratic, diagonal=room.margin * bend * ones), (wave,))

    return arranged(room, room.fit(list(map(bent, room.sides, flat)), balanced=True), shares)


def _ledge(side: Side) -> Shape:
    """A second coordinate is pressed against its bound. That keeps the gradient large, whatever the first one does."""
    room, genes = side.room, side.room.genes
    if side.player != W:
        return Shape(block(side.domain(1, ("box",))), genes.choice("noise in v", (0, 1)))
    reach = room.slope / room.limit(a.PLInW) * genes.scale("reach", 1e-3, 1, 1 / 8)
    reach = min(reach, room.limit(a.RadiusW) / 2)
    domain = Box(np.array([genes.choice("start", (-reach, 0)), 0]), np.array([reach, reach / 1000]))
    bend = min(side.bend, side.base - side.least_curvature, room.slope / reach) * genes.choice("concave", (0, 1))
    slope = [bend * reach * genes.real("top", 0, 1, 1 / 4), room.slope]
    return Shape(block(domain, slope=np.array(slope), diagonal=np.array([-bend, 0])), np.array([1, 0]))


def _pressed(room: Room) -> Instance:
    instance = shaped(replace(room, waived=(a.PLInW,)), _ledge)
    require_polyak(room, instance.problem)
    return instance


def require_polyak(room: Room, problem: Problem) -> None:
    if not constants.polyak(problem, W) * (1 - 2 * room.margin) >= room.limit(a.PLInW):
        raise NoWitness("the gradient is too small for the PL inequality")


def _can_balance(claim: Statement) -> bool:
    """Samples that are drawn may hold one example only, so nothing can be balanced in them."""
    if not any_claim(claim) or not claim.assumes(a.OfRisk):
        return False
    return not (claim.quantity.data is Data.POPULATION and claim.assumes(a.OfSamples))


def can_press(claim: Statement) -> TypeGuard[Claim]:
    return any_claim(claim) and claim.assumes(a.PLInW) and not claim.assumes(a.Unconstrained)


BALANCED = Family("convex on average", _balanced, _can_balance)
PRESSED = Family("active constraint", _pressed, can_press)
