"""Shows on a terminal that a long comparison is moving."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from armnorm.cli.output import write

_QUIET_SECONDS = 1.0
_REFRESH_SECONDS = 0.1
_CLEAR_LINE = b"\r\x1b[K"


@contextmanager
def progress() -> Iterator[Callable[[int], None] | None]:
    """Gives a function that takes the number of parameter sets done, or None where no one is watching."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    start = time.monotonic()
    due, is_shown = start + _QUIET_SECONDS, False

    def show(done: int) -> None:
        nonlocal due, is_shown
        if (now := time.monotonic()) >= due:
            due, is_shown = now + _REFRESH_SECONDS, True
            write(sys.stderr, _CLEAR_LINE + f"comparing: {done} parameter sets in {now - start:.0f} s".encode())

    try:
        yield show
    finally:
        write(sys.stderr, _CLEAR_LINE * is_shown)
