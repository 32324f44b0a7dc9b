"""From the design of a loss to an instance: its examples, and the samples or distribution made of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import singledispatch
from itertools import pairwise
from math import lcm
from typing import Any, TypeGuard

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.arithmetic.simple import simplest
from boundcheck.attack.room import Room, Side
from boundcheck.claims import assumptions as a
from boundcheck.claims.claim import Claim
from boundcheck.claims.quantities import Data, Mode, UniformStability, WeakStability
from boundcheck.claims.statement import Statement
from boundcheck.problems.atoms import Quadratic
from boundcheck.problems.instance import Instance
from boundcheck.problems.problem import Block, Coupling, Problem


def any_claim(claim: Statement) -> TypeGuard[Claim]:
    return isinstance(claim, Claim)


def is_game(claim: Statement) -> bool:
    return isinstance(claim, Claim) and claim.is_game


def takes_steps(claim: Statement) -> TypeGuard[Claim]:
    return isinstance(claim, Claim) and any(entry.key == "step" for entry in claim.parameters)


def allows_kinks(claim: Statement) -> TypeGuard[Claim]:
    return isinstance(claim, Claim) and not claim.assumes(a.Smooth)


def allows_concavity(claim: Statement) -> bool:
    if not isinstance(claim, Claim) or claim.assumes(a.ConvexConcave):
        return False
    return not claim.assumes(a.Convex, a.StronglyConvex) or (claim.is_game and not claim.assumes(a.StronglyConcave))


@dataclass(frozen=True)
class Family:
    """A kind of hard instance. Every module of `families` defines one or more, at its top level."""

    name: str
    build: Callable[[Room], Any]
    suits: Callable[[Statement], bool] = any_claim
    exclusive: bool = False  # where it suits, no family without this mark does
    turns: int = 4  # its share of the fresh starts; one that is realistic more than hard gets 1


@singledispatch
def completed(claim: Statement, room: Room, instance: Any) -> Any:
    """What a family built, with whatever else this kind of statement needs of an instance."""
    return instance


@dataclass(frozen=True, eq=False)
class Shape:
    """One loss for one player, and the direction in which examples differ from it."""

    block: Block
    direction: Array = 1.0
    comparator: Array | None = None  # a point known to be good, where a solver would be slow


def shaped(room: Room, design: Callable[[Side], Shape], coupling: Coupling | None = None) -> Instance:
    """Each example is a multiple of the shape plus a linear term. Most known worst cases are of this form."""
    genes, shapes = room.genes, [design(side) for side in room.sides]
    amounts, pushes, shares = _mixture(room)
    amounts = amounts * min(genes.scale("shape", 1e-6, 10) * _faintness(room), 1)
    active = genes.choice("players", ((1, 1), (1, 0), (0, 1))) if len(shapes) == 2 else (1,)
    if tests := _tests(room):
        amounts, pushes, shares = np.insert(amounts, -2, 0), np.insert(pushes, -2, 0), np.append(shares, 0)
    blocks = []
    for player, shape in enumerate(shapes):
        copies = [atom.map(lambda x: x.repeat(len(amounts), axis=0)) for atom in shape.block.atoms]
        quadratic, *others = (atom.scaled(amounts * active[player]) for atom in copies)
        assert isinstance(quadratic, Quadratic)
        push = pushes * (genes.real(f"push on {'wv'[player]}", -1, 1, 1) if len(shapes) == 2 and pushes.any() else 1)
        if tests:
            push[-3] = tests[player]
        slope = quadratic.slope + room.slope * push[:, None] * shape.direction
        blocks.append(Block(shape.block.domain, quadratic.changed(slope=slope), tuple(others)))
    if coupling is not None:
        coupling = Coupling(coupling.left * amounts[:, None, None], coupling.right.repeat(len(amounts), axis=0))
    instance = arranged(room, room.fit(blocks, coupling), shares)
    if shapes[0].comparator is None or not room.claim.quantity.compares:
        return instance
    return replace(instance, comparator=np.concatenate([shape.comparator for shape in shapes]))


def arranged(room: Room, problem: Problem, shares: Array) -> Instance:
    """With these shares of the examples. For neighbours, the last two examples are the pair that differs."""
    claim, n, examples = room.claim, room.point.n, problem.examples
    if claim.quantity.data is Data.NEIGHBOURS:
        return Instance(
            problem, counts=(*_split(n - 1, shares[: examples - 2]), 1, 0), swap=(examples - 2, examples - 1)
        )
    if claim.quantity.data is Data.SAMPLE:
        return Instance(problem, counts=_split(n, shares))
    if not claim.quantity.same_example and claim.mode is not Mode.EXPECTATION:
        heights = room.genes.choice("heights", (None, np.arange(examples) == 0, np.arange(examples) > 0))
        problem = problem if heights is None else room.raised(problem, heights)
    ratios = [simplest(share / shares.min(), 1e-3) for share in shares.tolist()]
    common = lcm(*(ratio.denominator for ratio in ratios))
    return Instance(problem, odds=tuple(ratio.numerator * common // ratio.denominator for ratio in ratios))


def uneven(room: Room, examples: int) -> Array:
    """Shares in which the first example may be rare or dominant, also in step with n."""
    if examples == 1:
        return np.ones(1)
    rarity = room.genes.scale("rarity", 1e-3, 1e3) * room.point.n ** room.genes.choice("rarity with n", (0, -1, -1 / 2))
    shares = np.array([rarity, *[1] * (examples - 1)])
    return shares / shares.sum()


def _tests(room: Room) -> list[float]:
    """Each player's slope in an example that only tests, if there is one. Those that push may be too flat for it."""
    genes, quantity = room.genes, room.claim.quantity
    cancels = room.claim.is_game and isinstance(quantity, UniformStability)  # one player's loss would undo the other's
    if not isinstance(quantity, UniformStability | WeakStability) or not genes.choice("tested", (cancels, not cancels)):
        return []
    return [genes.real(f"test of {'wv'[s.player]}", -1, 1, 1 if cancels and s.player else -1) for s in room.sides]


def _faintness(room: Room) -> float:
    """A shape may be just strong enough to show through the noise of a sample, or to be crossed in T steps."""
    n, T = room.point.n, room.point.T
    return room.genes.choice("faintness", (1, n**-0.5, T**-0.5, 1 / n, 1 / T))


def _mixture(room: Room) -> tuple[Array, Array, Array]:
    """For each example its amount of the shape and its linear push, and the shares of those that are shared."""
    genes, data = room.genes, room.claim.quantity.data
    kinds = 2 if data is Data.POPULATION else genes.choice("kinds", (1, 2))
    shares = uneven(room, kinds)
    amounts, pushes = np.ones(kinds), np.zeros(kinds)
    if kinds == 2:
        amounts = np.array([genes.real(f"amount {kind}", 0, 1, 1) for kind in range(2)])
        pushes = np.array([1, -1]) * (shares[::-1] / shares.max() if genes.choice("centred", (False, True)) else 1)
        pushes = pushes * genes.scale("noise", 1e-4, 1)
    if data is Data.NEIGHBOURS:
        amounts = np.append(amounts, [genes.real(f"amount {name}", 0, 1, 0) for name in ("out", "in")])
        differing = np.array([genes.real("push out", -1, 1, 1), genes.real("push in", -1, 1, -1)])
        pushes = np.append(pushes, differing * genes.scale("push", 1e-6, 1))
    return amounts, pushes, shares


def _split(total: int, shares: Array) -> tuple[int, ...]:
    edges = map(round, (shares.cumsum() / shares.sum() * total).tolist())
    return tuple(end - start for start, end in pairwise((0, *edges)))
