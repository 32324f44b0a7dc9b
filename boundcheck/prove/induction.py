"""The search for a proof of every size: one-step lemmas, potentials that close them, and the comparison."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice, product
from typing import Any

import sympy

from boundcheck.algorithms.rules import program_of
from boundcheck.claims.assumptions import RadiusV, RadiusW
from boundcheck.claims.claim import Claim
from boundcheck.claims.quantities import ArgumentStability, Mode, UniformStability
from boundcheck.claims.symbols import T, n, t
from boundcheck.errors import BoundcheckError
from boundcheck.evidence.certificates import optimization, stability
from boundcheck.evidence.certificates.checking import Proof, conclude, fixed_symbols
from boundcheck.evidence.certificates.lengths import check_lengths
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.optimization import Optimization
from boundcheck.evidence.certificates.setting import Formula, Setting, read
from boundcheck.evidence.certificates.signs import WORK_IN_ALL, Unproved
from boundcheck.evidence.certificates.stability import Jumps, Stability
from boundcheck.prove import lengths
from boundcheck.prove.potentials import potentials, running_sum, summed, sums
from boundcheck.prove.recipes import Recipes, formula
from boundcheck.prove.screen import Screen

WORK = 400_000  # of the checker, in its own units, over all the guesses
WORK_PER_GUESS = 2_500  # that does not show in those units


class Search:
    """Each guess is tried in a fresh setting, as the checker will try it."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.setting = claim, Setting(claim)
        self.work = WORK if self.setting(T).fraction is None else WORK // 2  # one size has its own method
        for update in self.setting.any_update() if self.setting.stepwise else ():
            self.setting.size(update)  # refuses a step that is too wild to compute with
        self.recipes, self.screen = Recipes(self.setting), Screen(self.setting)
        self.holds = cache(self.passes)
        self.read = partial(read, claim)
        self.weight = program_of(claim.algorithm).weight

    def passes(self, check: Callable[..., Any], *arguments: Any) -> bool:
        if self.work < 0:
            return False
        setting = Setting(self.claim)
        try:
            check(setting, *arguments)
        except BoundcheckError:
            return False
        finally:
            self.work -= WORK_PER_GUESS + WORK_IN_ALL - setting.algebra.signs.work
        return True

    def proofs(self) -> Iterator[Proof]:
        if self.setting.stepwise:
            yield from self._by_lemmas()
        if self.setting.unrolled and self.setting.needs.stability and not self.setting.needs.optimization:
            yield from self._by_lengths()

    def _by_lengths(self) -> Iterator[Proof]:
        if self.recipes.G is None:
            return
        for each in lengths.guesses(self.setting, list(self._from_bound())):
            if self.work < 0:
                return
            yield from self._concluded([Proof(lengths=each, constant=hidden) for hidden in self._constants()])

    def _by_lemmas(self) -> Iterator[Proof]:
        """An error that exceeds the bound on its own ends the search before any distance is tried."""
        needs = self.setting.needs
        errors = self._optimizations() if needs.optimization and self.setting.program.repeats else [None]
        drafts = [Proof(optimization=x, constant=hidden) for x, hidden in product(errors, self._constants())]
        if needs.stability and needs.optimization:
            drafts = [draft for draft in drafts if not self._exceeds(draft)]
        for first in self._stabilities() if needs.stability and drafts else [None]:
            yield from self._concluded([replace(draft, stability=first) for draft in drafts])
            if self.work < 0:
                return

    def _concluded(self, proofs: list[Proof]) -> Iterator[Proof]:
        """They share their distance. Its checks are made only if it looks small enough, and then once."""
        proofs = [proof for proof in proofs if not self._exceeds(proof)]
        if proofs and proofs[0].stability is not None and not self._is_valid(proofs[0].stability):
            return
        if len(proofs) == 1 or (proofs and self.passes(_distance, proofs[0])):
            yield from (proof for proof in proofs if self.passes(_concludes, proof))

    def _is_valid(self, proof: Stability) -> bool:
        if proof.jumps is Jumps.SQUARED:
            return self.holds(stability.check_stability, proof)
        draft = replace(proof, s=Formula(0), m=Formula(0), summed=None)
        return (
            self.holds(stability.check_lemmas, draft)
            and self.holds(stability.bound_s, replace(draft, s=proof.s))
            and self.holds(stability.bound_m, replace(draft, m=proof.m))
        )

    def _exceeds(self, proof: Proof) -> bool:
        """Whether a part of what the proof would give is above the bound already."""
        claim, value = self.claim, sympy.S.Zero
        weights = running_sum(self.setting, self.weight) if self.setting.averages else None
        if proof.optimization is not None and weights is not None:
            value += self.read(proof.optimization.total) / weights
        if (given := proof.stability) is not None and given.jumps is not Jumps.COUNTED:
            distance = sympy.sqrt(self.read(given.s)) + self.read(given.m) * int(given.jumps is not Jumps.SQUARED)
            factor = 1 if isinstance(claim.quantity, ArgumentStability) else self.recipes.G
            factor /= 1 + isinstance(claim.quantity, UniformStability) * sympy.S.One  # strong convexity may halve it
            value += factor * (distance if given.summed is None else self.read(given.summed) / weights)
        bound = claim.bound if proof.constant is None else self.read(proof.constant) * claim.rate + claim.offset
        return value != 0 and self.screen.refutes(value, bound)

    def _recurs(self, potential: sympy.Expr, gain: sympy.Expr, load: sympy.Expr) -> bool:
        """Whether the step of its induction may hold."""
        return not self.screen.refutes(gain * potential.xreplace({t: t - 1}) + load, potential, after_first=True)

    def _constants(self) -> list[Formula | None]:
        """For a rate: a number, times powers of the fixed symbols, and last what outgrows all their low powers."""
        if self.claim.rate is None:
            return [None]
        symbols = [x for x in sorted(fixed_symbols(self.claim), key=str) if x.is_positive]
        missing = [x for x in symbols if not self.claim.rate.has(x)]
        guesses = [
            [],
            missing,
            [x**2 for x in missing],
            *([(1 + x) ** 4 / x**2 for x in xs] for xs in (missing, symbols)),
        ]
        return list(dict.fromkeys(formula(100 * sympy.Mul(*factors)) for factors in guesses))

    def _stabilities(self) -> Iterator[Stability]:
        if self.recipes.G is None:
            return
        kinds = [Jumps.ADDED]
        direct = self.setting.in_mean and not self.setting.unrolled
        if direct:
            kinds.append(Jumps.INSTEAD)
        elif self.setting.in_passes or (self.setting.stochastic and self.claim.mode is Mode.PROBABILITY):
            kinds.append(Jumps.COUNTED)
        for expansion, gains, noise in self.recipes.expansions():
            if not self.passes(_expands, expansion):
                continue
            if direct and noise != 0 and self.recipes.modulus != 0:
                yield from self._squared(expansion)
            for jumps, gain in product(kinds, dict.fromkeys(gains)):
                jump, weights = self.recipes.jump(jumps)
                draft = Stability(expansion, formula(gain), formula(jump), weights, jumps, Formula(0), Formula(0))
                if not (jumps is Jumps.INSTEAD and gain == 1) and self.holds(stability.check_lemmas, draft):
                    yield from self._closed(draft, gain, noise, jump)
            if noise == 0 and self.passes(_contracts, expansion):
                return  # the later lemmas are weaker

    def _squared(self, expansion: stability.Expansion) -> Iterator[Stability]:
        """Young's inequality may use up half of the contraction."""
        jump, weights = self.recipes.jump(Jumps.SQUARED)
        young = self.recipes.step * self.recipes.modulus * (n - 2)
        for bound in [] if self.setting.averages else self._from_bound():
            gain, size, s, m = map(formula, (1, jump, bound**2, young))
            yield Stability(expansion, gain, size, weights, Jumps.SQUARED, s, m)

    def _closed(self, draft: Stability, gain: sympy.Expr, noise: sympy.Expr, jump: sympy.Expr) -> Iterator[Stability]:
        chance = stability.hits_per_update(self.setting)
        mean_gain = gain + chance * (1 - gain) if draft.jumps is Jumps.INSTEAD else gain
        if draft.jumps is Jumps.COUNTED:
            guesses = [jump, *(x / t for x in potentials(self.setting, gain, jump))]
        else:
            guesses = [*potentials(self.setting, mean_gain, chance * jump), *self._from_bound()]
            guesses = [m for m in guesses if self._recurs(m, mean_gain, chance * jump)]
        noises = [s for s in potentials(self.setting, gain**2, noise) if self._recurs(s, gain**2, noise)]
        for m, s in product(dict.fromkeys(guesses), dict.fromkeys(noises)):
            proof = replace(draft, s=formula(s), m=formula(m))
            totals = summed(self.setting, sympy.sqrt(s) + m) if self.setting.averages else [None]
            yield from (replace(proof, summed=total) for total in totals)

    def _from_bound(self) -> Iterator[sympy.Expr]:
        """The claimed bound is often its own potential."""
        bound = self.claim.bound if self.claim.rate is None else self.claim.rate
        is_distance = isinstance(self.claim.quantity, ArgumentStability)
        factor = 1 if is_distance else self.recipes.G * sympy.sqrt(1 + self.claim.is_game)
        if not self.setting.needs.optimization:
            yield bound.xreplace({T: t}) / factor

    def _optimizations(self) -> Iterator[Optimization]:
        radii = [self.claim.constant(kind) for kind in (RadiusW, RadiusV)]
        square = sum(radius**2 for radius in radii if radius is not None)
        for lemma in self.recipes.progress(self.weight, optimization.is_linearised(self.setting)):
            first = lemma.before.xreplace({t: sympy.S.One})
            credit = None if lemma.credit is None else formula(lemma.credit)
            starts = [square * first]
            if lemma.after.has(t):  # the distances may not cancel
                starts.append(square * (first + 4 * (lemma.after - lemma.after.xreplace({t: sympy.S.One}))))
            for start, costs in product(starts, islice(sums(self.setting, lemma.cost), 3)):
                before, after, cost, total = map(formula, (*lemma[:3], start + costs))
                proof = Optimization(before, after, cost, lemma.weights, total, credit)
                if self.passes(optimization.check_optimization, proof):
                    yield proof


def _expands(setting: Setting, lemma: stability.Expansion) -> None:
    for update in setting.any_update():
        stability.check_expansion(setting, lemma, update)


def _contracts(setting: Setting, lemma: stability.Expansion) -> None:
    if not all(setting(lemma.factor, update) <= 1 for update in setting.any_update()):
        raise Unproved("the update may expand")


def _distance(setting: Setting, proof: Proof) -> Number | None:
    if proof.lengths is not None:
        return check_lengths(setting, proof.lengths)
    return None if proof.stability is None else stability.distance(setting, proof.stability)


def _concludes(setting: Setting, proof: Proof) -> None:
    """The comparison with the bound, taking the lemmas and the potentials of a `Stability` as checked."""
    distance = _distance(setting, proof)
    error = optimization.check_optimization(setting, proof.optimization) if setting.needs.optimization else None
    conclude(setting, distance, error, proof.constant)
