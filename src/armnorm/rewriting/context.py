"""What a transform knows beyond the level in its hands, and where it reports."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property, wraps
from typing import Literal, Protocol, TypeAlias

from armnorm.analysis.interface import Interface, interface_of
from armnorm.analysis.types import Types
from armnorm.diagnostics import Diagnostic, Path, Problem, Refusal, diagnostic, has_errors
from armnorm.diagnostics.limits import deep_input_allowed
from armnorm.expressions.syntax import all_well_formed, parse, unparse
from armnorm.reading.source import private_copy
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Template, with_value
from armnorm.template.walk import ANY_EXPRESSION, SECTIONS, Rewrite, Walker, sites_in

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
        self.is_root = is_root
        self.allow = frozenset(allow)
        self.modules = modules or {}
        self.diagnostics: list[Diagnostic] = []
        self.walker = Walker(self.diagnostics.append)
        self.original = _with_checked_expressions(template, self)
        self.original_text = self.walker.text(self.original)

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
        self, template: Template, needles: Sequence[str], rewrite: Rewrite, sections: Iterable[str] = SECTIONS
    ) -> Template:
        return self.walker.rewrite(template, needles, rewrite, sections)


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
            context = Context(normalized(private_copy(template)))
            result = step(context.original, context)
        if has_errors(context.diagnostics):
            raise Refusal(dict.fromkeys(context.diagnostics))
        return dict(private_copy(result))

    return run


def _with_checked_expressions(template: Template, context: Context) -> Template:
    """Checks every expression. A malformed one becomes null, so that the chain can go on and find more."""

    def is_malformed(text: str, path: Path) -> bool:
        try:
            parse(text)
        except Problem as problem:
            context.diagnostics.append(problem.at(path))
            return True
        return False

    for position, namespace in enumerate(template.get("functions", ())):
        for name, function in namespace["members"].items():
            path = ("functions", position, "members", name, "output", "value")
            if any(is_malformed(text, at) for text, at, _ in sites_in(function["output"].get("value"), path)):
                template = with_value(template, path, None)
    walker = context.walker
    if not all_well_formed([site[0] for site in walker.sites(template)]):
        template = walker.edit(
            template, ANY_EXPRESSION, lambda text, at: "[null()]" if is_malformed(text, at) else text
        )
    return walker.edit(template, ("\n",), lambda text, _: unparse(parse(text)))
