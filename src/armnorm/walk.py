"""The one place that knows which strings of a template level ARM evaluates, and inside which loops."""

from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from armnorm.diagnostics import Diagnostic, Path, Problem
from armnorm.expressions.bindings import Loop
from armnorm.expressions.nodes import Expr
from armnorm.expressions.syntax import parse, unparse
from armnorm.expressions.values import to_expression
from armnorm.structure import Resource, Template, entries, module_body, property_loops

EditText: TypeAlias = Callable[[str, Path], str]
Rewrite: TypeAlias = Callable[[Expr, Path], Expr]

SECTIONS = ("parameters", "variables", "resources", "outputs")
_NEVER_EVALUATED = frozenset({"metadata", "comments"})
_EVALUATED = {"parameters": ("defaultValue",), "outputs": ("condition", "copy", "value")}


def rewrite_expressions(
    template: Template,
    needles: tuple[str, ...],
    rewrite: Rewrite,
    report: Callable[[Diagnostic], None],
    sections: Iterable[str] = SECTIONS,
) -> Template:
    """Rewrites the expressions whose lower-case text holds one of `needles`. The others keep their text."""
    return edit_level(template, text_editor(needles, rewrite, report), sections)


def text_editor(needles: tuple[str, ...], rewrite: Rewrite, report: Callable[[Diagnostic], None]) -> EditText:
    def edit(text: str, path: Path) -> str:
        lowered = text.lower()
        for needle in needles:
            if needle in lowered:
                break
        else:
            return text
        try:
            node = parse(text)
            changed = rewrite(node, path)
        except Problem as problem:
            report(problem.at(path))
            return text
        return text if changed is node else unparse(changed)

    return edit


def expressions_in(value: Any, path: Path = ()) -> list[tuple[str, Path]]:
    """The expressions in a JSON value that is evaluated as a whole."""
    return _collected(lambda note: edit_value(value, path, note))


def expressions_of(template: Template, sections: Iterable[str] = SECTIONS) -> list[tuple[str, Path]]:
    return _collected(lambda note: edit_level(template, note, sections))


def _collected(visit: Callable[[EditText], object]) -> list[tuple[str, Path]]:
    found: list[tuple[str, Path]] = []

    def note(text: str, path: Path) -> str:
        found.append((text, path))
        return text

    visit(note)
    return found


def edit_level(template: Template, edit: EditText, sections: Iterable[str] = SECTIONS) -> Template:
    """Passes every expression of this level through `edit`. What does not change is shared with `template`."""
    changed = {}
    for section in sections:
        old = template.get(section)
        if not old:
            continue
        if section == "variables":
            new = {name: edit_value(value, (section, name), edit) for name, value in old.items()}
        elif section == "resources":
            new = _edit_resources(old, (section,), template, edit)
        else:
            new = old
            for name, entry in old.items():
                for key in _EVALUATED[section]:
                    if key in entry and (value := edit_value(entry[key], (section, name, key), edit)) is not entry[key]:
                        new = dict(old) if new is old else new
                        new[name] = new[name] | {key: value}
        changed[section] = new
    return template | changed


def _edit_resources(resources: Any, path: Path, parent: Template, edit: EditText) -> Any:
    edited = {key: edit_resource(resource, (*path, key), parent, edit) for key, resource in entries(resources)}
    return edited if type(resources) is dict else list(edited.values())


def edit_resource(resource: Resource, path: Path, parent: Template, edit: EditText) -> Resource:
    edited = resource
    for key, old in resource.items():
        if (type(old) is str and old[:1] != "[") or key in _NEVER_EVALUATED:
            continue
        if key == "resources":
            new = _edit_resources(old, (*path, key), parent, edit)
        elif key == "properties" and (body := module_body(resource, parent)) is not None:
            new = edit_value(old | {"template": None}, (*path, key), edit) | {"template": body}
        else:
            new = edit_value(old, (*path, key), edit)
        if new is not old:
            edited = edited | {key: new}
    return edited


def edit_value(value: Any, path: Path, edit: EditText) -> Any:
    """The hot loop of every transform, hence the inlined tests for `is_expression`."""
    kind = type(value)
    if kind is str:
        return edit(value, path) if value[:1] == "[" and value[-1] == "]" and value[1] != "[" else value
    if kind is not dict and kind is not list:
        return value
    edited = value
    has_computed_key = False
    for key, old in value.items() if kind is dict else enumerate(value):
        if type(key) is str and key[:1] == "[":
            has_computed_key = True
        if type(old) is str:
            if old[:1] != "[" or old[-1] != "]" or old[1] == "[":
                continue
            new = edit(old, (*path, key))
        else:
            new = edit_value(old, (*path, key), edit)
        if new is not old:
            edited = value.copy() if edited is value else edited
            edited[key] = new
    if has_computed_key:
        keys = [edit_value(key, (*path, key), edit) for key in value]
        if keys != list(value):
            return dict(zip(keys, edited.values(), strict=True))
    return edited


def loop_of(holder: dict[str, Any]) -> Loop | None:
    """The loop of a resource or an output."""
    copy = holder.get("copy")
    return Loop(copy.get("name", ""), to_expression(copy["count"])) if copy else None


def loops_at(template: Template, path: Path) -> list[Loop]:
    """The loops around the expression at `path` in a resource or an output, outermost first."""
    value = template[str(path[0])][path[1]]
    loops = [loop] if (loop := loop_of(value)) else []
    for depth in range(2, len(path) - 2):
        key, position, part = path[depth : depth + 3]
        if str(key).lower() == "copy" and type(position) is int and str(part).lower() == "input":
            for entry in property_loops({"copy": [value[key][position]]}):
                loops.append(Loop(entry["name"], to_expression(entry["count"]), takes_bare_index=False))
        value = value[key]
    return loops
