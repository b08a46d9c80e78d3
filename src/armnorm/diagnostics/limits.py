"""How much armnorm reads, and how much ARM accepts."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

MAX_FILE_BYTES = 64 * 2**20
MAX_JSON_MARKS = 5_000_000  # commas and opening brackets, which bound the number of values
MAX_JSON_DEPTH = 200
MAX_EXPRESSION_DEPTH = 500
MAX_EXPRESSION_LENGTH = 1_000_000

ARM_TEMPLATE_BYTES = 4 * 2**20
ARM_RESOURCE_BYTES = 2**20
ARM_EXPRESSION_LENGTH = 24_576
ARM_SECTION_ENTRIES = {"parameters": 256, "variables": 512, "resources": 800, "outputs": 64}
ARM_LOOP_ITEMS = 800

_FRAMES = 8_000


@contextmanager
def deep_input_allowed() -> Iterator[None]:
    """The walkers recurse, and input at the depth limits needs more frames than Python allows by default."""
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)
