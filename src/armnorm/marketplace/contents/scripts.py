"""The files that a script mentions."""

import json
import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from armnorm.marketplace.contents.file_index import FileIndex, has_extension
from armnorm.marketplace.contents.values import HOLE

MAX_SCRIPT_BYTES = 16 * 2**20

_SCRIPT_NAME = re.compile(r"\.((ba|z|k)?sh|ps[md]?1|cmd|bat|vbs|azcli|py|rb|pl|php|m?js|ya?ml)$", re.IGNORECASE)
_COMMENT = re.compile(r"<#.{0,65536}?#>|^[ \t]*+(?:#|//|::|rem\b)[^\n]*+|[ \t]#[ \t][^\n\"']*+$", re.I | re.M | re.S)
# What a script writes is lying around wherever the publisher tried it out.
_REDIRECTION = re.compile(r"""(?<=[\s\d&])>>?[ \t]*+["']?[^\s"';|&<>()]++""")
# $1, $name, $env:name, ${name}, $(command), %name%, {name} and {{ name }}
_VARIABLE = re.compile(r"\$\d|\$(?:env:)?\w++|\$\([^()\n]*+\)|%[A-Za-z_]\w++%|\$?\{\{?[^{}\n/]{0,60}+\}\}?(?<!\{\})")
_WORD = re.compile(rf"(?:[a-zA-Z]{{1,8}}:(?=[/\\]))?[\w.+~%/\\{HOLE}-]++")
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]{1,200}+(?=["'])""")
_ONLY_AN_EXTENSION = re.compile(rf"{HOLE}/{HOLE}((?:\.\w+)+){HOLE}?")
_MAX_NAME_LENGTH = 1024


def is_script(name: str, start: bytes) -> bool:
    return bool(_SCRIPT_NAME.search(name)) or decoded(start).startswith(("#!", "#cloud-config"))


def decoded(script: bytes) -> str:
    return script.decode(json.detect_encoding(script), errors="replace")


def words_in(script: str) -> list[str]:
    """Whatever could be a path, with a hole for each variable. Comments do not count."""
    code = _REDIRECTION.sub("", _COMMENT.sub("", script))
    plain = _VARIABLE.sub(HOLE, code)
    # A variable's default and a command in `$(..)` can hold a name too, so the words of both forms count.
    words = [
        *_WORD.findall(plain),
        *_QUOTED.findall(plain),
        *_WORD.findall(re.sub(r"\$\{?\w+\}?", HOLE, code).replace(":-", " ")),
    ]
    short = (word for word in dict.fromkeys(words) if len(word) <= _MAX_NAME_LENGTH)
    return list(dict.fromkeys(re.sub(f"{HOLE}+", HOLE, unquote(word).replace("\\", "/")) for word in short))


def mentioned_in(words: list[str], files: FileIndex, near: str) -> Iterator[list[str]]:
    """One file at a time, or else several of which only one is meant. `near` is the folder that the script is in."""
    for word in words:
        found = _meant_by(word, files, near)
        if extension := _ONLY_AN_EXTENSION.fullmatch(word):  # `for name in one two`, and then `$BASE/$name.tar`
            names = (posixpath.join(folder, stem + extension[1]) for stem in words for folder in (near, ""))
            found = [name for name in names if name in files.names]
        if found:
            yield from ([name] for name in found) if HOLE in word else [found]


def hidden_paths_in(words: list[str], near: str) -> Iterator[str]:
    """Where each hidden file would be."""
    for path in (_path_in(word).rstrip(HOLE) for word in words):
        if "/." in f"/{path}" and HOLE not in path:
            yield from dict.fromkeys([posixpath.join(near, path), path])


def _path_in(word: str) -> str:
    return re.sub(r"^(\.*/)+", "", word.removeprefix(HOLE))


def _meant_by(word: str, files: FileIndex, near: str) -> list[str]:
    path = _path_in(word)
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
            return found
    return []


def _says_enough(path: str) -> bool:
    """`$name.json` would match too much."""
    return re.search(r"\w", re.sub(r"\.\w+$", "", path)) is not None
