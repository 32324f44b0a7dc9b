"""The budget of a search: the only place where the passing of time can change a result."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from boundcheck import kernels


class OutOfTime(Exception):
    """Ends a search at its budget."""


def _without_compiling() -> float:
    return time.monotonic() - kernels.compile_seconds()


class Clock:
    """It runs out after `budget` seconds of `now`, but not before `ready`."""

    def __init__(
        self,
        budget: float | None,
        now: Callable[[], float] = _without_compiling,
        ready: Callable[[], bool] = lambda: True,
    ) -> None:
        self.budget, self.now, self.ready, self.start = budget, now, ready, now()

    def check(self) -> None:
        if self.budget is not None and self.now() - self.start > self.budget and self.ready():
            raise OutOfTime

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Time still counts, but does not run out."""
        budget, self.budget = self.budget, None
        try:
            yield
        finally:
            self.budget = budget
