""" "[replace(x, '}},{', '},')]"   ->   "[if(false(), '{', replace(x, '}},{', '},'))]"

arm-ttk finds a module by counting the braces in the file's text, those inside strings too.
"""

from armnorm.diagnostics import Path
from armnorm.expressions.nodes import FALSE, TRUE, call
from armnorm.expressions.syntax import unparse
from armnorm.expressions.values import to_expression
from armnorm.transforms.repairs.subject import Subject

_EVALUATED_IN_RESOURCE = ("properties", "tags", "name", "condition")


def balance_braces(subject: Subject, keys: Path) -> Subject | None:
    text = subject.value_at(keys)
    in_resource = keys[0] == "resources" and keys[2:] and keys[2] in _EVALUATED_IN_RESOURCE
    is_evaluated = in_resource or keys[0] == "variables" or keys[2:3] in (("value",), ("defaultValue",))
    if type(text) is not str or not is_evaluated or {"metadata", "template"} & {*keys}:
        return None
    if not (surplus := text.count("{") - text.count("}")):
        return None
    node = to_expression(text)
    balanced = call("if", TRUE, node, "}" * surplus) if surplus > 0 else call("if", FALSE, "{" * -surplus, node)
    return subject.with_value(keys, unparse(balanced))
