"""Every exception that boundcheck raises on purpose."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from numbers import Integral


class BoundcheckError(Exception):
    """The root of them all."""


class BadInput(BoundcheckError):
    """A claim, file or option that cannot be read. The message names the place and the cause."""


class NoWitness(BoundcheckError):
    """A case that says nothing against a claim: it breaks an assumption, rests on a tie, or cannot be measured."""


class Undefined(NoWitness):
    """An expression with no real value at this point."""


class Undecided(NoWitness):
    """A comparison that the intervals cannot settle at this precision."""


class TooCostly(NoWitness):
    """A measurement that needs more work than it is allowed."""


class SolverFailure(NoWitness):
    """A problem that a solver cannot take, or an answer that does not meet the duality gap asked of it."""


def unknown(what: str, name: object, known: Iterable[str]) -> BadInput:
    """The error for a misspelt name, with the nearest known one or else all of them."""
    known = list(known)
    close = get_close_matches(str(name), known, n=1)
    hint = (
        f"did you mean {close[0]!r}?"
        if close
        else f"expected one of {', '.join(known[:20])}{', ...' * (len(known) > 20)}"
    )
    return BadInput(f"unknown {what} {name!r:.80}; {hint}")


def check_seed(seed: object) -> None:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise BadInput(f"seed: expected a whole number from 0 up, not {seed}")


@contextmanager
def blame(place: object) -> Iterator[None]:
    """Put the name of a file or key before the message of any bad input."""
    try:
        yield
    except BadInput as error:
        raise BadInput(f"{place}: {error}") from None
