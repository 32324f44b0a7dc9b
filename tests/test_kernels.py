"""The three runners against each other: NumPy floats, compiled kernels and exact numbers."""

import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from boundcheck import strategies
from boundcheck.algorithms.program import Program
from boundcheck.algorithms.rules import program_of
from boundcheck.algorithms.tracing import Tracer
from boundcheck.arithmetic.arrays import exactly, floats
from boundcheck.arithmetic.real import precision
from boundcheck.claims.algorithms import AGDA, ERM, ESP, GD, GDA, PPM, SGD, SGDA, Output
from boundcheck.claims.symbols import t
from boundcheck.errors import NoWitness
from boundcheck.kernels import run_compiled, solve_batch
from boundcheck.measure.runs import Runs, run_reference
from boundcheck.problems.atoms import (
    Cosine,
    Distance,
    Hinge,
    Huber,
    Logistic,
    MaxAffine,
    MaxCoordinate,
    Quadratic,
    Square,
)
from boundcheck.problems.domains import Ball, Box, Corner
from boundcheck.problems.problem import Block, Coupling, Problem

QUARTER = sympy.Rational(1, 4)
KINKS = (MaxAffine, Hinge, MaxCoordinate, Distance)
RIDGES = (Square, Huber, Logistic, Cosine)
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)


def users_rule():
    """Two states that swap, a gradient between them, a drawn and a mean gradient, and a step for each block."""
    tracer = Tracer(states=2)
    u, before = tracer.state
    ahead = tracer.gradient(u + QUARTER * (u - before), tracer.draw())
    new = tracer.project(u - QUARTER * ahead.w - QUARTER / t * ahead.v - QUARTER**2 * tracer.gradient(before))
    return Program(tuple(tracer.operations), (new.terms, u.terms), tracer.draws, weight=t, repeats=True)


def runs_of(program, problem, updates, weights, seed=0):
    index = range(1, updates + 1) if program.varies else [1]
    table = np.array([[scalar.subs(t, i) for scalar in program.coefficients] for i in index], dtype=float)
    shape = (len(weights), updates, program.draws)
    draws = np.random.default_rng(seed).integers(problem.examples, size=shape, dtype=np.uint32)
    return Runs(program, problem, updates, table, weights, draws)


def in_exact_numbers(runs):
    exact = replace(runs, problem=runs.problem.map(exactly), table=exactly(runs.table), weights=exactly(runs.weights))
    with precision(256):
        return run_reference(exact, solve_batch)


def draw_runs(data, program, problems, count=(1, 37)):
    problem = data.draw(problems)
    weights = np.resize(
        data.draw(strategies.shares(3, problem.examples)), (data.draw(st.integers(*count)), problem.examples)
    )
    return runs_of(program, problem, data.draw(st.integers(1, 5)), weights, data.draw(st.integers(0, 99)))


def off_kinks(problem):
    """Sixteenths often put 0 on a kink, so shake them."""
    rng = np.random.default_rng(0)

    def shaken(atom):
        return atom.map(lambda array: array + rng.integers(1, 2**10, array.shape) / 2**14)

    return replace(problem, blocks=tuple(replace(b, others=tuple(map(shaken, b.others))) for b in problem.blocks))


def assert_all_agree(runs, specialise=None):
    try:
        expected = run_reference(runs, solve_batch).points
    except NoWitness:
        with pytest.raises(NoWitness):
            run_compiled(runs, solve_batch, specialise=specialise)
        assume(False)
    close = {"rtol": 1e-9, "atol": 1e-9}
    np.testing.assert_allclose(run_compiled(runs, solve_batch, specialise=specialise).points, expected, **close)
    first = replace(runs, weights=runs.weights[:1], draws=None if runs.draws is None else runs.draws[:1])
    np.testing.assert_allclose(floats(in_exact_numbers(first).points), expected[:1], **close)


@pytest.mark.parametrize("dimensions", [st.just(1), st.sampled_from([2, 3, 8, 11])], ids=["scalar", "vector"])
@pytest.mark.parametrize("kind", [SGD, GD])
@quick
@given(data=st.data(), output=st.sampled_from(Output))
def test_every_atom_domain_and_output(kind, dimensions, data, output):
    problems = strategies.problems(game=False, kinds=KINKS + RIDGES, dimensions=dimensions).map(off_kinks)
    assert_all_agree(draw_runs(data, program_of(kind(step=QUARTER / t, output=output)), problems))


@pytest.mark.parametrize(
    ("program", "dimensions"),
    [
        (program_of(SGDA(step=QUARTER, output=Output.AVERAGE)), st.integers(2, 9)),
        (program_of(GDA(step=QUARTER)), st.just(1)),
        (program_of(AGDA(step=QUARTER, step_v=QUARTER / t)), st.integers(2, 9)),
        (users_rule(), st.just(1)),
        (users_rule(), st.integers(2, 9)),
    ],
    ids=["sgda", "gda", "agda", "user-scalar", "user-vector"],
)
@quick
@given(data=st.data())
def test_every_rule_on_games(program, dimensions, data):
    problems = strategies.problems(game=True, kinds=[], dimensions=dimensions)
    assert_all_agree(draw_runs(data, program, problems))


@pytest.mark.parametrize(
    "domain", [Ball(2, 0.3), Corner(4, 0.3), Corner(22, 0.3), Box(-np.ones(600), np.ones(600) / 64)], ids=repr
)
def test_kernels_for_fixed_sizes(domain):
    rng = np.random.default_rng(1)
    lengths = {"m": 3, "k": 2, "d": domain.dimension}
    quadratic, *others = (
        kind(**{name: rng.normal(size=[lengths[axis] for axis in axes]) for name, axes in kind.shapes.items()})
        for kind in (Quadratic, *KINKS)
    )
    problem = Problem((Block(domain, quadratic, tuple(others)),))
    runs = runs_of(program_of(SGD(step=QUARTER)), problem, 6, np.full((41, 3), 1 / 3))
    expected = run_reference(runs, solve_batch).points
    np.testing.assert_allclose(run_compiled(runs, solve_batch, specialise=True).points, expected, atol=1e-12)


@pytest.mark.parametrize("dimensions", [(131, 131), (22, 5)], ids=["long", "in stages"])
def test_kernels_for_games_of_fixed_sizes_with_arrays_that_the_examples_share(dimensions):
    rng = np.random.default_rng(0)

    def block(d):
        slope, direction = rng.normal(size=(2, 3, d))
        hinge = Hinge(np.ones(3), direction, np.array([[1.0, -0.5]] * 3), rng.normal(size=(3, 2)))
        return Block(Ball(d, 1.0), Quadratic(np.zeros(3), slope, np.ones((3, d)) * np.arange(d) / d), (hinge,))

    problem = Problem(tuple(map(block, dimensions)), Coupling(*(rng.normal(size=(3, 1, d)) for d in dimensions)))
    runs = runs_of(program_of(AGDA(step=QUARTER)), problem, 6, np.full((7, 3), 1 / 3))
    expected = run_reference(runs, solve_batch).points
    np.testing.assert_allclose(run_compiled(runs, solve_batch, specialise=True).points, expected, atol=1e-10)


@quick
@given(data=st.data())
def test_no_draws_means_the_mean_gradient(data):
    problems = strategies.problems(game=True, kinds=[], dimensions=st.just(1))
    runs = draw_runs(data, program_of(SGDA(step=QUARTER)), problems)
    expected = run_reference(replace(runs, program=program_of(GDA(step=QUARTER))), solve_batch).points
    np.testing.assert_allclose(run_compiled(replace(runs, draws=None), solve_batch).points, expected, atol=1e-12)


@pytest.mark.parametrize("algorithm", [PPM(step=QUARTER), ERM(regularizer=QUARTER), ESP(regularizer=QUARTER)], ids=str)
@settings(quick, max_examples=10)
@given(data=st.data())
def test_solved_rules_stay_within_their_enclosure(algorithm, data):
    runs = draw_runs(data, program_of(algorithm), strategies.problems(game=algorithm.plays_game, convex=True), (1, 2))
    exact = in_exact_numbers(runs)
    assert floats(exact.radius).max() < 1e-5
    distance = np.linalg.norm(run_compiled(runs, solve_batch).points - floats(exact.points), axis=1)
    assert (distance <= floats(exact.radius) + 1e-9).all()


def walk_to_a_kink(kind, d, updates, weights):
    """Example 0 pushes the first coordinate up by 1/4 an update. Example 1 has a kink at 1/2, and so 0 has none."""
    first, zeros = np.eye(d)[0], np.zeros((2, d))
    shapes = {"weight": np.zeros(2)}
    idle = {
        MaxAffine: MaxAffine(**shapes, rows=np.array([[first, -first]] * 2), offsets=np.array([[-0.5, 0.5]] * 2)),
        Hinge: Hinge(
            **shapes, direction=zeros + first, slopes=np.array([[1.0, -1.0]] * 2), offsets=np.array([[-0.5, 0.5]] * 2)
        ),
        MaxCoordinate: MaxCoordinate(**shapes, thresholds=zeros + 9 - 8.5 * first, floor=np.zeros(2)),
        Distance: Distance(**shapes, centre=zeros + first / 2),
    }
    pull = {MaxAffine: 1, Hinge: 1, MaxCoordinate: 0, Distance: 1}[kind]
    atoms = [atom.changed(weight=np.array([0.0, 1.0])) if own is kind else atom for own, atom in idle.items()]
    flat = [ridge(np.zeros((2, 1)), zeros[:, None], np.zeros((2, 1))) for ridge in RIDGES]
    quadratic = Quadratic(np.zeros(2), np.array([-first, (pull - 1) * first]), zeros)
    problem = Problem((Block(Box.whole_space(d), quadratic, (*atoms, *flat)),))
    return runs_of(program_of(GD(step=QUARTER)), problem, updates, np.array(weights))


@pytest.mark.parametrize("d", [1, 3])
@pytest.mark.parametrize("kind", KINKS)
@pytest.mark.parametrize("run", [run_compiled, run_reference])
def test_a_kink_is_refused_only_when_it_is_met(run, kind, d):
    assert run(walk_to_a_kink(kind, d, 2, [[0.5, 0.5]]), solve_batch).points[0, 0] == 0.5
    assert run(walk_to_a_kink(kind, d, 4, [[1.0, 0.0]]), solve_batch).points[0, 0] == 1
    with pytest.raises(NoWitness, match="kink"):
        run(walk_to_a_kink(kind, d, 3, [[1.0, 0.0]] * 40 + [[0.5, 0.5]]), solve_batch)


@pytest.mark.parametrize("output", Output)
@pytest.mark.parametrize("later", [sympy.S.Zero, sympy.Max(t - 1500, 0) / 100], ids=["stays", "is moved again"])
def test_a_long_run_that_comes_to_rest(output, later):
    """w stops at the end of its interval. With a step of 0 so does v, until the step grows."""
    blocks = [Block(Box(np.zeros(1), np.ones(1)), Quadratic(np.zeros(1), -np.ones((1, 1)), np.zeros((1, 1))))] * 2
    program = program_of(AGDA(step=1 / t, step_v=later / t, output=output))
    runs = runs_of(program, Problem(tuple(blocks)), 1600, np.ones((1, 1)))
    points = run_reference(runs, solve_batch).points
    np.testing.assert_allclose(points, run_compiled(runs, solve_batch).points, rtol=1e-12)
    assert (points[0, 1] > 0) == (later != 0)


def test_draws_that_do_not_fit_never_reach_a_kernel():
    runs = walk_to_a_kink(Distance, 1, 2, [[1.0, 0.0]])
    runs = runs_of(program_of(SGD(step=QUARTER)), runs.problem, 2, runs.weights)
    for draws in (runs.draws + 2, runs.draws[:, :1]):
        with pytest.raises(ValueError, match="draws"):
            run_compiled(replace(runs, draws=draws), solve_batch)


def test_importing_the_kernels_and_solvers_is_light():
    code = "import sys, boundcheck.kernels, boundcheck.solvers; assert not {'numba', 'cvxpy'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_cache_survives_races_damage_and_a_folder_that_cannot_be_made(tmp_path):
    source = "from boundcheck.kernels.machine import compiled\n@compiled('i8')\ndef kernel(x):\n    return x + 1\n"
    code = f"from boundcheck.kernels.cache import *; f = load({source!r}); print(f(1), len(f.stats.cache_hits))"

    def start(folder):
        environment = os.environ | {"BOUNDCHECK_CACHE": str(folder)}
        return subprocess.Popen([sys.executable, "-c", code], env=environment, stdout=subprocess.PIPE, text=True)

    assert [each.communicate()[0][0] for each in [start(tmp_path), start(tmp_path)]] == ["2", "2"]
    assert start(tmp_path).communicate()[0] == "2 1\n"
    (machine_code,) = tmp_path.rglob("*.nbc")
    machine_code.write_bytes(b"")
    assert start(tmp_path).communicate()[0] == "2 0\n"
    assert not list(tmp_path.rglob("*.nbi"))
    assert start(machine_code).communicate()[0] == "2 0\n"
