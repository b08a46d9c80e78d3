"""ARM's pure built-in functions, on plain JSON values.

Each gives the answer of Microsoft's engine, or raises `Failure` if the engine certainly fails, or else `Undecided`.
Results share parts with their arguments, and nothing is changed in place.
"""

from armnorm.functions.lambdas import Lambda
from armnorm.functions.laziness import LAZY
from armnorm.functions.members import member
from armnorm.functions.table import FUNCTIONS, TAKE_LAMBDAS, apply, apply_lazily, derives
from armnorm.functions.values import Failure, Undecided, Unknown

__all__ = [
    "FUNCTIONS",
    "LAZY",
    "TAKE_LAMBDAS",
    "Failure",
    "Lambda",
    "Undecided",
    "Unknown",
    "apply",
    "apply_lazily",
    "derives",
    "member",
]
