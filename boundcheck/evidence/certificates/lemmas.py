"""The two exact checks that every proof is made of: a weighted sum of inequalities, and an induction."""

from collections.abc import Callable

from boundcheck.evidence.certificates.gram import Linear, Scalar, squares_of
from boundcheck.evidence.certificates.model import Model
from boundcheck.evidence.certificates.numbers import Number
from boundcheck.evidence.certificates.setting import Derivation, Formula, Setting, Weights
from boundcheck.evidence.certificates.signs import Unproved

OfUpdate = Callable[[Number], Number]  # a function of t


def derive(model: Model, goal: Linear, weights: Weights, value_of: Callable[[Formula], Scalar]) -> Derivation:
    """Show that the goal is at least 0. The inequalities are the model's own: a certificate only names them."""
    known, zero = model.inequalities(), value_of(Formula("0"))
    remainder, used = {key: zero + x for key, x in goal.items()}, []
    for name, formula in ((each.inequality, each.multiplier) for each in weights):
        if name not in known:
            raise Unproved(f"the assumptions do not give the inequality {name!r:.80}")
        weight = value_of(formula)
        if not (known[name].equality or weight >= 0):
            raise Unproved(f"the multiplier {formula:.80} of {name!r} is not shown to be non-negative")
        for key, x in known[name].form().items():
            remainder[key] = remainder.get(key, zero) - weight * x
        used.append((known[name], weight))
    return Derivation(model, used, squares_of(Linear(remainder)))


def induct(setting: Setting, name: str, potential: Formula, first: Number, gain: OfUpdate, load: OfUpdate) -> Number:
    """If x(1) ≤ first and x(t + 1) ≤ gain(t)·x(t) + load(t) with gain(t) ≥ 0, then x(t) ≤ potential(t) up to T."""
    if not setting(potential, 1) >= first:
        raise Unproved(f"the base of the induction on {name} is not shown to hold")
    for t in setting.any_update(but_last=True):
        before = setting(potential, t)
        if not setting(potential, t + 1) >= gain(t) * before + load(t):
            raise Unproved(f"the step of the induction on {name} is not shown to hold")
        latex = rf"{name}_{{{{t+1}}}} \le {{}} \cdot {name}_t + {{}} \implies {name}_t \le {{}}"
        setting.note(
            f"Induction on t bounds {name}; the base and the step hold exactly.", latex, gain(t), load(t), before
        )
    return setting(potential, setting.updates)


def require(value: Scalar | None, assumption: str) -> Scalar:
    if value is None:
        raise Unproved(f"the proof needs {assumption}, which the claim does not assume")
    return value
