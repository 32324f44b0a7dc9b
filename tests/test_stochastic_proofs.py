"""Certificates for rules that draw, against runs of the rules' own functions over every sequence of draws."""

import json
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import sympy
from proving import is_proved
from scipy.special import huber

from boundcheck.algorithms.custom import rule
from boundcheck.claims import assumptions as a
from boundcheck.claims.algorithms import SGD, StochasticHeavyBall
from boundcheck.claims.claim import Claim
from boundcheck.claims.files import load_claim
from boundcheck.claims.quantities import ArgumentStability, DualityGap, ExcessRisk, OptimizationError
from boundcheck.evidence.certificates import (
    Unproved,
    certificate_from_json,
    certificate_to_json,
    check_certificate,
    explain,
)
from boundcheck.evidence.certificates.draws import Draws
from boundcheck.evidence.certificates.runs import Detail
from boundcheck.evidence.certificates.setting import Setting
from boundcheck.prove import prove

EXTENSIONS = Path(__file__).parent / "claims" / "extensions"
SAMPLINGS = ["with-replacement", "without-replacement", "shuffle-once", "distinct-in-update"]


def batched(problem, u, *, step):
    return (problem.project(u - step * problem.gradient(u, problem.draw(2))),)


def remembering(problem, u, total, *, step):
    total = total / 2 + problem.gradient(u, problem.draw())
    return problem.project(u - step * total), total


def twice(problem, u, *, step):
    u = problem.project(u - step * problem.gradient(u, problem.draw()))
    return (problem.project(u - step * problem.gradient(u, problem.draw()) / 2),)


def looking(problem, u, *, step):
    example = problem.draw()
    ahead = problem.project(u - step * problem.gradient(u, example))
    return (problem.project(u - step * problem.gradient(ahead, example)),)


def mixing(problem, u, *, step):
    return (problem.project(u - step * (problem.gradient(u) + problem.gradient(u, problem.draw())) / 2),)


def noisy(problem, u, *, step, sigma):
    return u - step * problem.gradient(u, problem.draw()) + sigma * problem.noise()


def noisy_memory(problem, u, total, *, step, sigma):
    total = total / 2 + problem.gradient(u, problem.draw()) + sigma * problem.noise()
    return u - step * total, total


PICKS = {batched: 2, remembering: 1, twice: 2, looking: 1, mixing: 1}  # examples in an update


def sequences(sampling, n, updates, picks):
    """Every equally likely sequence of indices, one to a row."""
    length = updates * picks
    if sampling == "shuffle-once":
        return np.array([(order * length)[:length] for order in permutations(range(n))])
    stretch = {"with-replacement": 1, "distinct-in-update": picks}.get(sampling, n)
    stretches = product(permutations(range(n), stretch), repeat=-(-length // stretch))
    return np.array([sum(parts, ())[:length] for parts in stretches])


def iterates(function, slope, n, updates, sampling, step, radius=np.inf):
    """On a line, for all sequences at once. `slope(x, i)` is the derivative of example i."""
    columns = iter((rows := sequences(sampling, n, updates, PICKS[function])).T)
    problem = SimpleNamespace(
        draw=lambda size=1: [next(columns) for _ in range(size)],
        gradient=lambda x, examples=range(n): np.mean([slope(x, i) + 0 * x for i in examples], axis=0),
        project=lambda x: np.clip(x, -radius, radius),
    )
    states = [(np.zeros(len(rows)),) * (function.__code__.co_argcount - 1)]
    for _ in range(updates):
        states.append(function(problem, *states[-1], step=step))
    return np.array([state[0] for state in states])


def times(claim, factor):
    return replace(claim, bound=sympy.Rational(f"{factor:.6f}") * claim.bound)


def stability(algorithm, bound, *where, assume=(), **more):
    assume = [a.Lipschitz("G"), *assume]
    return Claim(algorithm=algorithm, quantity=ArgumentStability(), assume=assume, bound=bound, where=where, **more)


FOUR = ["n == 4", "T == 4", "L == G/B"]
SMOOTH = (a.Convex(), a.Smooth("L"))


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize(("n", "updates"), [(3, 3), (5, 2)])
def test_the_law_of_the_patterns_is_that_of_the_sequences(sampling, n, updates):
    claim = stability(SGD(step="eta", batch=2, sampling=sampling), "eta*G", f"n == {n}")
    law, total = Draws(Setting(claim), updates).law
    rows = sequences(sampling, n, updates, 2)
    counted = Counter(map(tuple, (rows == 0).reshape(len(rows), updates, 2).sum(axis=2).tolist()))
    assert {x: Fraction(k, total) for x, k in law.items()} == {x: Fraction(k, len(rows)) for x, k in counted.items()}


@pytest.mark.parametrize(
    ("function", "sampling"), [*zip((batched, twice, remembering, mixing), SAMPLINGS[::-1], strict=True)]
)
@pytest.mark.parametrize("mode", ["expectation", "probability", pytest.param("always", marks=pytest.mark.slow)])
def test_what_opposite_linear_losses_attain_is_proved_and_nothing_below_it(function, sampling, mode):
    x, y = (iterates(function, lambda _, i, s=s: s * (i == 0), 3, 3, sampling, 1)[-1] for s in (1, -1))
    distances = np.sort(abs(x - y))
    tail = distances[-1 - int(len(distances) * 0.3)]
    attained = {"expectation": distances.mean(), "probability": tail, "always": distances[-1]}[mode]
    where = ["n == 3", "T == 3", "eta <= 1/(4*L)", *["delta == 3/10"] * (mode == "probability")]
    algorithm = rule(function)(step="eta", sampling=sampling)
    claim = stability(algorithm, "eta*G", *where, assume=[*SMOOTH, a.Unconstrained()], mode=mode)
    assert is_proved(times(claim, attained * 1.002))
    assert not is_proved(times(claim, attained * 0.998))


def kinked(rng, n):
    """The values and slopes of n + 1 convex, 1-Lipschitz losses with one kink each."""
    kinks = rng.uniform(-1, 1, n + 1) * rng.choice([0.01, 1])
    left, right = np.sort(np.clip(rng.normal(0, 2, (2, n + 1)), -1, 1), axis=0)

    def slope(x, i):
        return np.where(x > kinks[i], right[i], left[i])

    return lambda x, i: slope(x, i) * (x - kinks[i]), slope, kinks


@pytest.mark.parametrize(
    ("function", "sampling"),
    [
        (batched, "without-replacement"),
        pytest.param(remembering, "with-replacement", marks=pytest.mark.slow),
        pytest.param(looking, "shuffle-once", marks=pytest.mark.slow),
    ],
)
def test_no_bound_below_what_kinked_losses_attain_is_proved(function, sampling):
    rng, n, distances, errors = np.random.default_rng(0), 3, [], []
    for _ in range(300):
        value, slope, kinks = kinked(rng, n)
        xs = iterates(function, slope, n, 3, sampling, 0.5, radius=1)
        ys = iterates(function, lambda x, i, f=slope: f(x, np.where(i == 0, n, i)), n, 3, sampling, 0.5, radius=1)
        risks = [np.mean([value(x, i) for i in range(n)], axis=0) for x in (xs[-1], np.r_[kinks, -1, 1])]
        distances.append(abs(xs[-1] - ys[-1]).mean())
        errors.append(risks[0].mean() - risks[1].min())
    algorithm, assume = rule(function)(step="B/(2*G)", sampling=sampling), [a.Convex(), a.RadiusW("B")]
    apart = stability(algorithm, "B", "n == 3", "T == 3", assume=assume)
    for claim, attained in (
        (apart, max(distances)),
        (replace(apart, quantity=OptimizationError(), bound="G*B"), max(errors)),
    ):
        assert not is_proved(times(claim, attained * 0.999))
        assert is_proved(times(claim, 2.001))  # what the diameter gives, so the method does apply


def error(algorithm, bound, *where, assume=(), **more):
    assume = [a.Convex(), a.Lipschitz("G"), a.RadiusW("B"), *assume]
    return Claim(algorithm=algorithm, quantity=OptimizationError(), assume=assume, bound=bound, where=where, **more)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_the_error_of_short_steps_on_one_linear_loss_is_proved_and_nothing_below_it(sampling):
    attained = 1 + iterates(remembering, lambda *_: 1, 2, 3, sampling, 0.02, radius=1)[-1].mean()
    claim = error(rule(remembering)(step="B/(50*G)", sampling=sampling), "G*B", "n == 2", "T == 3")
    assert is_proved(times(claim, attained * 1.01))
    assert not is_proved(times(claim, attained * 0.999))


def test_a_batch_of_the_whole_sample_has_the_error_of_gradient_descent_and_a_drawn_one_has_more():
    algorithm = SGD(step="1/L", batch=3, sampling="without-replacement")
    claim = error(algorithm, "L*B**2/(4*T)", "n == 3", "T == 2", "G == 10*L*B", assume=[a.Smooth("L")])
    assert is_proved(times(claim, 1.01))
    assert not is_proved(times(claim, 0.99))
    assert not is_proved(replace(times(claim, 1.01), algorithm=SGD(step="1/L", batch=3)))


def test_within_a_pass_the_earlier_losses_are_followed():
    """The lower bound comes from Huber losses whose centres lie on a grid."""
    errors, line = [], np.linspace(-1, 1, 201)
    for centres in product(np.linspace(-2, 2, 17), repeat=2):
        centre = np.array(centres)
        ends = iterates(remembering, lambda x, i, c=centre: np.clip(x - c[i], -1, 1), 2, 2, SAMPLINGS[1], 0.5, 1)[-1]
        risks = [huber(1, x[:, None] - centre).mean(axis=1) for x in (ends, line)]
        errors.append(risks[0].mean() - risks[1].min())
    algorithm = rule(remembering)(step="B/(2*G)", sampling=SAMPLINGS[1])
    claim = error(algorithm, "G*B", "n == 2", "T == 2", "L == G/B", assume=[a.Smooth("L")])
    assert not is_proved(times(claim, max(errors) * 0.999))
    (size,) = prove(
        replace(times(claim, 0.33), algorithm=SGD(step="1/(2*L)", sampling=SAMPLINGS[1]), where=FOUR)
    ).proof.sizes
    assert size.detail is Detail.FULL


def test_a_duality_gap_with_two_draws_in_an_update():
    """On w − v each player moves a quarter and an eighth of its radius in every update."""
    assume = [a.ConvexConcave(), a.Lipschitz("G"), a.RadiusW("B"), a.RadiusV("B")]
    algorithm, attained = rule(twice)(step="B/(4*G)", output="average"), 2 * (1 - 3 / 16)
    claim = Claim(algorithm=algorithm, quantity=DualityGap(), assume=assume, bound="G*B", where=["T == 2"])
    assert is_proved(times(claim, attained * 1.1))
    assert not is_proved(times(claim, attained * 0.999))


def test_shared_noise_costs_no_stability():
    where, assume = ["T == 3", "eta == 1/(4*L)"], [*SMOOTH, a.Unconstrained()]
    claim = stability(rule(noisy_memory)(step="eta", sigma="s"), "2*eta*G*(1 + 3/2 + 7/4)/n", *where, assume=assume)
    assert is_proved(times(claim, 1.002))
    assert not is_proved(times(claim, 0.998))
    claim = stability(rule(noisy)(step="eta", sigma="s"), "2*eta*G*T/n", "eta <= 2/L", assume=SMOOTH)
    assert is_proved(claim)
    assert not is_proved(times(claim, 0.999))


def test_noise_costs_error_with_its_variance():
    """On |w|, loud noise leaves every iterate but the first on the edge, and the average of two at half the radius."""
    algorithm, plain = rule(noisy)(step="eta", sigma="s", output="average"), "B**2/(2*eta*T) + eta*G**2/2"
    assert is_proved(error(algorithm, f"{plain} + s**2*dimension/(2*eta)"))
    assert not is_proved(error(algorithm, plain))
    last = error(rule(noisy_memory)(step="B/(2*G)", sigma="s"), "0.9*G*B", "T == 2", "dimension <= 4")
    assert is_proved(replace(last, where=[*last.where, "s == G/100"]))
    assert not is_proved(replace(last, where=[*last.where, "s == 100*G"]))


def test_an_excess_risk_at_one_size_needs_both_parts():
    algorithm = rule(remembering)(step="B/(4*G)")
    claim = replace(error(algorithm, "G*B", "n == 10", "T == 3"), quantity=ExcessRisk())
    (size,) = prove(claim).proof.sizes
    assert size.couplings and size.whole


# Opposite linear losses attain each of these bounds, or approach it.
@pytest.mark.parametrize(
    "name",
    [
        *("mini-batch", "without-replacement", "shuffle-once", "distinct-in-update"),
        *("stochastic-extragradient", "stochastic-heavy-ball", "stochastic-nesterov", "stochastic-ogda"),
    ],
)
def test_shipped_rules_are_proved_for_every_size_and_not_below(name):
    claim = load_claim(EXTENSIONS / f"{name}-true.toml")
    assert is_proved(claim)
    assert not is_proved(times(claim, 0.999))


@pytest.mark.slow
@pytest.mark.parametrize("path", sorted(EXTENSIONS.glob("*-false.toml")), ids=lambda path: path.stem)
def test_no_false_claim_about_a_shipped_rule_is_proved(path):
    assert not is_proved(load_claim(path))


@pytest.mark.parametrize(
    ("function", "bound"), [(twice, "3*eta*G*T/n"), pytest.param(mixing, "2*eta*G*T/n", marks=pytest.mark.slow)]
)
def test_several_gradient_calls_are_proved_for_every_size(function, bound):
    claim = stability(rule(function)(step="eta", sampling="shuffle-once"), bound, "eta <= 2/L", assume=SMOOTH)
    assert is_proved(claim)
    for change in ({"mode": "always"}, {"where": ["eta <= 5/L"]}, {"bound": claim.bound * sympy.Rational(999, 1000)}):
        assert not is_proved(replace(claim, **change))


def test_a_symbolic_momentum_is_followed_through_a_fixed_horizon():
    claim = stability(StochasticHeavyBall(step="eta", momentum="b"), "2*eta*G*(3 + 2*b + b**2)", "T == 3")
    assert is_proved(claim)
    assert not is_proved(replace(claim, bound="2*eta*G*(3 + 2*b + 0.99*b**2)"))


def test_an_induction_on_the_summed_distances_needs_potentials():
    """Lengths that are followed update by update have no value at a symbolic t."""
    claim = stability(StochasticHeavyBall(step="eta", momentum="b", output="average"), "eta*G*(2 + b)", "T == 3")
    data = certificate_to_json(prove(claim))
    data["claim"]["bound"], data["proof"]["lengths"]["summed"] = "eta*G/1000", "0"
    with pytest.raises(Unproved, match="needs potentials"):
        check_certificate(certificate_from_json(data))


CLAIMS = {
    "couplings": stability(rule(remembering)(step="eta"), "4.3*eta*G", "n == 3", "T == 3", assume=[a.Convex()]),
    "error": error(rule(batched)(step="B/(2*G)", sampling="without-replacement"), "0.9*G*B", "n == 4", "T == 2"),
    "lengths": load_claim(EXTENSIONS / "stochastic-heavy-ball-true.toml"),
    "batches": load_claim(EXTENSIONS / "without-replacement-true.toml"),
}


@cache
def document(name):
    return json.dumps(certificate_to_json(prove(CLAIMS[name])))


@pytest.mark.parametrize("name", CLAIMS)
def test_a_file_replays_and_explains_itself(name):
    steps = explain(certificate_from_json(json.loads(document(name))))
    texts = [each["latex"] for step in steps for each in (step, *step["inequalities"])]
    assert all(text.count("{") == text.count("}") and "…" not in text for text in texts)


def halved(text):
    return str(Fraction(text) / 2)


@pytest.mark.parametrize(
    ("name", "path", "change", "reason"),
    [
        ("couplings", "proof.sizes.0.couplings.0.distance.value", halved, "larger value"),
        ("couplings", "proof.sizes.0.couplings.0.distance.weights.0.multiplier", "-1", "non-negative"),
        ("couplings", "proof.sizes.0.couplings.2.pattern", [1, 1, 1], "do not give|semidefinite"),
        ("couplings", "proof.sizes.0.couplings.0.pattern", [-1, 0, 0], "no pattern"),
        ("couplings", "proof.sizes.0.couplings", lambda each: each[1:], "leaves out a pattern"),
        ("couplings", "proof.sizes.0.couplings", [], "links cover a plain step"),
        ("couplings", "claim.where", ["n == 2", "T == 3"], "claimed bound"),
        ("couplings", "claim.mode", "always", "claimed bound"),
        ("couplings", "claim.assume", {"lipschitz": "G"}, "do not give"),
        ("error", "proof.sizes.0.whole.value", halved, "larger value"),
        ("error", "claim.mode", "always", "do not give"),
        ("error", "claim.where", ["T == 2"], "fixed n"),
        ("lengths", "proof.lengths.potentials.1", "eta*G", "step of the induction"),
        ("lengths", "proof.lengths.potentials.0", "eta*G*(t - 1)/(1 - beta)", "base of the induction"),
        ("lengths", "proof.lengths.potentials", [], "T must be fixed"),
        ("lengths", "proof.lengths.offsets", [], "do not fit"),
        ("lengths", "proof.lengths.leads", ["t"], "no symbol"),
        ("lengths", "claim.algorithm", "stochastic-nesterov", "off the domain"),
        ("batches", "claim.sampling", "with-replacement", "probability only"),
        ("batches", "proof.stability.jumps", "instead", "single, independent draws"),
    ],
)
def test_a_forgery_fails_on_its_mathematics(name, path, change, reason):
    place = data = json.loads(document(name))
    *route, last = (int(key) if key.isdigit() else key for key in path.split("."))
    for key in route:
        place = place[key]
    place[last] = change(place[last]) if callable(change) else change
    with pytest.raises(Unproved, match=reason):
        check_certificate(certificate_from_json(data))
