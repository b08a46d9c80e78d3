"""The symbolic names that a computed argument of a read may yield. Bicep writes each one out, but a person need not."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from armnorm.analysis.facts import Facts
from armnorm.analysis.strings import Hole, Piece, may_be_equal
from armnorm.analysis.symbols import Symbols, Target
from armnorm.diagnostics import Problem
from armnorm.expressions.nodes import Access, Call, Expr, is_call, named_by
from armnorm.expressions.values import to_expression

# What is taken from a value next: members by their lower-case name, and None for an item or a computed member.
_Steps: TypeAlias = tuple[str | None, ...]
_MOST_STEPS = 8  # Variables that read each other's members would add steps for ever.
# The functions that yield their arguments, or a part of the same shape, with the position of the first such argument.
_PASSING_ON = {"if": 1, "lambda": -1} | dict.fromkeys(
    ("array", "coalesce", "concat", "filter", "skip", "sort", "string", "take", "toLower", "toUpper", "trim", "union"),
    0,
)


def symbols_named(symbols: Symbols, node: Expr) -> Iterator[Target]:
    """Those that the template's own text can lead to. What comes from outside alone is taken for an id."""
    for name in () if symbols.is_id(node) else _texts_behind(node, symbols.facts):
        literal = "".join(piece for piece in name if type(piece) is str)
        if not literal or "/" in literal:
            continue
        for symbol in symbols.resources:
            if not symbols.loop(symbol):
                yield from [Target(symbol)] if may_be_equal(name, [symbol]) else ()
            elif "[" in literal and may_be_equal(name, [f"{symbol}[", Hole(0), "]"]):
                if name != [literal] or not (index := literal[len(symbol) + 1 : -1]).isdecimal():
                    raise Problem("ARM110", f"this may be an id, or the computed name of an item of '{symbol}'")
                yield Target(symbol, int(index))


def _texts_behind(start: Expr, facts: Facts) -> Iterator[list[Piece]]:
    pending: list[tuple[Expr, _Steps]] = [(start, ())]
    seen = set(pending)
    for node, steps in pending:
        if not steps and (type(node) is str or is_call(node, "format") or is_call(node, "concat")):
            yield facts.pieces(node)
        for source in _sources(node, steps, facts) if len(steps) < _MOST_STEPS else ():
            pending += [source] if source not in seen else []
            seen.add(source)


def _sources(node: Expr, steps: _Steps, facts: Facts) -> list[tuple[Expr, _Steps]]:
    """The expressions that the part of `node` at `steps` may come from, each with the steps into it."""
    if type(node) is Access:
        return [(node.base, (_name(node.key), *steps))]
    if type(node) is not Call or not node.args:
        return []
    name, args, _ = node
    if name == "tryGet":
        return [(args[0], (*map(_name, args[1:]), *steps))]
    if name in ("first", "last", "flatten", "shallowMerge"):
        return [(args[0], (None, *steps))]
    if name == "map":
        return [(args[0], steps), (args[-1], steps[1:])] if steps else []
    if name == "createArray":
        return [(item, steps[1:]) for item in args if steps[:1] == (None,)]
    if name == "createObject":
        pairs = zip(args[::2], args[1::2], strict=False) if steps else ()
        return [(value, steps[1:]) for key, value in pairs if steps[0] is None or _name(key) in (steps[0], None)]
    if name == "concat" and any(type(arg) is str for arg in args):
        return []
    if name in _PASSING_ON:
        return [(arg, steps) for arg in args[_PASSING_ON[name] :]]
    return [(to_expression(value), steps) for value in _written(node, facts)]


def _written(node: Call, facts: Facts) -> list[Any]:
    """What a variable or a parameter is given in the template."""
    if name := named_by(node, "variables"):
        return [facts.unrolled_variables.get(name)]
    declared = facts.parameters.get(named_by(node, "parameters") or "", {})
    allowed = [each for each in declared.get("allowedValues", ()) if type(each) is str and each[:1] != "["]
    return [declared.get("defaultValue"), *allowed, allowed]  # Those of an array are its items.


def _name(key: Expr) -> str | None:
    return key.lower() if type(key) is str else None
