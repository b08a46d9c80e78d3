"""The patterns of `--include` and `--exclude`."""

import posixpath
import re

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class Glob:
    """`*` stays within a folder, and `**` does not. A folder stands for all that is in it."""

    def __init__(self, written: str) -> None:
        self.written = written
        self.path = posixpath.normpath(written.replace("\\", "/"))
        self.has_wildcard = any(mark in self.path for mark in "*?[")
        self._is_bare = "/" not in written.replace("\\", "/").rstrip("/")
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


def _translated(token: str) -> str:
    if token[0] == "[" and token[1:]:
        try:
            return re.compile(token.replace("[!", "[^")).pattern
        except re.error:
            return re.escape(token)
    return _WILDCARDS.get(re.sub(r"\*\*+", "**", token), re.escape(token))
