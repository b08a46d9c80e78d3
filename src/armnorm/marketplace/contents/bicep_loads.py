"""The private files that Bicep copies into the template, with `loadTextContent` and its kin."""

import os
import re
from collections.abc import Iterator

from armnorm.diagnostics import Diagnostic
from armnorm.marketplace.contents import private
from armnorm.reading.files import file_diagnostic, read_bytes

_COMMENT_OR_PATH = re.compile(
    r"//[^\n]*|/\*.*?\*/|(\bload(?:TextContent|JsonContent|YamlContent|FileAsBase64)\(\s*)?'((?:\\.|[^'\\\n])*+)'",
    re.DOTALL,
)


def private_loads(main: str) -> Iterator[Diagnostic]:
    """In `main`, and in the local files that it calls or imports."""
    files = [os.path.normpath(main)]
    for file in files:
        source = read_bytes(file).decode(errors="replace")
        for match in _COMMENT_OR_PATH.finditer(source):
            path = os.path.normpath(os.path.join(os.path.dirname(file), name := match[2] or ""))
            if match[1] and (kind := private.kind_when_embedded(name)):
                hint = "pass it as a secure parameter; if every customer may have it, add --ignore ARM516"
                found = file_diagnostic("ARM516", f"this puts '{name}' into the template, and it is {kind}", file, hint)
                yield found._replace(line=source.count("\n", 0, match.start()) + 1)
            elif name.endswith(".bicep") and path not in files and os.path.isfile(path):
                files.append(path)
