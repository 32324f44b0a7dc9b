"""What every kind of statement has: a bound, side conditions, a mode, and symbols."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import product
from typing import Any, ClassVar, NamedTuple, TypeVar

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from boundcheck.claims.derivation import Derivation
from boundcheck.claims.parsing import check_spelling, parse_conditions, parse_expression, parse_name
from boundcheck.claims.printing import as_text
from boundcheck.claims.quantities import Mode
from boundcheck.claims.symbols import RESERVED, Condition, O, T, delta, n, t
from boundcheck.claims.tables import key_of
from boundcheck.errors import BadInput, blame, unknown

Choice = TypeVar("Choice", bound=StrEnum)
Units = tuple[int, int]  # powers of the loss and of length


class Entry(NamedTuple):
    """An expression, with the key under which it stands."""

    key: str
    expression: sympy.Expr
    units: Units | None = None
    scheduled: bool = False  # it may use t, as a step may


class Wording(NamedTuple):
    """A statement for people, less its bound, mode, assumptions and side conditions. Formulas stand between $ signs."""

    setting: str  # sentences that say what it is about
    name: str  # of what is bounded
    formula: str  # the same in LaTeX, with no $


@dataclass(frozen=True, kw_only=True)
class Statement(ABC):
    """Inert data. Expressions may be given as sympy, numbers or text: all are read as a claim file reads them."""

    kind: ClassVar[str]  # its name in a file
    _texts: ClassVar[list[str]]  # its expressions as they were given: set on each statement, but no field
    kinds: ClassVar[dict[str, type["Statement"]]] = {}
    takes_delta: ClassVar[bool] = False  # as a plain number in (0, 1), whatever the mode

    bound: Any
    where: Sequence[Any] = ()
    mode: Mode = Mode.EXPECTATION
    integers: Sequence[str] = ()  # symbols that are non-negative integers
    sequences: Sequence[str] = ()  # names such as eta in `eta(t)`: any sequence of positive numbers
    varying: Sequence[str] = ()  # symbols that may change along the paths of a rate
    id: str = "claim"
    title: str = ""
    source: str = ""
    note: str = ""  # how the statement was read, for its report
    derivation: Derivation | None = field(default=None, compare=False, repr=False)  # files do not store it

    def __init_subclass__(cls) -> None:
        if "kind" in vars(cls):
            Statement.kinds[cls.kind] = cls

    def __post_init__(self) -> None:
        self._set("_texts", [])
        for key in ("integers", "sequences", "varying"):
            with blame(key):
                self._set(key, tuple(sorted({parse_name(str(name)) for name in _listed(getattr(self, key))})))
        self._set("mode", choice("mode", Mode, self.mode))
        self._set("bound", _with_one_rate(self._read("bound", self.bound)))
        self._set("where", self._read_conditions())
        self._read_subject()
        check_spelling(self._texts, self.symbols, self._vocabulary["sequences"])
        self._check_symbols()
        self._check_bound_symbols()
        self._check_letter_case()
        if not isinstance(self.derivation, Derivation | None):
            raise BadInput(f"derivation: expected Derivation(...) or follows_from(...), not {self.derivation!r:.60}")
        if self.bound.has(O) and (self.bound.count(O) > 1 or self.bound - self.offset != O(self.rate)):
            raise BadInput("bound: a rate is written O(...) or O(...) + term")

    @abstractmethod
    def _read_subject(self) -> None:
        """Read and check the fields that say what is bounded, and under which assumptions."""

    @property
    @abstractmethod
    def parameters(self) -> list[Entry]:
        """The expressions in those fields."""

    @property
    @abstractmethod
    def wording(self) -> Wording: ...

    @property
    def units(self) -> Units | None:
        """Of what is bounded, if rescaling the loss or the domain rescales it."""
        return None

    @property
    def observed(self) -> frozenset[str]:
        """Symbols whose values are computed from the instance, not chosen."""
        return frozenset()

    @property
    def observed_sequences(self) -> frozenset[str]:
        """The same for functions of one argument."""
        return frozenset()

    @property
    def implied(self) -> list[Condition]:
        """What the assumptions themselves demand of the symbols."""
        return []

    @cached_property
    def uses_horizon(self) -> bool:
        """Whether T has any effect."""
        return any(T in entry.expression.free_symbols for entry in self.entries)

    @cached_property
    def calls(self) -> set[sympy.Expr]:
        """Its distinct terms of sequences, such as `phi(k)`."""
        return {call for entry in self.entries for call in entry.expression.atoms(AppliedUndef)}

    def reads_instance(self, expression: sympy.Expr) -> bool:
        names = {part.name for part in expression.atoms(sympy.Symbol, AppliedUndef)}
        return not names.isdisjoint(self.observed | self.observed_sequences)

    @cached_property
    def rate(self) -> sympy.Expr | None:
        """What stands inside O(...), if the bound is a rate."""
        return next((marked.args[0] for marked in self.bound.atoms(O)), None)

    @cached_property
    def offset(self) -> sympy.Expr:
        """The terms of the bound outside O(...)."""
        return sympy.Add(*(term for term in sympy.Add.make_args(self.bound) if not term.has(O)))

    @cached_property
    def entries(self) -> list[Entry]:
        """Every expression, the bound first."""
        sides = [Entry("where", side) for condition in self.where for side in (condition.left, condition.right)]
        return [Entry("bound", self.bound, self.units), *self.parameters, *sides]

    @cached_property
    def symbols(self) -> dict[str, sympy.Symbol]:
        """Every symbol that needs a value, by name."""
        found = {n, T, delta} if self.mode is Mode.PROBABILITY else {n, T}
        found = found.union(*(entry.expression.free_symbols for entry in self.entries)) - {t}
        return {symbol.name: symbol for symbol in sorted(found, key=str) if symbol.name not in self.observed}

    def _set(self, key: str, value: Any) -> None:
        object.__setattr__(self, key, value)

    @property
    def _vocabulary(self) -> dict[str, Any]:
        return {"integers": self.integers, "sequences": {*self.sequences, *self.observed_sequences}}

    def _text(self, value: Any) -> str:
        self._texts.append(as_text(value))
        return self._texts[-1]

    def _read(self, key: str, value: Any) -> sympy.Expr:
        with blame(key):
            return parse_expression(self._text(value), **self._vocabulary)

    def _given(self, *names: str) -> list[str]:
        return [name for name in names if getattr(self, name) is not None]

    def _read_fields(self, *names: str) -> None:
        """Replace each of these fields that is given by its expression."""
        for name in self._given(*names):
            self._set(name, self._read(key_of(name), getattr(self, name)))

    def _entries_of(self, **units: Units | None) -> list[Entry]:
        return [Entry(key_of(name), getattr(self, name), units[name]) for name in self._given(*units)]

    def _read_conditions(self) -> tuple[Condition, ...]:
        conditions = []
        with blame("where"):
            for given in _listed(self.where):
                if isinstance(given, bool):
                    raise BadInput('Python has already evaluated an ==: write Eq(T, n**2) or "T == n**2"')
                if given is not sympy.true:
                    conditions += parse_conditions(self._text(given), **self._vocabulary)
        return tuple(conditions)

    def _check_symbols(self) -> None:
        for key, expression, _, scheduled in self.entries:
            if t in expression.free_symbols and not (scheduled or key.startswith("step")):
                cap = '; to cap every step, write one such as step = "min(eta(t), 2/L)"' * (key == "where")
                raise BadInput(f"{key}: t is the index of an update, and has a meaning in steps only (is it T?){cap}")
            if delta in expression.free_symbols and self.mode is not Mode.PROBABILITY and not self.takes_delta:
                raise BadInput(f"{key}: delta is the failure probability, and needs mode = 'probability'")
            if key != "bound" and expression.has(O):
                raise BadInput(f"{key}: only the bound may be a rate")
        for key in ("integers", "varying"):
            for name in sorted(set(getattr(self, key)) - self.symbols.keys()):
                raise BadInput(f"{key}: {unknown('symbol', name, self.symbols)}")
        for name in set(self.sequences) & RESERVED.keys():
            raise BadInput(f"sequences: {name} is reserved")

    def _check_bound_symbols(self) -> None:
        used = {str(symbol) for entry in self.entries[1:] for symbol in entry.expression.free_symbols}
        for name in sorted(self.symbols.keys() - used - RESERVED.keys()):
            error = unknown("symbol", name, sorted(used | self.observed | {"n", "T"}))
            raise BadInput(f"bound: {name} appears in the bound and nowhere else: {error}")

    def _check_letter_case(self) -> None:
        """A symbol of `where` alone is a slip if it is another in the wrong case, unless a condition has both."""
        used = {str(x) for entry in self.entries if entry.key != "where" for x in entry.expression.free_symbols}
        used |= {"n", "T", *self.observed, *self.integers, *self.varying, *RESERVED.keys() & self.symbols.keys()}
        together = [set(map(str, condition.free_symbols)) for condition in self.where]
        for name, twin in product(sorted(self.symbols.keys() - used), sorted(used)):
            if name.lower() == twin.lower() and not any({name, twin} <= names for names in together):
                raise BadInput(f"where: {name} appears in where and nowhere else; did you mean {twin!r}?")


def _listed(given: Any) -> Any:
    """One text or expression stands for a list of one, as in a claim file."""
    return [given] if isinstance(given, str | sympy.Expr | Boolean | bool) else given


def _with_one_rate(bound: sympy.Expr) -> sympy.Expr:
    """O(a) + O(b) is O(a + b)."""
    rates = [term for term in sympy.Add.make_args(bound) if isinstance(term, O)]
    return bound - sum(rates) + O(sum(rate.args[0] for rate in rates)) if len(rates) > 1 else bound


def choice(key: str, kind: type[Choice], value: str) -> Choice:
    try:
        return kind(value)
    except ValueError:
        raise BadInput(f"{key}: {unknown(key, value, [member.value for member in kind])}") from None
