"""The names of the package's files in the texts that a template builds."""

import posixpath
import re
from collections.abc import Iterable
from urllib.parse import unquote

from armnorm.marketplace.contents.values import HOLE, OWN_NAME, ROOT, Doubt, Text

_URL_IN_A_COMMAND = re.compile(rf"""{ROOT}([^\s"'`,;()<>|&\\{ROOT}]*)""")
_SHELL_VARIABLE = re.compile(r"\$(?:\w++|\{[\w:]++\}|\([\w$]++\))")


def names_in(texts: Iterable[Text]) -> dict[str, Doubt]:
    """Each with the least doubt that it comes with. A folder ends in `/`, or is empty."""
    found: dict[str, Doubt] = {}
    for pattern, doubt in texts:
        paths = [(path, doubt) for path in _URL_IN_A_COMMAND.findall(_SHELL_VARIABLE.sub(HOLE, pattern))]
        if pattern.startswith(ROOT) and len(paths) == 1 and paths[0][0] != pattern[1:]:
            paths.append((pattern[1:], Doubt.GUESS))  # It may be no command, but a name with a space in it.
        for path, its_doubt in paths:
            name = _name(path)
            found[name] = min(its_doubt, found.get(name, its_doubt))
    return found


def without_urls(texts: Iterable[Text]) -> str:
    return "\n".join(_URL_IN_A_COMMAND.sub(HOLE, each.pattern) for each in texts)


def _name(path: str) -> str:
    path = unquote(re.split("[?#]", path)[0].replace(OWN_NAME, "")).lstrip("/")
    name = re.sub(f"{HOLE}+", HOLE, posixpath.normpath(path))
    return "" if name == "." else name + "/" if path.endswith("/") else name
