"""The `armnorm` command."""

import gc


def main() -> None:
    gc.disable()  # Templates are large trees without cycles, so collecting only costs time.
    from armnorm.cli.commands import armnorm

    try:
        armnorm(prog_name="armnorm")
    finally:
        gc.freeze()  # Or Python would walk them all once more as it exits.
