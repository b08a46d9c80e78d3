"""Finds the secrets that reach a plain output, however they get there. arm-ttk sees only those named in it."""

from collections.abc import Callable, Iterator

from armnorm.analysis.secret_flow import SecretFlow
from armnorm.diagnostics import Diagnostic
from armnorm.diagnostics.codes import Code
from armnorm.marketplace.origin import Origin
from armnorm.template.modules import Module
from armnorm.template.structure import Template

CODE = "ARM730"
MEANING = Code("error", "A secret reaches a plain output", "make the output secure, or remove it")


def leaks(root: Template, origin: Origin, modules: Callable[[Template], Iterator[Module]]) -> Iterator[Diagnostic]:
    """`root` and each of its `modules` are normalized."""
    pending = [SecretFlow(root, origin.is_public)]
    for flow in pending:
        for name, output in flow.template.get("outputs", {}).items():
            if secret := flow.shown_by(output):
                message = f"the output '{name}' may show {secret}"
                yield Diagnostic(CODE, message, (*flow.at, "outputs", name), MEANING.hint, rule=MEANING)
        pending += map(flow.of_module, modules(flow.template))
