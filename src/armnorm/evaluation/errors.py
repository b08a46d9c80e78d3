"""The ways an evaluation ends early. No message quotes a value: it might be a secret."""

from armnorm.diagnostics import Diagnostic, Path, diagnostic, jmespath_of


class Stop(Exception):
    code = ""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        self.keys: Path = ()
        self.file: str | None = None  # the linked file that `keys` lead into
        self.steps = 0  # how far the evaluation had come

    @property
    def path(self) -> str:
        return (f"{self.file}:" if self.file else "") + jmespath_of(self.keys)

    def as_diagnostic(self) -> Diagnostic:
        return diagnostic(self.code, self.message, self.keys)


class Failure(Stop):
    """ARM would reject the template, or the deployment would fail."""

    code = "ARM601"


class Rejection(Failure):
    """A failure that the author asked for, with a declaration, an assertion or `fail()`."""


class Malformed(Failure):
    """The template is at fault, rather than its input."""


class Unaddressable(Failure):
    """A symbol of 2.0 stands for no one resource: it is invalid, disabled, past its loop, or declared twice.

    1.0 has no symbols, and leaves it to Azure whether the resource is there.
    """


class Inconclusive(Stop):
    """Only a real deployment can tell."""

    code = "ARM603"


class NeedsParameter(Inconclusive):
    code = "ARM602"


class at:
    """Names the place of whatever stops the evaluation, unless an inner place is known."""

    __slots__ = ("_keys",)

    def __init__(self, *keys: str | int) -> None:
        self._keys = keys

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, Stop) and not error.keys and not error.file:
            error.keys = self._keys
