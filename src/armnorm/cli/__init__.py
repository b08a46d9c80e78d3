"""The `armnorm` command."""

import gc


def main() -> None:
    gc.disable()  # Templates are large trees without cycles, so collecting only costs time.
    from armnorm.cli.commands import armnorm

    armnorm(prog_name="armnorm")
