"""Names in LaTeX and Unicode: where a run of letters is a product, and what subscripts and accents mean."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from boundcheck.claims.parsing.tokens import (
    ACCENTS,
    AND,
    GAP,
    LETTER_NAMES,
    OVER,
    ambiguous,
    is_latex,
    is_typeset,
    prose,
    tokens_of,
)
from boundcheck.errors import BadInput

FUNCTIONS = ("sqrt", "exp", "log", "ln", "log2", "ceil", "floor", "abs", "min", "max", "Sum", "Product", "O")

_WORDLIKE = re.compile(r"[a-z]{3}|[0-9]|ln|mu|nu|pi|xi")  # so not a product of letters
# Functions in another spelling, which would be cut into letters. Ln is left out: it is more often L·n.
_MISSPELT = {name: name for name in ("exp", "log", "abs", "min", "max")} | {"lg": "log2", "sum": "Sum"}
_OPERATOR = re.compile(r"\\operatorname\s*\{\s*(\w+)")
_MARKS = {"*": "star", r"\star": "star", r"\prime": "prime", "'": "prime"}  # raised, but no exponent
_CONNECTIVES = re.compile(
    "or|if|in|is|(?i:iff|for|all|any|each|every|some|where|with|when|whenever|while|then|else|otherwise|unless|not|but"
    "|such|that|given|provided|since|let|assume|suppose|always|holds|the|true|false)"
)
_MISPLACED = {
    GAP: "a wide space is not a product: write · for one, and leave out any label or remark",
    AND: "'and' stands only between the conditions of where",
    OVER: r"\over needs braces around its fraction, as in {a \over b}",
    "∧": "∧ cannot be read here: write min(a, b)",
    "∞": "∞ cannot be read here: every number and every sum must be finite",
}


def is_number(token: str) -> bool:
    return re.fullmatch(r"[0-9]*\.?[0-9]+(?:[eE][-+]?[0-9]+)?", token) is not None


class NameReader(ABC):
    """A stack of tokens, from which it reads names. A subclass reads the expressions around and inside them."""

    def __init__(self, text: str, names: Collection[str], sequences: Collection[str]) -> None:
        self.tokens, self.last = ["", "", *reversed(tokens_of(text))], ""
        self.latex, self.sequences = is_latex(text), sequences
        self.words = {*FUNCTIONS, *LETTER_NAMES, *names, *sequences}
        self.operators = set(_OPERATOR.findall(text))
        self.indices: list[str] = []  # of the sums that are open
        self.bound: set[str] = set()
        self.free: set[str] = set()

    @abstractmethod
    def sum(self) -> str: ...

    @abstractmethod
    def exponent(self, base: str) -> str: ...

    @property
    def next(self) -> str:
        return self.tokens[-1]

    @property
    def ahead(self) -> str:
        return self.tokens[-2]

    def upcoming(self, count: int, skip: int = 0) -> str:
        return "".join(self.tokens[-1 - skip : -1 - skip - count : -1])

    def pop(self) -> str:
        self.last = self.tokens.pop()
        return self.last

    def take(self, *wanted: str) -> str | None:
        return self.pop() if self.next in wanted else None

    def expect(self, *wanted: str) -> str:
        if self.next not in wanted:
            raise self.surprise(" or ".join(map(repr, wanted)))
        return self.pop()

    def surprise(self, wanted: str) -> BadInput:
        if self.next in _MISPLACED:
            return BadInput(_MISPLACED[self.next])
        found = self.next.removeprefix("\\")
        return BadInput(f"expected {wanted} but found {f'{found!r:.40}' if found else 'the end'}")

    def finish(self) -> None:
        if self.next:
            raise self.surprise("an operator")
        for index in sorted(self.bound & self.free):
            raise BadInput(f"{index} is used outside its sum, which ends at the next + or -: put its terms in brackets")

    @contextmanager
    def binding(self, index: str) -> Iterator[None]:
        self.bound.add(index)
        self.indices.append(index)
        yield
        self.indices.pop()

    def used(self, name: str) -> str:
        if name not in self.indices:
            self.free.add(name)
        return name

    def split_first(self) -> None:
        run = self.tokens.pop()
        self.tokens += [*reversed(tokens_of(run[1:])), run[0]]

    def at_name(self) -> bool:
        return re.match(r"\\?[A-Za-z]", self.next) is not None

    def check_not_prose(self) -> None:
        if _CONNECTIVES.fullmatch(word := self.next.removeprefix("\\")):
            raise prose(word)

    def is_long_word(self, token: str) -> bool:
        """One that is no known name, and so may be English."""
        return token.isalpha() and token not in self.words and re.search("[a-z]{3}", token) is not None

    def word(self) -> str:
        """A name less its subscripts. Of a product such as GT, the first letter."""
        accents = []
        while self.next[1:] in ACCENTS and self.next.startswith("\\"):
            accents.append((ACCENTS[self.pop()[1:]], self.take("{")))
        if not self.at_name():
            raise self.surprise("a number, a name or a bracket")
        self.check_not_prose()
        run = self.next
        if not (run.startswith("\\") or len(run) == 1 or run in self.words):
            if call := re.fullmatch("(log|ln|sqrt|exp)([A-Zn])", run):
                raise ambiguous(run, f"{call[1]}({call[2]})", "another name")
            if not _WORDLIKE.search(run):
                if (function := _MISSPELT.get(run.lower())) and re.match(r"[(\[{^\\\w]", self.ahead):
                    raise ambiguous(run, f"{function}(...) for the function", f"{'·'.join(run)} for a product")
                self.split_first()
            elif (run[-1].isdigit() and self.ahead == "^") or (self.latex and not run[1:].isdigit()):
                raise ambiguous(run, rf"\mathit{{{run}}} for one name", "its factors apart, and a function as in \\log")
        name = self.pop().removeprefix("\\")
        for accent, brace in reversed(accents):
            if name == "O" and accent == "tilde":
                raise BadInput("an O with a tilde hides logarithms: write them out, inside O(...)")
            name += "" if name == "O" else f"_{accent}"
            if brace:
                self.expect("}")
        return name

    def bare_name(self) -> str:
        """One that stands alone as an exponent or an argument, where LaTeX takes one letter."""
        if self.latex and self.next[0] != "\\" and self.next not in self.words and len(self.next) > 1:
            self.split_first()
        return self.used(self.word())

    def decorated(self, name: str) -> tuple[str, str | None, str | None]:
        """The name with its subscripts and primes; a sequence's index; and an exponent that came among them."""
        index = power = None
        while True:
            if self.next == "'" or (self.next == "_" and index is None and not self.at_index(name)):
                name = "_".join([name, *self.labels(name)])
                if self.last == ",":
                    index = self.index_in_braces()
            elif index is None and self.take("_"):
                index = self.index_in_braces() if self.take("{") else f"({self.used(self.subscript())})"
            elif mark := self.raised_mark():
                name += f"_{mark}"
            elif power is None and self.take("^"):
                if re.match(r"\{\([a-z]\)\}", self.upcoming(5)):
                    raise ambiguous(f"{name}^{self.upcoming(5)}", "a subscript for an index", "no brackets for a power")
                power = self.exponent(name)
            else:
                break
        stem, _, label = name.rpartition("_")
        if stem and (label == "t" or label in self.indices) and name not in self.words:
            raise BadInput(f"{name} changes with {label}, so it needs sequences = ['{stem}'], or its formula here")
        return name, index, power

    def at_index(self, name: str) -> bool:
        """Whether the subscript ahead picks a term of a sequence, and is not part of the name of another."""
        label = re.sub(r"[\\{]", "", self.upcoming(2 if self.ahead == "{" else 1, 1))
        return name in self.sequences and f"{name}_{label}" not in self.sequences

    def index_in_braces(self) -> str:
        index = f"({self.sum()})"
        self.expect("}")
        return index

    def raised_mark(self) -> str | None:
        for mark, name in _MARKS.items():
            for tokens in (["^", mark], ["^", "{", mark, "}"]):
                if self.tokens[: -1 - len(tokens) : -1] == tokens:
                    del self.tokens[-len(tokens) :]
                    return name
        return None

    def labels(self, name: str = "") -> list[str]:
        r"""Those of a prime or a subscript. In \eta_{w,t} it stops after the comma, if eta_w is a sequence."""
        if self.pop() == "'":
            return ["prime"]
        if not self.take("{"):
            return [self.subscript()]
        labels, level = [""], 1
        while level := level + (self.next == "{") - (self.next == "}"):
            if self.take(","):
                if "_".join([name, *labels]) in self.sequences:
                    return labels
                labels.append("")
            elif self.at_name() or self.next.isdecimal():
                labels[-1] += "" if (part := self.pop().removeprefix("\\")) in ACCENTS else part
            elif not self.take("{", "}"):
                raise BadInput(f"only a name listed in sequences takes a formula as its subscript, and not {name!r}")
        self.pop()
        if not all(labels):
            raise BadInput("a subscript is empty")
        return labels

    def subscript(self) -> str:
        """One with no braces, where LaTeX lowers one letter."""
        run = self.next
        if run[1:] in ACCENTS and run.startswith("\\"):
            return self.word().partition("_")[0]
        if not (self.at_name() or run.isdecimal()):
            raise self.surprise("a subscript")
        if run[0].isalpha() and len(run) > 1 and run not in self.words and (self.latex or not run.islower()):
            if not self.latex or re.match("[a-z]{3}", run):
                raise ambiguous(f"the subscript in _{run}", f"_{{{run}}}", f"_{{{run[0]}}}{run[1:]}")
            self.split_first()
        return self.pop().removeprefix("\\")

    def check_not_called(self, name: str) -> None:
        """A name before a bracket is a factor, unless it looks too much like a function."""
        if name in ("Theta", "Omega", "o"):
            raise BadInput(f"{name}(...) cannot be audited: a rate is an upper bound, written O(...)")
        if re.match(r"\(\\?(?:[^\W\d]|\d+|(?<=\\)\w+)\)", self.upcoming(3)):
            raise ambiguous(name + self.upcoming(3), "· for a product", f"sequences = ['{name}'] for a sequence")
        stem = name.partition("_")[0]
        if stem in self.operators or (_WORDLIKE.search(stem) and stem not in self.words and not stem[1:].isdigit()):
            raise BadInput(f"unknown function {name!r:.40} (a product is written with ·)")


def check_spelling(texts: Iterable[str], names: Collection[str], sequences: Collection[str]) -> None:
    """GT is one name in plain text and a product elsewhere, so a claim that mixes notations may not have both."""
    if not any(map(is_typeset, texts)):
        return
    for name in sorted(set(names) - LETTER_NAMES):
        stem = name.rpartition("_")[0]
        if stem in sequences or _is_made_of(name, {*names, "e", "t"} - {name}):
            other = f"a term of the sequence {stem}" if stem in sequences else "a product"
            raise BadInput(
                f"{name} is one name in plain text, but {other} in LaTeX and Unicode: "
                "put that plain expression between $ signs, or rename the symbol"
            )


def _is_made_of(name: str, parts: Collection[str]) -> bool:
    ends = {0}
    for start in range(len(name)):
        if start in ends:
            ends |= {start + len(part) for part in parts if name.startswith(part, start)}
    return len(name) in ends
