"""LaTeX and Unicode to the plain text that `plain` reads. Whatever has two readings is refused."""

import re
from collections.abc import Collection
from math import gcd

from boundcheck.claims.parsing.names import FUNCTIONS, NameReader, is_number
from boundcheck.claims.parsing.tokens import FRACTION, JOINTS, OVER, RELATIONS, ambiguous, check_escapes, is_typeset
from boundcheck.claims.symbols import COMPARISONS
from boundcheck.errors import BadInput

MAX_DEPTH = 50  # brackets, calls and powers inside each other

_BRACKETS = {"(": ")", "[": "]", "{": "}", "⌈": "⌉", "⌊": "⌋", "⟦": "⟧", "|": "|"}
_APPLIED = {"⌈": "ceil", "⌊": "floor", "⟦": "abs", "|": "abs"}  # by a pair of brackets
_ROOTS = {"√": "2", "∛": "3", "∜": "4"}
_FOLDS = {"∑": "Sum", "∏": "Product", r"\Sigma": "Sum", r"\Pi": "Product"}


class _Translator(NameReader):
    """Each method gives plain text. A factor is `tight` if it stands under a /, a root or a log with no brackets."""

    depth = 0
    closer = ""  # of the innermost bracket
    bar_met_factor = False  # as the second bar does in |a|b|c|

    def expression(self) -> str:
        """The sign of a relation is looked for first, since what stands before it is seldom a valid formula."""
        level = 0
        for token in reversed(self.tokens):
            level += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
            if level == 0 and token in RELATIONS:
                raise not_an_expression(token)
        return self.sum()

    def conditions(self) -> str:
        text = self.relation()
        while self.next in JOINTS:
            joints = [self.pop()]
            while self.next in JOINTS:
                joints.append(self.pop())
            joint = "∧" if "∧" in joints else "," if joints == [","] else ";"
            text += f" {joint} {self.relation()}"
        return text

    def relation(self) -> str:
        subjects = [self.sum()]
        while self.take(","):
            subjects.append(self.sum())
        text = ", ".join(subjects)
        if self.take("∈"):
            return f"{text} ∈ {self.interval()}"
        while sign := self.take("=", *COMPARISONS):
            text += f" {sign} {self.sum()}"
        return text

    def interval(self) -> str:
        opener, low, _ = self.expect("(", "["), self.sum(), self.expect(",")
        if self.ahead == "∞":
            self.take("+")
        return f"{opener}{low}, {self.take('∞') or self.sum()}{self.expect(')', ']')}"

    def sum(self) -> str:
        text = "".join(self.product())
        while sign := self.take("+", "-"):
            text += f" {sign} {''.join(self.product())}"
        return text

    def product(self) -> list[str]:
        """The factors, each but the first with its sign."""
        factors = [self.factor()]
        while (sign := self.take("*", "/")) or self.at_factor():
            if not sign:
                self.check_juxtaposition(factors[-1])
            factors.append(f"{sign or '*'}{self.factor(tight=sign == '/')}")
        return factors

    def at_factor(self) -> bool:
        self.check_not_prose()
        if self.next == "|":
            return self.closer != "|"
        return self.next in (*_BRACKETS, *_ROOTS, *_FOLDS, FRACTION) or self.at_name() or is_number(self.next)

    def check_juxtaposition(self, before: str) -> None:
        for label in (self.upcoming(4), before if self.last == ")" else ""):
            if re.fullmatch(r"[(\[][0-9.]+[)\]]", label):
                raise ambiguous(label, "· for a product", "the formula without its equation number")
        for word in ("" if self.ahead in ("_", "(") else self.next, before.lstrip("*-")):
            if not self.latex and self.is_long_word(word):
                raise ambiguous(f"the word {word} beside a factor", "· for a product", "the formula without words")
        if before.startswith("/"):
            raise ambiguous(f"a{before} followed by a factor b", f"a/({before[1:]}·b)", f"(a{before})·b")
        if is_number(self.next) and self.last not in _BRACKETS.values() and (is_number(self.last) or self.ahead != "^"):
            raise ambiguous(f"{self.next} straight after {before.lstrip('*')}", "· for a product", "_ for a subscript")
        if is_number(before.lstrip("*-")) and re.match(rf"{FRACTION}(\{{\d+\}}|\d)(\{{\d+\}}|\d)", self.upcoming(7)):
            raise ambiguous("a number before a fraction of numbers", "· for a product", "+ for a mixed number")
        if self.next == "|" and (self.bar_met_factor or self.last == "|"):
            raise ambiguous("the pairing of the bars |", r"\left| and \right|", "abs(...)")
        self.bar_met_factor |= self.last == "|"

    def factor(self, *, tight: bool = False) -> str:
        if sign := self.take("+", "-"):
            self.deepen(1)
            text = sign + self.factor(tight=tight)
            self.deepen(-1)
            return text
        base = self.operand(tight=tight)
        return self.raised(base, self.exponent(base)) if self.take("^") else base

    def deepen(self, change: int) -> None:
        self.depth += change
        if self.depth > MAX_DEPTH:
            raise BadInput(f"the expression is nested more than {MAX_DEPTH} deep")

    def raised(self, base: str, exponent: str) -> str:
        if self.next == "^":
            raise ambiguous("a power of a power", "(a^b)^c", "a^{b^c}")
        return f"{base}**{exponent}"

    def exponent(self, base: str) -> str:
        """With no brackets, LaTeX raises one letter. In Unicode nothing says where the exponent ends."""
        bracketed, sign = self.next in _BRACKETS, self.take("+", "-") or ""
        text = self.script()
        plain = not sign and (self.latex or (is_number(text) and base != "e"))
        if not bracketed and not plain and self.at_factor():
            raise ambiguous(f"the end of the exponent {sign}{text}", "it in braces, as in e^{-x}y or e^{-xy}")
        if not bracketed and self.may_go_on(sign, text):
            whole, rest = sign + text, self.upcoming(2)
            raise ambiguous(f"the exponent in ^{whole}{rest}", f"^{{{whole}{rest}}}", f"^{{{whole}}}{rest}")
        return sign + text

    def may_go_on(self, sign: str, exponent: str) -> bool:
        """Whether a bare exponent may be the start of a longer one. Nobody writes the exponents 1 and 2/2."""
        if self.next != "/":
            return sign + exponent == "1" and self.next in ("+", "-")
        if exponent.isdecimal():
            digits = max(len(exponent), len(self.ahead))
            return exponent == "1" or (
                self.ahead.isdecimal() and digits < 4 and gcd(int(exponent), int(self.ahead)) == 1
            )
        return exponent.isidentifier() and (bool(sign) or (not self.latex and is_number(self.ahead)))

    def script(self) -> str:
        """An exponent or a limit: a bracket, a number or a name."""
        return self.bare_name() if self.at_name() and self.next.lstrip("\\") not in FUNCTIONS else self.operand()

    def operand(self, *, tight: bool = False) -> str:
        self.deepen(1)
        if self.next in _BRACKETS:
            text = self.bracket()
        elif is_number(self.next):
            text = self.pop()
        elif self.take(FRACTION):
            text = f"({self.argument()}/{self.argument()})"
        elif self.next in _ROOTS:
            text = self.root()
        elif self.next in _FOLDS and (
            not self.at_name() or re.match(r"(\^\{?\w\}?)?_.[^})]+[=∈]", self.upcoming(9, 1))
        ):
            text = self.fold(tight=tight)
        else:
            text = self.named()
        self.deepen(-1)
        return text

    def bracket(self) -> str:
        opener, outer = self.pop(), self.closer
        self.closer = _BRACKETS[opener]
        items = [self.sum()]
        if opener == "{" and self.take(OVER):
            items = [f"({items[0]})/({self.sum()})"]
        while self.take(","):
            items.append(self.sum())
        self.expect(self.closer)
        self.closer = outer
        return f"{_APPLIED.get(opener, '')}({', '.join(items)})"

    def argument(self) -> str:
        r"""Of a command: braces, or one character as in \frac12."""
        if re.fullmatch(r"\d\d", self.next):
            self.split_first()
        return self.script()

    def loose_argument(self, function: str, *, before: Collection[str]) -> str:
        """That of a root or a log. With no brackets it is one factor, and only what is in `before` may follow it."""
        if self.next in ("(", "[", "{"):
            return self.bracket()
        text = self.factor(tight=True)
        if (self.at_factor() or self.next == "/") and self.next.lstrip("\\") not in before:
            sign = "/" if self.next == "/" else "·"
            readings = f"{function}({text}{sign}b)", f"{function}({text}){sign}b"
            raise ambiguous(f"{function} {text} followed by {sign.strip('·')}b", *readings)
        return f"({text})"

    def root(self) -> str:
        degree = _ROOTS[self.pop()]
        if self.latex and self.next == "[":
            degree = self.bracket()
        if (self.next, self.ahead) == ("1", "/"):
            raise ambiguous("√1/b", "√(1/b)", "1/b")
        inside = self.loose_argument("√", before=("/", *_ROOTS))
        return f"sqrt{inside}" if degree == "2" else f"({inside}**(1/{degree}))"

    def named(self) -> str:
        name = self.word()
        if name in FUNCTIONS and (name != "O" or self.next in _BRACKETS):
            return self.function(name)
        name, index, power = self.decorated(name)
        if index is None and name in self.sequences and self.next in ("(", "["):
            index = self.bracket()
        elif index is None and (self.next == "(" or (name in self.operators and self.next in ("[", "{"))):
            self.check_not_called(name)
        text = self.used(name) + (index or "")
        return text if power is None else self.raised(text, power)

    def function(self, name: str) -> str:
        base = power = None
        for _ in range(2):
            if name == "log" and base is None and self.take("_"):
                base = self.script()
            elif power is None and self.take("^"):
                power = self.script()
        if power == "(-1)":
            raise ambiguous(f"{name}^{{-1}}", f"1/{name}(x)", "the inverse function by its name")
        if name == "sqrt":
            inside = self.loose_argument(name, before=("/",))
        elif name in ("log", "ln", "log2", "exp"):
            inside = self.loose_argument(name, before=("log", "ln", "log2", "exp"))
        elif self.next in ("(", "[", "{"):
            inside = self.bracket()
        else:
            raise self.surprise(f"a bracket after {name}")
        name = "log2" if base in ("2", "(2)") else "log" if name == "ln" else name
        text = f"(log{inside}/log({base}))" if base and name == "log" else name + inside
        return text if power is None else f"({text}**{power})"

    def fold(self, *, tight: bool) -> str:
        """Its body runs to the next + or -. Where a shorter one would give another value, it ends on the index."""
        name = _FOLDS[self.pop()]
        index, low, high = self.limits()
        if self.last not in _BRACKETS.values() and self.next in ("+", "-") and is_number(self.ahead):
            raise ambiguous(f"the limit in ^{high}{self.upcoming(2)}", f"it in braces, as in ^{{{high}-1}}")
        with self.binding(index):
            first, *rest = self.product()
        closed = not rest or (re.search(rf"\b{index}\b", rest[-1]) and not re.search(r"Sum\(|Product\(", "".join(rest)))
        if (tight or name == "Product") and not closed:
            raise ambiguous(f"the end of the {name.lower()} over {index}", "it in brackets", "the other factors first")
        return f"{name}({first}{''.join(rest)}, ({index}, {low}, {high}))"

    def limits(self) -> tuple[str, str, str]:
        high = self.script() if self.take("^") else None
        if self.take("_") and (opener := self.take("{", "(")):
            if self.ahead in ("=", "∈"):
                index, sign = self.word(), self.pop()
                low = self.sum() if sign == "=" else "1" if self.next == "[" and high is None else ""
                high = self.bracket() if low and sign == "∈" else high
            elif (low := self.sum()) and high is None and self.take("<=") and self.ahead == "<=":
                index, _, high = self.word(), self.pop(), self.sum()
            else:
                low = ""
            if low and self.take(_BRACKETS[opener]) and (high or self.take("^")):
                return index, low, high or self.script()
        raise BadInput(r"a sum or product needs both its limits, as in \sum_{k=1}^{T}")


def not_an_expression(sign: str) -> BadInput:
    return BadInput(f"expected a formula with no {sign}: write only its right-hand side, and put conditions in where")


def as_plain(text: str, names: Collection[str], sequences: Collection[str], *, conditions: bool) -> str:
    """Plain text stays as it is. `names` are never cut into letters. Conditions keep their signs ∈, ∞ and ∧."""
    check_escapes(text)
    if not is_typeset(text):
        return text
    translator = _Translator(text, names, sequences)
    plain = translator.conditions() if conditions else translator.expression()
    translator.finish()
    return plain


def name_as_plain(text: str) -> str:
    r"""A name alone. That of a sequence may carry its index: \eta_t is eta."""
    check_escapes(text)
    if not is_typeset(text):
        return text
    translator = _Translator(text, (), ())
    name, parts = translator.word(), []
    while translator.next in ("_", "'"):
        parts += translator.labels()
    if translator.next:
        raise BadInput(f"expected one name, not {text!r:.60}")
    return "_".join([name, *parts]).removesuffix("_t")
