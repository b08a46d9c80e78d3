"""What a transform knows beyond the level in its hands, and where it reports."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, wraps
from typing import Literal, Protocol, TypeAlias

from armnorm.analysis.interface import Interface, interface_of
from armnorm.analysis.types import Types
from armnorm.diagnostics import Diagnostic, Path, Problem, Refusal, diagnostic, has_errors
from armnorm.expressions.syntax import parse, unparse
from armnorm.limits import deep_input_allowed
from armnorm.source import private_copy
from armnorm.structure import Template, normalized, with_value
from armnorm.walk import SECTIONS, Rewrite, edit_level, edit_value, rewrite_expressions

Loss: TypeAlias = Literal["null-outputs", "no-retries", "nested-2.0"]
LOSSES: tuple[Loss, ...] = ("null-outputs", "no-retries", "nested-2.0")


class Context:
    """One level's conversion. `modules` gives the changed interface of each module, by the path of its resource."""

    def __init__(
        self,
        template: Template,
        *,
        is_root: bool = True,
        allow: Iterable[str] = (),
        modules: Mapping[Path, Interface] | None = None,
    ) -> None:
        self.original = template
        self.is_root = is_root
        self.allow = frozenset(allow)
        self.modules = modules or {}
        self.diagnostics: list[Diagnostic] = []

    @cached_property
    def types(self) -> Types:
        return Types(self.original, self.diagnostics.append)

    @cached_property
    def interface(self) -> Interface:
        """What changes for this level's caller. The root's interface never does."""
        return Interface() if self.is_root else interface_of(self.types)

    def report(self, code: str, message: str, path: Path, hint: str = "") -> None:
        self.diagnostics.append(diagnostic(code, message, path, hint))

    def rewrite(
        self, template: Template, needles: tuple[str, ...], rewrite: Rewrite, sections: Iterable[str] = SECTIONS
    ) -> Template:
        return rewrite_expressions(template, needles, rewrite, self.diagnostics.append, sections)


class Transform(Protocol):
    __name__: str

    def __call__(self, template: Template, context: Context | None = None) -> Template: ...


def transform(step: Callable[[Template, Context], Template]) -> Transform:
    """Makes a step of the chain callable alone, as on a root template, where it raises its refusals itself."""

    @wraps(step)
    def run(template: Template, context: Context | None = None) -> Template:
        if context:
            return step(template, context)
        with deep_input_allowed():
            level, malformed = with_parsed_expressions(normalized(private_copy(template)))
            context = Context(level)
            result = step(level, context)
        if has_errors(diagnostics := malformed + context.diagnostics):
            raise Refusal(dict.fromkeys(diagnostics))
        return result

    return run


def with_parsed_expressions(template: Template) -> tuple[Template, list[Diagnostic]]:
    """Parses every expression. A malformed one becomes null, so that the chain can go on and find more."""
    malformed: list[Diagnostic] = []

    def check(text: str, path: Path) -> str:
        try:
            node = parse(text)
        except Problem as problem:
            malformed.append(problem.at(path))
            return "[null()]"
        return unparse(node) if "\n" in text else text

    for position, namespace in enumerate(template.get("functions", ())):
        for name, function in namespace["members"].items():
            path = ("functions", position, "members", name, "output", "value")
            if (body := edit_value(old := function["output"].get("value"), path, check)) is not old:
                template = with_value(template, path, body)
    return edit_level(template, check), malformed
