"""A claim: for every problem that meets the assumptions, a quantity of an algorithm is at most a bound."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import sympy

from boundcheck.claims.algorithms import Algorithm, Iterative, Output
from boundcheck.claims.assumptions import (
    ASSUMPTIONS,
    Assumption,
    OfPopulation,
    PLInV,
    PLInW,
    Quantified,
    Smooth,
    StronglyConcave,
    StronglyConvex,
    WeaklyMonotone,
)
from boundcheck.claims.printing import as_text
from boundcheck.claims.quantities import Data, Mode, Quantity
from boundcheck.claims.statement import Entry, Statement, Units, Wording
from boundcheck.claims.symbols import Condition
from boundcheck.claims.tables import key_of
from boundcheck.errors import BadInput

_OUTPUTS = {
    Output.LAST: "last iterate",
    Output.AVERAGE: "average of the first $T$ iterates",
    Output.STEP_WEIGHTED: "average of the first $T$ iterates, weighted by their steps",
    Output.LINEAR_WEIGHTED: "average of the first $T$ iterates, weighted by $t$",
}
_SETTING_UNITS = {"step": (-1, 2), "step_v": (-1, 2), "regularizer": (1, -2)}
_NO_CONSTANT = re.compile(
    r"^\s*(?:true|false|yes|none)\s*$|[-‐‑–−][\s{]*(?:smooth|lipschitz|bounded|strongly|weakly|convex|concave)\b", re.I
)


@dataclass(frozen=True, kw_only=True)
class LossStatement(Statement):
    """A statement about every loss and domain that meet some assumptions."""

    assume: Sequence[Assumption] = ()

    @property
    def is_game(self) -> bool:
        return any(assumption.needs_game for assumption in self.assume)

    def assumes(self, *kinds: type[Assumption]) -> bool:
        return any(isinstance(assumption, kinds) for assumption in self.assume)

    def constant(self, kind: type[Quantified]) -> sympy.Expr | None:
        return next((assumption.value for assumption in self.assume if isinstance(assumption, kind)), None)

    @property
    def parameters(self) -> list[Entry]:
        quantified = (a for a in self.assume if isinstance(a, Quantified))
        return [Entry(f"assume.{a.key}", a.value, a.units, isinstance(a, WeaklyMonotone)) for a in quantified]

    @property
    def implied(self) -> list[Condition]:
        """A PL constant is left out: on a bounded domain it may exceed the smoothness."""
        constants = [a for a in self.assume if isinstance(a, Quantified) and not isinstance(a, PLInW | PLInV)]
        moduli = [a.value for a in constants if a.per_example in (StronglyConvex, StronglyConcave)]
        smooth = self.constant(Smooth)
        return [] if smooth is None else [Condition(modulus, "<=", smooth) for modulus in moduli]

    def _stand_in(self, algorithm: Algorithm, quantity: Quantity) -> "Claim":
        """A plain claim under the same assumptions, from which another kind borrows its checks and its instances."""
        shared = {"assume": self.assume, "mode": self.mode, "sequences": self.sequences}
        claim = Claim(algorithm=algorithm, quantity=quantity, bound=0, **shared)  # type: ignore[arg-type]
        for entry in claim.parameters:
            if self.reads_instance(entry.expression):
                raise BadInput(f"{entry.key}: it may not use a symbol that is computed from the instance")
        return claim

    def _read_subject(self) -> None:
        read: dict[str, Assumption] = {}
        for each in self.assume:
            if not isinstance(each, Assumption):
                raise BadInput(f"assume: expected assumptions such as Convex() and Lipschitz(G), not {each!r}")
            if each.key in read:
                raise BadInput(f"assume.{each.key}: it is given twice")
            if isinstance(each, Quantified):
                if _NO_CONSTANT.search(text := as_text(each.value)):
                    raise BadInput(
                        f'assume.{each.key}: expected its constant alone, such as "L" or "2", not {text!r:.60}'
                    )
                each = replace(each, value=self._read(f"assume.{each.key}", each.value))
            read[each.key] = each
        self._set("assume", tuple(read[key] for key in ASSUMPTIONS if key in read))


@dataclass(frozen=True, kw_only=True)
class Claim(LossStatement):
    """What a claim file holds."""

    kind = "claim"
    algorithm: Algorithm
    quantity: Quantity

    @cached_property
    def is_game(self) -> bool:
        return any(self._sides.values())

    @cached_property
    def uses_horizon(self) -> bool:
        return isinstance(self.algorithm, Iterative) or super().uses_horizon

    @property
    def wording(self) -> Wording:
        output = getattr(self.algorithm, "output", None)
        ending = "" if output is None else f", for $T$ updates from 0. The output is the {_OUTPUTS[output]}"
        setting = f"The algorithm is {self.algorithm.description}{ending}."
        return Wording(setting, self.quantity.name.replace("-", " "), self.quantity.formula)

    @property
    def units(self) -> Units | None:
        return self.quantity.units

    @property
    def parameters(self) -> list[Entry]:
        own = [
            Entry(key_of(name), value, _SETTING_UNITS.get(name), name in self.algorithm.schedules)
            for name, value in self.algorithm.settings.items()
        ]
        return own + super().parameters

    @property
    def implied(self) -> list[Condition]:
        return super().implied + self.algorithm.implied

    @property
    def observed(self) -> frozenset[str]:
        return self.algorithm.observed

    def _read_subject(self) -> None:
        super()._read_subject()
        if not isinstance(self.algorithm, Algorithm) or not isinstance(self.quantity, Quantity):
            raise BadInput("expected an algorithm such as SGD(step=eta) and a quantity such as ExcessRisk()")
        self._set("algorithm", self.algorithm.read(self._read))
        parts = {side: part for part, side in reversed(self._sides.items())}
        if len(parts) > 1:
            raise BadInput(f"{parts[True]} is for minimax problems, but {parts[False]} is for minimisation")
        for each in self.assume:
            if isinstance(each, OfPopulation) and self.quantity.data is not Data.POPULATION:
                raise BadInput(f"assume.{each.key}: {self.quantity.name!r} is about fixed samples, so there is no F")
        if self.quantity.weak and self.mode is not Mode.EXPECTATION:
            raise BadInput(f"mode: {self.quantity.name!r} is a supremum of means, so it takes 'expectation' only")
        self.quantity.check(self)

    @property
    def _sides(self) -> dict[str, bool]:
        """The parts that call for a minimax problem (True) or for a minimisation (False)."""
        sides = {
            f"algorithm {self.algorithm.name!r}": self.algorithm.plays_game,
            f"quantity {self.quantity.name!r}": self.quantity.needs_game,
            **{f"assume.{each.key}": True for each in self.assume if each.needs_game},
        }
        return {part: side for part, side in sides.items() if side is not None}
