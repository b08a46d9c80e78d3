"""How Bicep is to be compiled for the length of one command, and what the compiler warned of meanwhile."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from armnorm.diagnostics import Diagnostic, Refusal, strict_failure


class Compilation:
    def __init__(self, no_restore: bool = False, strict: bool = False, ignore: Collection[str] = ()) -> None:
        self.no_restore = no_restore
        self.warnings: list[Diagnostic] = []
        self._strict, self._ignored = strict, {code.upper() for code in ignore}

    def warn(self, warnings: list[Diagnostic]) -> None:
        """`strict` refuses here, which is before anything is written."""
        kept = [found for found in warnings if found.code not in self._ignored]
        self.warnings += kept
        if self._strict and kept:
            raise Refusal([strict_failure(kept[0])])

    def take_warnings(self) -> list[Diagnostic]:
        taken, self.warnings = self.warnings, []
        return list(dict.fromkeys(taken))


_current: ContextVar[Compilation | None] = ContextVar("compilation", default=None)


def current_compilation() -> Compilation:
    return _current.get() or Compilation()


@contextmanager
def compiling(*, no_restore: bool = False, strict: bool = False, ignore: Collection[str] = ()) -> Iterator[Compilation]:
    """Holds for every `Input` that this thread loads in the block."""
    token = _current.set(compilation := Compilation(no_restore, strict, ignore))
    try:
        yield compilation
    finally:
        _current.reset(token)
