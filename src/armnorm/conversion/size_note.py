"""The note that says how much smaller a template has become."""

from typing import Any

from armnorm.diagnostics import Diagnostic, diagnostic
from armnorm.diagnostics.wording import counted
from armnorm.reading.source import dump
from armnorm.template.structure import Template, entries, lower_keys


def size_note(before: Template, after: Template) -> Diagnostic:
    return diagnostic("ARM309", f"size: {_measured(before)} before, {_measured(after)} after (without white space)")


def _measured(template: Template) -> str:
    return f"{len(dump(template)):,} bytes and {counted(_modules_in(template), 'module')}"


def _modules_in(holder: Any) -> int:
    """The template is as it was written, and a module of it need not be valid."""
    resources = lower_keys(holder).get("resources")
    count = 0
    for _, resource in entries(resources) if type(resources) in (list, dict) else ():
        parts = lower_keys(resource)
        if str(parts.get("type")).lower() == "microsoft.resources/deployments":
            body = lower_keys(parts.get("properties")).get("template")
            count += 1 + _modules_in(body) if type(body) is dict else 0
        count += _modules_in(resource) if "resources" in parts else 0
    return count
