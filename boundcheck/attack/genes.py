"""The choices that make one case. Code asks for them by name as it goes, so a family needs no list of its own."""

import math
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np

from boundcheck.arithmetic.arrays import Array

Genome = Mapping[str, float]
Option = TypeVar("Option")


class Gene(NamedTuple):
    low: float
    high: float
    default: float  # the simplest value, towards which witnesses shrink
    logarithmic: bool = False
    whole: bool = False
    ordered: bool = True

    def place(self, value: float) -> float:
        """Where a value lies in the range, from 0 to 1."""
        if self.logarithmic:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def at(self, place: float) -> float:
        """The inverse of `place`. Beyond the range it gives the ends, where worst cases often sit."""
        if not 0 < place < 1:
            return self.low if place <= 0 else self.high
        low, high = self.low, self.high
        value = low * (high / low) ** place if self.logarithmic else low + (high - low) * place
        return round(value) if self.whole else value

    def random(self, rng: Random) -> float:
        if not self.ordered:
            return rng.randint(0, int(self.high))
        kind = rng.random()
        if kind < 0.2:
            return rng.choice((self.low, self.high))
        return self.at(rng.random() if kind < 0.55 else abs(rng.gauss(self.place(self.default), 0.12)))


class Genes:
    """Reads a genome. A gene that it lacks takes its default, or with chance `wildness` a random value.

    The genes of the symbols in `loose` are often random, whatever the wildness.
    """

    def __init__(
        self, genome: Genome, rng: Random | None = None, wildness: float = 0, loose: Collection[str] = ()
    ) -> None:
        self.genome, self.rng, self.wildness, self.loose = dict(genome), rng, wildness, loose
        self.used: dict[str, Gene] = {}

    def real(self, name: str, low: float, high: float, default: float) -> float:
        return self._value(name, Gene(low, high, default))

    def scale(self, name: str, low: float, high: float, default: float = 1) -> float:
        """A positive number, searched by orders of magnitude."""
        return self._value(name, Gene(low, high, default, logarithmic=True))

    def count(self, name: str, low: int, high: int) -> int:
        return int(self._value(name, Gene(low, high, low, logarithmic=True, whole=True)))

    def choice(self, name: str, options: Sequence[Option]) -> Option:
        """The first option is the default."""
        return options[int(self._value(name, Gene(0, len(options) - 1, 0, whole=True, ordered=False)))]

    def array(self, name: str, shape: tuple[int, ...]) -> Array:
        """Numbers from −1 to 1. They start at random, since 0 would leave nothing to improve on."""
        values = np.empty(shape)
        for index in np.ndindex(shape):
            key = f"{name}{list(index)}"
            if key not in self.genome and self.rng is not None:
                self.genome[key] = self.rng.uniform(-1, 1)
            values[index] = self.real(key, -1, 1, 0)
        return values

    def _value(self, name: str, gene: Gene) -> float:
        if gene.low == gene.high:
            return gene.low
        if name not in self.genome:
            wild = self.rng is not None and self.rng.random() < (
                0.4 if name.split()[0] in self.loose else self.wildness
            )
            self.genome[name] = gene.random(self.rng) if self.rng and wild else gene.default
        self.used[name] = gene
        value = self.genome[name]
        return float(gene.low if value < gene.low else gene.high if value > gene.high else value)
