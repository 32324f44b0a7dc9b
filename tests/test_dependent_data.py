"""Claims about dependent data: the law of a sample, each quantity against brute force, and the search."""

from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from boundcheck.arithmetic import arrays
from boundcheck.arithmetic.real import precision
from boundcheck.attack.confirming import prepare
from boundcheck.auditing.auditor import audit
from boundcheck.auditing.options import Options
from boundcheck.claims.algorithms import ERM, SGD
from boundcheck.claims.assumptions import Convex, Lipschitz
from boundcheck.claims.files import claim_from_table, claim_to_table, load_claim
from boundcheck.claims.kinds.dependent import DependentClaim
from boundcheck.claims.kinds.localized import LocalizedClaim, epoch_solver
from boundcheck.claims.point import Point
from boundcheck.claims.quantities import ArgumentStability, ExcessRisk, GeneralizationGap
from boundcheck.claims.symbols import symbols
from boundcheck.errors import BadInput, NoWitness
from boundcheck.evidence.replay import Grade, check, examine
from boundcheck.evidence.witness import witness_from_json, witness_to_json
from boundcheck.measure.case import Case, Engine, Plan, Route
from boundcheck.measure.counting import EVERYTHING
from boundcheck.measure.optima import solve
from boundcheck.measure.outcomes import summarise
from boundcheck.measure.runs import run_reference
from boundcheck.measure.visits import Visits
from boundcheck.problems import rkhs
from boundcheck.problems.atoms import Quadratic, Square
from boundcheck.problems.dependent import DependentInstance
from boundcheck.problems.domains import Box
from boundcheck.problems.problem import Block, Problem
from boundcheck.problems.processes import Chain, HigherOrderChain
from boundcheck.solvers import solve_checked

CLAIMS = Path(__file__).parent / "claims"
ENGINE = Engine(run_reference, solve_checked)
CYCLE = Chain(np.array([[1.0, 1, 0], [0, 1, 1], [1, 0, 0]]))
AHEAD = Chain.independent(np.ones(2)).look_ahead(2)


def as_law(samples):
    law = defaultdict(float)
    chances = np.full(len(samples.tests), 1 / len(samples.tests)) if samples.chances is None else samples.chances
    for counts, test, chance in zip(samples.counts.tolist(), samples.tests.tolist(), chances, strict=True):
        law[*counts, test] += float(chance)
    return law


def distance(first, second):
    return sum(abs(first[key] - second[key]) for key in {*first, *second}) / 2


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=9, max_size=9), st.integers(1, 6), st.sampled_from([(0, 1, 2), (1, 0, 1)]))
def test_the_recursion_matches_every_path(odds, n, shown):
    chain = Chain(CYCLE.odds + np.reshape(odds, (3, 3)))
    visits = Visits(chain, shown, n, EVERYTHING, next=True)
    shows, expected = np.eye(max(shown) + 1, dtype=int)[list(shown)], defaultdict(float)
    for path in product(range(3), repeat=n):
        test = abs(visits.test_laws - chain.transition[path[-1]] @ shows).sum(axis=1).argmin()
        chance = chain.stationary[path[0]] * chain.transition[path[:-1], path[1:]].prod()
        expected[*shows[list(path)].sum(axis=0), test] += chance
    listed = as_law(visits.listed())
    assert distance(listed.copy(), expected) < 1e-12
    steady = {key: chance for key, chance in as_law(visits.steady()).items() if chance}
    assert steady == pytest.approx({key: chance for key, chance in listed.items() if n in key[:-1]})
    assert set(as_law(visits.extremes())) <= set(listed) == {key for key, chance in expected.items() if chance}


@pytest.mark.parametrize(("shown", "n"), [((0, 1, 2), 70), ((0, 1, 1), 701), ((0, 0, 0), 100)])
def test_squaring_gives_lower_bounds_that_miss_almost_nothing(shown, n):
    whole = as_law(Visits(CYCLE, shown, n, EVERYTHING, next=True).listed())
    with precision(128):
        for chain in (CYCLE, CYCLE.map(arrays.exactly)):
            samples = Visits(chain, shown, n, 21, next=True).listed()
            law = as_law(samples)
            assert not samples.complete and distance(law, whole) < 1e-9
            assert all(chance <= whole[key] * (1 + 1e-11) for key, chance in law.items())


def test_a_look_ahead_chain_has_binomial_counts_at_scale():
    samples = Visits(AHEAD, (0, 0, 1, 1), 10**6, 21, next=True).listed()
    assert samples.chances == pytest.approx(stats.binom.pmf(samples.counts[:, 1], 10**6, 0.5) / 2, abs=1e-11)
    assert samples.chances.sum() > 1 - 1e-7


@pytest.mark.parametrize("n", [1, 4, 200])
def test_drawn_samples_follow_the_law(n):
    """Short samples are walked and long ones bisected."""
    visits, runs = Visits(CYCLE, (0, 1, 1), n, EVERYTHING, next=True), 40_000
    law, drawn = as_law(visits.listed()), as_law(visits.drawn(runs, np.random.default_rng(0)))
    assert set(drawn) <= set(law)
    common = [key for key, chance in law.items() if chance * runs > 10]
    statistic = sum(runs * (drawn[key] - law[key]) ** 2 / law[key] for key in common)
    assert stats.chi2.sf(statistic, len(common)) > 1e-3


def line(constants, slopes, curvature=0.0, low=-1.0, high=1.0):
    slopes = np.array(slopes, dtype=float)[:, None]
    loss = Quadratic(np.array(constants, dtype=float), slopes, 0 * slopes + curvature)
    return Problem((Block(Box(np.array([low]), np.array([high])), loss),))


def claim_of(algorithm, quantity, test_point, kind=DependentClaim, **more):
    return kind(algorithm=algorithm, quantity=quantity, test_point=test_point, **{"bound": "1", **more})


def mean(claim, instance, plan=None, **values):
    case = Case.of(claim, Point({name: np.float64(x) for name, x in {"T": 1, **values}.items()}), instance)
    assert Plan((plan or Plan()).route) in case.plans()
    outcomes = case.outcomes(plan or Plan(), ENGINE, np.random.default_rng(0))
    return outcomes.values.mean() if outcomes.chances is None else summarise(outcomes, claim.mode, None, 0).value


@pytest.mark.parametrize("test_point", ["next", "stationary"])
@pytest.mark.parametrize("quantity", [GeneralizationGap(), ExcessRisk()])
@pytest.mark.parametrize("process", [CYCLE, HigherOrderChain(np.array([[1.0, 4], [2, 1], [1, 1], [5, 1]]))])
def test_sgd_against_brute_force(test_point, quantity, process):
    n, T, step = 3, 2, 0.7
    constants, slopes = (np.array(x[: process.values]) for x in ([0, 1, 0.3], [0.9, -1.2, 0.4]))
    expected, grid = 0.0, np.linspace(-1, 1, 20_001)[:, None]
    for path, chance in zip(*process.paths(n), strict=True):
        sample = process.lift.labels[path]
        test = process.by_value(process.transition[path[-1]] if test_point == "next" else process.stationary)
        best = ((constants + slopes * grid + grid**2 / 2) @ test).min()
        for draws in product(sample, repeat=T):
            w = 0
            for z in draws:
                w = np.clip(w - step * (slopes[z] + w), -1, 1)
            losses = constants + slopes * w + w**2 / 2
            expected += chance / n**T * (losses @ test - (best if quantity.compares else losses[sample].mean()))
    shown = tuple(range(process.values))
    instance = DependentInstance(line(constants, slopes, 1.0), process=process, example_of_value=shown)
    claim = claim_of(SGD(step=step), quantity, test_point)
    assert mean(claim, instance, n=n, T=T) == pytest.approx(expected, abs=1e-7)
    assert mean(claim, instance, Plan(Route.SAMPLED, 40_000), n=n, T=T) == pytest.approx(expected, abs=0.02)


def test_an_enclosure_is_a_close_lower_bound():
    instance = DependentInstance(line([1, 1], [1, -1]), process=AHEAD, example_of_value=(0, 0, 1, 1))
    claim = claim_of(SGD(step="1/1000"), ExcessRisk(), "next")
    exact = mean(claim, instance, n=4, T=5)
    assert exact - 0.02 < mean(claim, instance, Plan(Route.ENCLOSED), n=4, T=5) < exact


def test_the_likeliest_samples_of_a_frozen_chain_give_its_quantile():
    chain = Chain(np.array([[3e4, 1], [3, 3e4]]))
    instance = DependentInstance(line([0, 1], [1, -1]), process=chain, example_of_value=(0, 1))
    claim = claim_of(SGD(step="1/100"), GeneralizationGap(two_sided=True), "stationary", mode="probability")
    case = Case.of(claim, Point({"n": np.float64(30), "T": np.float64(3), "delta": np.float64(0.1)}), instance)
    outcomes = (case.outcomes(Plan(route), ENGINE, None) for route in (Route.LIKELIEST, Route.ENUMERATED))
    assert Plan(Route.LIKELIEST) in case.plans()
    assert [summarise(each, claim.mode, 0.1, 0).value for each in outcomes] == pytest.approx([0.75 * 0.94] * 2, 1e-4)


def test_the_localized_algorithm_against_a_plain_loop():
    """A chain with one state leaves no chance, and its loss is w²/2 − w."""
    n, T, gamma, centre = 20, 49, 0.2, 0.0
    for epoch in (1, 2, 3):
        width, iterates = gamma / 2**epoch * n, [centre]
        for t in range(1, T):
            w = iterates[-1]
            iterates.append(np.clip(w - width / (t + 1) * (w - 1 + 2 * (w - centre) / width), -1, 0.9))
        centre = np.average(iterates, weights=range(1, T + 1))
    instance = DependentInstance(line([0], [-1], 1.0, high=0.9), process=Chain(np.ones((1, 1))), example_of_value=(0,))
    claim = claim_of(epoch_solver(symbols("gamma")), ExcessRisk(), "next", LocalizedClaim)
    expected = (centre - 1) ** 2 / 2 - 0.1**2 / 2
    assert mean(claim, instance, Plan(Route.SAMPLED, 2), n=n, T=T, gamma=gamma) == pytest.approx(expected)
    assert claim_from_table(claim_to_table(claim), claim.id) == claim
    with pytest.raises(BadInput, match="epoch"):
        replace(claim, algorithm=SGD(step="gamma"))


def test_erm_on_kernel_features_is_kernel_ridge_regression():
    from sklearn.kernel_ridge import KernelRidge

    inputs, targets = np.array([[0.0], [0.4], [1.5]]), np.array([1.0, -1, 0.5])
    for gram, settings_ in (
        (rkhs.gaussian_kernel(inputs, 0.5), {"kernel": "rbf", "gamma": 2}),
        (rkhs.polynomial_kernel(inputs, 3), {"kernel": "poly", "gamma": 1, "degree": 3}),
    ):
        features, zeros = rkhs.features(gram), np.zeros((3, 3))
        error = Square(np.full((3, 1), 2.0), features[:, None], -targets[:, None])
        problem = Problem((Block(Box.whole_space(3), Quadratic(zeros[0], zeros, zeros), (error,)),))
        (w,) = solve(problem, np.full((1, 3), 1 / 3), zeros[:1], 0.1, solve_checked).point
        expected = KernelRidge(alpha=0.3, **settings_).fit(inputs, targets).predict(inputs)
        assert features @ w == pytest.approx(expected, abs=1e-4)


def known_witness(claim, **changes):
    """z_t = (x_t, x_{t+1}) for fair bits, and f = x + w(1 − 2x) on [0, 1/100]."""
    values = {"n": 8192, "T": 1, "b": 2, "delta": Fraction(1, 10), "lambda": 10**6, "G": 1, "M": 1} | changes
    instance = DependentInstance(line([0, 1], [1, -1], low=0, high=0.01), process=AHEAD, example_of_value=(0, 0, 1, 1))
    return prepare(claim, {k: sympy.Rational(x) for k, x in values.items()}, instance.map(arrays.exactly))


def test_a_known_witness_replays_exactly_for_the_next_example_only():
    claim = load_claim(CLAIMS / "mixing-erm-cor6-next.toml")
    finding = check(witness_from_json(witness_to_json(known_witness(claim))))
    assert finding.grade is Grade.EXACT and finding.bound == pytest.approx(0.46312, abs=1e-5)
    assert finding.measured == pytest.approx(0.5 + stats.norm.isf(0.1) / 2 / 8192**0.5, abs=2e-4)
    assert not examine(known_witness(replace(claim, test_point="stationary"))).violates
    assert not examine(known_witness(claim, b=1)).violates


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"process": Chain(arrays.exactly(np.roll(np.eye(4), 1, axis=1)))}, "not mixing"),
        ({"example_of_value": (0, 0, 1)}, "needs an example"),
        ({"example_of_value": (0, 0, 1, 2)}, "needs an example"),
        ({"example_of_value": None}, "needs an example"),
    ],
)
def test_replay_refuses_a_malformed_process(changes, reason):
    witness = known_witness(load_claim(CLAIMS / "mixing-erm-cor6-next.toml"))
    with pytest.raises(NoWitness, match=reason):
        check(replace(witness, instance=replace(witness.instance, **changes)))


def test_a_fractional_lag_is_no_witness():
    claim = replace(load_claim(CLAIMS / "mixing-erm-cor6-next.toml"), bound="phi(b/4)")
    with pytest.raises(NoWitness, match="lag"):
        known_witness(claim)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"process": "mixing"}, "test-point"),
        ({"process": "mixing", "test-point": "nxt"}, "did you mean 'next'"),
        ({"process": "markov", "test-point": "next"}, "process"),
    ],
)
def test_a_bad_data_table_is_named(data, message):
    table = claim_to_table(claim_of(ERM(), ExcessRisk(), "next"))
    with pytest.raises(BadInput, match=message):
        claim_from_table(table | {"data": data}, "claim")


def verdict(claim, effort=4):
    return audit(claim, Options(effort=effort, explore=False)).verdict


@pytest.mark.parametrize("name", ["erm-cor6-next", "sgd-deviation-one-lag"])
def test_the_search_refutes_false_claims(name):
    assert verdict(load_claim(CLAIMS / f"mixing-{name}.toml")) == "refuted"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["erm-cor6-stationary", "sgd-deviation-all-lags"])
def test_true_claims_survive(name):
    assert verdict(load_claim(CLAIMS / f"mixing-{name}.toml")) == "survived"


def test_a_setting_may_call_a_coefficient_and_the_samples_may_be_fixed():
    """The stability is G/(n·regularizer), so one Delta(n) is gained and not two."""
    about = (ERM(regularizer="lambda*Delta(n)"), ArgumentStability(), "next")
    true, false = (
        claim_of(*about, assume=[Convex(), Lipschitz("G")], bound=f"G/(n*lambda*Delta(n)**{power})") for power in (1, 2)
    )
    assert verdict(false, 1) == "refuted"
    assert verdict(true, 0.3) in ("survived", "proved")
