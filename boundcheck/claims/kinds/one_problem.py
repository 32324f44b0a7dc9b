"""A claim about one problem: a user's loss of a linear score, on the rows of a data file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import sympy

from boundcheck.arithmetic.arrays import Array
from boundcheck.claims import assumptions as a
from boundcheck.claims import losses
from boundcheck.claims.algorithms import DIMENSION
from boundcheck.claims.claim import Claim
from boundcheck.claims.printing import as_text
from boundcheck.claims.quantities import Data
from boundcheck.claims.statement import Entry, Wording, choice
from boundcheck.errors import BadInput, blame

MAX_CELLS = 200_000  # rows × columns. A witness carries them all, and replay reads them as fractions

_NUMBER = r"-?\d{1,20}(?:\.\d{1,30})?(?:e[-+]?\d{1,3})?"
_ROW = re.compile(rf"{_NUMBER}(?: {_NUMBER})+", re.ASCII)
_COMPUTED = (a.Lipschitz, a.Smooth, a.Bounded, a.StronglyConvex)
_IN_TABLE = {"table": "problem"}


class Labels(StrEnum):
    SIGNS = "signs"  # two classes, as −1 and +1
    ZERO_ONE = "zero-one"
    VALUES = "values"  # the numbers in the file


@dataclass(frozen=True, kw_only=True)
class ProblemClaim(Claim):
    """The distribution is uniform on the rows. The domain is the ball of radius `radius-w`, or the whole space."""

    kind = "problem-claim"
    loss: Any = field(metadata=_IN_TABLE)
    data: Any = field(metadata=_IN_TABLE | {"read into": "rows"})  # a path; once it is read, the file's name
    label: str | None = field(default=None, metadata=_IN_TABLE)  # a table's column, by name or by number from 1
    labels: Labels = field(default=Labels.SIGNS, metadata=_IN_TABLE)
    rows: Sequence[str] = field(default=(), repr=False, metadata=_IN_TABLE)  # each a label and the features

    @cached_property
    def expression(self) -> sympy.Expr:
        return losses.read_loss(self.loss, tuple(self.integers))

    @cached_property
    def numbers(self) -> Array:
        """The rows, in floats."""
        return np.array([row.split() for row in self.rows], dtype=float)

    @cached_property
    def terms(self) -> list[tuple[Array, losses.Terms]]:
        """Groups of rows, each with its loss. Where there are two labels, each is put into the loss first."""
        labels = np.array([row.partition(" ")[0] for row in self.rows])
        if len(distinct := np.unique(labels)) > 2:
            return [(np.arange(len(labels)), losses.terms_of(self.expression))]
        each = (self.expression.xreplace({losses.y: sympy.Rational(str(label))}) for label in distinct)
        return [(np.flatnonzero(labels == k), losses.terms_of(loss)) for k, loss in zip(distinct, each, strict=True)]

    @cached_property
    def loss_symbols(self) -> list[sympy.Symbol]:
        return sorted(self.expression.free_symbols - {losses.s, losses.y, losses.w}, key=str)

    @cached_property
    def computed(self) -> list[a.Quantified]:
        """The assumptions whose constant is a symbol that the problem does not use. It takes the certified value."""
        radius = self.constant(a.RadiusW)
        used = {*self.loss_symbols, *(() if radius is None else radius.free_symbols)}
        constants = (each for each in self.assume if isinstance(each, _COMPUTED))
        return [
            each
            for each in constants
            if each.value.is_Symbol
            and each.value not in used
            and not each.value.is_integer
            and each.value.name != "delta"
        ]

    @cached_property
    def observed(self) -> frozenset[str]:
        return frozenset({DIMENSION, *(each.value.name for each in self.computed)})

    @property
    def parameters(self) -> list[Entry]:
        return [*super().parameters, *(Entry("loss", symbol) for symbol in self.loss_symbols)]

    @property
    def wording(self) -> Wording:
        plain, radius, (m, width) = super().wording, self.constant(a.RadiusW), self.numbers.shape
        loss = sympy.latex(self.expression, symbol_names={losses.w: r"\|w\|"})
        labels = {Labels.SIGNS: r"$y = \pm 1$", Labels.ZERO_ONE: r"$y \in \{0, 1\}$", Labels.VALUES: "a number $y$"}
        domain = "the whole space" if radius is None else f"the ball of radius ${sympy.latex(radius)}$"
        rows = "The distribution is uniform on" if self.quantity.data is Data.POPULATION else "Samples are made of"
        sentences = [
            rf"The claim is about one problem: the loss ${loss}$ of the score $s = w \cdot x$, on {domain}.",
            f"{rows} the {m:,} rows of {self.data.replace('$', '')}.",
            f"Each has {width - 1} features $x$, and {labels[self.labels]}.",
            *(f"${sympy.latex(each.value)}$ is the certified {each.key} constant." for each in self.computed),
        ]
        return plain._replace(setting=" ".join([*sentences, plain.setting]))

    def _read_subject(self) -> None:
        self._set("loss", as_text(self.loss))
        self._set("labels", choice("labels", Labels, self.labels))
        with blame("loss"):
            _ = self.expression
        super()._read_subject()
        if self.is_game:
            raise BadInput("loss: a loss of one score gives a minimisation, but the claim is about a minimax problem")
        self._read_data()
        with blame("loss"):
            _ = self.terms
        for condition in self.where:
            if condition.sign == "==" and self.reads_instance(condition.left - condition.right):
                raise BadInput(
                    f'where: {as_text(condition)} uses a computed constant; put it in place, as step = "1/L"'
                )

    def _read_data(self) -> None:
        if not isinstance(self.data, str | Path) or "\0" in str(self.data):
            raise BadInput(f"data: expected the path of a file, not {self.data!r:.40}")
        with blame("data"):
            rows = self.rows or _rows_of(Path(self.data), None if self.label is None else str(self.label), self.labels)
        if not isinstance(rows, list | tuple) or not all(isinstance(row, str) for row in rows):
            raise BadInput("rows: expected a list of texts")
        widths = {row.count(" ") + 1 for row in rows}
        _check_size(len(rows), max(widths))
        self._set("rows", tuple(rows))
        self._set("data", Path(self.data).name)
        if len(widths) > 1 or not all(map(_ROW.fullmatch, rows)) or not (abs(self.numbers) < 1e100).all():
            raise BadInput("rows: each must be a label and the same number of features, as decimals below 1e100")


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise BadInput(f"{rows:,} rows of {columns:,} columns are more than the limit of {MAX_CELLS:,} cells")


def _rows_of(path: Path, label: str | None, coding: Labels) -> list[str]:
    """Each number as the shortest decimal that gives its float, which is what a file of up to 15 digits says."""
    from boundcheck.problems.datasets import read_labelled, read_targets

    if coding is Labels.VALUES:
        features, labels = read_targets(path, label, max_rows=MAX_CELLS)
    else:
        try:
            dataset = read_labelled(path, label, max_rows=MAX_CELLS)
        except BadInput as error:
            of_classes = re.search("third class|two classes", str(error))
            hint = '; for labels that are measurements, set labels = "values"' if of_classes else ""
            raise BadInput(f"{error}{hint}") from None
        features, labels = dataset.features, dataset.labels if coding is Labels.SIGNS else (dataset.labels + 1) / 2
    _check_size(len(features), features.shape[1] + 1)
    return [" ".join(repr(x).removesuffix(".0") for x in row) for row in np.column_stack([labels, features]).tolist()]
