"""The patterns of `--include` and `--exclude`."""

import os
import posixpath
import re

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Glob:
    """`*` stays within a folder, and `**` does not. A folder stands for all that is in it."""

    def __init__(self, written: str, folder: str) -> None:
        self.written = written
        spelled = _within(folder, written.replace("\\", "/"))
        self.path = spelled and posixpath.normpath(spelled)  # An unset shell variable must not mean the whole folder.
        self.has_wildcard = any(mark in self.path for mark in "*?[")
        self._is_bare = "/" not in spelled.rstrip("/")
        tokens = re.findall(r"\*\*+/?|\[[!^]?\w[\w-]*\]|.", "**" if self.path == "." else self.path, re.DOTALL)
        self._pattern = "".join(map(_translated, tokens)) + "(?:/.*)?"

    def includes(self, name: str) -> bool:
        """`*.sh` is found in every folder, and `run.sh` only at the top."""
        anywhere = "(?:.*/)?" if self._is_bare and self.has_wildcard else ""
        return name == self.path or re.fullmatch(anywhere + self._pattern, name, re.DOTALL) is not None

    def excludes(self, name: str) -> bool:
        """More widely than it includes: a name without a folder is found in every folder, in any letter case."""
        anywhere = "(?:.*/)?" if self._is_bare else ""
        return name == self.path or re.fullmatch(anywhere + self._pattern, name, re.DOTALL | re.IGNORECASE) is not None


def _within(folder: str, pattern: str) -> str:
    """A shell completes a path from the working directory, and in `.gitignore` a leading `/` means the top."""
    top, path = (os.path.abspath(each).replace(os.sep, "/").rstrip("/") + "/" for each in (folder, pattern))
    is_in_folder = os.path.lexists(os.path.join(folder, pattern.partition("/")[0])) and not os.path.isabs(pattern)
    if "/" in pattern and not is_in_folder and path.startswith(top):
        return "./" + path.removeprefix(top)
    return "." + pattern if pattern.startswith("/") else pattern


def _translated(token: str) -> str:
    if token[0] == "[" and token[1:]:
        try:
            return re.compile(token.replace("[!", "[^")).pattern
        except re.error:
            return re.escape(token)
    return _WILDCARDS.get(re.sub(r"\*\*+", "**", token), re.escape(token))
