"""One round of repairs: each finding goes to the first repair that applies to it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from armnorm.analysis.level import Level
from armnorm.diagnostics import Diagnostic, Path
from armnorm.expressions.access import uses_in
from armnorm.expressions.names import READS
from armnorm.marketplace.remedies import REMEDIES
from armnorm.template.modules import BODY, Module, modules_in
from armnorm.template.structure import Template, value_at
from armnorm.template.walk import with_sites
from armnorm.transforms.repairs.subject import Subject

_ARGUMENTS = ("properties", "parameters")


def is_converted(module: Template, root_only: bool) -> bool:
    """One that the user had left as it is gets no repair, and is not searched for leaks."""
    return not root_only and "languageVersion" not in module


class Round:
    """`found` are on a template whose levels are normalized. `modules` gives those of a level that may be changed."""

    def __init__(self, found: list[Diagnostic], modules: Callable[[Template], Iterator[Module]]) -> None:
        self.done: list[Diagnostic] = []
        self._modules = modules
        self._under: dict[Path, list[Diagnostic]] = {}
        for each in found:
            for end in range(len(each.keys)):
                self._under.setdefault(each.keys[:end], []).append(each)

    def repaired(self, subject: Subject) -> Subject:
        """Modules come first, because a repair of the level may move them."""
        at, template, flow = subject.at, subject.template, subject.flow
        is_read_back, calls = _reads_arguments_back(subject.level), []
        for path, resource, body, _ in self._modules(template):
            if (*at, *path) not in self._under:
                continue
            properties = resource["properties"]
            in_group = "location" not in resource or "resourceGroup" in resource
            arguments = None if is_read_back else _arguments_of(properties)
            module = Subject(Level.read(body), subject.is_public, (*at, *path, *BODY), arguments, flow, in_group)
            module = self._with_arguments_repaired(self.repaired(module), (*at, *path, *_ARGUMENTS))
            changed = {"template": module.template} | ({"parameters": module.arguments} if module.arguments else {})
            calls.append((properties | changed, (*path, "properties"), False))
        subject = subject.with_template(with_sites(template, calls))
        inside = ((*at, *module.path, *part) for module in modules_in(template) for part in (BODY, _ARGUMENTS))
        claimed = {found for start in inside for found in self._under.get(start, ())}
        for found in self._under.get(at, ()):
            if found not in claimed:
                subject = self._applied(subject, found, found.keys[len(at) :], in_arguments=False)
        return subject

    def _with_arguments_repaired(self, module: Subject, at: Path) -> Subject:
        for found in self._under.get(at, ()):
            module = self._applied(module, found, found.keys[len(at) :], in_arguments=True)
        return module

    def _applied(self, subject: Subject, found: Diagnostic, keys: Path, *, in_arguments: bool) -> Subject:
        # An earlier repair may have moved the place. The next round finds it again.
        for remedy in REMEDIES if _has(subject.arguments if in_arguments else subject.template, keys) else ():
            repair = remedy.of_argument if in_arguments else remedy.of_level
            if repair and found.code == remedy.finding and (changed := repair(subject, keys)):
                self.done.append(remedy.note(found.keys))
                return changed
        return subject


def _has(value: Any, keys: Path) -> bool:
    with suppress(LookupError, TypeError):
        value_at(value, keys)
        return True
    return False


def _arguments_of(properties: dict[str, Any]) -> dict[str, Any] | None:
    """None unless each is spelled out by its name."""
    arguments = properties.get("parameters", {})
    if type(arguments) is not dict or "parametersLink" in properties:
        return None
    return None if any(name.startswith("[") or name.lower() == "copy" for name in arguments) else arguments


def _reads_arguments_back(level: Level) -> bool:
    """`reference()` on a deployment also returns the parameters that it was given."""
    uses = (use for site in level.sites(READS) for use in uses_in(site.node, READS))
    return any("parameters" in map(str.lower, use.keys[:2]) and use.keys[0].lower() != "outputs" for use in uses)
