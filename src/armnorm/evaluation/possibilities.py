"""Which resources no input can ever deploy, because of the constants that their modules are called with."""

from typing import Any

from armnorm.diagnostics import Path
from armnorm.evaluation.assumptions import Assumptions
from armnorm.evaluation.blueprints import Blueprint, Program
from armnorm.evaluation.errors import Inconclusive, Stop
from armnorm.evaluation.level import Invocation, Level, Run
from armnorm.evaluation.places import Place
from armnorm.evaluation.scope import Scope
from armnorm.evaluation.surroundings import Target
from armnorm.evaluation.trace import Record
from armnorm.evaluation.values import Symbolic
from armnorm.functions import Undecided
from armnorm.template.structure import Resource, deployment_properties, entries, module_body


class _NothingAssumed(Assumptions):
    def count(self, count: Any) -> Any:
        if isinstance(count, Symbolic):
            raise Inconclusive("a loop's count is open")
        return count


class Possibilities:
    """Evaluates only conditions, counts and arguments, with every input open. In doubt, a resource is possible."""

    def __init__(self, program: Program) -> None:
        self._run = Run(program, Target(resource_group="", subscription=""), _NothingAssumed())
        self._seen: set[Path] = set()
        self._possible: set[Path] = set()
        self._open: set[Path] = set()  # modules that were not looked into
        self._unknowns = 0
        names = program.root.template.get("parameters", ())
        self._visit(program.root, {name: {"value": self._unknown()} for name in names})

    def rules_out(self, source: Path) -> bool:
        for prefix in (source[:length] for length in range(2, len(source) + 1)):
            if prefix in self._open:
                return False
            if prefix in self._seen and prefix not in self._possible:
                return True
        return False

    def _unknown(self, *_: object) -> Symbolic:
        self._unknowns += 1
        return Symbolic("variable", "open", self._unknowns)

    def _value(self, scope: Scope, written: Any) -> Any:
        try:
            return scope.value(written, loops=True)
        except (Stop, Undecided, RecursionError):
            return self._unknown()

    def _visit(self, blueprint: Blueprint, arguments: dict[str, Any]) -> None:
        record = Record(self._unknown(), self._unknown(), self._unknown(), self._unknown(), None)
        place = Place(self._unknown(), self._unknown(), self._unknown())
        scope = Level(self._run, Invocation(blueprint, arguments, place, record), self._unknown).scope
        for key, resource in entries(blueprint.template["resources"]):
            self._seen.add(source := (*blueprint.source, "resources", key))
            for inner in self._items(scope, resource.get("copy")):
                if self._value(inner, resource.get("condition", True)) is not False:
                    self._possible.add(source)
                    if not self._entered(blueprint, ("resources", key), resource, inner):
                        self._open.add(source)
                        break

    def _items(self, scope: Scope, loop: dict[str, Any] | None) -> list[Scope]:
        try:
            return list(scope.for_each(loop, is_outermost=True)) if loop else [scope]
        except (Stop, Undecided, RecursionError):
            index: Any = self._unknown()
            return [
                scope._replace(indexes={"": index, str(self._value(scope, (loop or {}).get("name"))).lower(): index})
            ]

    def _entered(self, blueprint: Blueprint, path: Path, resource: Resource, scope: Scope) -> bool:
        properties = deployment_properties(resource)
        body, written = module_body(resource, blueprint.template), properties.get("parameters", {})
        if body is None or not isinstance(written, dict) or "parametersLink" in properties:
            return False
        try:
            self._run.trace.spend(len(written) + len(body))
            arguments = {name: self._value(scope, entry) for name, entry in written.items()}
            self._visit(blueprint.module(path, body), arguments)
        except Stop:
            return False
        return True
