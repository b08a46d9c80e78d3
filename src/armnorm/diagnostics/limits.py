"""How much armnorm reads, and how much ARM accepts."""

import sys
from contextlib import ContextDecorator
from threading import Lock

MAX_FILE_BYTES = 64 * 2**20
MAX_JSON_MARKS = 5_000_000  # commas and opening brackets, which bound the number of values
MAX_JSON_DEPTH = 254  # the most that orjson writes
MAX_EXPRESSION_DEPTH = 500
MAX_EXPRESSION_LENGTH = 1_000_000

ARM_TEMPLATE_BYTES = 4 * 2**20
ARM_RESOURCE_BYTES = 2**20
ARM_EXPRESSION_LENGTH = 81_920  # The docs say 24,576, but this is what Azure and the engine enforce.
ARM_SECTION_ENTRIES = {"parameters": 256, "variables": 512, "resources": 800, "outputs": 64}
ARM_LOOP_ITEMS = 800
ARM_DEPLOYMENT_NAME_LENGTH = 64

_FRAMES = 8_000


class _DeepInput(ContextDecorator):
    """The walkers recurse, and input at the depth limits needs more frames than Python allows by default.

    That limit belongs to the process, so the first thread to come raises it, and the last to leave puts it back.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._usual = Lock(), 0, 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._usual = sys.getrecursionlimit()
                sys.setrecursionlimit(max(self._usual, _FRAMES))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                sys.setrecursionlimit(self._usual)


_DEEP_INPUT = _DeepInput()


def deep_input_allowed() -> _DeepInput:
    return _DEEP_INPUT
