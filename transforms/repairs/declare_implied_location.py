""" "location": "[resourceGroup().location]"   ->   "location": "[parameters('groupLocation')]"

The module gets that parameter, with the expression as its default: the one place where arm-ttk allows it.
"""

from armnorm.diagnostics import Path
from armnorm.diagnostics.limits import ARM_SECTION_ENTRIES
from armnorm.expressions.bindings import fresh_name
from armnorm.expressions.names import functions
from armnorm.expressions.nodes import Access, Expr, call, get, is_call, map_children
from armnorm.expressions.syntax import unparse
from armnorm.rewriting.context import Context
from armnorm.template.structure import lower_keys
from armnorm.transforms.repairs.subject import Subject


def declare_implied_location(subject: Subject, keys: Path) -> Subject | None:
    parameters = subject.template.get("parameters", {})
    if not subject.may_change_parameters or len(parameters) >= ARM_SECTION_ENTRIES["parameters"]:
        return None
    # A default is always evaluated, and only one of the two exists at each scope.
    function, wanted = ("resourceGroup", "groupLocation") if subject.in_group else ("deployment", "deploymentLocation")
    name = fresh_name(wanted, lower_keys(parameters) | lower_keys(subject.arguments))

    def redirected(node: Expr) -> Expr:
        if type(node) is Access and is_call(node.base, function, 0) and str(node.key).lower() == "location":
            return call("parameters", name)
        return map_children(node, redirected)

    sections = ("variables", "resources", "outputs")
    level = Context().rewrite(subject.level, functions(function), lambda node, _: redirected(node), sections)
    if level is subject.level:
        return None
    declared = {"type": "string", "defaultValue": unparse(get(call(function), "location"))}
    return subject.with_level(level.printed().with_entries("parameters", {name: declared}))
