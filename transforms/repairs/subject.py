"""What a repair works on: one level, and the arguments that it is called with."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

from armnorm.analysis.level import Level
from armnorm.analysis.secret_flow import IsPublic, SecretFlow
from armnorm.diagnostics import Path
from armnorm.expressions.access import uses_in
from armnorm.expressions.names import PARAMETERS, functions
from armnorm.expressions.nodes import Expr, calls_in, named_by
from armnorm.rewriting.context import Context
from armnorm.rewriting.parameter_reads import redirect_parameter_reads
from armnorm.template.structure import Template, value_at, with_value

_DEPLOYMENT = functions("deployment")
_SAFE_MEMBERS = (("name",), ("location",), ("properties", "templatelink"))


@dataclass(frozen=True)
class Subject:
    """`arguments` is None unless this is a module whose caller spells them out, and does not read them back."""

    level: Level
    is_public: IsPublic
    at: Path = ()
    arguments: dict[str, Any] | None = None
    caller: SecretFlow | None = None
    in_group: bool = True  # It is deployed to a resource group.

    @property
    def template(self) -> Template:
        return self.level.template

    @cached_property
    def flow(self) -> SecretFlow:
        return SecretFlow(self.template, self.is_public, self.at, self.arguments, self.caller)

    @cached_property
    def may_change_parameters(self) -> bool:
        """Whether every use of a parameter, on both sides of the call, is in plain sight."""
        reads = (read for site in self.level.sites(PARAMETERS) for read in calls_in(site.node, PARAMETERS))
        uses = (use for site in self.level.sites(_DEPLOYMENT) for use in uses_in(site.node, _DEPLOYMENT))
        return (
            self.arguments is not None
            and all(named_by(read, "parameters") for read in reads)
            and all(any(_starts(use.keys, safe) for safe in _SAFE_MEMBERS) for use in uses)
        )

    def value_at(self, keys: Path) -> Any:
        return value_at(self.template, keys)

    def parameter_named(self, name: object) -> str | None:
        return next((key for key in self.template.get("parameters", ()) if key.lower() == str(name).lower()), None)

    def argument_named(self, name: str) -> str | None:
        return next((key for key in self.arguments or () if key.lower() == name.lower()), None)

    def with_level(self, level: Level) -> "Subject":
        return replace(self, level=level)

    def with_template(self, template: Template) -> "Subject":
        return self.with_level(self.level.with_template(template))

    def with_arguments(self, arguments: dict[str, Any]) -> "Subject":
        return replace(self, arguments=arguments)

    def with_value(self, keys: Path, value: Any) -> "Subject":
        return self.with_template(with_value(self.template, keys, value))

    def with_argument(self, name: str, argument: Any) -> "Subject":
        return self.with_arguments({**(self.arguments or {}), name: argument})

    def reading(self, parameter: str, value: Expr) -> "Subject":
        """Puts `value` in place of each read of the parameter."""
        return self.with_level(redirect_parameter_reads(self.level, Context(), {parameter: value})[0].printed())


Repair: TypeAlias = Callable[[Subject, Path], Subject | None]


def with_key(holder: dict[str, Any], old: object, new: str) -> dict[str, Any]:
    """The member keeps its place."""
    return {new if key == old else key: value for key, value in holder.items()}


def _starts(keys: tuple[str, ...], start: tuple[str, ...]) -> bool:
    return tuple(key.lower() for key in keys[: len(start)]) == start
