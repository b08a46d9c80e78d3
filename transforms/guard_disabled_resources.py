"""2.0 skips the reads, the name and the scope of a resource whose condition is false. 1.0 does not always.

"key": "[listKeys('store', v).key]"   ->   "[if(parameters('on'), listKeys('store', v).key, null())]"
"name": "[parameters('site').name]"   ->   "[if(parameters('on'), parameters('site').name, 'disabled-site')]"
"""

from functools import cached_property

from armnorm.analysis.dependencies import is_serial
from armnorm.analysis.facts import condition_of, is_hash, levels_of
from armnorm.analysis.level import Level
from armnorm.analysis.namesakes import Waits, has_distinct_names
from armnorm.analysis.resource_ids import MANAGEMENT_GROUPS, scope_of
from armnorm.analysis.strings import Hole, Piece, between_slashes, pieces_of
from armnorm.diagnostics import Path
from armnorm.expressions.access import Use, uses_in
from armnorm.expressions.bindings import COPY_INDEX, claimed_name
from armnorm.expressions.names import READS
from armnorm.expressions.nodes import NULL, TRUE, Expr, call, is_call
from armnorm.expressions.values import is_computed, to_expression, to_value
from armnorm.rewriting.context import Context, Transform
from armnorm.rewriting.helper_deployments import slug
from armnorm.rewriting.targets import with_dependencies_as_symbols
from armnorm.template.structure import Resource, is_deployment
from armnorm.template.walk import loop_of

_KEYS = ("name", "scope", "subscriptionId", "resourceGroup")
_NO_SUBSCRIPTION = "00000000-0000-0000-0000-000000000000"


@Transform
def guard_disabled_resources(level: Level, context: Context) -> Level:
    if not level.is_symbolic:
        return level
    conditional = [symbol for symbol, resource in level.resources.items() if "condition" in resource]
    if not conditional:
        return level
    guards = _Guards(level)
    unsafe = {symbol: keys for symbol in conditional if (keys := guards.unsafe_keys(symbol))}
    level = context.rewrite(level, READS, guards.with_guarded_reads, ("resources",))
    if unsafe:  # A stand-in hides the resource from a `dependsOn` that names it by id.
        level = with_dependencies_as_symbols(level, context, unsafe)
    named = {symbol: guards.with_stand_ins(symbol, level.resources[symbol], keys) for symbol, keys in unsafe.items()}
    return level.with_entries("resources", named)


class _Guards:
    def __init__(self, level: Level) -> None:
        self._level, self._facts = level, level.facts
        self._waits = Waits(level)
        self._stand_ins: set[str] = set()

    def unsafe_keys(self, symbol: str) -> list[str]:
        """A stand-in has its own risks, so only what 1.0 could trip over gets one."""
        resource, symbols = self._level.resources[symbol], self._level.symbols
        if condition_of(resource) == TRUE:
            return []
        keys = [key for key in _KEYS if is_computed(resource.get(key)) and not self._is_safe(resource, key)]
        if "name" in keys:
            return keys
        # In a serial loop, items that share a name wait for themselves. So do namesakes that wait for each other.
        may_collide = is_serial(resource) and not has_distinct_names(symbols, symbol)
        return ["name", *keys] if may_collide or self._waits.is_entangled(symbol) else keys

    def with_stand_ins(self, symbol: str, resource: Resource, keys: list[str]) -> Resource:
        stand_ins = {
            key: self._name_for(symbol, resource) if key == "name" else self._place_for(resource, key) for key in keys
        }
        condition = condition_of(resource)
        return resource | {key: call("if", condition, to_expression(resource[key]), stand_ins[key]) for key in keys}

    def with_guarded_reads(self, expression: Expr, path: Path) -> Expr:
        resource = self._level.resources[str(path[1])]
        condition = condition_of(resource)
        if condition == TRUE or all(self._is_harmless(use, resource, condition) for use in uses_in(expression, READS)):
            return expression
        return call("if", condition, expression, NULL)

    def _is_harmless(self, use: Use, reader: Resource, condition: Expr) -> bool:
        if use.tests[:1] == (condition,):
            return True
        # This form makes no request: it takes the answer to a PUT that the reader waits for anyway.
        (symbol, *options) = use.call.args
        target = (
            self._level.resources.get(symbol) if type(symbol) is str and symbol in reader.get("dependsOn", ()) else None
        )
        return (
            use.call.name == "reference"
            and not options
            and target is not None
            and not target.keys() & {"condition", "copy"}
        )

    def _is_safe(self, resource: Resource, key: str) -> bool:
        """The value is valid whatever the parameters are, and so also while the resource is off."""
        node, loop = to_expression(resource[key]), loop_of(resource)
        if not (self._facts.cannot_fail(node, loop) and self._facts.is_string(node)):
            return False
        if key in ("subscriptionId", "resourceGroup"):
            return self._may_be_left_empty or self._facts.is_never_empty(node)
        if key == "scope" and is_call(node, "resourceId"):
            return all(self._is_valid_segment([Hole(name)], resource) for name in node.args[1:])
        segments = between_slashes(pieces_of(node))
        if key == "scope":
            return (
                self._facts.is_never_empty(node)
                and len(segments) > 1
                and all(self._is_valid_segment(s, resource) for s in segments)
            )
        return len(segments) == levels_of(resource) and all(self._is_valid_segment(s, resource) for s in segments)

    def _is_valid_segment(self, pieces: list[Piece], resource: Resource) -> bool:
        holes = [piece.node for piece in pieces if isinstance(piece, Hole)]
        if len(holes) == len(pieces) and not any(map(self._facts.is_never_empty, holes)):
            return False
        # A condition that looks at a parameter may be what keeps a slash in it out of the name.
        doubtful = [hole for hole in holes if not is_hash(hole) and not self._facts.is_valid_name(hole)]
        if not doubtful:
            return True
        named = {node for node in self._facts.calls_behind(list(map(to_value, doubtful))) if node.name == "parameters"}
        return not named or named.isdisjoint(self._facts.calls_behind(resource["condition"]))

    @cached_property
    def _may_be_left_empty(self) -> bool:
        return scope_of(self._level.template) in ("resourceGroup", "subscription")

    def _name_for(self, symbol: str, resource: Resource) -> Expr:
        name = claimed_name(f"disabled-{slug(symbol)[:40]}", self._stand_ins)
        parents = "disabled/" * (levels_of(resource) - 1)
        return call("format", f"{parents}{name}-{{0}}", COPY_INDEX) if "copy" in resource else parents + name

    def _place_for(self, resource: Resource, key: str) -> str:
        """Empty means "here", which needs no further permission. Above a subscription it is not dependable."""
        if key == "scope":
            return f"{MANAGEMENT_GROUPS}/disabled" if is_deployment(resource) else ""
        return "" if self._may_be_left_empty else _NO_SUBSCRIPTION if key == "subscriptionId" else "disabled"
