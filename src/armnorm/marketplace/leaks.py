"""Finds the secrets that end up in plain sight, however they get there. arm-ttk sees only those named on the spot."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from armnorm.analysis.level import Level
from armnorm.analysis.secret_flow import IsPublic, SecretFlow, Steps
from armnorm.diagnostics import Diagnostic, Path
from armnorm.diagnostics.codes import Code
from armnorm.expressions.names import LIST, PARAMETERS, VARIABLES
from armnorm.marketplace.origin import Origin
from armnorm.template.modules import BODY, Module, nested_in
from armnorm.template.structure import Template, lower_keys

MEANINGS = {
    "ARM730": Code(
        "error", "A secret reaches a plain output", "make the output secure, or the parameter plain if it is no secret"
    ),
    "ARM732": Code(
        "error", "A secret reaches an unprotected command", "move `commandToExecute` to `protectedSettings`"
    ),
}

_Modules: TypeAlias = Callable[[Template], Iterator[Module]]


def leaks(root: Template, origin: Origin, modules: _Modules) -> Iterator[Diagnostic]:
    """`root` and each of its `modules` are normalized."""

    def is_public_or_token(keys: Path, steps: Steps) -> bool:
        """The token only opens the package, which every customer can read."""
        return keys[-1] == "_artifactslocationsastoken" or origin.is_public(keys, steps)

    for flow in _flows(root, origin.is_public, modules):
        yield from _in_outputs(flow)
    for flow in _flows(root, is_public_or_token, modules):
        yield from _in_commands(flow)


def _flows(root: Template, is_public: IsPublic, modules: _Modules) -> list[SecretFlow]:
    flows = [SecretFlow(root, is_public)]
    for flow in flows:
        flows += map(flow.of_module, modules(flow.template))
    return flows


def _in_outputs(flow: SecretFlow) -> Iterator[Diagnostic]:
    outer = [((*each.path, *BODY), each.body) for each in nested_in(flow.template) if not each.has_inner_scope]
    for at, template in (((), flow.template), *outer):
        for name, output in outputs.items() if type(outputs := lower_keys(template).get("outputs")) is dict else ():
            if secret := flow.shown_by(lower_keys(output)):
                yield _leak("ARM730", f"the output '{name}' may show {secret}", (*flow.at, *at, "outputs", name))


def _in_commands(flow: SecretFlow) -> Iterator[Diagnostic]:
    for site in Level.read(flow.template).sites(PARAMETERS | LIST | VARIABLES, ["resources"]):
        is_command = [str(key).lower() for key in site.path[-2:]] == ["settings", "commandtoexecute"]
        if is_command and (secret := flow.secret_in(site.node)):
            yield _leak("ARM732", f"this command may show {secret}", (*flow.at, *site.path))


def _leak(code: str, message: str, keys: Path) -> Diagnostic:
    return Diagnostic(code, message, keys, MEANINGS[code].hint, rule=MEANINGS[code])
