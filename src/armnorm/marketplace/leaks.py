"""Finds the secrets that end up in plain sight, however they get there. arm-ttk sees only those named on the spot."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

from armnorm.analysis.level import Level
from armnorm.analysis.secret_flow import IsPublic, SecretFlow, Steps
from armnorm.diagnostics import Diagnostic, Path
from armnorm.diagnostics.codes import Code
from armnorm.marketplace.origin import Origin
from armnorm.marketplace.repairing import is_converted
from armnorm.template.modules import BODY, nested_in
from armnorm.template.normalizing import normalized
from armnorm.template.structure import Resource, Template, lower_keys

MEANINGS = {
    "ARM730": Code(
        "error",
        "A secret reaches a plain output",
        "remove the output, or make it secure; if it holds no secret, add --ignore ARM730",
    ),
    "ARM732": Code(
        "error", "A secret reaches an unprotected command", "move `commandToExecute` to `protectedSettings`"
    ),
}
_SEEN_BY_ARM_TTK = ("ARM705", "ARM710")

# Given a file's name and a deployment in it that has a link: the names of the templates that it may lead to.
Targets: TypeAlias = Callable[[str, Resource], Iterable[str]]


def leaks(files: Mapping[str, Origin], targets: Targets, *, root_only: bool) -> Iterator[tuple[str, Diagnostic]]:
    """Each with its file's name, and with keys into that file's original. In a flow, a path starts with that name."""
    roots = {name: normalized(file.converted) for name, file in files.items()}

    def is_public(keys: Path, steps: Steps) -> bool:
        return files[str(keys[0])].is_public(keys[1:], steps)

    def is_public_or_token(keys: Path, steps: Steps) -> bool:
        """The token only opens the package, which every customer can read."""
        return keys[-1] == "_artifactslocationsastoken" or is_public(keys, steps)

    def linked(at: Path, deployment: Resource) -> list[tuple[Path, Template]]:
        return [((name,), roots[name]) for name in targets(str(at[0]), deployment) if name in roots]

    def flows(is_public: IsPublic) -> list[SecretFlow]:
        """Each file is taken on its own too, since a computed link may lead to it."""
        found = [SecretFlow(root, is_public, (name,), links=linked) for name, root in roots.items()]
        for flow in found:
            found += (each for each in flow.callees if not each.at[1:] or is_converted(each.template, root_only))
        return found

    first: dict[Path, Diagnostic] = {}
    for search, exempt in ((_in_outputs, is_public), (_in_commands, is_public_or_token)):
        for flow in flows(exempt):
            first |= {found.keys: found for found in search(flow) if found.keys not in first}
    for (name, *keys), found in first.items():
        yield str(name), found._replace(keys=files[str(name)].path(tuple(keys)))


def beyond_arm_ttk(found: Iterable[Diagnostic], certified: Iterable[Diagnostic]) -> list[Diagnostic]:
    """The leaks that certification has not reported already."""
    seen = {(each.file, each.keys) for each in certified if each.code in _SEEN_BY_ARM_TTK}
    return [each for each in found if (each.file, each.keys) not in seen]


def _in_outputs(flow: SecretFlow) -> Iterator[Diagnostic]:
    outer = [((*each.path, *BODY), each.body) for each in nested_in(flow.template) if not each.has_inner_scope]
    for at, template in (((), flow.template), *outer):
        for name, output in outputs.items() if type(outputs := lower_keys(template).get("outputs")) is dict else ():
            if secret := flow.shown_by(lower_keys(output)):
                yield _leak("ARM730", f"the output '{name}' may show {secret}", (*flow.at, *at, "outputs", name))


def _in_commands(flow: SecretFlow) -> Iterator[Diagnostic]:
    for site in Level.read(flow.template).sites(None, ["resources"]):
        is_command = [str(key).lower() for key in site.path[-2:]] == ["settings", "commandtoexecute"]
        if is_command and (secret := flow.secret_in(site.node)):
            yield _leak("ARM732", f"this command may show {secret}", (*flow.at, *site.path))


def _leak(code: str, message: str, keys: Path) -> Diagnostic:
    return Diagnostic(code, message, keys, MEANINGS[code].hint, rule=MEANINGS[code])
