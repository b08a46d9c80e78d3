"""Gives each finding to the repair that may remove it, until none does."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from armnorm.analysis.level import Level
from armnorm.diagnostics import Diagnostic, Path
from armnorm.expressions.access import uses_in
from armnorm.expressions.names import READS
from armnorm.marketplace.origin import Origin
from armnorm.marketplace.remedies import REMEDIES
from armnorm.template.modules import BODY, Module, modules_in
from armnorm.template.structure import Template, with_value
from armnorm.transforms.repairs.subject import Subject

_ARGUMENTS = ("properties", "parameters")


class Round(NamedTuple):
    """One pass over the findings on a template whose levels are all normalized. It adds to `done`."""

    found: list[Diagnostic]
    origin: Origin
    modules: Callable[[Template], Iterator[Module]]  # those that may be changed
    done: list[Diagnostic]

    def repaired(self, subject: Subject, at: Path = ()) -> Subject:
        """Modules come first, because a repair of the level may move them."""
        subject = subject._replace(is_public=self.origin.plain_members(at))
        claimed = [(*at, *module.path, *part) for module in modules_in(subject.template) for part in (BODY, _ARGUMENTS)]
        for module in self.modules(subject.template):
            if any(self._under(call := (*at, *module.path))):
                subject = subject.with_value(module.path, self._call(module, subject, call))
        for found, keys in self._under(at):
            if keys and not any(found.keys[: len(start)] == start for start in claimed):
                subject = self._applied(subject, found, keys, in_arguments=False)
        return subject

    def _call(self, module: Module, parent: Subject, at: Path) -> Any:
        properties = module.resource["properties"]
        arguments = properties.get("parameters", {})
        is_in_sight = (
            type(arguments) is dict
            and not any(name.startswith("[") or name.lower() == "copy" for name in arguments)
            and "parametersLink" not in properties
            and not _reads_arguments_back(parent.level)
        )
        in_group = "location" not in module.resource or "resourceGroup" in module.resource
        subject = Subject(Level.read(module.body), arguments if is_in_sight else None, parent.flow, in_group)
        subject = self.repaired(subject, (*at, *BODY))
        for found, keys in self._under((*at, *_ARGUMENTS)):
            if keys and subject.arguments:
                subject = self._applied(subject, found, keys, in_arguments=True)
        changed = {"template": subject.template} | ({"parameters": subject.arguments} if subject.arguments else {})
        return with_value(module.resource, ("properties",), properties | changed)

    def _under(self, start: Path) -> Iterator[tuple[Diagnostic, Path]]:
        return ((found, found.keys[len(start) :]) for found in self.found if found.keys[: len(start)] == start)

    def _applied(self, subject: Subject, found: Diagnostic, keys: Path, *, in_arguments: bool) -> Subject:
        # An earlier repair may have moved the place. The next round finds it again.
        for remedy in REMEDIES if _leads_somewhere(subject, keys, in_arguments) else ():
            repair = remedy.of_argument if in_arguments else remedy.of_level
            if repair and found.code == remedy.finding and (changed := repair(subject, keys)):
                self.done.append(remedy.note(found.keys))
                return changed
        return subject


def _leads_somewhere(subject: Subject, keys: Path, in_arguments: bool) -> bool:
    value: Any = subject.arguments if in_arguments else subject.template
    with suppress(LookupError, TypeError):
        for key in keys:
            value = value[key]
        return True
    return False


def _reads_arguments_back(level: Level) -> bool:
    """`reference()` on a deployment also returns the parameters that it was given."""
    uses = (use for site in level.sites(READS) for use in uses_in(site.node, READS))
    return any("parameters" in map(str.lower, use.keys[:2]) and use.keys[0].lower() != "outputs" for use in uses)
