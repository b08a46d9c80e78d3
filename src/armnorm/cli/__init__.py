"""The `armnorm` command."""

import gc
import os


def main() -> None:
    gc.disable()  # Templates are large trees without cycles, so collecting only costs time.
    from armnorm.cli.commands import armnorm

    try:
        armnorm(prog_name="armnorm")
    except SystemExit as end:
        os._exit(int(end.code or 0))  # Output is flushed as it is written, so tidying up would only cost time too.
