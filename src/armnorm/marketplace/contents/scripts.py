"""The files that a script mentions."""

import json
import re
from collections.abc import Iterator
from urllib.parse import unquote

from armnorm.marketplace.contents.file_index import FileIndex, has_extension
from armnorm.marketplace.contents.values import HOLE

MAX_SCRIPT_BYTES = 16 * 2**20

_SCRIPT_NAME = re.compile(r"\.((ba|z|k)?sh|ps[md]?1|cmd|bat|vbs|py|rb|pl|m?js|ya?ml)$", re.IGNORECASE)
_COMMENT = re.compile(r"<#.{0,65536}?#>|^[ \t]*+(?:#|//|::|rem\b)[^\n]*+|[ \t]#[ \t][^\n\"']*+$", re.I | re.M | re.S)
# $name, $env:name, ${name}, $(command), %name%, {name} and {{ name }}
_VARIABLE = re.compile(r"\$(?:env:)?\w++|\$\([^()\n]*+\)|%[A-Za-z_]\w++%|\$?\{\{?[^{}\n/]{0,60}+\}\}?(?<!\{\})")
_WORD = re.compile(rf"(?:[a-zA-Z]{{1,8}}:(?=[/\\]))?[\w.+~%/\\{HOLE}-]++")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]{1,200}+(?=["'])""")
_MAX_NAME_LENGTH = 1024


def is_script(name: str, start: bytes) -> bool:
    return bool(_SCRIPT_NAME.search(name)) or decoded(start).startswith(("#!", "#cloud-config"))


def decoded(script: bytes) -> str:
    return script.decode(json.detect_encoding(script), errors="replace")


def mentioned_in(script: str, files: FileIndex, near: str) -> Iterator[str]:
    """Comments do not count. `near` is the folder that the script is in."""
    code = _COMMENT.sub("", script)
    plain = _VARIABLE.sub(HOLE, code)
    # A variable's default and a command in `$(..)` can hold a name too, so the words of both forms count.
    words = [
        *_WORD.findall(plain),
        *_QUOTED.findall(plain),
        *_WORD.findall(re.sub(r"\$\{?\w+\}?", HOLE, code).replace(":-", " ")),
    ]
    for word in dict.fromkeys(words):
        if len(word) <= _MAX_NAME_LENGTH:
            yield from _meant_by(re.sub(f"{HOLE}+", HOLE, unquote(word).replace("\\", "/")), files, near)


def _meant_by(word: str, files: FileIndex, near: str) -> list[str]:
    path = re.sub(r"^(\.*/)+", "", word.removeprefix(HOLE))
    if has_extension(spelled := path.rstrip(HOLE + ".")):
        path = spelled
    elif "/" not in word or (HOLE in path and not word.startswith(HOLE)):
        return []  # Any word would do for a name without an extension.
    readings = [path]
    if word.startswith(HOLE) and path[:1] in ("-", "_", "."):
        readings.append(HOLE + path)  # The variable is the start of the name, not of the URL.
    readings.append(path.rpartition(f"{HOLE}/")[2])
    for reading in filter(_says_enough, dict.fromkeys(readings)):
        if found := files.ending_in(reading, near):
            return found if HOLE in word or not found[1:] else []
    return []


def _says_enough(path: str) -> bool:
    """`$name.json` would match too much."""
    return re.search(r"\w", re.sub(r"\.\w+$", "", path)) is not None
