"""{"value": "[array(parameters('name'))]"}   ->   {"value": "[createArray(array(parameters('name')))[0]]"}

arm-ttk takes the argument for the parameter `name` itself, of this template or any around it, unless it seems to be
a part of something. Where a secret is passed to a plain parameter, that parameter is made secure instead.
"""

from armnorm.analysis.secret_flow import is_secure
from armnorm.diagnostics import Path
from armnorm.expressions.nodes import Access, is_call, named_by
from armnorm.expressions.syntax import is_expression, parse, unparse
from armnorm.rewriting.guessed_types import in_excused_form
from armnorm.template.structure import lower_keys
from armnorm.transforms.repairs.secure_parameter import secure_parameter
from armnorm.transforms.repairs.subject import Subject


def match_argument_type(subject: Subject, keys: Path) -> Subject | None:
    if not (subject.arguments and subject.caller and (name := subject.parameter_named(keys[0]))):
        return None
    argument, declared = subject.arguments[str(keys[0])], subject.template["parameters"][name]
    if not is_expression(text := argument if type(argument) is str else lower_keys(argument).get("value")):
        return None
    node = parse(str(text))
    source = subject.caller.parameters.get(named_by(node, "parameters") or "")
    if source and _kind(source) != _kind(declared):  # ARM would reject this too.
        return None
    if not is_secure(declared) and subject.caller.secret_in(argument, ("value",)):
        return secure_parameter(subject, ("parameters", name))
    if type(node) is Access and is_call(node.base, "createArray", 1):
        return None
    wrapped = unparse(in_excused_form(node))
    return subject.with_argument(str(keys[0]), wrapped if type(argument) is str else {"value": wrapped})


def _kind(declared: dict[str, object]) -> str:
    return str(declared.get("type")).lower().removeprefix("secure")
