"""What the checker takes from a claim, and the steps that it records."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import sympy

from boundcheck.algorithms.program import Argmin, BatchGradient, Gradient, Noise, Program, Project, Term
from boundcheck.algorithms.rules import program_of
from boundcheck.claims import algorithms
from boundcheck.claims import assumptions as a
from boundcheck.claims.algorithms import Sampling
from boundcheck.claims.kinds.one_step import TwoPoints
from boundcheck.claims.parsing import parse_expression
from boundcheck.claims.quantities import Mode
from boundcheck.claims.statement import Statement
from boundcheck.claims.symbols import Condition, T, n, t
from boundcheck.evidence.certificates.algebra import Algebra
from boundcheck.evidence.certificates.coverage import NEEDS, PLAIN_ALGORITHMS, Needs, recognise
from boundcheck.evidence.certificates.gram import Square
from boundcheck.evidence.certificates.model import Constants, Inequality, Model
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.signs import Unproved

_SIZE = sympy.Symbol("h", positive=True)


class Formula(str):
    """An expression in a certificate, written as in a claim file."""


@dataclass(frozen=True)
class Weight:
    inequality: str  # its name in the model
    multiplier: Formula


Weights = tuple[Weight, ...]


class Derivation(NamedTuple):
    """A goal, less the weighted inequalities, is the sum of the squares."""

    model: Model
    used: list[tuple[Inequality, Any]]
    squares: list[Square]


class Step(NamedTuple):
    """One step of a proof, for people. Each {} in the LaTeX stands for one of the values."""

    text: str
    latex: str = ""
    values: tuple[Any, ...] = ()
    derivation: Derivation | None = None


def read(claim: Statement, formula: str) -> sympy.Expr:
    return _parsed(formula, tuple(claim.integers), tuple(claim.sequences))


@lru_cache(maxsize=4096)
def _parsed(formula: str, integers: tuple[str, ...], sequences: tuple[str, ...]) -> sympy.Expr:
    return parse_expression(formula, integers=integers, sequences=sequences)


class PlainStep(NamedTuple):
    """An update u ← project(u − size·gradient(u) + noise), whatever the gradient is of."""

    size: sympy.Expr
    variance: sympy.Expr  # of each coordinate of the noise


def plain_step_of(program: Program) -> PlainStep | None:
    one, calls = (sympy.S.One,) * 2, list(enumerate(program.operations, start=1))
    match [(register, operation) for register, operation in calls if not isinstance(operation, Noise)]:
        case (slope, Gradient(at, draw) | BatchGradient(at, draw)), (end, Project(terms)):
            scales = {term.register: term.scales for term in terms}
            fits = at == (Term(0, one),) and program.next_state == ((Term(end, one),),) and len(scales) == len(terms)
            even = scales.pop(0, None) == one and slope in scales and all(w == v for w, v in scales.values())
            if fits and even and program.draws == (draw is not None):
                return PlainStep(-scales.pop(slope)[0], sympy.Add(*(w**2 for w, _ in scales.values())))
    return None


@dataclass
class Setting:
    """A claim, perhaps at fixed sizes, and the steps of its proof so far."""

    claim: Any
    sizes: tuple[Condition, ...] = ()

    def __post_init__(self) -> None:
        recognise(self.claim)
        self.algebra = Algebra(self.claim, self.sizes)
        self.steps: list[Step] = []
        self.zero = self.algebra.one * 0

    def __call__(self, formula: Formula | sympy.Expr, update: Number | int | None = None) -> Number:
        """The value of an expression, with t at the given update."""
        expression = read(self.claim, formula) if isinstance(formula, str) else formula
        return self.algebra(expression, None if update is None else {t.name: self.zero + update})

    def note(self, text: str, latex: str = "", *values: Any, derivation: Derivation | None = None) -> None:
        self.steps.append(Step(text, latex, values, derivation))

    @property
    def needs(self) -> Needs:
        return NEEDS[type(self.claim.quantity)]

    @cached_property
    def constants(self) -> Constants:
        claim, blocks = self.claim, 1 + self.claim.is_game
        smooth, weak = self._constant(a.Smooth), self._constant(a.WeaklyConvexConcave)
        concavity = smooth if weak is None or (smooth is not None and smooth <= weak) else weak
        weakest = None if concavity is None else -concavity
        moduli = (
            self._modulus(a.StronglyConvex, (a.Convex, a.ConvexConcave), weakest),
            self._modulus(a.StronglyConcave, (a.ConvexConcave,), weakest),
        )
        radii = (self._constant(a.RadiusW), self._constant(a.RadiusV))
        constrained = not claim.assumes(a.Unconstrained)
        return Constants(moduli[:blocks], smooth, self._constant(a.Lipschitz), radii[:blocks], constrained)

    @cached_property
    def empirical_moduli(self) -> tuple[Number | None, ...]:
        """Of the empirical risk, of which a claim may assume more than of single examples."""
        kinds: list[Any] = [
            (a.EmpiricalStronglyConvex, (a.EmpiricalConvex, a.EmpiricalConvexConcave)),
            (a.EmpiricalStronglyConcave, (a.EmpiricalConvexConcave,)),
        ]
        return tuple(self._modulus(x, y, own) for (x, y), own in zip(kinds, self.constants.moduli, strict=False))

    @cached_property
    def population_concavity(self) -> Number | None:
        return self._modulus(a.PopulationStronglyConcave, (), self.constants.moduli[1])

    def _modulus(self, strong: type[a.Quantified], plain: tuple[type, ...], otherwise: Number | None) -> Number | None:
        if self.claim.assumes(strong):
            return self._constant(strong)
        return self.zero if self.claim.assumes(*plain) and not (otherwise is not None and otherwise > 0) else otherwise

    def _constant(self, kind: type[a.Quantified]) -> Number | None:
        expression = self.claim.constant(kind)
        if expression is not None and not self(expression) >= 0:
            raise Unproved(f"the constant of {kind.key!r} is not shown to be non-negative")
        return None if expression is None else self(expression)

    @cached_property
    def program(self) -> Program:
        """Traced with one symbol for its step or regularizer, unless it is unrolled."""
        if self.unrolled:
            program = program_of(self.algorithm)
            if program.solves:
                raise Unproved("beyond one plain step, certificates cover gradients, projections and noise only")
            return program
        symbols = dict.fromkeys(self.algorithm.settings, _SIZE)
        program = program_of(replace(self.algorithm, **symbols))
        if program.plain_step is None and [type(operation) for operation in program.operations] != [Argmin]:
            raise Unproved("certificates cover one gradient step, or one exact solve, in each update")
        return program

    @cached_property
    def algorithm(self) -> Any:
        """A rule that traces to the very program of a plain gradient method is that method."""
        given: Any = self.claim.plain.algorithm if type(self.claim) is TwoPoints else self.claim.algorithm
        if not isinstance(given, algorithms.Iterative) or given.step is None or type(given) is algorithms.PPM:
            return given
        twins = (kind(step=given.step, output=given.output) for kind in (algorithms.SGD, algorithms.GD))
        return next((twin for twin in twins if program_of(twin) == program_of(given)), given)

    @property
    def unrolled(self) -> bool:
        """Whether it is more than a plain step on one example drawn with replacement, or on all, or a plain solve."""
        return type(self.algorithm) not in PLAIN_ALGORITHMS or (
            isinstance(self.algorithm, algorithms.Drawing) and program_of(self.algorithm).plain_step is None
        )

    @cached_property
    def plain_step(self) -> PlainStep | None:
        return plain_step_of(program_of(self.algorithm))

    @property
    def stepwise(self) -> bool:
        """Whether the lemmas about one step apply."""
        return not self.unrolled or self.plain_step is not None

    @cached_property
    def step_program(self) -> Program:
        """The update of those lemmas, without its noise."""
        if not self.stepwise:
            raise Unproved("these lemmas cover one gradient step, or one exact solve, in each update")
        return program_of(algorithms.GD(step=_SIZE)) if self.unrolled else self.program

    @cached_property
    def batch(self) -> sympy.Expr:
        """Of a plain step."""
        return next(iter(self.program.batches), sympy.S.One) if self.stochastic else sympy.S.One

    @property
    def in_passes(self) -> bool:
        """Whether the draws of one update depend on those of the others."""
        return self.stochastic and self.program.sampling in (Sampling.WITHOUT_REPLACEMENT, Sampling.SHUFFLE_ONCE)

    @cached_property
    def size_expression(self) -> sympy.Expr:
        if self.plain_step is not None:
            return self.plain_step.size
        return next(iter(self.algorithm.settings.values()), sympy.S.One)

    def size(self, update: Number | int) -> Number:
        """The step of an update, or the regularizer."""
        size = self(self.size_expression, update)
        if not (size > 0 if self.program.repeats else size >= 0):
            raise Unproved("the step or regularizer {} is not shown to be positive", size)
        return size

    def weight(self, update: Number | int) -> Number:
        """Of an iterate in the averaged output, before dividing by their sum."""
        return self(program_of(self.claim.algorithm).weight, update)

    @cached_property
    def total_weight(self) -> Number:
        return self(sympy.Sum(program_of(self.claim.algorithm).weight, (t, 1, T)))

    @property
    def averages(self) -> bool:
        return self.program.weight is not None

    @cached_property
    def updates(self) -> Number:
        return self(T) if self.program.repeats else self.algebra.one

    @cached_property
    def share(self) -> Number:
        """Of one example in the sample."""
        return 1 / self(n)

    @cached_property
    def stochastic(self) -> bool:
        return self.program.draws > 0 and self.share != 1

    @property
    def in_mean(self) -> bool:
        """Whether the proof may average over draws. A bound on every draw serves any mode."""
        return self.stochastic and self.claim.mode is Mode.EXPECTATION

    def any_update(self, *, but_last: bool = False) -> Iterator[Number]:
        """A symbolic t that runs over the updates, unless there are none."""
        if (count := self.updates - int(but_last)) != 0:
            yield self.algebra.one if count == 1 else 1 + self.algebra.index(count)
