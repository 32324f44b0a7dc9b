"""Losses in high dimension whose subgradient points along a fresh coordinate at every step."""

from typing import TypeGuard

import numpy as np

from boundcheck.attack.design import Family, Shape, allows_kinks, shaped, takes_steps
from boundcheck.attack.room import Side, block
from boundcheck.claims.claim import Claim
from boundcheck.claims.statement import Statement
from boundcheck.problems.atoms import MaxAffine, MaxCoordinate


def _tie_breaks(side: Side, dimension: int) -> np.ndarray:
    room = side.room
    size = min(room.slope * room.steps[1] / room.point.T, side.radius)
    return size * room.genes.scale("tie break", 1e-10, 1e-1, 1e-6) * np.arange(1, dimension + 1) / dimension


def _largest_coordinate(side: Side) -> Shape:
    """The maximum of the coordinates. With a floor at 0, only a run that is nudged upward ever meets it."""
    room, T = side.room, side.room.point.T
    dimension = room.genes.choice("coordinates", (T + 1, T, 2 * T, T // 2 + 1, 2))
    room.afford(dimension * T / 20)
    floored = room.genes.choice("floored", (not room.claim.quantity.compares, room.claim.quantity.compares))
    floor = 0.0 if floored else -2 * (side.radius + room.slope * room.steps[1])
    atom = MaxCoordinate(np.array([room.slope]), _tie_breaks(side, dimension)[None], np.array([floor]))
    signs = np.where(np.arange(dimension) % 2, room.genes.choice("halves", (1, -1)), 1)
    depth = min(side.radius, room.slope / side.base / np.sqrt(dimension)) if side.base else side.radius
    lowest = np.full(dimension, -depth / np.sqrt(dimension))
    return Shape(block(side.domain(dimension, ("ball",)), atom), signs / np.sqrt(dimension), lowest)


def _staircase(side: Side) -> Shape:
    """Each piece pushes its own coordinate up and the earlier ones a little down, so the last iterate stays high."""
    room, genes = side.room, side.room.genes
    dimension = room.point.T + 1
    room.afford(dimension**2 * (1 + dimension / 40))
    index, angle = np.arange(dimension), genes.real("angle", 0.02, 1.55, 0.5)
    down = np.append((dimension - 1 - index[:-1]) ** -genes.real("decay", 0, 2, 1), 0)
    up = np.cos(angle) * ((index + 1) / dimension) ** genes.real("growth", 0, 1, 0)
    rows = np.tril(np.ones((dimension, 1)) * down * np.sin(angle) / np.linalg.norm(down), -1) - np.diag(up)
    atom = MaxAffine(np.array([room.slope]), rows[None], -_tie_breaks(side, dimension)[None])
    origin = np.zeros(dimension) if dimension > 8 else None
    return Shape(block(side.domain(dimension, ("ball",)), atom), np.full(dimension, dimension**-0.5), origin)


def _iterates(claim: Statement) -> TypeGuard[Claim]:
    return allows_kinks(claim) and takes_steps(claim)


FRESH = Family("fresh coordinates", lambda room: shaped(room, _largest_coordinate), _iterates)
STAIRCASE = Family(
    "staircase",
    lambda room: shaped(room, _staircase),
    lambda claim: _iterates(claim) and claim.quantity.compares,
)
