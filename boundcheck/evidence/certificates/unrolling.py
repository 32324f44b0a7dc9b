"""Any rule of gradients, projections and noise, written out for a fixed number of updates."""

from collections.abc import Callable, Collection
from enum import Enum, auto
from typing import NamedTuple

from boundcheck.algorithms.program import BatchGradient, Combination, Gradient, Noise
from boundcheck.algorithms.rules import program_of
from boundcheck.evidence.certificates.draws import Draws
from boundcheck.evidence.certificates.gram import Linear, Scalar
from boundcheck.evidence.certificates.model import Model, Point
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.setting import Setting
from boundcheck.evidence.certificates.signs import Unproved

MAX_CALLS = 96
ORIGIN = -1

Coefficients = dict[tuple[int, int], Number]  # of each earlier call's result, in each block
Oracle = Callable[[int, Point], Linear]  # the gradient of a slot's examples


class Kind(Enum):
    GRADIENT = auto()
    PROJECTION = auto()
    NOISE = auto()


class Call(NamedTuple):
    """Its argument is a combination of earlier results, in the scaled units."""

    kind: Kind
    update: int
    argument: dict[tuple[int, int], Scalar]
    at: int | None  # the projection that the argument is, if it is just that, or the origin
    inside: tuple[bool, ...]  # for each block, whether the argument plainly lies in the domain
    slot: int  # of a gradient

    def vector(self, model: Model, results: list[Linear]) -> Linear:
        return sum((model.part(results[k], block) * x for (k, block), x in self.argument.items()), Linear())


class Unrolled:
    """States are expanded away, so it does not matter in which units a rule keeps them."""

    def __init__(
        self, setting: Setting, draws: Draws, updates: int, step: Number, number: Callable[..., Scalar | None]
    ) -> None:
        """`step` is the unit of steps, and `number` gives a value in a unit, or None if that is no number."""
        program = program_of(setting.algorithm)
        if updates * len(program.operations) > MAX_CALLS:
            raise Unproved(f"the run takes more than {MAX_CALLS} gradients and projections")
        self.setting, self.blocks = setting, range(len(setting.constants.moduli))
        self.calls: list[Call] = []
        self.iterates = [ORIGIN]
        self.loudness: dict[int, Number] = {}  # the result of a noise is the Gaussian vector times this

        def scaled(call: int, x: Number) -> Scalar:
            kind = self.calls[call].kind
            unit = self.loudness.setdefault(call, x) if kind is Kind.NOISE else step if kind is Kind.GRADIENT else 1
            if (value := number(x, unit)) is None:
                raise Unproved("in these units the rule's coefficients are not fixed numbers")
            return value

        state: list[Coefficients] = [{} for _ in program.next_state]
        for update in range(1, updates + 1):
            registers = list(state)
            for operation in program.operations:
                at = self._combine(operation.at, registers, update)
                kind, draw = Kind.NOISE if isinstance(operation, Noise) else Kind.PROJECTION, None
                if isinstance(operation, Gradient | BatchGradient):
                    kind, draw = Kind.GRADIENT, operation.draw
                argument, slot = {key: scaled(key[0], x) for key, x in at.items()}, draws.slot(update, draw)
                inside = tuple(self._is_inside(at, block) for block in self.blocks)
                registers.append({(len(self.calls), block): setting.zero + 1 for block in self.blocks})
                self.calls.append(Call(kind, update, argument, self._projection(at), inside, slot))
            state = [self._combine(terms, registers, update) for terms in program.next_state]
            if (iterate := self._projection(state[0])) is None:
                raise Unproved("an iterate is not shown to lie in the domain")
            self.iterates.append(iterate)

    @property
    def largest_step(self) -> Scalar:
        steps = (x for call in self.calls for (k, _), x in call.argument.items() if self.calls[k].kind is Kind.GRADIENT)
        return max(map(abs, steps), key=float, default=0)

    def run(
        self,
        model: Model,
        oracle: Oracle,
        noise: Callable[[int], Linear] | None = None,
        parted: Collection[int] = (),
    ) -> list[Point]:
        """The iterates, from the model's origin on. A second run has points of its own where it has `parted`."""
        points = {ORIGIN: model.domain[0]}
        results: list[Linear] = []
        for index, call in enumerate(self.calls):
            letter = "y" if any(k in parted for k, _ in call.argument) else "x"
            point = Point(rf"\tilde{{{letter}}}_{{{index + 1}}}", call.vector(model, results))
            if call.kind is Kind.NOISE:
                if noise is None:
                    raise Unproved("runs with noise are compared through their differences only")
                results.append(noise(index))
            elif call.kind is Kind.PROJECTION:
                name = f"{letter}_{{{self.iterates.index(index) + 1}}}" if index in self.iterates else point.name
                known = next((each for each in model.domain if each.name == name), None)
                points[index] = known or model.projection(name, point.vector, call.inside)
                results.append(points[index].vector)
            else:
                if not all(call.inside):
                    model.outside.add(point.name)
                    if model.constants.smooth is not None and model.constants.lipschitz is not None:
                        oracle(call.slot, points[self.iterates[call.update - 1]])  # this one bounds the next
                results.append(oracle(call.slot, point if call.at is None else points[call.at]))
        return [points[index] for index in self.iterates]

    def _combine(self, terms: Combination, registers: list[Coefficients], update: int) -> Coefficients:
        total: Coefficients = {}
        for term in terms:
            scales = [self.setting(term.scales[block], update) for block in self.blocks]
            for (call, block), x in registers[term.register].items():
                total[call, block] = x * scales[block] + total.get((call, block), 0)
        return {key: x for key, x in total.items() if x.fraction != 0}

    def _projection(self, coefficients: Coefficients) -> int | None:
        if not coefficients:
            return ORIGIN
        call = min(coefficients)[0]
        whole = {key: x.fraction for key, x in coefficients.items()} == {(call, block): 1 for block in self.blocks}
        return call if whole and self.calls[call].kind is Kind.PROJECTION else None

    def _is_inside(self, coefficients: Coefficients, block: int) -> bool:
        """In each block the domain is convex and holds 0."""
        weights = {call: x for (call, its), x in coefficients.items() if its == block}
        convex = all(self.calls[call].kind is Kind.PROJECTION and x >= 0 for call, x in weights.items())
        return not self.setting.constants.constrained or (convex and sum(weights.values()) <= 1)
