"""Multipliers for the one-step lemmas, with the claim's constants left symbolic. The checker decides which apply."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import sympy

from boundcheck.claims import assumptions as a
from boundcheck.claims.printing import as_text
from boundcheck.claims.symbols import n, t
from boundcheck.evidence.certificates.model import BLOCKS
from boundcheck.evidence.certificates.optimization import variance
from boundcheck.evidence.certificates.pairs import excess
from boundcheck.evidence.certificates.setting import Formula, Setting, Weight, Weights
from boundcheck.evidence.certificates.stability import Expansion, Jumps


class Progress(NamedTuple):
    """The parts of an `Optimization`, before its potential is chosen."""

    before: sympy.Expr
    after: sympy.Expr
    cost: sympy.Expr
    weights: Weights
    credit: sympy.Expr | None = None


def formula(value: Any) -> Formula:
    return Formula(as_text(sympy.S(value) if isinstance(value, int) else value))


class Recipes:
    def __init__(self, setting: Setting) -> None:
        claim, self.setting = setting.claim, setting
        self.blocks = BLOCKS[: 1 + claim.is_game]
        self.G, self.L, self.step = claim.constant(a.Lipschitz), claim.constant(a.Smooth), setting.size_expression
        self.modulus = self._least(setting.constants.moduli)
        self.pull = 1 / self.step if setting.program.repeats else 2 * self.step  # of an exact solve, to its centre

    def _least(self, moduli: tuple[Any, ...]) -> sympy.Expr | None:
        """The least curvature over the blocks, in the claim's own symbols."""
        if any(modulus is None for modulus in moduli):
            return None
        constants = [each.value for each in self.setting.claim.assume if getattr(each, "units", None) == a.Smooth.units]
        options = [sympy.S.Zero, *constants, *(-value for value in constants)]
        found = [next(x for x in options if x is not None and self.setting(x) == modulus) for modulus in moduli]
        return found[0] if moduli[0] == moduli[-1] else sympy.Min(*found, evaluate=False)

    def _weights(self, *parts: dict[str, Any]) -> Weights:
        return tuple(Weight(name, formula(x)) for part in parts for name, x in part.items() if x != 0)

    def _normals(self, weight: sympy.Expr, *pairs: str) -> dict[str, Any]:
        if not (self.setting.constants.constrained or self.setting.program.solves):
            return {}
        return {f"normal {pair} {block}": weight for pair in pairs for block in self.blocks}

    def _lipschitz(self, weight: sympy.Expr, *samples: str) -> dict[str, Any]:
        return {f"lipschitz {sample} {block}": weight for sample in samples for block in self.blocks}

    def expansions(self) -> Iterator[tuple[Expansion, list[sympy.Expr], sympy.Expr]]:
        """Lemmas for an update on one loss, each with the gains that may go with it, and its noise."""
        m, L, G, eta = self.modulus, self.L, self.G, self.step
        one, zero = sympy.S.One, sympy.S.Zero
        if m is None:
            return

        def lemma(factor: sympy.Expr, noise: sympy.Expr, *parts: dict[str, Any]) -> Expansion:
            return Expansion(formula(factor), formula(noise), self._weights(*parts))

        if self.setting.program.solves:
            k = 1 / (self.pull + m)
            gain = 1 / (1 + eta * m) if self.setting.program.repeats else zero
            parts = self._normals(2 * k, "x^+ y^+", "y^+ x^+"), _both("curvature f", "x^+", "y^+", k)
            yield lemma(gain**2, zero, *parts), [gain, one], zero
            return
        normals = self._normals(2 * eta, "x^+ y^+", "y^+ x^+")
        if L is not None and len(self.blocks) == 1:
            room, coercive = eta * (2 - eta * (L + m)) / 2, {"coercive f x y": eta**2}
            yield (
                lemma((1 - eta * m) ** 2, zero, normals, coercive, _both("curvature f", "x", "y", room)),
                [1 - eta * m, one],
                zero,
            )
            yield (
                lemma((eta * L - 1) ** 2, zero, normals, coercive, _both("descent f", "x", "y", -room)),
                [eta * L - 1, one],
                zero,
            )
            if m != 0 and m != -L:  # plain convexity allows longer steps
                parts = {"coercive f x y": 2 * eta / (L + m)}, normals
                yield lemma(1 - 2 * eta * m * L / (L + m), zero, *parts), [1 - eta * m * L / (L + m), one], zero
        monotone = _both("curvature f", "x", "y", eta)
        if L is not None:
            factor = 1 - 2 * eta * m + eta**2 * L**2
            gains = [one, (1 + factor) / 2, sympy.sqrt(factor), 1 + eta * L]
            yield lemma(factor, zero, normals, monotone, {"smooth f x y": eta**2}), gains, zero
        if G is not None:
            noise = 4 * len(self.blocks) * eta**2 * G**2
            gains = [one, 1 - eta * m, sympy.Abs(1 - eta * m), sympy.sqrt(1 - 2 * eta * m)]
            yield (
                lemma(1 - 2 * eta * m, noise, normals, monotone, self._lipschitz(2 * eta**2, "f x", "f y")),
                gains,
                noise,
            )

    def pairs(self) -> Iterator[Weights]:
        """For an inequality between two points: the lemmas of an update, and bounds on the curvature."""
        slopes = {name: slope.expression for name, slope in excess(self.setting)[1].items()}
        for lemma, _, _ in self.expansions() if "d_next" in slopes else []:
            kept = [each for each in lemma.weights if not each.inequality.startswith("normal")]
            yield self._weights(
                {each.inequality: f"({each.multiplier})*({formula(-slopes['d_next'])})" for each in kept}
            )
        inner = slopes.get("inner", sympy.S.Zero) / 2
        yield self._weights(_both("curvature f", "x", "y", inner))
        yield self._weights(_both("descent f", "x", "y", -inner))

    def jump(self, jumps: Jumps) -> tuple[sympy.Expr, Weights]:
        """The most that the differing example adds to the distance in one update, and the weights that show it."""
        share = 1 / self.setting.batch if self.setting.stochastic or self.setting.share == 1 else 1 / n
        solves = self.setting.program.solves
        k = 1 / (self.pull + self.modulus) if solves else self.step
        size = 2 * sympy.sqrt(len(self.blocks)) * self.G * share * k
        if jumps.is_direct:
            return size, self._weights(self._normals(8 * k, "x^+ x"), self._lipschitz(4 * k**2, "f x"))
        where = "y^+" if solves else "x"
        normals = self._normals(2 * k, "x^+ y^+", "y^+ x^+")
        parts = [normals, self._lipschitz(2 * (k * share) ** 2, f"f {where}", f"f' {where}")]
        if solves:
            parts += [
                _both("curvature h", "x^+", "y^+", k * (1 - share)),
                _both("curvature f", "x^+", "y^+", k * share),
            ]
        return size, self._weights(*parts)

    def progress(self, weight: sympy.Expr | None, linearised: bool) -> Iterator[Progress]:
        """Lemmas for an update against a comparator u."""
        m, G, eta = self._least(self.setting.empirical_moduli), self.G, self.step
        if m is None:
            return
        if weight is not None and G is not None:
            pairs = ["u x"] if len(self.blocks) == 1 else ["u|x x", "x x|u"]
            convex = {} if linearised else {f"curvature f {pair}": weight / 2 for pair in pairs}
            weights = self._weights(convex, self._normals(weight, "x^+ u"), self._lipschitz(weight * eta / 2, "f x"))
            after, cost = weight / (2 * eta), len(self.blocks) * weight * eta * G**2 / 2
            cost += after * variance(self.setting)
            if m != 0:
                yield Progress(sympy.Max(0, after * (1 - eta * m), evaluate=False), after, cost, weights)
            yield Progress(after, after, cost, weights)
        if weight is None and len(self.blocks) == 1:
            k = fresh_index(self.setting, "k")
            credit = sympy.Sum(eta.xreplace({t: k}), (k, 1, t - 1)) if eta.has(t) else eta * (t - 1)
            normals, half = self._normals(eta, "x^+ u") | self._normals(credit, "x^+ x"), sympy.S.Half
            if self.setting.program.solves:
                curvature = {"curvature f u x^+": eta / 2, "curvature f x x^+": credit / 2}
            else:
                curvature = {"curvature f u x": eta / 2, "descent f x^+ x": (credit + eta) / 2}
            yield Progress(half, half, sympy.S.Zero, self._weights(curvature, normals), credit)


def _both(rule: str, first: str, second: str, weight: sympy.Expr) -> dict[str, Any]:
    """An inequality in both directions, so that the values cancel."""
    return {f"{rule} {first} {second}": weight, f"{rule} {second} {first}": weight}


def fresh_index(setting: Setting, name: str) -> sympy.Symbol:
    taken = {x.name for entry in setting.claim.entries for x in entry.expression.atoms(sympy.Symbol)}
    while name in taken or name in setting.claim.sequences:
        name += name[0]
    return sympy.Symbol(name, integer=True)
