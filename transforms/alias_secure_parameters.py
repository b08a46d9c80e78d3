"""arm-ttk blocks an output that names a secure parameter, also where it was conversion that made it secure.

    output "[parameters('login').user]"   ->   "[variables('loginValue').user]"

The output returns what it did before. A parameter that the author declared secure is left for arm-ttk to report.
"""

from armnorm.analysis.types import SECURE_TYPES
from armnorm.expressions.nodes import call
from armnorm.expressions.syntax import unparse
from armnorm.rewriting.context import Context, transform
from armnorm.rewriting.parameter_reads import read_through_variables
from armnorm.template.structure import Template


@transform
def alias_secure_parameters(template: Template, context: Context) -> Template:
    made_secure = {
        name: unparse(call("parameters", name))
        for name, declared in template.get("parameters", {}).items()
        if declared.get("type") in SECURE_TYPES
        and context.original["parameters"][name].get("type", "")[:6].lower() != "secure"
    }
    return read_through_variables(template, context, made_secure, "Value", ("outputs",))
