"""What Partner Center and the service catalog expect of a template and its UI."""

from typing import Any

from armnorm.analysis.facts import Facts
from armnorm.diagnostics import Diagnostic, as_written, diagnostic
from armnorm.expressions.nodes import named_by
from armnorm.template.normalizing import normalized
from armnorm.template.structure import (
    Template,
    is_deployment,
    lower_keys,
    module_body,
    resources_in,
)

# The portal takes these for the managed application itself, and does not pass them on.
_PORTAL_OUTPUTS = ("applicationresourcename", "jitaccesspolicy", "managedidentity", "managedresourcegroupid")


def ui_outputs(ui: Any) -> dict[str, Any]:
    outputs = lower_keys(lower_keys(ui).get("parameters")).get("outputs")
    return outputs if type(outputs) is dict else {}


def unmatched_outputs(ui: Any, template: Template) -> list[Diagnostic]:
    known = {*lower_keys(template.get("parameters")), *_PORTAL_OUTPUTS}
    return [
        as_written(
            ui, diagnostic("ARM502", f"the UI output '{name}' names no parameter", ("parameters", "outputs", name))
        )
        for name in ui_outputs(ui)
        if name.lower() not in known
    ]


def unmatched_parameters(ui: Any, template: Template) -> list[Diagnostic]:
    given = lower_keys(ui_outputs(ui))
    return [
        diagnostic("ARM503", f"the required parameter '{name}' has no UI output", ("parameters", name))
        for name, declared in template.get("parameters", {}).items()
        if "defaultValue" not in declared and not declared.get("nullable") and name.lower() not in given
    ]


def missing_attribution(template: Template) -> list[Diagnostic]:
    if not any(is_deployment(resource) for _, resource in resources_in(template)) or _has_attribution(template):
        return []
    return [diagnostic("ARM304", "the template has nested deployments, and none is named `pid-...`", ("resources",))]


def _has_attribution(level: Template) -> bool:
    facts = Facts(level)
    return any(
        (
            is_deployment(resource)
            and any(text.lower().startswith("pid-") for text in _texts(resource.get("name"), facts))
        )
        or ((body := module_body(resource, level)) is not None and _has_attribution(normalized(body)))
        for _, resource in resources_in(level)
    )


def _texts(value: Any, facts: Facts) -> list[str]:
    """The literal text in a value, and in the variables and defaults that it draws on."""
    texts = _plain_strings(value)
    for node in facts.calls_behind(value):
        texts += (arg for arg in node.args if type(arg) is str)
        texts += _plain_strings(facts.variables.get(named_by(node, "variables") or ""))
        texts += _plain_strings(facts.parameters.get(named_by(node, "parameters") or "", {}).get("defaultValue"))
    return texts


def _plain_strings(value: Any) -> list[str]:
    members = value.values() if type(value) is dict else value if type(value) is list else ()
    return [value] if type(value) is str else [text for member in members for text in _plain_strings(member)]
