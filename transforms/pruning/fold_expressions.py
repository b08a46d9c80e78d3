"""Folds what the call decides, and empties the resources that it switches off. Where `lock` is left out:

[if(empty(parameters('lock')), 'none', parameters('lock').kind)]   ->   none
"condition": "[not(empty(parameters('lock')))]", "properties": {..}  ->   "condition": false
"""

from typing import Any, NamedTuple

from armnorm.analysis.level import Level
from armnorm.analysis.partial.fitting import fits
from armnorm.analysis.partial.outcomes import RISKY, SAFE
from armnorm.analysis.partial.values import ANYTHING, ONLY, carried, either, is_among, options_of
from armnorm.analysis.resource_ids import SCHEMAS
from armnorm.analysis.types import Type
from armnorm.expressions.names import READS
from armnorm.expressions.nodes import calls_in, calls_of, is_call
from armnorm.expressions.values import is_computed, to_expression
from armnorm.rewriting.folding import EMPTY_ARRAY, Folder
from armnorm.rewriting.folding_json import as_json, fold_count, fold_json, fold_loop, with_count
from armnorm.rewriting.specializing import Argument, Specialization
from armnorm.template.structure import (
    Resource,
    Template,
    deployment_properties,
    empty_template,
    entries,
    lower_keys,
    without,
)
from armnorm.template.walk import sites_of_entry

# What says which resource it is, and when its turn comes.
_HEADER = frozenset(
    "type apiVersion name scope subscriptionId resourceGroup location condition copy dependsOn existing import "  # noqa: SIM905
    "extension".split()
)
_NEVER_FOLDED = ("type", "apiVersion", "copy", "condition", "metadata", "comments", "resources", "@options", "asserts")


class Findings(NamedTuple):
    """By key: the resources that never deploy, the arguments of each module, and the risk of each output."""

    dead: set[Any]
    arguments: dict[Any, dict[str, Argument]]
    output_risks: dict[str, int]


def fold_expressions(level: Level, known: Specialization) -> tuple[Level, Findings]:
    template, found = level.template.copy(), Findings(set(), {}, {})
    if "variables" in template:
        template["variables"] = _variables(template["variables"], known)
    resources = {
        key: _resource(key, each, level.template, known.folder, found) for key, each in entries(level.resources)
    }
    if "outputs" in template:
        template["outputs"] = {}
        for name, declared in level.types.outputs.items():
            template["outputs"][name], found.output_risks[name] = _output(declared, known.folder)
    return level.with_template(template).with_resources(resources), found


def _variables(variables: dict[str, Any], known: Specialization) -> dict[str, Any]:
    if len(lower_keys(variables)) < len(variables):
        return variables
    folded: dict[str, Any] = {}
    for name, written in variables.items():
        if name.lower() in known.definitions:
            folded[name] = known.variable(name.lower()).written
            continue
        for entry in written:
            loop = known.variable(lower_keys(entry)["name"].lower()).written
            if loop["count"] == 0:
                folded[loop["name"]] = EMPTY_ARRAY
            else:
                folded.setdefault(name, []).append(entry if loop == lower_keys(entry) else loop)
    return folded


def _output(declared: Type, folder: Folder) -> tuple[dict[str, Any], int]:
    output = declared.written.copy()
    if output.get("copy", {}).keys() == {"count", "input"} and "value" not in output:
        output["copy"], value, risk = fold_loop(output["copy"], folder, takes_bare_index=True)
        if output["copy"]["count"] == 0:
            output = without(output, "copy") | {"value": EMPTY_ARRAY}
    elif "value" in output and "copy" not in output:
        output["value"], value, risk = fold_json(output["value"], folder)
    else:
        return output, RISKY
    if not fits(value, declared):
        risk = RISKY
    if "condition" in output:
        output["condition"], test, test_risk = fold_json(output["condition"], folder)
        risk = max(SAFE if test is False else risk, test_risk if is_among(test, ONLY[bool]) else RISKY)
    return output, risk


def _resource(key: Any, resource: Resource, template: Template, folder: Folder, found: Findings) -> Resource:
    folded, is_empty, count_risk = resource.copy(), False, SAFE
    if loop := resource.get("copy"):
        count = fold_count(loop["count"], folder)
        folded["copy"], is_empty, count_risk = with_count(loop, count), count.node == 0, count.risk
        folder = folder.inside(loop.get("name", ""), count, takes_bare_index=True)
    if is_computed(resource.get("condition")):
        written, test, risk = fold_json(resource["condition"], folder)
        folded["condition"] = (
            test if type(test) is bool and risk == SAFE else _typed(resource["condition"], written, bool)
        )
        if folded["condition"] is True:
            del folded["condition"]
    is_off = folded.get("condition") is False and count_risk == SAFE
    if not resource.get("resources") and (is_empty or (is_off and _is_idle(key, resource, template, folder))):
        found.dead.add(key)
        folded = _emptied(folded)
        if type(key) is str:  # It goes by its symbol. Without one, its id has to be folded as those of its readers are.
            return folded
        return folded | {name: _part(name, folded[name], folder) for name in _HEADER.intersection(folded)}
    for name, written in resource.items():
        if name == "properties" and deployment_properties(resource):
            folded[name] = _deployment(key, written, folder, found)
        elif name not in _NEVER_FOLDED:
            folded[name] = _part(name, written, folder)
    return folded


def _is_idle(key: Any, resource: Resource, template: Template, folder: Folder) -> bool:
    """ARM evaluates the loop counts of a disabled resource all the same. In 2024, 1.0 made its reads too."""
    sites = sites_of_entry(resource, ("resources", key), template)
    counts = (written for written, path, _ in sites if str(path[-1]).lower() == "count" and _is_in_loop(path))
    if any(fold_count(written, folder).risk != SAFE for written in counts):
        return False
    if "languageVersion" in template:
        return True
    named = {folder.fold(to_expression(entry)).node for entry in resource.get("dependsOn", ())}
    reading = (folder.fold(node).node for site in sites if calls_of(node := to_expression(site[0])) & READS)
    return all(read.args[0] in named for node in reading for read in calls_in(node, READS))


def _is_in_loop(path: tuple[Any, ...]) -> bool:
    """A nested template of outer scope counts its own loops, when it runs."""
    return len(path) > 4 and str(path[-3]).lower() == "copy" and path[2:4] != ("properties", "template")


def _part(name: str, written: Any, folder: Folder) -> Any:
    if name in _NEVER_FOLDED:
        return written
    if name == "dependsOn":
        return [_typed(entry, fold_json(entry, folder).written, str) for entry in written]
    folded = fold_json(written, folder, name, has_loops=name == "properties").written
    return _typed(written, folded, str) if name in _HEADER and type(written) is str else folded


def _typed(written: Any, folded: Any, kind: type) -> Any:
    """The skeleton takes a literal of one kind only. It also takes "true" for true, as no expression does."""
    return folded if type(folded) is kind or isinstance(folded, tuple) else written


def _emptied(resource: Resource) -> Resource:
    header = {name: written for name, written in resource.items() if name in _HEADER}
    if properties := deployment_properties(resource):
        schema = lower_keys(properties.get("template")).get("$schema", SCHEMAS["resourceGroup"])
        header["properties"] = {"mode": "Incremental", "template": empty_template(schema)}
    return header


def _deployment(key: Any, properties: dict[str, Any], folder: Folder, found: Findings) -> dict[str, Any]:
    """Only the arguments are folded. In a template of outer scope, a loop and its index are the other level's."""
    written = properties.get("parameters", {})
    if type(written) is not dict or "parametersLink" in properties:
        return properties
    if len({name.lower() for name in written if name[:1] != "["} - {"copy"}) < len(written):
        return properties
    folded, arguments = {}, {}
    for name, entry in written.items():
        result = fold_json(entry, folder, name, has_loops=True)
        folded[name] = _spelled_out(result.written)
        options = options_of(result.value)
        values = [option.get("value") for option in options if type(option) is dict and option.keys() <= {"value"}]
        if len(values) == len(options):
            value = carried(either(values) if values[1:] else values[0])
            arguments[name.lower()] = Argument(value, result.risk == SAFE)
        else:  # It may be a Key Vault reference.
            arguments[name.lower()] = Argument(ANYTHING, False)
    found.arguments[key] = arguments
    return properties | {"parameters": folded} if written else properties


def _spelled_out(argument: Any) -> Any:
    """`createObject('value', x)` is what is left of Bicep's conditional argument."""
    if is_call(argument, "createObject", 2) and argument.args[0] == "value":
        return {"value": as_json(argument.args[1])}
    return argument
