"""The losses and domains of a problem as formulas, with no zero terms."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.problems.atoms import Atom, Distance, MaxCoordinate, Planes, Quadratic, Ridge, SmoothedMax
from boundcheck.problems.domains import Ball, Box, Corner, Domain
from boundcheck.problems.parts import Part
from boundcheck.problems.polytopes import Polytope
from boundcheck.problems.problem import Problem
from boundcheck.report.formulas import array, name, number, shortened

_TERMS = 24  # of one sum or maximum
_PROFILES = {
    "huber": r"\mathrm{{huber}}\left({}\right)",
    "logistic": r"\log\left(1 + \exp\left({}\right)\right)",
    "cosine": r"\cos\left({}\right)",
}
GLOSSARY = {
    r"\mathrm{huber}": r"Here $\mathrm{huber}(s)$ is $s^2/2$ for $|s| \le 1$, and $|s| - 1/2$ beyond.",
    r"\mathrm{env}": r"Here $\mathrm{env}\, g$ is the Moreau envelope, $x \mapsto \min_p g(p) + \|x - p\|^2/2$.",
}


class Term(NamedTuple):
    factor: Any
    body: str = ""


def loss(problem: Problem, example: int) -> str:
    """g(w; z) + wᵀB_z v − h(v; z)."""
    blocks = [
        [term for atom in block.atoms for term in _atom(atom, example, letter)]
        for block, letter in zip(problem.blocks, "wv", strict=False)
    ]
    coupled = []
    if problem.coupling is not None:
        for left, right in zip(problem.coupling.left[example], problem.coupling.right[example], strict=True):
            first, second = _factored(_linear(left, "w")), _factored(_linear(right, "v"))
            coupled.append(Term(first.factor * second.factor, f"{first.body} {second.body}"))
    opposed = [Term(-term.factor, term.body) for block in blocks[1:] for term in block]
    return _sum([*blocks[0], *coupled, *opposed])


def domain(region: Domain, letter: str) -> str:
    space = _power(r"\mathbb{R}", region.dimension)
    match region:
        case Box():
            sides = ((side, len(list(same))) for side, same in groupby(map(_interval, region.low, region.high)))
            return r" \times ".join(shortened([_power(side, count) for side, count in sides], 4))
        case Ball() | Corner() if region.dimension == 1:
            return _interval(region.hull.low[0], region.radius)
        case Polytope() if region.dimension == 1:
            return _interval(region.hull.low[0], region.hull.high[0])
        case Polytope():
            return rf"\mathrm{{conv}}\{{{', '.join(shortened(['0', *map(array, region.points)], _TERMS))}\}}"
        case Ball():
            return rf"\{{{letter} \in {space} : \|{letter}\| \le {number(region.radius)}\}}"
        case Corner():
            return rf"\{{{letter} \in {space} : {letter} \ge 0, \sum_j {letter}_j \le {number(region.radius)}\}}"
    return _by_name(region, ...)


def _interval(low: Any, high: Any) -> str:
    endless = float(low) == -np.inf, float(high) == np.inf
    if all(endless):
        return r"\mathbb{R}"
    return rf"\left{'[('[endless[0]]}{number(low)}, {number(high)}\right{'])'[endless[1]]}"


def _power(side: str, count: int) -> str:
    return side if count == 1 else f"{side}^{{{count}}}"


def _atom(atom: Atom, z: int, x: str) -> Iterator[Term]:
    match atom:
        case Quadratic():
            yield from _linear(atom.diagonal[z] / 2, x, "^2")
            yield from _affine(atom.slope[z], atom.constant[z], x)
        case Ridge():
            for weight, row, offset in zip(atom.weight[z], atom.direction[z], atom.offset[z], strict=True):
                score = _sum(_affine(row, offset, x))
                if atom.kind == "square":
                    yield Term(weight / 2 * (score != "0"), rf"\left({score}\right)^2")
                elif atom.kind in _PROFILES:
                    yield Term(weight * (score != "0" or atom.kind != "huber"), _PROFILES[atom.kind].format(score))
                else:
                    yield Term(weight, rf"{name(atom.kind)}\left({score}\right)")
        case Planes():
            yield _maximum(atom.weight[z], _planes(atom.rows[z], atom.offsets[z], x))
        case SmoothedMax():
            yield from _linear(np.full(atom.rows.shape[-1], atom.weight[z] * atom.bend[z] / 2), x, "^2")
            weight, body = _maximum(atom.weight[z], _planes(atom.rows[z], atom.offsets[z], x))
            yield Term(weight, rf"\mathrm{{env}} {body}")
        case MaxCoordinate():
            yield _maximum(atom.weight[z], [number(atom.floor[z]), *_coordinates(atom.thresholds[z], x)])
        case Distance() if len(atom.centre[z]) == 1:
            yield Term(atom.weight[z], rf"\left|{_sum([Term(1, x), Term(-atom.centre[z, 0])])}\right|")
        case Distance():
            centre = f" - {array(atom.centre[z])}" if (atom.centre[z] != 0).any() else ""
            yield Term(atom.weight[z], rf"\left\|{x}{centre}\right\|")
        case _:
            yield Term(1, _by_name(atom, z, x))


def _by_name(part: Part, z: Any, *variables: str) -> str:
    """A part that has no formula here: its kind, with its arrays as arguments."""
    arrays = {key: np.asarray(getattr(part, key)) for key in part.shapes}
    own = (f"{name(key)} = {array(x[z] if part.shapes[key].startswith('m') else x)}" for key, x in arrays.items())
    return rf"{name(part.kind)}\left({'; '.join([*variables, *own])}\right)"


def _runs(row: Array) -> Iterator[tuple[Any, int, int]]:
    """Each entry with its first and last place, from 1. Only three or more equal neighbours make a run."""
    for entry, same in groupby(enumerate(row, 1), key=lambda pair: pair[1]):
        places = [place for place, _ in same]
        yield from [(entry, places[0], places[-1])] if len(places) > 2 else ((entry, j, j) for j in places)


def _linear(row: Array, x: str, power: str = "") -> list[Term]:
    if len(row) == 1:
        return [Term(row[0], x + power)]
    if power and (row == row[0]).all():
        return [Term(row[0], rf"\|{x}\|^2")]
    return [
        Term(entry, f"{x}_{{{low}}}{power}" if low == high else rf"\sum_{{j={low}}}^{{{high}}} {x}_j{power}")
        for entry, low, high in _runs(row)
    ]


def _affine(row: Array, offset: Any, x: str) -> list[Term]:
    return [*_linear(row, x), Term(offset)]


def _planes(rows: Array, offsets: Array, x: str) -> Iterator[str]:
    return (_sum(_affine(row, offset, x)) for row, offset in zip(rows, offsets, strict=True))


def _coordinates(thresholds: Array, x: str) -> Iterator[str]:
    for entry, low, high in _runs(thresholds):
        variable = x if len(thresholds) == 1 else f"{x}_{{{low}}}"
        yield _sum([Term(1, variable if low == high else rf"\max_{{{low} \le j \le {high}}} {x}_j"), Term(-entry)])


def _maximum(weight: Any, pieces: Iterable[str]) -> Term:
    distinct = list(dict.fromkeys(pieces))
    return Term(weight * (distinct != ["0"]), rf"\max\{{{', '.join(shortened(distinct, _TERMS))}\}}")


def _factored(terms: list[Term]) -> Term:
    """A sum as one factor of a product."""
    terms = [term for term in terms if term.factor != 0] or [Term(0)]
    if len(terms) == 1 and r"\sum" not in terms[0].body:
        return terms[0]
    return Term(1, rf"\left({_sum(terms)}\right)")


def _sum(terms: Iterable[Term]) -> str:
    kept = [term for term in terms if term.factor != 0]
    text = ""
    for factor, body in kept[:_TERMS]:
        size = number(abs(factor))
        product = body if size == "1" and body else size + (rf" \, {body}" if body else "")
        text += f" - {product}" if factor < 0 else f" + {product}"
    return (text + r" + \ldots" * (len(kept) > _TERMS)).removeprefix(" +").strip() or "0"
