"""The symbolic names that a computed argument of a read may yield. Bicep writes each one out, but a person need not."""

from collections.abc import Iterator
from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.analysis.strings import Hole, Piece, may_be_equal
from armnorm.analysis.symbols import Symbols, Target
from armnorm.diagnostics import Problem
from armnorm.expressions.nodes import Access, Call, Expr, named_by
from armnorm.expressions.values import to_expression
from armnorm.template.structure import with_loops_replaced

# The functions that yield their arguments, or a part of them, each with the position of the first such argument.
_PASSING_ON = {"if": 1, "lambda": -1} | dict.fromkeys(
    """
    array coalesce concat createArray filter first flatten last map shallowMerge skip sort string take toLower toUpper
    trim union
    """.split(),  # noqa: SIM905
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
    """Each step also has the name of the member that is taken from it next, if that is known."""
    pending: list[tuple[Expr, str | None]] = [(start, None)]
    seen = set(pending)
    for node, member in pending:
        if type(node) is str or (type(node) is Call and node.name in ("format", "concat")):
            yield facts.pieces(node)
        for step in _sources(node, member, facts):
            pending += [step] if step not in seen else []
            seen.add(step)


def _sources(node: Expr, member: str | None, facts: Facts) -> list[tuple[Expr, str | None]]:
    if type(node) is Access:
        return [(node.base, _name(node.key))]
    if type(node) is not Call or not node.args:
        return []
    if node.name == "tryGet":
        return [(node.args[0], _name(node.args[1]) if node.args[1:] else None)]
    if node.name == "createObject":
        pairs = zip(node.args[::2], node.args[1::2], strict=False)
        return [(value, None) for key, value in pairs if member is None or _name(key) in (member, None)]
    if node.name == "concat" and any(type(arg) is str for arg in node.args):
        return []
    if node.name in _PASSING_ON:
        return [(arg, member) for arg in node.args[_PASSING_ON[node.name] :]]
    return [(to_expression(value), member) for value in _written(node, facts)]


def _written(node: Call, facts: Facts) -> list[Any]:
    """What a variable or a parameter is given in the template."""
    if name := named_by(node, "variables"):
        return [_unrolled(facts.variables.get(name))]
    declared = facts.parameters.get(named_by(node, "parameters") or "", {})
    allowed = [each for each in declared.get("allowedValues", ()) if type(each) is str and each[:1] != "["]
    return [declared.get("defaultValue"), *allowed]


def _unrolled(variable: Any) -> Any:
    """One item stands for all those of a loop."""
    return with_loops_replaced(variable, lambda loop: [loop.get("input")])


def _name(key: Expr) -> str | None:
    return key.lower() if type(key) is str else None
