"""The options that several commands share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from armnorm.cli.bicep_option import bicep_option
from armnorm.conversion.options import LOSSES, Options

_Command = TypeVar("_Command", bound=Callable[..., None])

FILE = click.Path(allow_dash=True, readable=False)  # Unreadable files are reported like any other bad input.
compact_option = click.option("--compact", is_flag=True, help="Write JSON without white space.")


def loss_options(command: _Command) -> _Command:
    root_only = click.option("--root-only", is_flag=True, help="Leave modules as they are.")
    allow = click.option("--allow", type=click.Choice(LOSSES), multiple=True, help="Accept this loss. May be repeated.")
    return allow(root_only(command))


def conversion_options(command: _Command) -> _Command:
    strict = click.option("--strict", is_flag=True, help="Fail on warnings.")
    text = "Accept this warning or finding. May be repeated."
    ignore = click.option("--ignore", metavar="CODE", multiple=True, callback=_ignorable, help=text)
    return loss_options(strict(ignore(command)))


def shaping_options(command: _Command) -> _Command:
    prune = click.option("--prune", is_flag=True, help="Drop what can never deploy.")
    text = "Prune, repair, and fail if Partner Center's arm-ttk would."
    return prune(click.option("--marketplace", is_flag=True, help=text)(command))


def target_options(command: _Command) -> _Command:
    for name, metavar, text in (
        ("--deployment-name", "NAME", "The name of the root deployment."),
        ("--management-group", "NAME", "The management group to deploy to."),
        ("--location", "REGION", "The location of that resource group, or of the deployment."),
        ("--resource-group", "NAME", "The resource group to deploy to."),
        ("--subscription", "GUID", "The subscription to deploy to."),
    ):
        command = click.option(name, metavar=metavar, help=text)(command)
    return command


def report_options(*styles: str) -> Callable[[_Command], _Command]:
    choice = click.Choice(styles or ("text", "json", "github", "azure-pipelines", "sarif"))
    style = click.option("--format", "style", type=choice, default="text", help="The form of the report.")
    query = click.option("--query", metavar="JMESPATH", callback=_compiled, help="Print part of the JSON report.")
    return lambda command: bicep_option(style(query(command)))


def _ignorable(context: click.Context, option: click.Parameter, codes: tuple[str, ...]) -> frozenset[str]:
    try:
        return Options.of(ignore=codes).ignore
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _compiled(context: click.Context, option: click.Parameter, query: str | None) -> Any:
    if query is None:
        return None
    import jmespath

    try:
        return jmespath.compile(query)
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(str(error)) from None
