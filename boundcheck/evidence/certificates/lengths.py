"""The stability of any rule, for every n and T, by the triangle inequality.

One update turns bounds on the lengths of the state's vectors into new ones, linearly. So the same recursion holds of
their means, however the examples are drawn: each has chance 1/n to be the one that differs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from boundcheck.algorithms.program import BatchGradient, Combination, Gradient, Noise, Project
from boundcheck.algorithms.rules import program_of
from boundcheck.evidence.certificates.gram import CONSTANT, Linear, constant
from boundcheck.evidence.certificates.lemmas import require
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.setting import Formula, Setting
from boundcheck.evidence.certificates.signs import Unproved
from boundcheck.evidence.certificates.stability import of_output

MAX_UNROLLED = 24  # updates that are followed without potentials


class Measured(StrEnum):
    TRAVEL = "travel"  # each block of one run, whose gradients are bounded
    BOUNDED = "bounded"  # the difference of the runs, whose gradients are bounded
    SMOOTH = "smooth"  # the difference of the runs, whose gradients are close on a shared example


@dataclass(frozen=True)
class Lengths:
    """With u the iterate and sᵢ the rest of the state, of yᵢ = sᵢ − offsetᵢ·u and of y₀ = u + Σ leadᵢ·yᵢ."""

    measured: Measured
    offsets: tuple[Formula, ...]
    leads: tuple[Formula, ...]
    potentials: tuple[Formula, ...] = ()  # bounds on each after update t. A fixed T needs none
    summed: Formula | None = None  # as in `Stability`


class Slope(NamedTuple):
    """The difference of two gradients of a smooth loss."""

    argument: Linear
    jump: Number  # what the differing example adds to it


class Update:
    """A vector is a combination of the y and of the results of calls. A bound is one of the lengths of the y, and 1."""

    def __init__(self, setting: Setting, proof: Lengths, t: Number | int, block: int = 0) -> None:
        self.setting, self.measured, self.t, self.block = setting, proof.measured, t, block
        self.program, one = program_of(setting.algorithm), setting.algebra.one
        states = len(self.program.next_state)
        if self.program.solves or not len(proof.offsets) == len(proof.leads) == states - 1:
            raise Unproved("the lengths do not fit the rule")
        offsets, leads = ([setting(x) for x in each] for each in (proof.offsets, proof.leads))
        self.bounds = {i: Linear({i: one}) for i in range(states)}
        self.slopes: dict[int, Slope] = {}
        self.iterate = Linear({0: one} | {i: -lead for i, lead in enumerate(leads, start=1)})
        self.registers = [self.iterate, *(self.bounds[i] + self.iterate * x for i, x in enumerate(offsets, start=1))]
        for operation in self.program.operations:
            self.registers.append(self._result(operation, self._combine(operation.at)))
        u, *rest = map(self._combine, self.program.next_state)
        rest = [vector - u * offset for vector, offset in zip(rest, offsets, strict=True)]
        self.ends = [sum((vector * lead for vector, lead in zip(rest, leads, strict=True)), u), *rest]

    @property
    def recursion(self) -> list[Linear]:
        return [self.length(vector) for vector in self.ends]

    def length(self, vector: Linear) -> Linear:
        """The latest gradient is taken together with as much of its argument as there is, and so on."""
        vector, size = _reduced(vector), self.setting.algebra.abs
        if (last := max(vector.keys() & self.slopes.keys(), default=None)) is None:
            return _reduced(sum((self.bounds[key] * size(x) for key, x in vector.items()), Linear()))
        argument = self.slopes[last].argument
        alike = [key for key in vector if key in self.slopes and not _reduced(self.slopes[key].argument - argument)]
        group = alike if all(vector[key] <= 0 for key in alike) else [last]  # a mixture of losses is one of the class
        step = -sum((vector[key] for key in group), self.setting.zero)
        jumps = sum(size(vector[key]) * self.slopes[key].jump for key in group)
        lead = max(argument, default=None)
        kept = vector[lead].cofactor(argument[lead]) if lead in vector else self.setting.zero
        rest = Linear({key: x for key, x in vector.items() if key not in group}) - argument * kept
        stretched: Linear = self.length(argument) * self._gain(kept, step)
        return stretched + constant(jumps) + self.length(rest)

    def _gain(self, kept: Number, step: Number) -> Number:
        """How much x ↦ kept·x − step·∇f(x) can stretch a distance."""
        constants, algebra = self.setting.constants, self.setting.algebra
        smooth, moduli = require(constants.smooth, "smoothness"), [require(x, "smoothness") for x in constants.moduli]
        if len(moduli) == 1:
            middle, spread = (smooth + moduli[0]) / 2, (smooth - moduli[0]) / 2
            return algebra.abs(kept - step * middle) + algebra.abs(step) * algebra.abs(spread)
        least = next((x for x in (*moduli, self.setting.zero) if x >= 0 and all(x <= y for y in moduli)), None)
        if least is None or not kept * step > 0:
            return algebra.abs(kept) + algebra.abs(step) * smooth
        return algebra.root(kept**2 - 2 * kept * step * least + (step * smooth) ** 2)

    def _combine(self, terms: Combination) -> Linear:
        if self.measured is not Measured.TRAVEL and any(term.scales[0] != term.scales[1] for term in terms):
            raise Unproved("a rule that treats the blocks differently is bounded by its travel only")
        parts = (self.registers[term.register] * self.setting(term.scales[self.block], self.t) for term in terms)
        return _reduced(sum(parts, Linear()))

    def _result(self, operation: object, argument: Linear) -> Linear:
        setting, key, travels = self.setting, len(self.registers), self.measured is Measured.TRAVEL
        result, constrained = Linear({key: setting.algebra.one}), setting.constants.constrained
        match operation:
            case Noise() if not travels:
                return Linear()
            case Project() if not constrained:
                return argument
            case Project():  # it brings a point no further from another's projection, or from the iterate
                anchor = self.iterate if travels else Linear()
                self.bounds[key] = self.length(argument - anchor)
                return anchor + result
            case Gradient(at, draw) | BatchGradient(at, draw) if not constrained or self.program.is_feasible(at):
                size = require(setting.constants.lipschitz, "a Lipschitz constant")
                size *= 1 if travels else _distance_factor(setting)
                if self.measured is Measured.SMOOTH:
                    self.slopes[key] = Slope(argument, size * (setting.share if draw is None or setting.in_mean else 1))
                else:
                    self.bounds[key] = constant(size)
                return result
        raise Unproved("noise, or a gradient off the domain, may have any length")


def _reduced(vector: Linear) -> Linear:
    return Linear({key: x for key, x in vector.items() if x != 0})


def _distance_factor(setting: Setting) -> Number:
    """From a bound on each block of two vectors to one on their distance."""
    return 2 * setting.algebra.root(setting.zero + len(setting.constants.moduli))


def value(bound: Linear, lengths: list[Number], zero: Number) -> Number:
    return sum((x if key == CONSTANT else x * lengths[key] for key, x in bound.items()), zero)


def check_lengths(setting: Setting, proof: Lengths) -> Number:
    """The bound on the distance between the outputs."""
    travels = proof.measured is Measured.TRAVEL
    blocks = range(len(setting.constants.moduli) if travels else 1)
    updates = [partial(Update, setting, proof, block=block) for block in blocks]
    first = updates[0](1)
    what = "each block of one run" if travels else "the difference between the runs"
    setting.note(f"Follow the lengths y of the state's vectors, in {what}, by the triangle inequality.")
    lengths = (_inducted if proof.potentials else _unrolled)(setting, proof, updates)
    iterate = first.length(first.iterate) * (_distance_factor(setting) if travels else 1)
    return of_output(setting, lambda t: value(iterate, lengths(t), setting.zero), proof.summed)


Updates = list[partial[Update]]  # one for each block that is followed


def _inducted(setting: Setting, proof: Lengths, updates: Updates) -> Callable[[Number], list[Number]]:
    if len(proof.potentials) != len(proof.leads) + 1:
        raise Unproved("the lengths do not fit the rule")

    def lengths(t: Number) -> list[Number]:
        return [setting(potential, t) for potential in proof.potentials]

    start = [(setting.zero, [setting.zero] * len(proof.potentials))]
    for t, before in [*start, *((t, lengths(t)) for t in setting.any_update(but_last=True))]:
        for update in updates:
            for i, (bound, after) in enumerate(zip(update(t + 1).recursion, lengths(t + 1), strict=True)):
                if not after >= (reached := value(bound, before, setting.zero)):
                    raise Unproved(f"the {'base' if t == 0 else 'step'} of the induction on y{i} is not shown to hold")
                if update is updates[0]:
                    text = f"The {'base' if t == 0 else 'step'} of the induction on length {i} holds exactly."
                    setting.note(text, rf"y_{i} \le {{}} \le {{}}", reached, after)
    return lengths


def _unrolled(setting: Setting, proof: Lengths, updates: Updates) -> Callable[[Number], list[Number]]:
    count = setting.updates.fraction
    if count is None or count > MAX_UNROLLED:
        raise Unproved(f"without potentials, T must be fixed at {MAX_UNROLLED} or less")
    if proof.summed is not None:  # its induction would ask the table for a symbolic t
        raise Unproved("a bound on the summed distances needs potentials")
    table: dict[Fraction | int | None, list[Number]] = {0: [setting.zero] * (len(proof.leads) + 1)}
    for t in range(1, int(count) + 1):
        blocks = [[value(bound, table[t - 1], setting.zero) for bound in update(t).recursion] for update in updates]
        table[t] = [(x + y + setting.algebra.abs(x - y)) / 2 for x, y in zip(blocks[0], blocks[-1], strict=True)]
        setting.note(f"After update {t}.", r"y_0 \le {}", table[t][0])
    return lambda t: table[t.fraction]
