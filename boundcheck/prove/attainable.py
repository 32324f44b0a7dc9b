"""Semidefinite programs whose every solution is an instance: one player's side of a claim, with nothing relaxed."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product

from boundcheck.arithmetic.real import Real
from boundcheck.claims.quantities import ArgumentStability, Mode
from boundcheck.claims.symbols import delta
from boundcheck.evidence.certificates.gram import Linear, Scalar
from boundcheck.evidence.certificates.model import Constants, Inequality, Model, Point, Role
from boundcheck.evidence.certificates.runs import Scaled
from boundcheck.evidence.certificates.stability import advance, neighbours
from boundcheck.prove.sizes import typical_length

MAX_BRANCHING = 3  # updates of a stochastic rule whose patterns of draws are all followed

Shares = tuple[Scalar | None, ...]  # for each update, the share of the differing example; None if it has none
Law = list[tuple[Scalar, Shares]]  # the weight of each pattern in the objective


def laws(scaled: Scaled) -> Iterator[Law]:
    """Those worth a program. A quantile is at least the value on any pattern that is likelier than δ."""
    setting, updates = scaled.setting, len(scaled.sizes)
    share: Scalar = scaled.share
    if not (setting.needs.stability and setting.stochastic):
        yield [(1, (share,) * updates)]
        return

    def chance(pattern: Shares) -> Scalar:
        return (1 - share) ** pattern.count(None) * share ** pattern.count(1)

    if not setting.in_mean:
        allowed = setting(delta).real if setting.claim.mode is Mode.PROBABILITY else 0
        early_draws = ((1,) * count + (None,) * (updates - count) for count in range(updates, 0, -1))
        yield from ([(1, pattern)] for pattern in early_draws if chance(pattern) > allowed)
    elif updates <= MAX_BRANCHING:
        yield [(chance(pattern), pattern) for pattern in product((None, 1), repeat=updates) if any(pattern)]


@dataclass
class Side:
    """The examples are h, f, f′ and a test loss for a stability, and F alone for an error."""

    scaled: Scaled
    constants: Constants
    law: Law

    def __post_init__(self) -> None:
        self.model = Model(self.constants)
        self.start, self._ends = self.model.origin("x"), dict[tuple[str, ...], Point]()
        self.comparator = None if self.scaled.setting.needs.stability else self.model.point("u")
        self.objective = self._stability() if self.comparator is None else self._error(self.comparator)
        if self.is_confined:
            self._limit_slopes()

    @property
    def is_confined(self) -> bool:
        """Whether the losses are Lipschitz only because the domain is bounded."""
        return self.scaled.constants.lipschitz is not None and self.constants.moduli[0] != 0

    def _limit_slopes(self) -> None:
        """Bound every tangent's gradient on the whole domain. Curvature makes that more than the class asks."""
        model, (modulus,) = self.model, self.constants.moduli
        for loss, samples in model.samples.items():
            for (name, sample), point in product(samples.items(), model.domain):
                if point.name != name:
                    gradient = sample.gradient + (point.vector - sample.point.vector) * modulus
                    form = partial(model.within, gradient, 0, self.constants.lipschitz)
                    model.given.append(Inequality(("steep", loss, name, point.name), form))

    def _error(self, comparator: Point) -> Linear:
        """A last iterate does not stay far from an optimum at which a smooth loss is steep. Saying so costs nothing,
        and keeps the program well scaled after a fast convergence.
        """
        model, scaled, smooth = self.model, self.scaled, self.constants.smooth
        best, bound = model.sample("F", comparator), scaled.setting(scaled.setting.claim.bound).real
        if smooth is not None and not scaled.weights and bound is not None and bound > 0:
            steepest = (16 * bound * smooth.maximum(1 / min(scaled.sizes, key=float))).sqrt()
            model.given.append(Inequality(("level",), partial(model.within, best.gradient, 0, steepest)))
        return model.sample("F", self._output([{"F": 1}] * len(scaled.sizes))).value - best.value

    def _stability(self) -> Linear:
        """A distance is the most that a ruler of fixed length can measure, which keeps a mean of distances linear."""
        model, objective, length = self.model, Linear(), Real(typical_length(self.scaled))
        for index, (weight, pattern) in enumerate(self.law):
            draws = [({"h": 1}, {"h": 1}) if share is None else neighbours(share) for share in pattern]
            x, y = (self._output([draw[run] for draw in draws]) for run in (0, 1))
            if isinstance(self.scaled.setting.claim.quantity, ArgumentStability):
                ruler = model.unknown(f"r_{index}", Role.POSITION)
                model.given.append(Inequality(("ruler", str(index)), partial(model.within, ruler, 0, length)))
                objective += model.inner(ruler, x.vector - y.vector) * (weight / length)
            else:
                objective += (model.sample("test", x).value - model.sample("test", y).value) * weight
        return objective

    def _output(self, losses: list[dict[str, Scalar]]) -> Point:
        """Runs share their iterates for as long as they meet the same losses."""
        scaled, iterates, history = self.scaled, [self.start], tuple[str, ...]()
        for size, loss in zip(scaled.sizes, losses, strict=True):
            history += ("+".join(loss),)
            if history not in self._ends:
                self._ends[history] = advance(scaled.setting, self.model, size, iterates[-1], ",".join(history), loss)
            iterates.append(self._ends[history])
        return Point(f"output {iterates[-1].name}", scaled.output(iterates).vector) if scaled.weights else iterates[-1]
