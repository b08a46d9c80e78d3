"""Finds the files that a name with holes in it can stand for."""

import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from glob import escape
from itertools import takewhile

from armnorm.marketplace.contents.values import HOLE


def has_extension(name: str) -> bool:
    return re.search(r"\.(?:[A-Za-z]|7z)\w{0,15}$", name) is not None


def is_all_computed(pattern: str) -> bool:
    return HOLE in pattern and not pattern.strip(HOLE + "/.")


class FileIndex:
    def __init__(self, names: Iterable[str]) -> None:
        self.names = set(names)
        self._by_base: dict[str, list[str]] = {}
        self._folders = {""}
        for name in sorted(self.names):
            folder, _, base = name.rpartition("/")
            self._by_base.setdefault(base.lower(), []).append(name)
            while folder not in self._folders:
                self._folders.add(folder)
                folder = posixpath.dirname(folder)

    def is_folder(self, name: str) -> bool:
        return name in self._folders

    def in_other_case(self, name: str) -> str | None:
        namesakes = self._by_base.get(posixpath.basename(name).lower(), ())
        return next((each for each in namesakes if each.lower() == name.lower()), None)

    def matching(self, pattern: str) -> list[str]:
        """A hole is taken to hold a `/` only if nothing fits otherwise."""
        if HOLE not in pattern:
            return [pattern] if pattern in self.names else []
        if has_extension(spelled := pattern.rstrip(HOLE)) and spelled != pattern:
            return self.matching(spelled)  # What follows a whole name is its query, such as a SAS token.
        fitting = [name for name in self._holding(pattern) if fnmatchcase(name, _as_glob(pattern))]
        return [name for name in fitting if name.count("/") == pattern.count("/")] or fitting

    def ending_in(self, path: str, near: str) -> list[str]:
        """The files whose last parts are `path`, in any letter case. Of several, those closest to the folder `near`."""
        depth, base = path.count("/") + 1, posixpath.basename(path)
        candidates = self._holding(path) if HOLE in base else self._by_base.get(base.lower(), ())
        glob = _as_glob(path.lower())
        fitting = [name for name in candidates if fnmatchcase("/".join(name.lower().split("/")[-depth:]), glob)]

        def distance(name: str) -> int:
            start = name.split("/")[:-depth]
            here = near.split("/") if near else []
            shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(start, here, strict=False))))
            # A download's path starts at the script's folder or above it, far more often than off to the side.
            return len(here) - shared + (len(here) + 1) * (len(start) - shared)

        least = min(map(distance, fitting), default=0)
        return [name for name in fitting if distance(name) == least]

    def _holding(self, pattern: str) -> list[str]:
        longest = max(pattern.split(HOLE), key=len).lower()
        return sorted(name for name in self.names if longest in name.lower())


def _as_glob(pattern: str) -> str:
    return "*".join(map(escape, pattern.split(HOLE)))
