"""ARM's built-in functions. What each returns was found by running it on Microsoft's engine."""

from armnorm.evaluation.functions import collections, dates, encodings, formatting, logic, network, strings
from armnorm.evaluation.functions.registry import BUILTINS, apply

__all__ = ["BUILTINS", "apply", "collections", "dates", "encodings", "formatting", "logic", "network", "strings"]
