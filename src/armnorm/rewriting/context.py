"""What a transform knows beyond the level in its hands, and where it reports."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from armnorm.analysis.interface import Interface
from armnorm.analysis.level import Level, Rewrite
from armnorm.diagnostics import Diagnostic, Path, Refusal, diagnostic, has_errors
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.expressions.names import Functions
from armnorm.reading.source import private_copy, unshared
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template
from armnorm.template.walk import SECTIONS


class Context:
    """One level's conversion.

    `modules` gives the interface of each module, by the path of its resource. `elsewhere` has the changed outputs of
    the whole file, for the reads that may reach a module of another level.
    """

    def __init__(
        self,
        *,
        is_root: bool = True,
        is_nested: bool = False,
        allow: Iterable[str] = (),
        modules: Mapping[Path, Interface] | None = None,
        elsewhere: Interface | None = None,
    ) -> None:
        self.is_root = is_root
        self.allow = frozenset(allow)
        self.modules = modules or {}
        self.is_nested = is_nested  # Its parent converts next, and can add to it.
        self.elsewhere = elsewhere or Interface()
        self.diagnostics: list[Diagnostic] = []

    def report(self, code: str, message: str, path: Path, hint: str = "") -> None:
        self.diagnostics.append(diagnostic(code, message, path, hint))

    def rewrite(self, level: Level, wanted: Functions, rewrite: Rewrite, sections: Iterable[str] = SECTIONS) -> Level:
        return level.rewritten(wanted, rewrite, self.diagnostics.append, sections)


class Transform:
    """A step of the chain. Called with a template, it treats that as a root, and raises its refusals itself."""

    def __init__(self, step: Callable[[Level, Context], Level]) -> None:
        self.step = step
        self.__name__, self.__doc__ = step.__name__, step.__doc__

    @deep_input_allowed()
    def __call__(self, template: Mapping[str, Any]) -> Template:
        context = Context()
        level = self.step(Level.read(normalized(private_copy(template)), context.diagnostics.append), context)
        if has_errors(context.diagnostics):
            raise Refusal(dict.fromkeys(context.diagnostics))
        return dict(unshared(level.printed().template))
