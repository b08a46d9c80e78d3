"""The ways an evaluation ends early. No message quotes a value: it might be a secret."""

from armnorm.diagnostics import Diagnostic, Path, diagnostic


class Stop(Exception):
    code = ""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        self.keys: Path = ()

    def as_diagnostic(self) -> Diagnostic:
        return diagnostic(self.code, self.message, self.keys)


class Failure(Stop):
    """ARM would reject the template, or the deployment would fail."""

    code = "ARM601"


class Inconclusive(Stop):
    """Only a real deployment can tell."""

    code = "ARM603"


class NeedsParameter(Inconclusive):
    code = "ARM602"


class Undecided(Exception):
    """A function met a symbolic value that it cannot see into, so its own result is symbolic."""
