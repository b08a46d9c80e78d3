"""The last check on a converted level: nothing of 2.0 is left, and it has not grown past a limit."""

from armnorm.analysis.level import Level
from armnorm.conversion.constructs import calls_of_2_0, constructs
from armnorm.conversion.excesses import excesses
from armnorm.diagnostics import Diagnostic, diagnostic
from armnorm.expressions.names import ZONES
from armnorm.expressions.nodes import calls_in
from armnorm.template.structure import (
    Template,
    entries,
    is_deployment,
)

_HINTS = {
    "template": "leave out dead code with --prune, or the type checks with --allow no-checks, "
    "or move a part into a linked template"
}


def audit(original: Level, symbolic: Level, printed: Template, result: Template, *, is_root: bool) -> list[Diagnostic]:
    """Checks one level of armnorm's own output. `symbolic` and `printed` have the keys that paths should name."""
    found = [
        diagnostic("ARM114", f"conversion left 2.0 behind: {text}", path)
        for _, text, path in (*constructs(result), *calls_of_2_0(symbolic))
    ]
    if too_much := list(excesses(symbolic, printed, is_root=is_root)):
        # Azure is known to take more than it documents of these, so only growing past one is refused.
        before = {kind for kind, _, _ in excesses(original, is_root=is_root)}
        tolerated = before - {"parameters", "variables", "outputs"}
        found += [
            diagnostic(
                "ARM306" if kind in tolerated else "ARM206", f"the result has {text}", path, _HINTS.get(kind, "")
            )
            for kind, text, path in too_much
        ]
    if not is_root and (sites := symbolic.sites(ZONES)):
        known = {node for site in original.sites(ZONES) for node in calls_in(site.node, ZONES)}
        message = "a module's parent evaluates the arguments of a zone function, and these have to change"
        hint = "call it in the parent, and pass the result as a parameter"
        changed = (site for site in sites if not known.issuperset(calls_in(site.node, ZONES)))
        found += [diagnostic("ARM111", message, site.path, hint) for site in changed]
    if is_root and _has_deployment(result) and not _has_deployment(original.template):
        found.append(
            diagnostic(
                "ARM304",
                "conversion added the first nested deployment, so Partner Center will not add its usage attribution",
                ("resources",),
            )
        )
    return found


def _has_deployment(level: Template) -> bool:
    return any(is_deployment(resource) and not resource.get("existing") for _, resource in entries(level["resources"]))
