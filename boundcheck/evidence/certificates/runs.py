"""Whole runs at one size, in units that make every constant a number."""

from contextlib import suppress
from enum import StrEnum
from functools import cached_property, partial
from typing import Any

from boundcheck.claims.quantities import Mode
from boundcheck.claims.symbols import t as index
from boundcheck.evidence.certificates.algebra import dimension, inequalities_of
from boundcheck.evidence.certificates.coupling import differences, shares_of, whole_runs
from boundcheck.evidence.certificates.draws import Draws, Pattern
from boundcheck.evidence.certificates.gram import Linear, Scalar, constant
from boundcheck.evidence.certificates.model import Constants, Inequality, Model, Point
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.optimization import gap, replies
from boundcheck.evidence.certificates.oracles import Drawn
from boundcheck.evidence.certificates.setting import Setting
from boundcheck.evidence.certificates.signs import Unproved
from boundcheck.evidence.certificates.stability import advance, neighbours
from boundcheck.evidence.certificates.unrolling import Unrolled

MAX_UPDATES = 24


class Detail(StrEnum):
    """How much of a run is modelled. Less makes a smaller program, whose bound may be weaker."""

    COARSE = "coarse"  # of two runs, their differences; of one, each drawn loss where it is used
    FINE = "fine"  # both runs whole; or the drawn losses at the output and the comparator too
    FULL = "full"  # of one run, also each drawn loss at the later points of its pass


def upper_limit(setting: Setting, value: Number) -> Number:
    """The value, or if that is no number, the least that a side condition is shown to keep it below."""
    found = []
    for condition in setting.claim.where if value.real is None else ():
        for larger, smaller, _ in inequalities_of(condition):
            with suppress(Unproved):
                if (limit := value * setting(larger) / setting(smaller)).real is not None and value <= limit:
                    found.append(limit)
    return min(found, key=lambda limit: float(limit.real or 0), default=value)


class Scaled:
    """Rescaling the loss and the space maps the class onto itself. An assumption that stays symbolic is dropped."""

    def __init__(self, setting: Setting, loss: Number, length: Number, convert: Any = lambda x: x) -> None:
        if not (loss > 0 and length > 0):
            raise Unproved("the units are not shown to be positive")
        count = setting.updates.fraction
        if not setting.program.repeats or setting.program.solves or count is None or not 1 <= count <= MAX_UPDATES:
            raise Unproved(f"a proof for one size needs a gradient method, and T fixed at {MAX_UPDATES} or less")
        self.setting, self.loss, self.length = setting, loss, length

        def number(value: Number | None, unit: Number | int = 1) -> Scalar | None:
            real = None if value is None else (value / unit).real
            if real is not None and not (value == 0 or 1e-60 < abs(float(real)) < 1e60):
                raise Unproved("in these units a constant is not between 1e-60 and 1e60")
            return None if real is None else convert(real)

        given, curvature, updates = setting.constants, loss / length**2, range(1, int(count) + 1)
        smooth = None if given.smooth is None else number(upper_limit(setting, given.smooth / curvature))

        def modulus(value: Number | None) -> Scalar | None:
            known = [value, setting.zero if value is not None and value >= 0 else None]
            found = next((x for x in (number(each, curvature) for each in known) if x is not None), None)
            return -smooth if found is None and smooth is not None else found

        self.constants = Constants(
            moduli=tuple(map(modulus, given.moduli)),
            smooth=smooth,
            lipschitz=number(given.lipschitz, loss / length),
            radii=tuple(number(radius, length) for radius in given.radii),
            constrained=given.constrained,
        )
        self.share = number(setting.share)
        self.weights: list[Scalar] = []  # of the iterates, from the start on, in an averaged output
        if setting.averages:
            total = sum(weights := [setting.weight(t) for t in updates])
            self.weights, updates = [number(weight, total) for weight in weights], updates[:-1]
        self.number, self.draws = number, Draws(setting, len(updates))
        self._unroll = partial(Unrolled, setting, self.draws, len(updates), 1 / curvature, number)
        if setting.unrolled:  # it has no one step, so its largest stands in where a scale is wanted
            self.sizes: list[Scalar] = [self.unrolled.largest_step] * len(updates)
        elif setting.size_expression.has(index):
            self.sizes = [number(setting.size(t), 1 / curvature) for t in updates]
        else:
            self.sizes = [number(setting.size(1), 1 / curvature)] * len(updates)
        if any(x is None for x in (*self.sizes, *self.weights)):
            raise Unproved("in these units the steps are not fixed numbers")
        if setting.needs.stability and self.share is None and self.draws.reads_whole:
            raise Unproved("the stability of a gradient of the whole sample needs a fixed n")

    @cached_property
    def unrolled(self) -> Unrolled:
        return self._unroll()

    def output(self, iterates: list[Point]) -> Point:
        return Point(r"\bar{x}", self._average([x.vector for x in iterates])) if self.weights else iterates[-1]

    def _average(self, vectors: list[Linear]) -> Linear:
        return sum((x * w for x, w in zip(vectors, self.weights, strict=True)), Linear())

    def error(self, detail: Detail = Detail.COARSE) -> tuple[Model, Linear]:
        """One run, and its optimization error or duality gap."""
        model, setting = Model(self.constants), self.setting
        iterates, comparator = [model.origin("x_{1}")], None
        if len(model.blocks) == 1:  # the minimiser does not depend on the draws, as best replies do
            model.sample("F", comparator := model.point("u"))
        drawn = Drawn(model, self.draws, in_mean=setting.claim.mode is Mode.EXPECTATION, follows=detail is Detail.FULL)
        if setting.unrolled:
            iterates = self.unrolled.run(model, drawn.gradient, lambda k: drawn.noise(str(k + 1), self._variance(k)))
        else:
            for t, size in enumerate(self.sizes, start=1):
                oracle = partial(drawn.gradient, self.draws.slot(t, 0))
                iterates.append(model.update(setting.program, size, iterates[-1], f"x_{{{t + 1}}}", oracle))
        if self.weights:
            model.sample("F", iterates[-1])
        output, comparator = self.output(iterates), comparator or model.point("u")
        objective, compared = gap(model, "F", output, comparator), replies(model, output, comparator)
        for block, reply in zip(model.blocks, reversed(compared), strict=False):
            modulus = self.constants.moduli[block]
            if modulus is not None and (self.constants.radii[block] is not None or modulus > 0):  # it is attained
                model.normals.append((comparator, model.sample("F", reply).gradient * -1, block))
        if detail is not Detail.COARSE:
            drawn.compare(compared)
        return model, objective

    def _variance(self, call: int) -> Scalar | None:
        loudness = self.unrolled.loudness.get(call, self.setting.zero) / self.length
        return self.number(upper_limit(self.setting, loudness**2 * self.setting(dimension)))

    def separation(self) -> tuple[Model, Linear]:
        """The two runs of a deterministic rule, and the squared distance between their outputs."""
        if self.setting.stochastic:
            raise Unproved("the runs of a stochastic rule are followed by pattern")
        if self.setting.unrolled:
            return self.along(self.draws.fullest, Detail.FINE)
        model = Model(self.constants)
        xs, ys = [start := model.origin("x_{1}")], [start]
        for t, size in enumerate(self.sizes, start=2):
            x, y = self._both(model, size, xs[-1], ys[-1], f"_{{{t}}}", self.share)
            xs, ys = [*xs, x], [*ys, y]
        return model, model.square(self.output(xs).vector - self.output(ys).vector)

    def along(self, pattern: Pattern, detail: Detail) -> tuple[Model, Linear]:
        """The two runs on one pattern of draws, and the squared distance between their outputs."""
        draws, model = self.draws, Model(self.constants)
        if len(pattern) != len(draws.fullest) or not all(
            0 <= k <= x for k, x in zip(pattern, draws.fullest, strict=True)
        ):
            raise Unproved(f"the run has no pattern of draws {pattern!r:.80}")
        if detail is not Detail.COARSE:
            apart = whole_runs(model, self.unrolled, draws, shares_of(draws, pattern))
        else:
            apart = differences(model, self.unrolled, shares_of(draws, pattern))
        return model, model.square(self._average(apart) if self.weights else apart[-1])

    def link(self, update: int, differs: bool, before: Scalar) -> tuple[Model, Linear]:
        """One update of both runs, from at most `before` apart, and the squared distance after it."""
        model = Model(self.constants)
        if update == 1 or all(radius is None for radius in self.constants.radii):
            x = model.origin("x")  # with no radius, moving the origin to x changes nothing
        else:
            x, _ = model.point("x"), model.origin("0")
        y = x if before == 0 else model.point("y", x)
        if y is not x:
            room = constant(before * before) - model.square(x.vector - y.vector)
            model.given.append(Inequality(("apart",), lambda: room))
        x, y = self._both(model, self.sizes[update - 1], x, y, "^+", 1 if differs else None)
        return model, model.square(x.vector - y.vector)

    def _both(self, model: Model, size: Scalar, x: Point, y: Point, mark: str, share: Scalar) -> tuple[Point, Point]:
        """With no share, both runs take the same loss."""
        first, second = ({"f": 1}, {"f": 1}) if share is None else neighbours(share)
        update = partial(advance, self.setting, model, size)
        ends = update(x, f"x{mark}", first), update(y, f"y{mark}", second)
        if any(modulus is not None and modulus > 0 for modulus in self.constants.moduli):
            model.sample("f", y)  # so that the differing example contracts too
        return ends
