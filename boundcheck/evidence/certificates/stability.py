"""The distance between the runs on two neighbouring samples, for every n and T.

A lemma says that an update on a shared loss takes a distance d to at most √(gain²·d² + noise). Another says that the
differing example adds at most `jump`. So d ≤ √s + m on every draw, where s collects the noise and m the jumps:
s ← gain²·s + noise, and m ← gain·m + jump. Both recursions are linear, so they hold of the means too.
"""

from dataclasses import dataclass
from enum import StrEnum
from functools import partial

import sympy

from boundcheck.claims.algorithms import Sampling
from boundcheck.claims.quantities import Mode
from boundcheck.claims.symbols import T, delta, n
from boundcheck.evidence.certificates.algebra import MAX_UNFOLDED
from boundcheck.evidence.certificates.gram import Linear, Scalar, constant
from boundcheck.evidence.certificates.lemmas import OfUpdate, derive, induct, require
from boundcheck.evidence.certificates.model import Loss, Model, Point, Role
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.setting import Formula, Setting, Weights
from boundcheck.evidence.certificates.signs import Unproved


class Jumps(StrEnum):
    """How the draws of the differing example are accounted for."""

    ADDED = "added"  # the update expands as on a shared example, and then jumps
    INSTEAD = "instead"  # it does not expand, since each run moves by at most half the jump
    SQUARED = "squared"  # as INSTEAD; s alone bounds the mean of d², and m is the weight in Young's inequality
    COUNTED = "counted"  # as ADDED; m bounds what one jump grows to, and their number is bounded apart

    @property
    def is_direct(self) -> bool:
        return self in (Jumps.INSTEAD, Jumps.SQUARED)


@dataclass(frozen=True)
class Expansion:
    """After an update on one loss, d² is at most factor·d² + noise."""

    factor: Formula
    noise: Formula
    weights: Weights


@dataclass(frozen=True)
class Stability:
    expansion: Expansion
    gain: Formula  # at least the root of the factor
    jump: Formula
    jump_weights: Weights
    jumps: Jumps
    s: Formula
    m: Formula
    summed: Formula | None = None  # for an averaged output: a bound on the weighted sum of the first t distances


def neighbours(share: Scalar) -> tuple[Loss, Loss]:
    """Two risks in which f replaces f′ with this share. The rest, h, is a mean of losses and so in their class."""
    rest = {} if share == 1 else {"h": 1 - share}
    return {**rest, "f": share}, {**rest, "f'": share}


def advance(setting: Setting, model: Model, size: Scalar, start: Point, name: str, loss: Loss) -> Point:
    """One plain update on this loss. All the updates of a model share their noise."""
    if setting.program.noises and not model.noise:
        model.noise = model.unknown(r"\zeta", Role.POSITION)
    return model.update(setting.step_program, size, start, name, partial(model.gradient, loss))


def expansion_model(setting: Setting, t: Number) -> tuple[Model, Linear, Linear]:
    """With the squared distances before and after."""
    model = Model(setting.constants)
    x, y = model.point("x"), model.point("y")
    ends = [advance(setting, model, setting.size(t), start, f"{start.name}^+", {"f": 1}) for start in (x, y)]
    return model, model.square(x.vector - y.vector), model.square(ends[0].vector - ends[1].vector)


def jump_model(setting: Setting, t: Number, jumps: Jumps) -> tuple[Model, Linear]:
    """With the square of the jump that one differing example makes."""
    model = Model(setting.constants)
    x = model.point("x")
    first, second = neighbours(1 / setting(setting.batch) if setting.stochastic else setting.share)
    end = advance(setting, model, setting.size(t), x, "x^+", first)
    if jumps.is_direct:
        return model, model.square(end.vector - x.vector) * 4
    other = advance(setting, model, setting.size(t), x, "y^+", second)
    if setting.program.solves:
        model.sample("f", other)
    return model, model.square(end.vector - other.vector)


def check_expansion(setting: Setting, proof: Expansion, t: Number) -> tuple[Number, Number]:
    factor, noise = setting(proof.factor, t), setting(proof.noise, t)
    model, before, after = expansion_model(setting, t)
    derivation = derive(model, before * factor + constant(noise) - after, proof.weights, partial(setting, update=t))
    text, latex = "One update on the same loss, from any two points.", r"\|x^+ - y^+\|^2 \le {} \|x - y\|^2 + {}"
    setting.note(text, latex, factor, noise, derivation=derivation)
    return factor, noise


def check_lemmas(setting: Setting, proof: Stability) -> None:
    if proof.jumps is not Jumps.ADDED and not setting.stochastic:
        raise Unproved("a deterministic rule meets the differing example at every update")
    if proof.jumps.is_direct and setting.unrolled:
        raise Unproved("an update is shared or differs as a whole only for single, independent draws")
    if proof.jumps is Jumps.SQUARED and not setting.in_mean:
        raise Unproved("a mean square bounds the distance in expectation only")
    if setting.program.solves:
        for modulus in setting.constants.moduli:
            require(modulus, "a bound on the curvature")
    for t in setting.any_update():
        factor, noise = check_expansion(setting, proof.expansion, t)
        gain, jump = setting(proof.gain, t), setting(proof.jump, t)
        least = 1 if proof.jumps is Jumps.INSTEAD else 0
        if not (gain >= least and gain * gain >= factor and noise >= 0 and jump >= 0):
            raise Unproved("the gain, the noise or the jump is not shown to be large enough")
        model, size = jump_model(setting, t, proof.jumps)
        derivation = derive(model, constant(jump * jump) - size, proof.jump_weights, partial(setting, update=t))
        if proof.jumps.is_direct:
            setting.note("How far one update moves.", r"2\|x^+ - x\| \le {}", jump, derivation=derivation)
        else:
            text = "One update from the same point, with f′ in place of f."
            setting.note(text, r"\|x^+ - y^+\| \le {}", jump, derivation=derivation)
    if proof.jumps is Jumps.SQUARED:
        text = "Let s be the mean squared distance. The differing example adds at most a jump c to the distance d."
        setting.note(text, r"(d + c)^2 \le (1 + q) d^2 + (1 + 1/q) c^2")
    else:
        text = "By the triangle inequality the distance is at most √s + m, where s collects the noise and m the jumps."
        setting.note(text + setting.in_mean * " Each example that is drawn differs with probability 1/n.")


def bound_s(setting: Setting, proof: Stability) -> Number:
    noise, gain = partial(setting, proof.expansion.noise), partial(setting, proof.gain)
    if proof.jumps is not Jumps.SQUARED:
        return induct(setting, "s", proof.s, noise(1), lambda t: gain(t + 1) ** 2, lambda t: noise(t + 1))
    chance, young, jump = setting.share, partial(setting, proof.m), partial(setting, proof.jump)

    def mean_gain(t: Number) -> Number:
        factor = setting(proof.expansion.factor, t + 1)
        if not (young(t + 1) > 0 and factor >= 0):
            raise Unproved("the weights in the recursion for the mean square are not shown to be positive")
        return (1 - chance) * factor + chance * (1 + young(t + 1))

    def load(t: Number) -> Number:
        return (1 - chance) * noise(t + 1) + chance * (1 + 1 / young(t + 1)) * jump(t + 1) ** 2

    return induct(setting, "s", proof.s, (1 - chance) * noise(1) + chance * jump(1) ** 2, mean_gain, load)


def hits_per_update(setting: Setting) -> sympy.Expr:
    """How often an update meets the differing example: on average, or else at most."""
    if setting.in_mean:
        return setting.batch / n
    return sympy.S.One if setting.program.sampling is Sampling.DISTINCT_IN_UPDATE else setting.batch


def bound_m(setting: Setting, proof: Stability) -> Number:
    chance, jump = setting(hits_per_update(setting)), partial(setting, proof.jump)

    def gain(t: Number) -> Number:
        shared = setting(proof.gain, t + 1)
        return shared + chance * (1 - shared) if proof.jumps is Jumps.INSTEAD and setting.in_mean else shared

    if proof.jumps is not Jumps.COUNTED:
        return induct(setting, "m", proof.m, chance * jump(1), gain, lambda t: chance * jump(t + 1))
    for t in setting.any_update():
        if not setting(proof.m, t) >= jump(t):
            raise Unproved("m is not shown to cover one jump")
    return induct(setting, "m", proof.m, jump(1), gain, lambda _: setting.zero)


def distance(setting: Setting, proof: Stability) -> Number:
    """What the recursions give for the distance between the outputs."""
    hits = _hits(setting) if proof.jumps is Jumps.COUNTED else int(proof.jumps is not Jumps.SQUARED)

    def after(t: Number) -> Number:
        return setting.algebra.root(setting(proof.s, t)) + hits * setting(proof.m, t)

    return of_output(setting, after, proof.summed)


def of_output(setting: Setting, after: OfUpdate, total: Formula | None) -> Number:
    """From the distance after each update to that between the outputs."""
    if not setting.averages:
        return after(setting.updates)
    one, count = setting.algebra.one, setting.updates.fraction
    if total is not None:
        summed = induct(setting, "D", total, setting.zero, lambda _: one, lambda t: setting.weight(t + 1) * after(t))
    elif count is not None and count <= MAX_UNFOLDED:
        summed = sum((setting.weight(t + 1) * after(one * t) for t in range(1, int(count))), setting.zero)
    else:
        raise Unproved("an averaged output needs a bound on the weighted sum of the distances")
    setting.note("The distance between the averages is at most D, the weighted sum of distances, over the weights.")
    return summed / setting.total_weight


def _hits(setting: Setting) -> Number:
    """One in each pass, or else Bernstein's bound on a binomial count."""
    if setting.in_passes:
        hits = setting(sympy.ceiling(T * setting.batch / n))
        setting.note("Here m bounds one jump. There is one in each pass over the sample.", r"K \le {}", hits)
        return hits
    if setting.claim.mode is not Mode.PROBABILITY:
        raise Unproved("a count of the draws bounds the distance in probability only")
    mean, tail = setting(T * setting.batch / n), setting.algebra.log(1 / setting(delta))
    hits = mean + setting.algebra.root(2 * mean * tail) + tail / 3
    text = "Here m bounds one jump. By Bernstein's inequality, with probability 1 − δ their number K is at most this."
    setting.note(text, r"K \le {}", hits)
    return hits


def check_stability(setting: Setting, proof: Stability) -> Number:
    check_lemmas(setting, proof)
    bound_s(setting, proof)
    if proof.jumps is not Jumps.SQUARED:
        bound_m(setting, proof)
    return distance(setting, proof)
