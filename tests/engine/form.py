"""What a converted template must be, whatever the parameters."""

import json

from tests.engine.faults import Fault

FOUR_MB = 4 * 2**20
SECTION_LIMITS = {"parameters": 256, "variables": 512, "outputs": 64}
IN_A_TEMPLATE = {"languageVersion", "definitions", "functions", "imports", "extensions"}
IN_A_RESOURCE = {"existing", "@options", "extension", "import"}
IN_A_TYPE = {
    "nullable",
    "$ref",
    "items",
    "properties",
    "additionalProperties",
    "discriminator",
    "prefixItems",
    "validate",
}


def form_faults(original: dict, converted: dict) -> list[Fault]:
    faults = [fault for at, level in levels_of(converted) for fault in level_faults(level, at)]
    for section in ("parameters", "outputs"):
        if original.get(section, {}).keys() != converted.get(section, {}).keys():
            faults.append(Fault("root names", f"the root's {section} changed names"))
    before, after = (json.dumps(each, separators=(",", ":"), ensure_ascii=False) for each in (original, converted))
    if after.lower().count('"mode":"complete"') > before.lower().count('"mode":"complete"'):
        faults.append(Fault("complete mode", "a deployment in Complete mode was added"))
    if len(before.encode()) <= FOUR_MB < len(after.encode()):
        faults.append(Fault("size", "the template grew past 4 MB"))
    return faults


def levels_of(template: dict, at: str = ""):
    """Also those that no parameters deploy."""
    yield at, template
    for position, resource in enumerate(template["resources"] if isinstance(template.get("resources"), list) else ()):
        properties = resource.get("properties")
        is_nested = resource.get("type", "").lower() == "microsoft.resources/deployments"
        if is_nested and isinstance(properties, dict) and isinstance(properties.get("template"), dict):
            yield from levels_of(properties["template"], f"{at}/resources/{position}/properties/template")


def level_faults(level: dict, at: str) -> list[Fault]:
    left = [key for key in sorted(IN_A_TEMPLATE) if level.get(key)]
    for section in ("parameters", "outputs"):
        left += [
            f"{section}/{name}/{key}" for name, each in level.get(section, {}).items() for key in IN_A_TYPE & set(each)
        ]
    if isinstance(level.get("resources"), list):
        left += [
            f"resources/{n}/{key}" for n, each in enumerate(level["resources"]) for key in IN_A_RESOURCE & set(each)
        ]
    else:
        left.append("resources")
    return [Fault("2.0 remains", f"{at}/{place} is not 1.0") for place in left] + [
        Fault("count", f"{at}/{section} has more than {limit} entries")
        for section, limit in SECTION_LIMITS.items()
        if len(level.get(section, {})) > limit
    ]
