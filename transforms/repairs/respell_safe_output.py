""" "value": "[empty(parameters('password'))]"   ->   "value": "[empty(variables('passwordValue'))]"

arm-ttk objects to any secure parameter or `list*` call in an output, even a secure output, or one that only tests it.
It follows no variable. A `list*` call cannot stand in one, but is not seen after a line break, which ARM allows.
"""

from armnorm.analysis.secret_flow import is_secure
from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import LIST, PARAMETERS
from armnorm.expressions.nodes import Call, Expr, call, named_by, replace_calls
from armnorm.expressions.syntax import unparse
from armnorm.template.structure import variables_of, with_variables
from armnorm.template.walk import with_sites
from armnorm.transforms.repairs.subject import Subject


def respell_safe_output(subject: Subject, keys: Path) -> Subject | None:
    output, flow, template = subject.value_at(keys), subject.flow, subject.template
    if flow.shown_by(output):
        return None
    variables = dict(template.get("variables", {}))

    def respelled(node: Call) -> Expr:
        if node.name != "parameters":
            return Call(f"\n{node.name}", node.args)
        if not is_secure(flow.parameters.get(named_by(node, "parameters") or "", {})):
            return node
        text = unparse(node)
        name = next((name for name, definition in variables.items() if definition == text), None)
        name = name or fresh_name(f"{node.args[0]}Value", variables_of({"variables": variables}))
        variables[name] = text
        return call("variables", name)

    written = [
        (unparse(node), site.path, site.is_key)
        for site in subject.level.sites(PARAMETERS | LIST, ["outputs"])
        if site.path[:2] == keys and (node := replace_calls(site.node, respelled, PARAMETERS | LIST)) is not site.node
    ]
    changed = with_variables(with_sites(template, written), variables)
    if changed == template or len(variables) > ARM_SECTION_ENTRIES["variables"]:
        return None
    return subject.with_template(changed)
