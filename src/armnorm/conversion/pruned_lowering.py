"""Conversion with `--prune`: prunes, lowers, and reports in terms of the user's own file."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from armnorm.conversion.options import Options
from armnorm.conversion.pruning import Pruned, Pruner
from armnorm.diagnostics import Diagnostic, Path, Refusal, as_written, diagnostic
from armnorm.reading.source import dump
from armnorm.template.documents import require_template
from armnorm.template.modules import BODY
from armnorm.template.structure import Template, entries, lower_keys

if TYPE_CHECKING:
    from armnorm.conversion.pipeline import Conversion


def lower_pruned(document: Any, options: Options, lower: "Callable[[Any, Options], Conversion]") -> "Conversion":
    pruner = Pruner(options.root_only)
    pruned = pruner.prune(require_template(document))

    def placed(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
        moved = (found._replace(keys=path_before(found.keys, pruned, document)) for found in diagnostics)
        return list(dict.fromkeys(as_written(document, _hinted(found)) for found in moved))

    try:
        result = lower(pruned.template, options._replace(prune=False))
    except Refusal as refusal:
        raise Refusal(placed(refusal.diagnostics)) from None
    # Lowering adds expressions of its own, which the calls may decide too.
    last = pruner.prune(result.template) if result.changed else pruned
    while not last.is_final:
        last = pruner.prune(last.template)
    template = last.template
    notes = [] if "ARM309" in options.ignore else [summary(document, template)]
    changed = result.changed or pruned.origin is not None
    return result._replace(
        template=template if changed else document, diagnostics=placed(result.diagnostics) + notes, changed=changed
    )


def _hinted(found: Diagnostic) -> Diagnostic:
    """The one limit that is about the whole file is its size, and the usual advice for that is to prune."""
    is_too_large = found.code in ("ARM206", "ARM306") and not found.keys
    return found._replace(hint="move part of it into a linked template") if is_too_large else found


def path_before(path: Path, pruned: Pruned, document: Template) -> Path:
    """Where a place in the pruned template was. The path ends at any other array that has changed."""
    keys: list[Any] = list(path)
    origin, depth = pruned.origin, 0
    while origin and keys[depth : depth + 1] == ["resources"] and keys[depth + 1 :]:
        keys[depth + 1], inner = origin.get(keys[depth + 1], (keys[depth + 1], None))
        origin, depth = inner if tuple(keys[depth + 2 : depth + 4]) == BODY else None, depth + 4
    old: Any = document
    new: Any = pruned.template
    for depth, (old_key, key) in enumerate(zip(keys, path, strict=True)):
        if type(old) is list and type(new) is list and path[depth - 1] != "resources" and type(key) is int:
            if key < len(new) and new[key] in old:
                keys[depth] = old_key = old.index(new[key])
            elif len(old) != len(new) or path[depth - 1] == "dependsOn":
                return tuple(keys[:depth])
        old, new = _below(old, old_key), _below(new, key)
    return tuple(keys)


def _below(holder: Any, key: Any) -> Any:
    if type(holder) is list:
        return holder[key] if type(key) is int and key < len(holder) else None
    return holder[key] if type(holder) is dict and key in holder else lower_keys(holder).get(str(key).lower())


def summary(before: Template, after: Template) -> Diagnostic:
    return diagnostic("ARM309", f"size: {_measured(before)} before, {_measured(after)} after (without white space)")


def _measured(template: Template) -> str:
    modules = _modules_in(template)
    return f"{len(dump(template)):,} bytes and {modules:,} module{'' if modules == 1 else 's'}"


def _modules_in(holder: Any) -> int:
    resources = lower_keys(holder).get("resources")
    count = 0
    for _, resource in entries(resources) if type(resources) in (list, dict) else ():
        parts = lower_keys(resource)
        if str(parts.get("type")).lower() == "microsoft.resources/deployments":
            body = lower_keys(parts.get("properties")).get("template")
            count += 1 + _modules_in(body) if type(body) is dict else 0
        count += _modules_in(resource) if "resources" in parts else 0
    return count
