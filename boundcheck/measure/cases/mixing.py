"""The cases of statements about a process: a formula in its coefficients, and a sum of functions of its values."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.arrays import Array, above, largest, smallest
from boundcheck.claims.evaluation import Values
from boundcheck.claims.kinds.mixing import Processes, ProcessFormula, ProcessStatement, ProcessSum, SumStatement
from boundcheck.claims.quantities import Mode
from boundcheck.errors import BadInput, NoWitness, Undefined
from boundcheck.measure.case import Case, Engine, Plan, Speed
from boundcheck.measure.counting import EVERYTHING, USUAL_DEPTH, depth_for
from boundcheck.measure.outcomes import Outcomes, certain
from boundcheck.measure.visits import Visits
from boundcheck.problems.processes import Chain, Coefficients, LaggedCopy, NoisyEcho, Process
from boundcheck.problems.processes.matrices import support

_CLASSES: dict[Processes, type] = {
    Processes.MIXING: Process,
    Processes.MARKOV: Chain,
    Processes.LAGGED_COPY: LaggedCopy,
    Processes.NOISY_ECHO: NoisyEcho,
}
_NOT_ARRAYS = ("process", "shown")  # among the fields of an instance


@dataclass(frozen=True, eq=False)
class OnProcess:
    """An instance that is a process, and in a subclass some arrays as well."""

    process: Process

    def map(self, convert: Callable[[Array], Array]) -> Self:
        converted = {name: convert(array) for name, array in self._arrays.items()}
        return replace(self, process=self.process.map(convert), **converted)

    def check_shapes(self) -> None:
        self.process.check_shapes()
        for name, array in self._arrays.items():
            if np.shape(array) != self._shape or not arrays.finite(array):
                raise BadInput(f"{name}: expected finite numbers of the shape {self._shape}")

    @property
    def _shape(self) -> tuple[int, ...]:
        """Of each array."""
        return ()

    @property
    def _arrays(self) -> dict[str, Array]:
        return {field.name: getattr(self, field.name) for field in fields(self) if field.name not in _NOT_ARRAYS}


@dataclass(frozen=True, eq=False)
class OnExamples(OnProcess):
    """Each value of the process shows an example, and each array has a number for each example."""

    shown: tuple[int, ...]

    def check_shapes(self) -> None:
        if len(self.shown) != self.process.values or min(self.shown) < 0 or max(self.shown) >= len(self.shown):
            raise BadInput("shown: expected the number of an example for each value of the process")
        super().check_shapes()

    @property
    def _shape(self) -> tuple[int, ...]:
        return (max(self.shown) + 1,)


@dataclass(frozen=True, eq=False)
class Summands(OnExamples):
    heights: Array  # Z_i is the height of the example, less the mean height


class ProcessCase(Case):
    claim: ProcessStatement

    @property
    def process(self) -> Process:
        return self.instance.process

    @property
    def is_independent(self) -> bool:
        moves = self.process.transition
        return isinstance(self.process, Chain) and not support(abs(moves - moves[0])).any()

    def admit(self) -> None:
        wanted = self.claim.process
        self.process.check_mixing()
        fits = self.is_independent if wanted is Processes.INDEPENDENT else isinstance(self.process, _CLASSES[wanted])
        if not fits:
            raise NoWitness(f"the process is not of the kind {wanted.value!r}")
        for key, (needed, assumed) in self.constants().items():
            if not needed <= assumed:
                detail = f"it needs {float(needed):.6g}, against {float(assumed):.6g}"
                raise NoWitness(f"the instance breaks the assumption {key!r}: {detail}")

    def constants(self) -> dict[str, tuple[Array, Array]]:
        """For each assumption, what the instance needs and what is assumed. The first grows in step with its scale."""
        return {}

    def observed(self) -> Values:
        process: Any = self.process
        envelope = self.claim.process.envelope
        return Coefficients(process).sequences | ({"eps": process.eps, envelope: process.envelope} if envelope else {})

    def work(self, plan: Plan, speed: Speed) -> float:
        """Of the coefficients. Each call takes a few dozen small products of matrices."""
        states = self.process.states
        return len(self.claim.calls) * (120 + states**2 * (20 + states) * speed.number) + 20 * states

    def depth(self) -> float:
        """How far into its tails a law is needed."""
        if self.claim.mode is Mode.ALWAYS:
            return EVERYTHING
        return depth_for(self.point.values.get("delta", 1))


class ProcessFormulaCase(ProcessCase):
    claim: ProcessFormula
    instance: OnProcess

    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes:
        value = self.full_point(self.claim.value)
        if not arrays.finite(value):
            raise Undefined("the left side has no finite value")
        return certain(value - arrays.rounding(1 + abs(value)))  # coefficients are differences of chances


class SumCase(ProcessCase):
    claim: SumStatement

    @abstractmethod
    def law(self) -> tuple[Array, Array, bool]:
        """The values of the sum, lower bounds on their chances, and whether those add up to 1."""

    def outcomes(self, plan: Plan, engine: Engine, rng: np.random.Generator) -> Outcomes:
        sums, chances, complete = self.law()
        sizes = arrays.maximum(arrays.lower(abs(sums)), 0)
        if self.claim.norm is None:
            return Outcomes(sizes[:, None], chances, complete, lambda: 0 * sizes[0])
        p, top = self.point(self.claim.norm), largest(sizes)
        if not p >= 1:
            raise NoWitness("a norm needs p of at least 1")
        if not above(top, 0):
            return certain(top)
        moment = arrays.lower(chances @ arrays.power(sizes / top, p))
        return certain(top * arrays.power(arrays.maximum(moment, 0), 1 / p))

    def depth(self) -> float:
        norm = self.claim.norm
        return super().depth() if norm is None else USUAL_DEPTH + min(float(self.point(norm)), 100)


class ProcessSumCase(SumCase):
    claim: ProcessSum
    instance: Summands

    @cached_property
    def visits(self) -> Visits:
        return Visits(self.process, self.instance.shown, self.point.n, self.depth())

    @cached_property
    def terms(self) -> Array:
        """Z_i on each example."""
        return self.instance.heights - self.visits.shares @ self.instance.heights

    def constants(self) -> dict[str, tuple[Array, Array]]:
        found, shares = {}, self.visits.shares
        if self.claim.width is not None:
            found["width"] = largest(self.terms) - smallest(self.terms), self.point(self.claim.width)
        if self.claim.subgaussian is not None:  # the tail is a staircase, so only its corners can break the limit
            sizes = abs(self.terms)
            reached = ~above(sizes[:, None], sizes) @ shares
            proxy = largest(sizes / arrays.sqrt(arrays.log(2 / arrays.maximum(reached, 1e-300))))
            found["subgaussian"] = proxy, arrays.sqrt(self.point(self.claim.subgaussian))
        return found

    def observed(self) -> Values:
        def moment(p: Array) -> Array:
            return arrays.power(abs(self.terms), np.asarray(p)[..., None]) @ self.visits.shares

        return {**super().observed(), "moment": moment}

    def law(self) -> tuple[Array, Array, bool]:
        samples = self.visits.listed()
        return samples.counts @ self.terms, samples.chances, samples.complete

    def work(self, plan: Plan, speed: Speed) -> float:
        measuring = self.visits.size * (12 + len(self.terms)) * speed.number
        return super().work(plan, speed) + self.visits.work(speed) + measuring

    def trivial_bound(self) -> Array:
        """The triangle inequality."""
        if self.claim.width is not None:
            return self.point.n * self.point(self.claim.width)
        return np.inf if self.claim.subgaussian is None else self.point.n * largest(abs(self.terms))
