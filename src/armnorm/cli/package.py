"""`armnorm package`."""

import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from armnorm.cli.options import compact_option, conversion_options, report_options
from armnorm.cli.output import finish
from armnorm.cli.report import Report, reporting
from armnorm.conversion.options import Options
from armnorm.diagnostics.wording import counted
from armnorm.marketplace.packaging import Package, PackageOptions, build
from armnorm.marketplace.tracking import deployment_name
from armnorm.reading.compiling import current_compilation
from armnorm.reading.files import readable
from armnorm.reading.offers import MAIN, UI

_PATH = click.Path(readable=False)
_MAX_LISTED = 50


def _tracking_id(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    try:
        return None if given is None else deployment_name(given)
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command(short_help="Build the zip for Partner Center or the service catalog.")
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option("-o", "--output", type=_PATH, required=True, help="The zip file to write.")
@click.option("--main", metavar="FILE", type=_PATH, help="The template, if its name or place is not a usual one.")
@click.option("--ui", metavar="FILE", type=_PATH, help="The UI definition, likewise.")
@click.option("--include", metavar="GLOB", multiple=True, help="Also pack these files. May be repeated.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave out these files. May be repeated.")
@click.option("--tracking-id", metavar="ID", callback=_tracking_id, help="Add or correct the pid- deployment.")
@click.option("--service-catalog", is_flag=True, help="Skip the rules that only the Marketplace has.")
@compact_option
@conversion_options
@report_options()
def package(folder: str, output: str, style: str, query: Any, **options: Any) -> None:
    """Prune, convert, repair and certify the offer in DIR, and zip it with the files that it names."""
    own = PackageOptions(**{name: options.pop(name) for name in PackageOptions._fields if name in options})
    report = run_package(folder, output, Options.of(**options), own)
    finish(report, style, query, results=sys.stdout, findings=sys.stderr)


@reporting
def run_package(folder: str, output: str, options: Options, own: PackageOptions) -> Report:
    built = build(folder, output, options, own._replace(no_restore=current_compilation().no_restore))
    data = {"main": built.main, "ui": built.ui, "packed": built.packed, "leftOut": list(built.left_out)}
    return Report(0, built.diagnostics, [f"packed {readable(output)}:", *_listing(built, folder)], data)


def _listing(built: Package, folder: str) -> Iterator[str]:
    taken = {MAIN: built.main, UI: built.ui}
    origins = {name: file for name, file in taken.items() if Path(file) != Path(readable(folder), name)}
    yield from (f"  {name}" + (f" (from {origins[name]})" if name in origins else "") for name in built.packed)
    if built.left_out:
        yield "left out:"
        yield from (f"  {line}" for line in _shortened(built.left_out))


def _shortened(left_out: dict[str, str]) -> list[str]:
    """A long list goes by folder, since a repository may hold thousands of files."""
    depth = max(name.count("/") for name in left_out) + 1
    while len(groups := Counter(_cut(name, depth) for name in left_out)) > _MAX_LISTED and depth > 1:
        depth -= 1
    lines = [
        name + (f" ({left_out[name]})" if left_out[name] else "")
        if name in left_out
        else f"{name} ({counted(size, 'file')})"
        for name, size in groups.items()
    ]
    rest = len(lines) - _MAX_LISTED
    return lines[:_MAX_LISTED] + ([f"and {rest:,} more, which --query leftOut lists"] if rest > 0 else [])


def _cut(name: str, depth: int) -> str:
    *start, _ = name.split("/", depth)
    return "/".join([*start, ""]) if len(start) == depth else name
