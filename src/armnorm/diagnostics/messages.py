"""What armnorm has to say about a template, and the exceptions that carry it."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import orjson

from armnorm.diagnostics.codes import CODES, Code, Severity

Path: TypeAlias = tuple[str | int, ...]


class Diagnostic(NamedTuple):
    """`message` and `hint` name things, and never quote a value: it might be a secret."""

    code: str
    message: str
    keys: Path = ()
    hint: str = ""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    rule: Code | None = None  # A certification rule brings the meaning of its own code.

    @property
    def meaning(self) -> Code:
        return self.rule or CODES[self.code]

    @property
    def severity(self) -> Severity:
        return self.meaning.severity

    @property
    def path(self) -> str:
        return jmespath_of(self.keys)

    def under(self, prefix: Path) -> "Diagnostic":
        return self._replace(keys=prefix + self.keys)

    def __str__(self) -> str:
        return f"{self.severity} {self.code} at {self.path}: {self.message}"


def diagnostic(code: str, message: str, keys: Path = (), hint: str = "") -> Diagnostic:
    return Diagnostic(code, message, keys, hint or CODES[code].hint)


class Refusal(ValueError):
    """armnorm will not do what was asked. `diagnostics` holds every reason."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class Problem(Exception):
    """A diagnostic from code that does not know where it is. Whoever knows catches it."""

    def __init__(self, code: str, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.code, self.message, self.hint = code, message, hint

    def at(self, keys: Path) -> Diagnostic:
        return diagnostic(self.code, self.message, keys, self.hint)


def has_errors(diagnostics: Iterable[Diagnostic]) -> bool:
    return any(found.severity == "error" for found in diagnostics)


def jmespath_of(keys: Path) -> str:
    def step(key: str | int) -> str:
        if isinstance(key, int):
            return f"[{key}]"
        return "." + (key if key.isascii() and key.isidentifier() else orjson.dumps(key).decode())

    return "".join(map(step, keys)).removeprefix(".") or "@"


def as_written(document: Any, found: Diagnostic) -> Diagnostic:
    """Spells the path as `document` does, and ends it where conversion added something."""
    keys: list[str | int] = []
    for key in found.keys:
        if isinstance(document, dict) and isinstance(key, str):
            if key not in document:
                key = next((other for other in document if other.lower() == str(key).lower()), key)
            if key not in document:  # What is added for a resource has the key `symbol::role`.
                keys += [symbol] if (symbol := key.rpartition("::")[0]) in document else []
                break
        elif not (isinstance(document, list) and isinstance(key, int) and key < len(document)):
            break
        keys.append(key)
        document = document[key]
    return found._replace(keys=tuple(keys))


def strict_failure(warning: Diagnostic) -> Diagnostic:
    """What `--strict` makes of a warning, at the same place."""
    message = f"--strict turns the warning {warning.code} into a failure"
    return warning._replace(code="ARM308", message=message, hint=CODES["ARM308"].hint, rule=None)
