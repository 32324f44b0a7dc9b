"""The room that a statement's assumptions leave at one point, and the natural sizes within it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from weakref import proxy

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.attack.genes import Genes
from boundcheck.attack.units import Scales
from boundcheck.claims import assumptions as a
from boundcheck.claims.point import Point
from boundcheck.claims.symbols import t
from boundcheck.errors import NoWitness, TooCostly
from boundcheck.measure.assumptions import assumed_constant
from boundcheck.problems import constants
from boundcheck.problems.atoms import Atom, Quadratic
from boundcheck.problems.domains import Ball, Box, Corner, Domain
from boundcheck.problems.problem import Block, Coupling, Problem, V, W


@dataclass(frozen=True, eq=False)
class Room:
    claim: Any
    point: Point
    genes: Genes
    scales: Scales
    allowance: float = np.inf  # of work
    margin: float = 0  # how far inside each limit to stay, so that rounding to fractions keeps an instance admissible
    waived: tuple[type[a.OfRisk], ...] = ()  # what the family sees to itself; the rest is met by every example

    def afford(self, numbers: float) -> None:
        """Refuse an instance that is too large before it is built."""
        if 0.03 * numbers > self.allowance:
            raise TooCostly("the instance is too large")

    def limit(self, kind: type[a.Quantified]) -> float:
        """An assumed constant, or ∞."""
        return self._limits.get(kind, np.inf) * (1 - self.margin)

    def free_scale(self, name: str) -> float:
        """A factor for something that no assumption limits. It may follow n·T, as a rate's instances may."""
        growth = (self.point.n * self.point.T) ** self.genes.choice(f"{name} with size", (0, 1 / 2, 1))
        return self.genes.scale(name, 1e-4, 1e4) * growth

    @cached_property
    def steps(self) -> tuple[float, float]:
        """A typical step, and the sum of all. An exact solver counts as one step of the inverse curvature."""
        settings = {entry.key: entry.expression for entry in self.claim.parameters}
        if "step" in settings:
            T = self.point.T
            self.afford(T if settings["step"].has(t) else 1)
            steps = np.ravel(self.point(settings["step"], t=self.point.indices if settings["step"].has(t) else 1))
            first, total = steps[0], steps.mean() * T
            if not 0 < total < np.inf:
                raise NoWitness("the step is not positive")
            return first or total / T, total
        pull = 2 * self.point(settings["regularizer"]) if "regularizer" in settings else 0
        moduli = (self._limits[type(each)] for each in self.claim.assume if each.per_example is a.StronglyConvex)
        pull += max(moduli, default=0)
        step = 1 / pull if pull > 0 else self.scales.length**2 / self.scales.loss
        return step, step

    @cached_property
    def slope(self) -> float:
        """The size of gradients to work with."""
        if a.Lipschitz in self._limits:
            return self.limit(a.Lipschitz)
        return self.scales.loss / self.scales.length * self.free_scale("slope")

    @cached_property
    def height(self) -> float:
        """The width of the range that the loss may take."""
        return self.limit(a.Bounded) * (1 if self.claim.assumes(a.Nonnegative) else 2)

    @cached_property
    def sides(self) -> tuple[Side, ...]:
        """They hold the room weakly: a cycle would keep every trial's arrays until the next garbage collection."""
        return tuple(Side(proxy(self), player) for player in (W, V)[: 1 + self.claim.is_game])

    def fit(self, blocks: list[Block], coupling: Coupling | None = None, *, balanced: bool = False) -> Problem:
        """Add the strong convexity that is asked for, and scale down each example that would break a limit.

        If `balanced`, the examples' curvatures make up for each other in the risks. Then all are scaled alike.
        """
        problem = self._assemble(blocks, coupling, None)
        bases = [(side.base, float(block.domain.reach)) for side, block in zip(self.sides, blocks, strict=True)]
        bases = [(base, reach if base else 0) for base, reach in bases]
        loads = []  # each constant is convex in the scale, so the chord from scale 0 to scale 1 is safe
        if a.Lipschitz in self._limits:
            full, least = constants.lipschitz(problem), max(b * r for b, r in bases)
            if least and not all(
                isinstance(block.domain, Box) for block in blocks
            ):  # only this bound starts at `least`
                full = np.where(full <= self.limit(a.Lipschitz), full, constants.summed_lipschitz(problem))
            loads.append((full, least, self.limit(a.Lipschitz)))
        if a.Smooth in self._limits:
            least = max(b for b, _ in bases)
            if least > self._limits[a.Smooth] * (1 + 1e-12):
                raise NoWitness("the loss is not smooth enough for the curvature that it needs")
            loads.append((constants.smoothness(problem), least, max(self.limit(a.Smooth), least)))
        if a.Bounded in self._limits:
            low, high = constants.values(problem)
            loads.append((high - low, sum(b * r * r / 2 for b, r in bases), self.height))
        for side, block in zip(self.sides, blocks, strict=True):
            if (floor := side.least_of_one_example if balanced else side.least_curvature) > -np.inf:
                loads.append((-constants.curvature(block).low, 0, side.base - floor))
        factors = np.ones(problem.examples)
        for full, empty, limit in loads:
            if empty > limit * (1 + 1e-12):
                raise NoWitness(
                    "a strongly convex or concave loss is neither Lipschitz nor bounded on so large a domain"
                )
            over = ~(full <= limit * (1 + 1e-14))
            if over.any():
                factors[over] = np.minimum(factors[over], np.fmax(max(limit - empty, 0) / (full[over] - empty), 0))
        if balanced:
            factors[:] = factors.min()
        return self._shift(problem if (factors == 1).all() else self._assemble(blocks, coupling, factors))

    def raised(self, problem: Problem, heights: Array) -> Problem:
        """With each example's loss raised by this share, from 0 to 1, of the room above it."""
        low, high = constants.values(problem)
        spare = self.height - (high - low) if self.height < np.inf else self.scales.loss * self.free_scale("offset")
        return _plus(problem, heights * np.maximum(spare, 0))

    @cached_property
    def _limits(self) -> dict[type[a.Assumption], float]:
        quantified = [each for each in self.claim.assume if isinstance(each, a.Quantified)]
        if any(each.value.has(t) for each in quantified):
            self.afford(self.point.T)
        limits: dict[type[a.Assumption], float] = {
            type(each): float(assumed_constant(each, self.point)) for each in quantified
        }
        if not all(0 <= value < np.inf for value in limits.values()):
            raise NoWitness("an assumed constant is negative or has no value")
        return limits

    def _assemble(self, blocks: list[Block], coupling: Coupling | None, factors: Array | None) -> Problem:
        fitted = []
        for side, block in zip(self.sides, blocks, strict=True):
            quadratic, *others = block.atoms if factors is None else (atom.scaled(factors) for atom in block.atoms)
            assert isinstance(quadratic, Quadratic)
            quadratic = quadratic.changed(diagonal=quadratic.diagonal + side.base) if side.base else quadratic
            fitted.append(Block(block.domain, quadratic, tuple(others)))
        if coupling is not None and factors is not None:
            coupling = coupling.changed(left=coupling.left * factors[:, None, None])
        return Problem(tuple(fitted), coupling)

    def _shift(self, problem: Problem) -> Problem:
        """Put every example's lowest value at the bottom of the range that is allowed."""
        if not self.claim.assumes(a.Nonnegative, a.Bounded):
            return problem
        low, high = constants.values(problem)
        if not np.isfinite(low).all():
            raise NoWitness("the loss is not bounded below")
        if not self.claim.assumes(a.Nonnegative):
            return _plus(problem, -self.limit(a.Bounded) - low)
        size = abs(problem.blocks[W].quadratic.constant) + np.where(
            high < np.inf, np.minimum(high - low, abs(low)), abs(low)
        )
        return _plus(problem, self.margin / 2 * np.minimum(size, self.height) - low)


@dataclass(frozen=True, eq=False)
class Side:
    """The room of one player. Both read the same genes, so that one design serves both blocks."""

    room: Room
    player: int

    @cached_property
    def least_curvature(self) -> float:
        """What is asked of a risk is here asked of every example, which suffices."""
        return self._floor(each for each in self.room.claim.assume if not isinstance(each, self.room.waived))

    @property
    def least_of_one_example(self) -> float:
        return self._floor(each for each in self.room.claim.assume if not isinstance(each, a.OfRisk))

    @property
    def base(self) -> float:
        """The curvature that `Room.fit` adds to every example."""
        return max(self.least_curvature, 0)

    @cached_property
    def bend(self) -> float:
        """The further curvature to work with."""
        room = self.room
        if room.limit(a.Smooth) < np.inf:
            return max(room.limit(a.Smooth) - self.base, 0) * room.genes.scale("bend", 1e-6, 1)
        return room.genes.scale("bend", 1e-6, 1e3) / room.steps[0]

    @cached_property
    def radius(self) -> float:
        """The size of the domain; on the whole space, of the region where things happen."""
        room, (step, total) = self.room, self.room.steps
        assumed, steep = room.limit((a.RadiusW, a.RadiusV)[self.player]), room.limit(a.Lipschitz)
        curved = min(steep / self.base, np.sqrt(2 * room.height / self.base / len(room.sides))) if self.base else np.inf
        sizes = [min(assumed, curved / 2), 2 * room.slope * total, room.height / (2 * len(room.sides) * room.slope)]
        sizes += [
            room.slope * step,
            curved / room.point.n,
            room.slope / room.limit(a.Smooth),
            room.slope * total * room.point.n * room.point.T,
        ]
        size = room.genes.choice("radius like", [size for size in sizes if 0 < size < np.inf] or [room.scales.length])
        own = room.genes.scale(f"radius of {'wv'[self.player]}", 1e-4, 1) if len(room.sides) == 2 else 1
        return min(size * room.genes.scale("radius", 1e-5, 1e2), assumed, curved * (1 - 2 * room.margin)) * own

    def distance(self, name: str) -> float:
        """A length from 0: a share of the radius, or of a first step, or of all the steps."""
        room = self.room
        size = room.genes.choice(f"{name} like", (self.radius, *(room.slope * step for step in room.steps)))
        return size * room.genes.scale(name, 1e-6, 4)

    def domain(self, dimension: int, shapes: tuple[str, ...] = ("ball", "half", "box")) -> Domain:
        """One of the shapes, or the whole space where that is allowed."""
        room = self.room
        limited = room.claim.assumes((a.RadiusW, a.RadiusV)[self.player])
        if room.claim.assumes(a.Unconstrained):
            if limited:
                raise NoWitness("an unconstrained domain has no radius")
            return Box.whole_space(dimension)
        shape = room.genes.choice("domain", (*shapes, "space"))
        if shape == "space" and not (limited or self.base):
            return Box.whole_space(dimension)
        if not self.radius > 0:
            return Box(np.zeros(dimension), np.zeros(dimension))
        if shape == "corner" or (shape in ("ball", "space") and dimension > 1):
            return (Corner if shape == "corner" else Ball)(dimension, np.float64(self.radius))
        high = np.full(dimension, self.radius / np.sqrt(dimension))
        return Box(0 * high if shape == "half" else -high, high)

    def _floor(self, assumptions: Iterable[Any]) -> float:
        room, floors = self.room, [-np.inf]
        for each in assumptions:
            if each.per_example is (a.StronglyConvex, a.StronglyConcave)[self.player]:
                strong = room._limits[type(each)]
                floors.append(min(strong * (1 + room.margin), max(room._limits.get(a.Smooth, np.inf), strong)))
            elif each.per_example in (a.ConvexConcave, *(a.Convex,)[self.player :]):
                floors.append(0)
            elif each.per_example is a.WeaklyConvexConcave:
                floors.append(-room.limit(type(each)))
        return max(floors)


def block(domain: Domain, *others: Atom, slope: Array = 0.0, diagonal: Array = 0.0, examples: int = 1) -> Block:
    """The slope and the diagonal are broadcast over examples and coordinates."""
    zeros = np.zeros((examples, domain.dimension))
    return Block(domain, Quadratic(np.zeros(examples), zeros + slope, zeros + diagonal), others)


def _plus(problem: Problem, amounts: Array) -> Problem:
    first = problem.blocks[W]
    quadratic = first.quadratic.changed(constant=first.quadratic.constant + amounts)
    return Problem((Block(first.domain, quadratic, first.others), *problem.blocks[1:]), problem.coupling)
