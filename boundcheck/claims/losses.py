"""A user's loss of a linear score, as a sum of terms whose gradients and constants are known.

The loss is cut into pieces wherever an abs, min, max or Piecewise switches. Each piece must be a quadratic plus the
same logistic terms. Every step is an identity of sympy's, so nothing is fitted or sampled, and the spelling is free.
"""

import re
from collections.abc import Iterator
from itertools import combinations, groupby, pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, oo

from boundcheck.claims.parsing import parse_expression
from boundcheck.claims.printing import as_text
from boundcheck.claims.recipes import arguments_of
from boundcheck.claims.symbols import log2
from boundcheck.errors import BadInput

s, y, w, x = sympy.symbols("s y w x", real=True)  # the score w·x, the label, the weights and the features
MAX_OPERATIONS = 150
MAX_SWITCHES = 8
MAX_DEGREE = 12

_NAMES = {"s": s, "score": s, "y": y, "label": y, "w": w, "x": x}
_HUBER, _STEP = (sympy.Function(name, positive=True) for name in ("huber", "heaviside"))
_SWITCHES = (sympy.Abs, sympy.Min, sympy.Max, _STEP)
_SPELLINGS = {  # inner products, norms and sympy's names, in terms that the parser of bounds reads
    r"\bdot\( ?(w, ?x|x, ?w) ?\)|(⟨|\\langle) ?(w, ?x|x, ?w) ?(⟩|\\rangle)": " s ",
    r"w(ᵀ|\^\{?(T|\\top)\}?) ?\*? ?x\b|x(ᵀ|\^\{?(T|\\top)\}?) ?\*? ?w\b": " s ",
    r"\bnorm\(w\)|(‖|\|\||\\\||\\lVert) ?w ?(‖|\|\||\\\||\\rVert)(_2|_\{2\}|₂)?": " w",
    r"\bMax\(": "max(",
    r"\bMin\(": "min(",
    r"\bAbs\(": "abs(",
}


class Ridge(NamedTuple):
    """weight·profile(scale·s + offset), for the profile of the atom of that kind."""

    kind: str
    weight: Expr
    scale: Expr
    offset: Expr


class Terms(NamedTuple):
    """constant + slope·s + the ridges + the largest of the lines + penalty·‖w‖²."""

    constant: Expr
    slope: Expr
    ridges: tuple[Ridge, ...]
    lines: tuple[tuple[Expr, Expr], ...]  # the slope and the offset of each
    penalty: Expr


def read_loss(text: str, integers: tuple[str, ...] = ()) -> Expr:
    """An expression in s, y, w and parameters. `w*x` is the score, and `w**2` the squared norm."""
    for pattern, meaning in _SPELLINGS.items():
        text = re.sub(pattern, meaning, text)
    loss = parse_expression(_without_piecewise(text), integers=integers, sequences=("huber", "heaviside"), reals=_NAMES)
    if sympy.count_ops(loss) > MAX_OPERATIONS or _degree(loss) > MAX_DEGREE:
        raise BadInput(f"it is too large: the limits are {MAX_OPERATIONS} operations and the degree {MAX_DEGREE}")
    loss = loss.xreplace({each: _NAMES[each.name] for each in loss.free_symbols if each.name in _NAMES})
    loss = loss.xreplace({x: s / w})
    if not (loss.has(s) and loss.has(y)):
        raise BadInput("expected an expression in the score s (or w*x) and the label y")
    return loss


def terms_of(loss: Expr) -> Terms:
    """The label may be a number or the symbol."""
    loss = loss.replace(_HUBER, lambda r: r**2 / 2 - sympy.Max(abs(r) - 1, 0) ** 2 / 2)
    loss = loss.replace(log2, lambda argument: sympy.log(argument) / sympy.log(2))
    penalty = sympy.expand(sympy.diff(loss, w) / (2 * w)) if loss.has(w) else sympy.S.Zero
    if penalty.has(s, w, y):
        raise _refusal("w may enter only through the score w*x, and through a multiple of w**2")
    loss = (sympy.expand_mul(loss - penalty * w**2) if loss.has(w) else loss).xreplace({w: 0})
    if len(_switches(loss)) > MAX_SWITCHES:
        raise _refusal(f"it has more than {MAX_SWITCHES} of abs, min, max and Piecewise")
    starts, pieces = zip(*_pieces(loss, -oo, oo), strict=True)
    polynomials, logistics = zip(*map(_split, pieces), strict=True)
    if any(each != logistics[0] for each in logistics):
        raise _refusal("its logistic part changes from one piece to the next")
    rest, hubers, kinks = _peel(starts, polynomials)
    return _gathered(rest, [*logistics[0], *hubers], kinks, penalty)


def _refusal(reason: str) -> BadInput:
    accepted = "sums of quadratic, logistic, Huber and hinge losses of the score s, and a multiple of w**2"
    return BadInput(f"its constants cannot be certified: {reason}. Accepted are {accepted}")


def _without_piecewise(text: str) -> str:
    """Piecewise((a, x <= b), (c, True)) in terms of steps. The loss must be continuous, so their ends do not matter."""
    for _ in range(MAX_SWITCHES):
        before, found, after = text.rpartition("Piecewise(")
        if not found:
            break
        end = next((k for k in range(len(after[:2000])) if after.count(")", 0, k + 1) > after.count("(", 0, k)), 0)
        branches = [arguments_of(branch[1:-1]) or [] for branch in arguments_of(after[:end]) or []]
        tests = [re.fullmatch(r"([^<>]+)([<>])=?([^<>]+)", branch[-1]) for branch in branches[:-1] if branch]
        if {len(branch) for branch in branches} != {2} or branches[-1][1] != "True" or not all(tests):
            raise BadInput("expected Piecewise((value, a <= b), ..., (value, True)), with one comparison in each")
        value = branches[-1][0]
        for (own, _), test in reversed(list(zip(branches, filter(None, tests), strict=False))):
            step = f"heaviside({'-' * (test[2] == '<')}(({test[1]}) - ({test[3]})))"
            value = f"({step}*({own}) + (1 - {step})*({value}))"
        text = f"{before}({value}){after[end + 1 :]}"
    return text


def _degree(node: Expr) -> float:
    """At least that of the node in all its symbols, once it is multiplied out."""
    degrees = [_degree(argument) for argument in node.args]
    if node.is_Pow and node.exp.is_Rational:
        return degrees[0] * max(abs(node.exp), 1)
    return sum(degrees) if node.is_Mul else max(degrees, default=int(node.is_Symbol))


def _sign(value: Expr) -> int:
    value = value if value.is_number else sympy.factor(value)
    if value.is_zero or value.is_extended_positive or value.is_extended_negative:
        return 0 if value.is_zero else 1 if value.is_extended_positive else -1
    raise _refusal(f"its shape depends on the sign of {as_text(value):.60}")


def _switches(node: Expr) -> set[Expr]:
    return {each for each in node.atoms(*_SWITCHES) if each.has(s) or each.func == _STEP}


def _pieces(loss: Expr, low: Expr, high: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Where each piece starts, and the loss on it."""
    innermost = [each for each in _switches(loss) if not any(map(_switches, each.args))]
    if not innermost:
        yield low, loss
        return
    switch = min(innermost, key=sympy.default_sort_key)
    rivals = switch.args if len(switch.args) > 1 else (switch.args[0], -switch.args[0])
    for first, second in combinations(rivals, 2):
        for root in sympy.roots(_quadratic(first - second)):
            if root.is_real is not False and _sign(root - low) > 0 and _sign(high - root) > 0:
                yield from _pieces(loss, low, root)
                yield from _pieces(loss, root, high)
                return
    inside = (low + high) / 2 if -oo != low and oo != high else low + 1 if low != -oo else high - 1 if high != oo else 0
    best = rivals[0]
    for rival in rivals[1:]:
        best = rival if _sign((rival - best).subs(s, inside)) == (-1 if switch.func is sympy.Min else 1) else best
    chosen = sympy.Integer(best == rivals[0]) if switch.func == _STEP else best
    yield from _pieces(loss.xreplace({switch: chosen}), low, high)


def _quadratic(node: Expr) -> sympy.Poly:
    polynomial = sympy.expand(node).as_poly(s)
    if polynomial is None or polynomial.degree() > 2:
        raise _refusal(f"{as_text(node):.80} is not a polynomial of degree 2 or less in s")
    return polynomial


def _split(piece: Expr) -> tuple[Expr, list[Ridge]]:
    """A quadratic, and logistic terms whose scale has no minus sign."""
    marks: dict[tuple[Expr, Expr], sympy.Dummy] = {}

    def logarithm(argument: Expr) -> Expr:
        """Of a·exp(k·s), or of a sum of two such."""
        parts = sympy.Add.make_args(sympy.expand(argument))
        rates, sizes = [sympy.simplify(part.diff(s) / part) for part in parts], [part.subs(s, 0) for part in parts]
        if len(parts) > 2 or any(rate.has(s) for rate in rates) or not all(size.is_positive for size in sizes):
            raise _refusal(f"log({as_text(argument):.60}) is not of the form log(a + b*exp(k*s))")
        if len(parts) == 1:
            return rates[0] * s + sympy.log(sizes[0])
        base = int((rates[1] - rates[0]).could_extract_minus_sign())
        key = (sympy.expand(rates[1 - base] - rates[base]), sympy.expand_log(sympy.log(sizes[1 - base] / sizes[base])))
        return rates[base] * s + sympy.log(sizes[base]) + marks.setdefault(key, sympy.Dummy())

    def of_ratio(node: Expr) -> Expr:
        above, below = sympy.fraction(sympy.together(node.args[0]))
        return logarithm(above) - logarithm(below)

    marked = piece.xreplace({node: of_ratio(node) for node in piece.atoms(sympy.log) if node.has(s)})
    ridges = [Ridge("logistic", sympy.expand(marked.diff(mark)), *key) for key, mark in marks.items()]
    if any(ridge.weight.has(s, *marks.values()) for ridge in ridges):
        raise _refusal("a logistic term is multiplied by a function of s")
    rest = _quadratic(marked.xreplace(dict.fromkeys(marks.values(), sympy.S.Zero))).as_expr()
    return rest, sorted((ridge for ridge in ridges if ridge.weight != 0), key=str)


def _peel(starts: tuple[Expr, ...], pieces: tuple[Expr, ...]) -> tuple[Expr, list[Ridge], list[Expr]]:
    """A quadratic, a Huber term for each stretch of other curvature, and for each kink what it adds beyond it."""
    rest, hubers, kinks = pieces[0], [], []
    for start, (left, right) in zip(starts[1:], pairwise(pieces), strict=True):
        if sympy.simplify((right - left).subs(s, start)) != 0:
            raise _refusal(f"it jumps at s = {as_text(start)}")
        if (turn := _sign(rise := (right - left).diff(s).subs(s, start))) < 0:
            raise _refusal(f"it has a concave kink at s = {as_text(start)}, so its curvature has no lower bound")
        kinks += [rise * (s - start)] * turn
    bends = [sympy.simplify((piece - pieces[0]).diff(s, 2)) for piece in pieces]
    if bends[-1] != 0:
        raise _refusal("it is curved differently at its two ends, as a squared hinge is")
    changes = [next(same) for _, same in groupby(zip(starts, bends, strict=True), key=lambda pair: pair[1])]
    for (start, bend), (end, _) in pairwise(changes):
        if bend != 0:
            centre, half = sympy.expand((start + end) / 2), sympy.expand((end - start) / 2)
            hubers.append(Ridge("huber", bend * half**2, 1 / half, -centre / half))
            rest -= bend * half**2 * ((centre - s) / half - sympy.S.Half)
    return rest, hubers, kinks


def _gathered(rest: Expr, ridges: list[Ridge], kinks: list[Expr], penalty: Expr) -> Terms:
    """The linear part joins another term where it can, since the constants of a sum only add up."""
    constant, slope, bend = (sympy.simplify(rest.diff(s, order).subs(s, 0)) for order in range(3))
    for index, (kind, weight, scale, offset) in enumerate(ridges):
        if kind == "logistic" and sympy.simplify(slope + weight * scale) == 0:
            ridges[index], constant, slope = Ridge(kind, weight, -scale, -offset), constant + weight * offset, 0 * slope
    lines = [constant + slope * s + sum(kinks[:count]) for count in range(len(kinks) + 1)] if kinks else []
    constant, slope = (0 * constant, 0 * slope) if kinks else (constant, slope)
    if bend != 0:
        shift = slope / bend if bend.is_nonzero else sympy.S.Zero
        ridges.append(Ridge("square", bend, sympy.S.One, shift))
        constant, slope = sympy.simplify(constant - bend * shift**2 / 2), slope - bend * shift
    return Terms(constant, slope, tuple(ridges), tuple((line.diff(s), line.subs(s, 0)) for line in lines), penalty)
