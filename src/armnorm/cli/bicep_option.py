"""`--no-restore`, for every command that may compile Bicep."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import click

from armnorm.reading.compiling import compiling

_Command = TypeVar("_Command", bound=Callable[..., None])


def bicep_option(command: _Command) -> _Command:
    """The command does not see the option. `reporting` adds the compiler's warnings to its report."""

    @wraps(command)
    def run(no_restore: bool, **given: Any) -> None:
        with compiling(no_restore=no_restore, strict=given.get("strict", False), ignore=given.get("ignore", ())):
            command(**given)

    option = click.option("--no-restore", is_flag=True, help="Do not let Bicep download modules.")
    return cast(_Command, option(run))
