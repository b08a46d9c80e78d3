"""Finds the secrets that reach a plain output, however they get there. arm-ttk sees only those named in it."""

from collections.abc import Callable, Iterator
from typing import Any

from armnorm.analysis.secret_flow import SecretFlow
from armnorm.diagnostics import Diagnostic, Path
from armnorm.diagnostics.codes import Code
from armnorm.marketplace.origin import Origin
from armnorm.template.modules import BODY, Module
from armnorm.template.structure import Template

CODE = "ARM730"
MEANING = Code("error", "A secret reaches a plain output", "make the output secure, or remove it")


def leaks(root: Template, origin: Origin, modules: Callable[[Template], Iterator[Module]]) -> Iterator[Diagnostic]:
    """`root` and each of its `modules` are normalized."""
    pending: list[tuple[Path, Template, Any, SecretFlow | None]] = [((), root, None, None)]
    for at, template, arguments, caller in pending:
        flow = SecretFlow(template, arguments, caller, origin.plain_members(at))
        for name, output in template.get("outputs", {}).items():
            if secret := flow.shown_by(output):
                message = f"the output '{name}' may show {secret}"
                yield Diagnostic(CODE, message, (*at, "outputs", name), MEANING.hint, rule=MEANING)
        for path, resource, body, _ in modules(template):
            pending.append(((*at, *path, *BODY), body, resource["properties"].get("parameters"), flow))
